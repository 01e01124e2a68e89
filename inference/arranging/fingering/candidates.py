"""Every playable way to finger groups of pitches.

Arrays in this package list the strings from low to high, as tunings do.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations

import numpy as np

from tabbot.inference.arranging.fingering.hand import FINGERS, REACH, playable, reach

SILENT = -1  # the fret of a string that is not played, and the padding of a group
_OFF_THE_NECK = 100
_FEW_STRINGS = 4


@dataclass(frozen=True, slots=True)
class Candidates:
    """Fingerings in the order of their groups. A group that no hand can play has none."""

    group: np.ndarray  # (candidates,)
    frets: np.ndarray  # (strings, candidates)
    member: np.ndarray  # (strings, candidates): which of the group's pitches the string plays
    lowest: np.ndarray  # (candidates,): the lowest stopped fret; 0 when every string is open
    highest: np.ndarray


def find_candidates(pitches: np.ndarray, open_pitches: np.ndarray, last_fret: int) -> Candidates:
    """Fingers `pitches`: (groups, strings), each row ascending and then padded.

    `open_pitches` has one row for all groups, or a row for each with the strings in one order.
    """
    open_pitches, count = np.atleast_2d(open_pitches), pitches.shape[1]
    ranks = open_pitches[0].argsort(kind="stable").argsort()
    sizes = (pitches != SILENT).sum(axis=1)
    # Frets of every pitch on every string: (pitch of the group or silence, string, group)
    table = np.full((count + 1, count, len(pitches)), SILENT, np.int8)
    on_string = pitches.T[:, None] - open_pitches.T
    table[:-1] = np.where((on_string < 0) | (on_string > last_fret), _OFF_THE_NECK, on_string)

    found = []
    for size in set(sizes.tolist()) - {0} or {1}:
        rows = np.flatnonzero(sizes == size)
        members = _layouts(size, count)[ranks]
        frets = table[:, :, rows][members, np.arange(count)[:, None]]  # (string, layout, row)
        highest = frets.max(axis=0)
        lowest = np.where(frets > 0, frets, highest).min(axis=0)
        row, layout = np.nonzero(((highest <= last_fret) & (highest - lowest <= REACH + 1)).T)
        found.append((rows[row], frets[:, layout, row], members[:, layout]))
    group, frets, member = (np.concatenate(arrays, axis=-1) for arrays in zip(*found, strict=True))

    highest = frets.max(axis=0)
    lowest = np.where(frets > 0, frets, highest).min(axis=0)
    holdable = highest - lowest <= reach(lowest)
    crowded = np.flatnonzero(holdable & ((frets > 0).sum(axis=0) > FINGERS))
    holdable[crowded] = [
        playable(tuple(None if fret == SILENT else fret for fret in shape))
        for shape in frets[:, crowded].T.tolist()
    ]
    kept = np.flatnonzero(holdable)
    kept = kept[np.argsort(group[kept], kind="stable")]
    return Candidates(group[kept], frets[:, kept], member[:, kept], lowest[kept], highest[kept])


@cache
def _layouts(size: int, count: int) -> np.ndarray:
    """(strings, layouts): ways to deal ascending pitches to strings that ascend too.

    Pitch rises from string to string, except that one pair of neighbours may cross, as when an
    open string rings above a note stopped high on the string below. Of four strings, any may.
    """
    orders = [list(range(size))]
    orders += [[*range(i), i + 1, i, *range(i + 2, size)] for i in range(size - 1)]
    if count <= _FEW_STRINGS:
        orders = list(map(list, permutations(range(size))))
    layouts = [
        [dict(zip(used, order, strict=True)).get(string, SILENT) for string in range(count)]
        for used in combinations(range(count), size)
        for order in orders
    ]
    return np.array(layouts).T
