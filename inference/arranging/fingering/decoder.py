"""Chooses strings for a whole take, from the network's evidence and the hand model."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.features import Weights
from tabbot.inference.arranging.fingering.groups import (
    EVIDENCE_STRINGS,
    NoteGroups,
    group_notes,
    string_evidence,
)
from tabbot.inference.arranging.fingering.hand_models import hand_model
from tabbot.inference.arranging.fingering.harmonics import harmonic_places
from tabbot.inference.arranging.fingering.lattice import build_lattice, state_probabilities
from tabbot.inference.arranging.fingering.repeats import agreed_strings, unified
from tabbot.inference.arranging.fingering.sustain import NEEDS_A_FINGER, placed
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Technique
from tabbot.inference.music.transcription import Part, PositionHint

_EVIDENCE_FLOOR = 0.002  # on an unfamiliar guitar the network can be sure and wrong
_REPEAT_WEIGHT = 4.0
_OPEN_BEND_COST = 8.0  # an open string takes neither a bend nor vibrato
_STIFF_BEND_COST = 0.5  # a semitone, for each fret too near the nut and each string below the third
_EASY_BEND_FRET = 5
_HINT_COST = 4.0  # for each fret outside the four that a hint puts under the hand
_PINNED = 40.0
_HARMONIC = frozenset({Technique.HARMONIC})


def finger(
    heard: HeardPart,
    part: Part,
    chords: Sequence[ChordSpan],
    hints: Sequence[PositionHint] = (),
    typed: Container[float] = (),
) -> tuple[Note, ...]:
    """The notes on the part's strings and frets; a note that cannot be played has neither.

    Strings that a file gives are kept, as long as the part is tuned as the file's is, and so are
    those of the notes whose onsets are `typed`. A hint moves such a stroke whole or not at all.
    """
    notes = heard.notes
    as_written = heard.written and (heard.tuning, heard.capo) == (part.tuning, part.capo)
    given = [note.string if as_written or note.onset in typed else None for note in notes]
    if not hints and all(given):
        return notes
    groups = group_strums(notes, len(part.tuning))
    evident = heard.instrument == part.instrument == Instrument.GUITAR
    nodes = harmonic_places(notes, part, as_written=as_written)
    while True:
        stand_ins = [_stand_in(note, nodes.get(i), part) for i, note in enumerate(notes)]
        strings = [nodes[i][0] if i in nodes else string for i, string in enumerate(given)]
        played = _on_strings(
            stand_ins, strings, groups, part, chords, hints, fixed=list(nodes), evident=evident
        )
        # A harmonic that cannot be played along with the rest of its stroke is an ordinary note.
        clashing = {
            index
            for group in groups
            for index in nodes.keys() & group
            if played[index].string != strings[index] or not all(played[i].string for i in group)
        }
        if not clashing:
            break
        nodes = {index: place for index, place in nodes.items() if index not in clashing}
    fingered = [
        replace(note, midi=notes[index].midi, techniques=_HARMONIC) if index in nodes else note
        for index, note in enumerate(played)
    ]
    # A written stroke may be one that our hand cannot play: a wide stretch, a thumb, a tap.
    for group in groups if any(given) else ():
        hinted = any(hint.start <= notes[i].onset <= hint.end for i in group for hint in hints)
        lost = not all(fingered[i].string for i in group)
        moved = any(fingered[i].string != given[i] for i in group)
        if all(given[i] for i in group) and (lost or (moved and not hinted)):
            for index in group:
                fingered[index] = notes[index]
    return tuple(fingered)


def _stand_in(note: Note, node: tuple[int, int] | None, part: Part) -> Note:
    """The note without a string. To the hand, a harmonic is the note stopped at its node."""
    if node:
        midi = part.tuning[-node[0]] + part.capo + node[1]
        return Note(note.onset, note.offset, midi, note.confidence, note.string_evidence)
    if note.string or Technique.HARMONIC in note.techniques:
        return replace(note, string=None, fret=None, techniques=note.techniques - _HARMONIC)
    return note


def _on_strings(
    notes: Sequence[Note],
    strings: Sequence[int | None],
    groups: Sequence[Sequence[int]],
    part: Part,
    chords: Sequence[ChordSpan],
    hints: Sequence[PositionHint],
    *,
    fixed: list[int],
    evident: bool,
) -> tuple[Note, ...]:
    """Keeps the `strings` that are given: for the notes in `fixed`, even against a hint.

    `evident` says that the notes' string evidence is of this instrument.
    """
    count = len(part.tuning)
    grouped = group_notes(notes, groups, chords, part.tuning, part.capo, part.instrument)
    if not len(grouped.members):
        return tuple(notes)
    frets = grouped.midi[:, None] - grouped.open_pitches
    given = np.array([count - string if string else SILENT for string in strings])
    evidence = evidence_scores(notes, count) if evident else np.zeros(frets.shape)
    model = hand_model(part.instrument, notes, grouped, evidence)
    required = _pinned(given, count) - _bend_costs(notes, frets)
    scores = model.evidence_weight * evidence + required
    chosen = _decode(grouped, scores, model.weights, vote=np.ptp(evidence) > 0)
    chosen = unified(grouped, chosen, evidence + required)
    if hints:
        scores = _hinted(grouped, frets, chosen, hints, _open_bends(notes, frets))
        scores[fixed] = _pinned(given[fixed], count)
        chosen = _decode(grouped, scores, model.weights, vote=True)
    return placed(notes, groups, chosen.tolist(), grouped.open_pitches)


def evidence_scores(notes: Sequence[Note], count: int = EVIDENCE_STRINGS) -> np.ndarray:
    """(notes, a guitar's `count` strings from low to high)"""
    return np.log(string_evidence(notes, count) + _EVIDENCE_FLOOR)


def _bend_costs(notes: Sequence[Note], frets: np.ndarray) -> np.ndarray:
    """(notes, strings): strings bend easily where they are thin and far from the nut."""
    semitones = np.array([note.bend for note in notes])
    wound = np.maximum(np.arange(frets.shape[1], 0, -1) - 3, 0)
    stiffness = np.maximum(_EASY_BEND_FRET - frets, 0) + wound
    is_open = _open_bends(notes, frets)
    return _OPEN_BEND_COST * is_open + _STIFF_BEND_COST * semitones[:, None] * stiffness


def _open_bends(notes: Sequence[Note], frets: np.ndarray) -> np.ndarray:
    """(notes, strings): where a note would lose its bend or vibrato to an open string."""
    moving = np.array([not NEEDS_A_FINGER.isdisjoint(note.techniques) for note in notes])
    return moving[:, None] & (frets == 0)


def _pinned(chosen: np.ndarray, count: int) -> np.ndarray:
    """(notes, strings): scores that keep each note on its string, unless that is SILENT."""
    return _PINNED * (chosen[:, None] == np.arange(count))


def _decode(grouped: NoteGroups, scores: np.ndarray, weights: Weights, *, vote: bool) -> np.ndarray:
    """Each note's string, or SILENT. With a `vote`, a first pass pools what the repeats say."""
    lattice = build_lattice(grouped, scores, weights)
    emission = lattice.emission(scores)
    if vote:
        forward, backward = lattice.forward(emission), lattice.backward(emission)
        states = state_probabilities(forward, backward, emission)
        agreed = agreed_strings(grouped, lattice.string_probabilities(states, len(scores)))
        emission = lattice.emission(scores + _REPEAT_WEIGHT * agreed)
    path = lattice.best_path(emission)

    notes = lattice.notes[:, np.arange(len(path)), path]
    chosen = np.full(len(scores), SILENT)
    chosen[notes[notes != SILENT]] = np.nonzero(notes != SILENT)[0]
    return chosen


def _hinted(
    grouped: NoteGroups,
    frets: np.ndarray,
    chosen: np.ndarray,
    hints: Sequence[PositionHint],
    barred: np.ndarray,
) -> np.ndarray:
    """Scores that pull the hinted notes to their fret, and keep all others where they are."""
    scores = _pinned(chosen, frets.shape[1])
    for hint in hints:
        inside = (grouped.onset >= hint.start) & (grouped.onset <= hint.end)
        distance = np.maximum(hint.fret - 1 - frets[inside], frets[inside] - hint.fret - 3)
        scores[inside] = -_HINT_COST * np.maximum(distance, 0) - _PINNED * barred[inside]
    return scores
