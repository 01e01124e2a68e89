"""What the hand model looks at. Each feature is an index into one table of learned scores."""

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.groups import NO_ROOT, NoteGroups, padded
from tabbot.inference.arranging.fingering.ringing import out_of_reach, ringing_pitches
from tabbot.inference.arranging.fingering.shape_index import shape_index
from tabbot.inference.music.constants import HIGHEST_FRET

Weights = dict[str, np.ndarray]
Features = dict[str, tuple[np.ndarray, ...]]  # the arrays of one table broadcast together

POSITIONS = np.arange(1, 20, dtype=np.int8)  # frets that the index finger can be over
_GAPS = (0.14, 0.25, 0.5, 1.2)  # seconds from one group to the next
PACES = 2 * (len(_GAPS) + 1)
_LEAP = 3  # frets along one string, which the next string would spare
_RINGS_ON = 0.06  # seconds
FITTED_STRINGS = 6  # the tables are fitted on a guitar

TABLES: dict[str, tuple[int, ...]] = {
    # one fingering
    "strings": (2**FITTED_STRINGS,),  # the set of strings played
    "fret": (FITTED_STRINGS, HIGHEST_FRET + 2),  # summed over strings: each fret, then silence
    "stretch": (FITTED_STRINGS, 6),  # notes, frets spanned
    "open": (3, 4),  # notes, open strings
    "crossed": (2,),  # whether a string sounds below the one before it
    "slant": (FITTED_STRINGS - 1, 12),  # summed over neighbouring strings: pair, fret difference
    "shape": (FITTED_STRINGS, 3),  # notes, kind of standard shape that holds them
    "chord_shape": (FITTED_STRINGS, 3),  # the same among shapes on the root of the chord in force
    # a fingering under the hand
    "position": (3, len(POSITIONS)),  # no open string, some or only open strings; position
    "fingers": (2, 8, 8),  # single or not; lowest and highest fret, counted from the position
    "ringing": (4, 3),  # notes; sides, before and after, with a broken chord's note out of reach
    # one fingering after another
    "held": (2, 4, 4),  # quick or not, strings that keep their fret, strings that change it
    "crossing": (3, 2, 11),  # pace, line or chords, strings crossed
    "step": (2, 2, 15),  # quick or not, same string or not, frets moved in a line
    "leap": (2, 3),  # line or chords, strings whose fret changes by three or more
    "damped": (2, 2),  # the last note rings on or not, its string is struck again or not
    # one position after another
    "shift": (PACES, 10),  # pace, frets moved
}


def score(features: Features, weights: Weights) -> np.ndarray:
    return sum((_looked_up(weights[name], index) for name, index in features.items()), np.zeros(()))


def _looked_up(table: np.ndarray, index: tuple[np.ndarray, ...]) -> np.ndarray:
    """`table[index]`, which is three times as slow."""
    flat = index[0]
    for size, places in zip(table.shape[1:], index[1:], strict=True):
        flat = flat * np.intp(size) + places
    return table.take(flat)


def fingering_features(grouped: NoteGroups) -> tuple[Features, Features, Features]:
    """Of each candidate, (candidates,); then of its strings and its pairs of neighbouring strings,
    both (strings or pairs, candidates)."""
    found = grouped.candidates
    frets, extra_notes = found.frets, grouped.sizes[found.group] - 1
    index = shape_index(grouped.open_pitches)
    shapes = index.containing(frets)
    root = grouped.root[found.group]
    both_stopped = (frets[1:] > 0) & (frets[:-1] > 0)
    slant = np.where(both_stopped, frets[1:] - frets[:-1] + 6, 0)
    crossed = (np.maximum.accumulate(found.member) > found.member) & (frets != SILENT)
    whole: Features = {
        "strings": (_string_set(frets),),
        "stretch": (extra_notes, found.highest - found.lowest),
        "open": (np.minimum(extra_notes, 2), np.minimum((frets == 0).sum(axis=0), 3)),
        "crossed": (crossed.any(axis=0) * 1,),
        "shape": (extra_notes, index.kind(shapes)),
        "chord_shape": (
            extra_notes * (root != NO_ROOT),
            index.kind(shapes & index.rooted[:, root]),
        ),
    }
    places: Features = {"fret": (np.arange(len(frets))[:, None], frets % TABLES["fret"][1])}
    return whole, places, {"slant": (np.arange(len(slant))[:, None], slant)}


