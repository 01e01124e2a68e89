"""Chooses strings for a whole take, from the network's evidence and the hand model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.features import Weights, hand_weights
from tabbot.inference.arranging.fingering.groups import (
    EVIDENCE_STRINGS,
    NoteGroups,
    group_notes,
    string_evidence,
)
from tabbot.inference.arranging.fingering.lattice import build_lattice, state_probabilities
from tabbot.inference.arranging.fingering.repeats import agreed_strings
from tabbot.inference.arranging.fingering.sustain import NEEDS_A_FINGER, placed
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note
from tabbot.inference.music.transcription import Part, PositionHint

_EVIDENCE_WEIGHT = 1.2  # against the hand model
_EVIDENCE_FLOOR = 0.02  # on an unfamiliar guitar the network can be sure and wrong
_REPEAT_WEIGHT = 4.0
_OPEN_BEND_COST = 3.0
_HINT_COST = 4.0  # for each fret outside the four that a hint puts under the hand
_PINNED = 40.0


def finger(
    heard: HeardPart, part: Part, chords: Sequence[ChordSpan], hints: Sequence[PositionHint] = ()
) -> tuple[Note, ...]:
    """The notes on the part's strings and frets; a note that cannot be played has neither.

    Strings that a file gives are kept, as long as the part is tuned as the file's is.
    """
    notes, count = heard.notes, len(part.tuning)
    same_instrument = heard.instrument == part.instrument
    as_written = heard.written and (heard.tuning, heard.capo) == (part.tuning, part.capo)
    given = np.array([count - n.string if as_written and n.string else SILENT for n in notes], int)
    if not hints and (given != SILENT).all():
        return notes
    notes = tuple(replace(n, string=None, fret=None) if n.string else n for n in notes)
    groups = group_strums(notes, count)
    grouped = group_notes(notes, groups, chords, part.tuning, part.capo, part.instrument)
    if not len(grouped.members):
        return notes
    frets = grouped.midi[:, None] - grouped.open_pitches
    scores = _pinned(given, count)
    if same_instrument and part.instrument == Instrument.GUITAR:
        scores += _EVIDENCE_WEIGHT * evidence_scores(notes, count)
    bent = np.array([not NEEDS_A_FINGER.isdisjoint(note.techniques) for note in notes])
    scores -= _OPEN_BEND_COST * (bent[:, None] & (frets == 0))
    weights = hand_weights(part.instrument, count)
    chosen = _decode(grouped, scores, weights)
    if hints:
        chosen = _decode(grouped, _hinted(grouped, frets, chosen, hints), weights)
    return placed(notes, groups, chosen.tolist(), grouped.open_pitches)


def evidence_scores(notes: Sequence[Note], count: int = EVIDENCE_STRINGS) -> np.ndarray:
    """(notes, a guitar's `count` strings from low to high)"""
    return np.log(string_evidence(notes, count) + _EVIDENCE_FLOOR)


def _pinned(chosen: np.ndarray, count: int) -> np.ndarray:
    """(notes, strings): scores that keep each note on its string, unless that is SILENT."""
    return _PINNED * (chosen[:, None] == np.arange(count))


def _decode(grouped: NoteGroups, scores: np.ndarray, weights: Weights) -> np.ndarray:
    """Each note's string, or SILENT. A second pass makes the repeats of the first agree."""
    lattice = build_lattice(grouped, scores, weights)
    emission = lattice.emission(scores)
    states = state_probabilities(lattice.forward(emission), lattice.backward(emission), emission)
    agreed = agreed_strings(grouped, lattice.string_probabilities(states, len(scores)))
    path = lattice.best_path(lattice.emission(scores + _REPEAT_WEIGHT * agreed))

    notes = lattice.notes[:, np.arange(len(path)), path]
    chosen = np.full(len(scores), SILENT)
    chosen[notes[notes != SILENT]] = np.nonzero(notes != SILENT)[0]
    return chosen


def _hinted(
    grouped: NoteGroups, frets: np.ndarray, chosen: np.ndarray, hints: Sequence[PositionHint]
) -> np.ndarray:
    """Scores that pull the hinted notes to their fret, and keep all others where they are."""
    scores = _pinned(chosen, frets.shape[1])
    for hint in hints:
        inside = (grouped.onset >= hint.start) & (grouped.onset <= hint.end)
        distance = np.maximum(hint.fret - 1 - frets[inside], frets[inside] - hint.fret - 3)
        scores[inside] = -_HINT_COST * np.maximum(distance, 0)
    return scores
