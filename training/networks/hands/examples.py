"""Parts as a network might hear them, to fit and measure the hand model without audio."""

from collections.abc import Iterator

import numpy as np

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import STANDARD_TUNING, STRINGS
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.training.synthesis.chance import Rng
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.piece import Piece

_SECONDS = 12.0
_TONE_BIAS = 0.8  # standard deviations of the noise, from one string to the next


def composed_pieces(rng: Rng, styles: tuple[str, ...], each: int) -> Iterator[Piece]:
    """Some pieces in each style, in standard tuning."""
    for style in styles * each:
        piece = compose(rng, _SECONDS, style=style, tuning=STANDARD_TUNING)
        piece.notes = [note for note in piece.notes if not note.dead]
        if len(piece.notes) > 1:
            yield piece


def heard_noisily(piece: Piece, quality: float, rng: Rng) -> Performance:
    """The right notes, with string evidence that errs as a network's does: alike for every note
    of one pitch on one string, and toward thin or thick strings throughout.

    `quality` is the true string's lead in standard deviations of the noise; 0 is no evidence.
    """
    truth = np.array([note.string - 1 for note in piece.notes])
    habit = rng.normal(size=(128, STRINGS, STRINGS))[[note.midi for note in piece.notes], truth]
    noise = (habit + rng.normal(size=habit.shape)) / np.sqrt(2)
    noise += rng.normal(0, _TONE_BIAS) * np.arange(STRINGS)
    odds = np.exp(quality * (quality * np.eye(STRINGS)[truth] + noise))
    evidence = (odds / odds.sum(axis=1, keepdims=True)).tolist()
    notes = tuple(
        Note(note.onset, note.offset, note.midi, 1.0, tuple(strings))
        for note, strings in zip(piece.notes, evidence, strict=True)
    )
    end = max(note.offset for note in notes)
    guitar = HeardPart(Instrument.GUITAR, notes)
    return Performance(0.0, end, (guitar,), tuple(piece.chords) or (ChordSpan(0.0, end, None),))
