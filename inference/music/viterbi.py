"""Smooths a choice over time."""

import numpy as np


def steadiest_choices(scores: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Viterbi: the best column for each row, where changing column on a row has that row's cost."""
    totals = scores.copy()
    for before, now, cost in zip(totals[:-1], totals[1:], costs[1:], strict=True):
        now += np.maximum(before, before[before.argmax()] - cost)  # `max` is slower on one row
    choices = totals.argmax(axis=1).tolist()
    stays = totals[:-1] >= (totals[:-1].max(axis=1) - costs[1:])[:, None]
    for row in reversed(range(len(stays))):
        if stays[row, choices[row + 1]]:
            choices[row] = choices[row + 1]
    return np.array(choices, np.intp)
