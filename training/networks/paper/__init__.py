"""Training of the system of Jadhav et al. 2022, the baseline for the default model."""

from tabbot.training.networks.paper.train import export_paper, train_paper

__all__ = ["export_paper", "train_paper"]
