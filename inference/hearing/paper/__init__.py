"""The system of Jadhav et al. 2022, the baseline for the default model."""
