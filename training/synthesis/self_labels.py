"""Model-labelled takes: real playing without labels, and the notes that the model is sure of."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soxr

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.audio.decoding import Audio, decode
from tabbot.inference.errors import NoGuitarError
from tabbot.inference.hearing.model import Model, load_model
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import SLURS
from tabbot.training.synthesis.piece import Piece, PlayedNote

_SHIFTS = (-3, -1, 2, 4)  # semitones: a mishearing seldom outlives all of these
_SURE, _POSSIBLE = 0.75, 0.2  # chances of an onset
_TOGETHER = 0.05  # seconds
_UNSURE_SECONDS = 0.5
# Where the model doubts more than this, it also misses notes, which would be taught as silence.
_LEAST_SURE_SHARE = 0.5


def model_labelled(recordings: Iterable[Path]) -> Iterator[tuple[str, Piece, np.ndarray]]:
    """Each recording of a lone guitar that the bundled model hears well, brought into tune."""
    model = load_model()
    for path in recordings:
        samples = decode(path).samples
        try:
            samples = _shifted(samples, -model.hear(Audio(samples)).cents / 100)
            piece = _label(samples, model)
        except NoGuitarError:
            continue
        if sum(note.sure for note in piece.notes) > _LEAST_SURE_SHARE * len(piece.notes):
            yield path.stem, piece, samples


def _label(samples: np.ndarray, model: Model) -> Piece:
    heard = arrange(model.hear(Audio(samples)), instrument=Instrument.GUITAR)
    hearings = [_onsets(samples, shift, model) for shift in (0, *_SHIFTS)]
    every = np.vstack(hearings)
    notes = []
    for note in heard.notes:
        chances = [rows[_near(rows, note.onset, note.midi), 2].max(initial=0) for rows in hearings]
        if np.mean(chances) > _SURE and note.string and not note.bend:
            marks = note.techniques - SLURS
            notes.append(PlayedNote(note.onset, note.offset, note.midi, note.string, marks=marks))
        else:
            end = max(note.offset, note.onset + _UNSURE_SECONDS)
            notes.append(PlayedNote(note.onset, end, note.midi, 1, sure=False))
        every = every[~_near(every, note.onset, note.midi)]
    while len(every := every[every[:, 2] > _POSSIBLE]):
        time, midi, _ = every[0].tolist()
        same = _near(every, time, midi)
        if same.sum() > 1:
            notes.append(PlayedNote(time, time + _UNSURE_SECONDS, int(midi), 1, sure=False))
        every = every[~same]
    return Piece(sorted(notes, key=lambda note: note.onset), tuning=heard.tuning)


def _onsets(samples: np.ndarray, shift: int, model: Model) -> np.ndarray:
    """(onsets, 3): the time, pitch and chance of each, heard at another pitch and moved back."""
    parts = model.hear(Audio(_shifted(samples, shift))).parts
    rows = [(n.onset, n.midi, n.confidence) for part in parts for n in part.notes]
    rows += [(o.time, o.midi, o.confidence) for part in parts for o in part.faint_onsets]
    return np.reshape(rows, (-1, 3)) * (2 ** (shift / 12), 1, 1) - (0, shift, 0)


def _near(onsets: np.ndarray, time: float, midi: float) -> np.ndarray:
    return (np.abs(onsets[:, 0] - time) < _TOGETHER) & (onsets[:, 1] == midi)


def _shifted(samples: np.ndarray, semitones: float) -> np.ndarray:
    return soxr.resample(samples, SAMPLE_RATE, SAMPLE_RATE / 2 ** (semitones / 12))
