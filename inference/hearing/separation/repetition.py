"""Sharpens a mask with the moments at which the part plays the same thing.

A guitar or a bass repeats itself more exactly than a singer does, so what hides it now is often
gone the next time. This is nearest-neighbour filtering, as in Rafii and Pardo's REPET-SIM.
"""

import numpy as np

_LIKENESS_ROWS = slice(8, 256)  # 86 Hz to 2.8 kHz
_ENVELOPE_ROWS = 15  # their mean is taken away, so that partials are compared and not tone
_SAME_NOTE = 12  # frames either way, in which the same things hide the part
_NEIGHBOUR_SHARE = 0.03  # of the frames
_OWN_VOTE = 3
_TRUST_POWER = 4  # a neighbour counts where it holds the part alone


def with_repeats(mask: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """The geometric mean of a mask and the one that like frames suggest. All are (frames, rows)."""
    part, trust = mask * magnitudes, mask**_TRUST_POWER + np.float32(1e-12)
    votes = _neighbours(part).astype(np.float32)
    np.fill_diagonal(votes, _OWN_VOTE)
    usual = votes @ (trust * part) / (votes @ trust)
    return np.sqrt(np.minimum(mask * usual / (magnitudes + 1e-12), 1))


def _neighbours(part: np.ndarray) -> np.ndarray:
    """(frames, frames): for each frame, the others that are most like it."""
    levels = np.cbrt(part[:, _LIKENESS_ROWS])
    envelope = _near(levels.shape[1], _ENVELOPE_ROWS // 2 + 1).astype(np.float32)
    partials = levels - levels @ (envelope / envelope.sum(axis=0))
    partials /= np.linalg.norm(partials, axis=1, keepdims=True) + 1e-12
    likeness = partials @ partials.T
    likeness[_near(len(part), _SAME_NOTE)] = 0
    rank = max(len(part) - int(_NEIGHBOUR_SHARE * len(part)) - 2, 0)
    return likeness > np.maximum(np.partition(likeness, rank)[:, [rank]], 0)


def _near(size: int, reach: int) -> np.ndarray:
    """(size, size): whether two indices are less than `reach` apart."""
    return np.tri(size, k=reach - 1, dtype=bool) & ~np.tri(size, k=-reach, dtype=bool)
