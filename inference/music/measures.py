"""Small conversions that several stages share."""

import numpy as np


def hertz_of(midi: float | np.ndarray) -> np.ndarray:
    return 440 * 2 ** ((np.asarray(midi) - 69) / 12)


def distance_to_nearest(times: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """`marks` must be sorted. With none, every distance is infinite."""
    padded = np.concatenate([[-np.inf], marks, [np.inf]])
    after = np.searchsorted(padded, times)
    return np.minimum(padded[after] - times, times - padded[after - 1])
