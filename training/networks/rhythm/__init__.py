"""Trains the network that finds beats and bars in notes."""

from tabbot.training.networks.rhythm.train import train_rhythm

__all__ = ["train_rhythm"]
