"""Array tools that the decoders share."""

import numpy as np


def in_blocks(values: np.ndarray, size: int) -> np.ndarray:
    """(frames, columns) to (blocks, size, columns), filled up with zeros."""
    padded = np.pad(values, ((0, -len(values) % size), (0, 0)))
    return padded.reshape(-1, size, values.shape[1])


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
