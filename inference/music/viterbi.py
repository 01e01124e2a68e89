"""Smooths a choice over time."""

import numpy as np


def steadiest_choices(scores: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Viterbi: the best column for each row, where changing column on a row has that row's cost."""
    totals = scores.copy()
    for row in range(1, len(totals)):
        totals[row] += np.maximum(totals[row - 1], totals[row - 1].max() - costs[row])
    choices = totals.argmax(axis=1)
    for row in range(len(totals) - 2, -1, -1):
        if totals[row, choices[row + 1]] >= totals[row, choices[row]] - costs[row + 1]:
            choices[row] = choices[row + 1]
    return choices
