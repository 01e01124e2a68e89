"""The loudness that the network's input is scaled by."""

import numpy as np

_BLOCK = 2048
_IGNORED_BLOCKS = 4  # about 0.4 s, so that a bang does not set the level
_FLOOR = 1e-7


def playing_level(samples: np.ndarray) -> float:
    """RMS of the loudest stretch, unmoved by silences and by short bangs."""
    blocks = samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    if not len(blocks):
        blocks = samples[None]
    powers = np.sort(np.einsum("ij,ij->i", blocks, blocks))[::-1] / blocks.shape[1]
    audible = np.count_nonzero(powers > powers[0] * 1e-7)
    return max(float(np.sqrt(powers[min(_IGNORED_BLOCKS, audible // 2)])), _FLOOR)
