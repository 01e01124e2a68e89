"""Array tools that the decoders share."""

import numpy as np


def in_blocks(values: np.ndarray, size: int) -> np.ndarray:
    """(frames, columns) to (blocks, size, columns), filled up with zeros."""
    padded = np.pad(values, ((0, -len(values) % size), (0, 0)))
    return padded.reshape(-1, size, values.shape[1])