def position_features(grouped: NoteGroups, kept: np.ndarray) -> Features:
    """(groups, kept candidates, positions)"""
    found = grouped.candidates
    lowest, highest = (frets[kept][..., None] for frets in (found.lowest, found.highest))
    opens = (found.frets == 0).any(axis=0)[kept][..., None].astype(int) + (highest == 0)
    stopped = highest > 0
    # No stopped shape has its lowest fret at 7 and its highest at 0: that cell is for open strings.
    first = np.where(stopped, np.clip(lowest - POSITIONS + 2, 0, 7), 7)
    last = np.clip(highest - POSITIONS + 2, 0, 7) * stopped
    extra_notes = np.minimum(grouped.sizes - 1, 3)[:, None, None]
    beyond = out_of_reach(grouped.open_pitches, len(POSITIONS))[_string_set(found.frets)[kept]]
    before, after = (beyond & side[:, None, None] != 0 for side in ringing_pitches(grouped))
    return {
        "position": (opens, POSITIONS - 1),
        "fingers": (np.minimum(extra_notes, 1), first, last),
        "ringing": (extra_notes, np.add(before, after, dtype=np.int8)),
    }


def change_features(grouped: NoteGroups, kept: np.ndarray) -> Features:
    """(groups - 1, kept candidates before, kept candidates after)"""
    found = grouped.candidates
    frets = found.frets.take(kept, axis=1)  # indexing would put the strings innermost
    before, after = np.s_[..., :-1, :, None], np.s_[..., 1:, None, :]
    shared = shared_strings(grouped, kept)
    # Copied out, since broadcasting over so short an axis takes three times as long.
    old, new = frets[before].repeat(kept.shape[1], -1), frets[after].repeat(kept.shape[1], -2)
    same = ((old == new) & (old != SILENT)).sum(axis=0, dtype=np.uint8)
    leaps = (np.abs(old - new) >= _LEAP) & (old != SILENT) & (new != SILENT)
    bass, highest = (frets != SILENT).argmax(axis=0), found.highest[kept]

    gaps = np.diff(grouped.times)[:, None, None]
    quick = (gaps < _GAPS[1]).astype(int)
    single = grouped.sizes == 1
    line = (single[:-1] & single[1:])[:, None, None]
    stopped = line & (highest[before] > 0) & (highest[after] > 0)
    step = np.where(stopped, np.clip(highest[after] - highest[before], -7, 6) + 7, 14)
    ends = padded(grouped.offset, grouped.members[:-1]).max(axis=1)
    rings = (ends > grouped.times[1:] + _RINGS_ON).astype(int)[:, None, None]
    crossed = np.clip(bass[after] - bass[before], -5, 5)
    restruck = np.minimum(shared - same, 1)
    return {
        "held": (quick, np.minimum(same, 3), np.minimum(shared - same, 3)),
        "crossing": (np.digitize(gaps, _GAPS[::2]), line * 1, crossed + 5),
        "step": (quick, restruck, step),
        "leap": (line * 1, np.minimum(leaps.sum(axis=0, dtype=np.uint8), 2)),
        "damped": (rings, restruck),
    }


def shared_strings(grouped: NoteGroups, kept: np.ndarray) -> np.ndarray:
    """How many strings two successive fingerings both play."""
    sets = _string_set(grouped.candidates.frets)[kept]
    return np.bitwise_count(sets[:-1, :, None] & sets[1:, None, :])


def shift_features() -> Features:
    """(paces, positions, positions)"""
    distance = np.minimum(np.abs(POSITIONS[:, None] - POSITIONS), 9)
    return {"shift": (np.arange(PACES)[:, None, None], distance)}


def paces(grouped: NoteGroups) -> np.ndarray:
    """(groups - 1,): the time there is for each shift, and whether it lands on a chord."""
    return 2 * np.digitize(np.diff(grouped.times), _GAPS) + (grouped.sizes[1:] > 1)


def _string_set(frets: np.ndarray) -> np.ndarray:
    return np.packbits(frets != SILENT, axis=0, bitorder="little")[0]
