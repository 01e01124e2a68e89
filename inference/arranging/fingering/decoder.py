"""Chooses strings for a whole take, from the network's evidence and the hand model."""

from collections.abc import Sequence

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.features import shipped_weights
from tabbot.inference.arranging.fingering.lattice import build_lattice, state_probabilities
from tabbot.inference.arranging.fingering.repeats import agreed_strings
from tabbot.inference.arranging.fingering.sustain import NEEDS_A_FINGER, placed
from tabbot.inference.arranging.fingering.take import Take, read_take, string_evidence
from tabbot.inference.music.constants import STRINGS
from tabbot.inference.music.performance import Note, Performance
from tabbot.inference.music.transcription import PositionHint
from tabbot.inference.music.tuning import Tuning

_EVIDENCE_WEIGHT = 1.2  # against the hand model
_EVIDENCE_FLOOR = 0.02  # on an unfamiliar guitar the network can be sure and wrong
_REPEAT_WEIGHT = 4.0
_OPEN_BEND_COST = 3.0
_HINT_COST = 4.0  # for each fret outside the four that a hint puts under the hand
_PINNED = 40.0


def finger(
    performance: Performance,
    groups: Sequence[Sequence[int]],
    tuning: Tuning,
    capo: int = 0,
    hints: Sequence[PositionHint] = (),
) -> tuple[Note, ...]:
    """The performance's notes with strings and frets; a note that cannot be played has neither."""
    notes = performance.notes
    take = read_take(notes, groups, performance.chords, tuning, capo)
    if not len(take.members):
        return notes
    frets = take.midi[:, None] - take.strings
    scores = _EVIDENCE_WEIGHT * evidence_scores(notes)
    bent = np.array([not NEEDS_A_FINGER.isdisjoint(note.techniques) for note in notes])
    scores -= _OPEN_BEND_COST * (bent[:, None] & (frets == 0))
    chosen = _decode(take, scores)
    if hints:
        chosen = _decode(take, _hinted(take, frets, chosen, hints))
    return placed(notes, groups, chosen.tolist(), take.strings)


def evidence_scores(notes: Sequence[Note]) -> np.ndarray:
    """(notes, strings from low to high)"""
    return np.log(string_evidence(notes) + _EVIDENCE_FLOOR)


def _decode(take: Take, scores: np.ndarray) -> np.ndarray:
    """Each note's string, or SILENT. A second pass makes the repeats of the first agree."""
    lattice = build_lattice(take, scores, shipped_weights())
    emission = lattice.emission(scores)
    states = state_probabilities(lattice.forward(emission), lattice.backward(emission), emission)
    agreed = agreed_strings(take, lattice.string_probabilities(states, len(scores)))
    path = lattice.best_path(lattice.emission(scores + _REPEAT_WEIGHT * agreed))

    notes = lattice.notes[:, np.arange(len(path)), path]
    chosen = np.full(len(scores), SILENT)
    chosen[notes[notes != SILENT]] = np.nonzero(notes != SILENT)[0]
    return chosen


def _hinted(
    take: Take, frets: np.ndarray, chosen: np.ndarray, hints: Sequence[PositionHint]
) -> np.ndarray:
    """Scores that pull the hinted notes to their fret, and keep all others where they are."""
    scores = _PINNED * (chosen[:, None] == np.arange(STRINGS))
    for hint in hints:
        inside = (take.onset >= hint.start) & (take.onset <= hint.end)
        distance = np.maximum(hint.fret - 1 - frets[inside], frets[inside] - hint.fret - 3)
        scores[inside] = -_HINT_COST * np.maximum(distance, 0)
    return scores
