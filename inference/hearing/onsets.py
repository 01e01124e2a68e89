"""All that starts in a sound, before it is shared out among the players."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from tabbot.inference.hearing.heads import BASS, CHORD_STRIDE, Classes
from tabbot.inference.hearing.note_decoder import decode_notes, sigmoid
from tabbot.inference.hearing.rescoring import rescored
from tabbot.inference.hearing.retuning import Retuning
from tabbot.inference.hearing.windows import Activations
from tabbot.inference.music.performance import FaintOnset, Note

_STEP_WEIGHTS = (2, 2, 1)  # of the sources output, from a note's onset
_BASS_ODDS = 0.3  # log odds that its onsets gain, being often shared between two octaves


@dataclass(frozen=True, slots=True)
class Onsets:
    notes: tuple[Note, ...]
    faint: tuple[FaintOnset, ...]
    chances: np.ndarray  # of SOURCES: a row for each note, and then for each faint onset

    @property
    def starts(self) -> np.ndarray:
        """Time and MIDI pitch, in the rows of `chances`."""
        notes = [(note.onset, note.midi) for note in self.notes]
        return np.reshape(notes + [(onset.time, onset.midi) for onset in self.faint], (-1, 2))

    def chosen(self, rows: np.ndarray) -> tuple[tuple[Note, ...], tuple[FaintOnset, ...]]:
        notes, faint = np.split(rows, [len(self.notes)])
        return tuple(compress(self.notes, notes)), tuple(compress(self.faint, faint))


def decode_onsets(
    outputs: Activations, classes: Classes, thresholds: Mapping[str, float], retuning: Retuning
) -> Onsets:
    sources = outputs.sources
    # A model without sources has thresholds for its own odds.
    rescore = None if sources is None else partial(_rescored_but_the_bass, sources)
    notes, faint = decode_notes(outputs.notes, classes, thresholds, retuning.clock, rescore)
    onsets = Onsets(notes, faint, np.empty((len(notes) + len(faint), 0)))
    if sources is None:
        return onsets
    times, midi = onsets.starts.T
    rows = midi.astype(int) - classes.pitches.start
    return replace(onsets, chances=source_chances(sources, retuning.frames(times), rows))


def _rescored_but_the_bass(
    sources: np.ndarray, frames: np.ndarray, pitches: np.ndarray, odds: np.ndarray
) -> np.ndarray:
    """A bass strums no grips, and its sure notes say nothing against a guitar's doubtful ones."""
    upper, result = source_chances(sources, frames, pitches)[:, BASS] <= 0.5, odds + _BASS_ODDS
    result[upper] = rescored(frames[upper], pitches[upper], odds[upper])
    return result


def source_chances(sources: np.ndarray, frames: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """(onsets, len(SOURCES)) from the (steps, pitches, len(SOURCES)) logits. Rows add up to 1."""
    steps = np.rint(frames).astype(int)[:, None] // CHORD_STRIDE + np.arange(len(_STEP_WEIGHTS))
    logits = sources[np.minimum(steps, len(sources) - 1), pitches[:, None]]
    chances = sigmoid(np.average(logits, axis=1, weights=_STEP_WEIGHTS)) + 1e-4
    return chances / chances.sum(axis=1, keepdims=True)
