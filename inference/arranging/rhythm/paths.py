"""What the searches for the tempo and the beat share."""

from collections.abc import Callable

import numpy as np


def turned(turns: np.ndarray) -> np.ndarray:
    """exp(2 pi i turns) in single precision, which NumPy's own takes ten times as long to give."""
    angles = (turns - np.rint(turns)).astype(np.float32) * np.float32(2 * np.pi)
    result = np.empty(angles.shape, np.complex64)
    result.real, result.imag = np.cos(angles), np.sin(angles)
    return result


def block_sums(blocks: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """(count, ...): the sum of the values in each block. `blocks` gives theirs, in rising order."""
    edges = np.searchsorted(blocks, np.arange(count + 1))
    filled = edges[:-1] < edges[1:]
    sums = np.zeros((count, *values.shape[1:]), values.dtype)
    sums[filled] = np.add.reduceat(values, edges[:-1][filled])
    return sums


def best_path(scores: np.ndarray, costs: Callable[[int], np.ndarray]) -> np.ndarray:
    """Viterbi: a column for each row, where `costs(row)` is (to, from) for stepping onto a row."""
    totals = scores.copy()
    for row in range(1, len(totals)):
        totals[row] += (totals[row - 1] - costs(row)).max(axis=1)
    path = [totals[-1].argmax()]
    for row in range(len(totals) - 1, 0, -1):
        path.append((totals[row - 1] - costs(row)[path[-1]]).argmax())
    return np.array(path[::-1])
