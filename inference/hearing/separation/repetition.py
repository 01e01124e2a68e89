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
_FRAMES_AT_ONCE = 256  # bounds the memory
_TRUST_POWER = 4  # a neighbour counts where it holds the part alone


def with_repeats(mask: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """The geometric mean of a mask and the one that like frames suggest. All are (frames, rows)."""
    part, trust = mask * magnitudes, mask**_TRUST_POWER + np.float32(1e-12)
    partials, trusted, usual = _partials(part), trust * part, np.empty_like(part)
    for first in range(0, len(part), _FRAMES_AT_ONCE):
        frames = np.arange(first, min(first + _FRAMES_AT_ONCE, len(part)))
        votes = _neighbours(partials, frames).astype(np.float32)
        votes[frames - first, frames] = _OWN_VOTE
        usual[frames] = votes @ trusted / (votes @ trust)
    return np.sqrt(np.minimum(mask * usual / (magnitudes + 1e-12), 1))


def _partials(part: np.ndarray) -> np.ndarray:
    """A unit vector for each frame."""
    levels = np.cbrt(part[:, _LIKENESS_ROWS])
    rows = np.arange(levels.shape[1])
    envelope = (np.abs(rows[:, None] - rows) <= _ENVELOPE_ROWS // 2).astype(np.float32)
    partials = levels - levels @ (envelope / envelope.sum(axis=0))
    return partials / (np.linalg.norm(partials, axis=1, keepdims=True) + 1e-12)


def _neighbours(partials: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """(len(frames), all frames): for each, the others that are most like it."""
    count, likeness = len(partials), partials[frames] @ partials.T
    nearby = (frames[:, None] + np.arange(1 - _SAME_NOTE, _SAME_NOTE)).clip(0, count - 1)
    np.put_along_axis(likeness, nearby, 0, axis=1)
    rank = max(count - int(_NEIGHBOUR_SHARE * count) - 2, 0)
    return likeness > np.maximum(np.partition(likeness, rank)[:, [rank]], 0)
