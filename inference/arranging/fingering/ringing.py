"""Which notes around a stroke belong to one broken chord, and whether a hand can hold them too.

Note lengths cannot say: a score writes an arpeggio in short notes, and the player lets them ring.
Sets of pitches are 64-bit masks, counted from the lowest open string.
"""

from functools import lru_cache

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.groups import NoteGroups
from tabbot.inference.arranging.fingering.hand import FINGERS
from tabbot.inference.music.tuning import Tuning

_STROKES = 3  # each way
_SECONDS = 1.5


def ringing_pitches(grouped: NoteGroups) -> tuple[np.ndarray, np.ndarray]:
    """Both (groups,): the pitches struck just before each stroke, and just after it.

    One within a whole step of a nearer note is the same voice moving, and does not ring with it.
    """
    pitches, times = grouped.pitches, grouped.times
    masks = _mask(pitches - min(grouped.open_pitches)) * (pitches != SILENT)
    struck = np.bitwise_or.reduce(masks, axis=1)
    return _earlier(struck, times), _earlier(struck[::-1], -times[::-1])[::-1]


@lru_cache(maxsize=64)
def out_of_reach(open_pitches: Tuning, positions: int) -> np.ndarray:
    """(sets of strings in use, positions): the pitches that no free string has under the hand."""
    count, nut = len(open_pitches), np.array(open_pitches) - min(open_pitches)
    frets = np.arange(1, positions + 1)[:, None] + np.arange(FINGERS)
    on_string = np.bitwise_or.reduce(_mask(nut[:, None, None] + frets), axis=2)
    on_string |= _mask(nut)[:, None]
    free = (np.arange(2**count)[:, None] >> np.arange(count) & 1) == 0
    return ~np.bitwise_or.reduce(on_string * free[..., None], axis=1)


def _earlier(struck: np.ndarray, times: np.ndarray) -> np.ndarray:
    ringing, nearer = np.zeros_like(struck), struck.copy()
    for back in range(1, _STROKES + 1):
        other = struck[:-back] * (times[back:] - times[:-back] < _SECONDS)
        voices = nearer | nearer << 1 | nearer << 2 | nearer >> 1 | nearer >> 2
        ringing[back:] |= other & ~voices[back:]
        nearer[back:] |= other
    return ringing


def _mask(semitones: np.ndarray) -> np.ndarray:
    return np.uint64(1) << semitones.astype(np.uint64)
