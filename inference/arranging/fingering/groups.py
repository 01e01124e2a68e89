"""A take's notes as arrays, grouped into the strokes that one hand can play."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, combinations

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT, Candidates, find_candidates
from tabbot.inference.arranging.rhythm.strums import AT_ONCE
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import SLURS, Note
from tabbot.inference.music.tuning import Tuning, with_capo

NO_ROOT = 12
EVIDENCE_STRINGS = 6
_NO_EVIDENCE = (1 / EVIDENCE_STRINGS,) * EVIDENCE_STRINGS
_EARLY = 0.08  # seconds by which a chord's first notes may come before its change
LONGEST_SLUR_GAP = 0.15  # seconds of silence that a slide or hammer-on can bridge


@dataclass(frozen=True, slots=True)
class NoteGroups:
    open_pitches: Tuning  # capo included
    onset: np.ndarray  # (notes,)
    offset: np.ndarray
    midi: np.ndarray
    members: np.ndarray  # (groups, strings): notes by rising pitch, then padding
    root: np.ndarray  # (groups,): the root of the chord in force, or NO_ROOT
    slurred: np.ndarray  # (groups,): reached from the group before without picking
    candidates: Candidates

    @property
    def pitches(self) -> np.ndarray:
        return padded(self.midi, self.members)

    @property
    def sizes(self) -> np.ndarray:
        return (self.members != SILENT).sum(axis=1)

    @property
    def times(self) -> np.ndarray:
        return self.onset[self.members[:, 0]]


def group_notes(
    notes: Sequence[Note],
    groups: Sequence[Sequence[int]],
    chords: Sequence[ChordSpan],
    tuning: Tuning,
    capo: int,
    instrument: Instrument = Instrument.GUITAR,
) -> NoteGroups:
    """Notes that this tuning or one hand cannot play are left out of every group."""
    open_pitches, last_fret, count = with_capo(tuning, capo), instrument.frets - capo, len(tuning)
    midi = np.array([note.midi for note in notes], int)

    def candidates_of(groups: Sequence[Sequence[int]]) -> Candidates:
        return find_candidates(
            padded(midi, as_members(groups, count)), np.array(open_pitches), last_fret
        )

    strokes = _strokes(groups, notes)
    groups = [_surest(stroke, notes, count) for stroke in strokes]
    candidates = candidates_of(groups)
    if stuck := set(range(len(groups))) - set(candidates.group.tolist()):
        # A note that found no string may have one, once the note that no hand reaches is gone.
        parts = [
            (index, part)
            for index in stuck
            for part in _parts(_surest(strokes[index], notes, count + 1), notes)
        ]
        playable = candidates_of([part for _, part in parts]).group.tolist()
        best = dict(parts[row] for row in playable)  # the last part of each group is its best
        groups = [best.get(i, ()) if i in stuck else group for i, group in enumerate(groups)]
        groups = [group for group in groups if group]
        candidates = candidates_of(groups)

    onset = np.array([note.onset for note in notes])
    offset = np.array([note.offset for note in notes])
    members = as_members(groups, count)
    times = onset[members[:, 0]]
    roots = np.array([NO_ROOT, *(span.chord.root if span.chord else NO_ROOT for span in chords)])
    root = roots[np.searchsorted([span.start for span in chords], times + _EARLY)]
    marked = np.array([not SLURS.isdisjoint(note.techniques) for note in notes], bool)
    slurred = padded(marked, members).max(axis=1) > 0
    slurred[1:] &= times[1:] - padded(offset, members[:-1]).max(axis=1) < LONGEST_SLUR_GAP
    return NoteGroups(open_pitches, onset, offset, midi, members, root, slurred, candidates)


def string_evidence(notes: Sequence[Note], count: int = EVIDENCE_STRINGS) -> np.ndarray:
    """(notes, a guitar's `count` strings from low to high)

    A model knows no seventh string and would hear it as the sixth, so it gets that one's evidence.
    """
    rows = chain.from_iterable([note.string_evidence or _NO_EVIDENCE for note in notes])
    evidence = np.fromiter(rows, float).reshape(-1, EVIDENCE_STRINGS)
    return evidence[:, np.minimum(np.arange(count), EVIDENCE_STRINGS - 1)[::-1]]


def as_members(groups: Sequence[Sequence[int]], count: int) -> np.ndarray:
    members = np.full((len(groups), count), SILENT)
    members[np.arange(count) < np.array([*map(len, groups)])[:, None]] = [*chain(*groups)]
    return members


def padded(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The value of each member of each group, and SILENT for the padding."""
    return np.append(values, SILENT)[members]


def _strokes(groups: Sequence[Sequence[int]], notes: Sequence[Note]) -> list[list[int]]:
    """Joins groups that leave the hand no time between them."""
    strokes: list[list[int]] = []
    last = -np.inf
    for group in groups:
        onsets = [notes[index].onset for index in group]
        if min(onsets) - last > AT_ONCE:
            strokes.append([])
        strokes[-1] += group
        last = max(last, *onsets)
    return strokes


def _surest(stroke: Sequence[int], notes: Sequence[Note], count: int) -> list[int]:
    """At most `count` of its notes, by rising pitch."""
    kept = (
        stroke if len(stroke) <= count else nlargest(count, stroke, lambda i: notes[i].confidence)
    )
    return sorted(kept, key=lambda index: notes[index].midi)


def _parts(group: Sequence[int], notes: Sequence[Note]) -> list[Sequence[int]]:
    """What is left of a group without some of its notes, ending with what keeps the most."""
    parts = [part for size in range(1, len(group)) for part in combinations(group, size)]
    return sorted(parts, key=lambda part: (len(part), sum(notes[i].confidence for i in part)))
