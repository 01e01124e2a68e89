"""Makes the techniques heard on single notes read as a guitarist would write them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from math import log2
from operator import attrgetter

import numpy as np

from tabbot.inference.arranging.fingering.groups import LONGEST_SLUR_GAP
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import SLURS, Note, Technique
from tabbot.inference.music.viterbi import steadiest_choices

Groups = Sequence[Sequence[int]]  # the notes of each stroke

_PLAIN_STRINGS = 3
_MUTE = frozenset({Technique.PALM_MUTE})
_SLIDE = frozenset({Technique.SLIDE})
_SHORTEST_SLIDE = 0.2  # seconds, for both of its notes
_RINGING = 2.6  # times the usual length of a muted note
# Log odds. The network misses a palm mute far more often than it imagines one.
_HEARD_MUTED, _HEARD_OPEN, _LIFTING_THE_PALM = 2.5, 0.5, 4.0
_PAUSE = 2.0  # seconds, after which a note owes nothing to the last of its pitch
_FEWEST_SLURS = 2


def with_stiff_bends_slid(
    notes: Sequence[Note], groups: Groups, instrument: Instrument, tuning: Tuning
) -> tuple[Note, ...]:
    """A pitch that rises and stays, where a string is too stiff to bend, is a slide."""
    written = list(notes)
    for group, following in zip_longest(groups, groups[1:]):
        risen = [index for index in group if notes[index].bend and not notes[index].bend_released]
        if not any(instrument is Instrument.BASS or _too_stiff(notes[i], tuning) for i in risen):
            continue
        start, end = notes[group[-1]].onset, min(notes[index].offset for index in risen)
        end = min(end, notes[following[0]].onset) if following else end
        for index in risen:
            note = notes[index]
            written[index] = replace(note, bend=0, techniques=note.techniques - {Technique.BEND})
            if end - start >= _SHORTEST_SLIDE:  # else it only leads into the next note
                halfway, top = (start + end) / 2, note.midi + note.bend
                written.append(replace(note, onset=halfway, midi=top, bend=0, techniques=_SLIDE))
    return tuple(sorted(written, key=attrgetter("onset", "midi")))


def _too_stiff(note: Note, tuning: Tuning) -> bool:
    """On the string that it was heard on: at fret 1, or if wound, two frets for each semitone."""
    places = zip(note.string_evidence, enumerate(reversed(tuning), 1), strict=False)
    stopped = [(chance, string, note.midi - pitch) for chance, (string, pitch) in places]
    _, string, fret = max((place for place in stopped if place[2] > 0), default=(0, 0, np.inf))
    return fret <= (2 * note.bend if string > _PLAIN_STRINGS else 1)


def with_steady_marks(notes: Sequence[Note], groups: Groups) -> tuple[Note, ...]:
    """Palm mutes that do not flicker, and a figure's hammer-on each time that it comes."""
    marks = [note.techniques for note in notes]
    if any(Technique.PALM_MUTE in some for some in marks):
        for group, muted in zip(groups, _muted(notes, groups), strict=True):
            for index in group:
                marks[index] = marks[index] | _MUTE if muted else marks[index] - _MUTE
    if any(Technique.LEGATO in some for some in marks):
        for index in _missed_slurs(notes, groups):
            marks[index] |= {Technique.LEGATO}
    return tuple(
        note if some == note.techniques else replace(note, techniques=some)
        for note, some in zip(notes, marks, strict=True)
    )


def _muted(notes: Sequence[Note], groups: Groups) -> np.ndarray:
    """(groups,). A riff mutes its pedal note and opens its chords, so each is followed apart."""
    strokes = [[notes[index] for index in group] for group in groups]
    heard = np.array([any(Technique.PALM_MUTE in n.techniques for n in some) for some in strokes])
    lengths = np.array([min(n.offset - n.onset for n in some) for some in strokes])
    rings = lengths > _RINGING * np.median(lengths[heard])
    gains = np.where(heard, _HEARD_MUTED, np.where(rings, -3 * _LIFTING_THE_PALM, -_HEARD_OPEN))
    kinds = np.array([2 * min(n.midi for n in some) + (len(some) > 1) for some in strokes])
    order = np.argsort(kinds, kind="stable")
    gaps = np.diff([strokes[index][0].onset for index in order], prepend=-np.inf)
    follows = (np.diff(kinds[order], prepend=-1) == 0) & (gaps < _PAUSE)
    muted = heard.copy()
    scores = np.column_stack([np.zeros(len(order)), gains[order]])
    muted[order] = steadiest_choices(scores, _LIFTING_THE_PALM * follows)
    return muted


def _missed_slurs(notes: Sequence[Note], groups: Groups) -> list[int]:
    """The second notes of a pair that is slurred in at least half of its returns."""
    returns: defaultdict[tuple[int, int], list[tuple[float, int]]] = defaultdict(list)
    for first, second in pairwise(groups):
        before, note = notes[first[0]], notes[second[0]]
        joined = before.onset < note.onset < before.offset + LONGEST_SLUR_GAP
        if joined and len(first) == len(second) == 1:
            returns[before.midi, note.midi].append((note.onset - before.onset, second[0]))
    missed = []
    for pairs in returns.values():
        gaps = sorted(gap for gap, index in pairs if Technique.LEGATO in notes[index].techniques)
        if len(gaps) >= _FEWEST_SLURS:
            alike = [index for gap, index in pairs if abs(log2(gap / gaps[len(gaps) // 2])) < 0.5]
            picked = [index for index in alike if SLURS.isdisjoint(notes[index].techniques)]
            missed += picked if 2 * len(picked) <= len(alike) else []
    return missed
