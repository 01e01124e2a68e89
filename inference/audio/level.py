"""The loudness that the network's input is scaled by."""

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE

_BLOCK = 2048
# The fifth loudest block sets the level, so that a bang does not. The louder ones bound it, so
# that the silence around one short note does not either.
_SHARES = 10 ** (np.array([-30, -24, -6, -3, 0]) / 10)
_FLOOR = 1e-7


def playing_level(samples: np.ndarray) -> float:
    """RMS of the loudest stretch, unmoved by silences and by short bangs."""
    loudest = np.sort(_block_powers(samples))[::-1][: len(_SHARES)]
    return max(float(np.sqrt(np.max(loudest * _SHARES[: len(loudest)]))), _FLOOR)


def loud_seconds(samples: np.ndarray) -> float:
    """How long the sound is within 25 dB of its loudest."""
    powers = _block_powers(samples)
    return int(np.count_nonzero(powers > powers.max() * 10**-2.5)) * _BLOCK / SAMPLE_RATE


def _block_powers(samples: np.ndarray) -> np.ndarray:
    blocks = samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    if not len(blocks):
        blocks = samples[None]
    return np.einsum("ij,ij->i", blocks, blocks) / blocks.shape[1]
