"""Classical scores as takes. The data gives no bars, so they are labelled from the long notes."""

from dataclasses import replace

import numpy as np

from tabbot.inference.music.song import Metre
from tabbot.training.datasets.mutopia import QUARTER
from tabbot.training.datasets.take import Annotation
from tabbot.training.networks.rhythm.pieces import TimedNotes
from tabbot.training.synthesis.chance import Rng, log_uniform

CLEAR = 1.25  # how much better one bar length must fit than the other, or the score is left out
_STEPS = 4  # a quarter note


def barred(score: Annotation) -> TimedNotes | None:
    """The score at one beat a second, if its metre is plain."""
    notes = np.array([(n.onset / QUARTER, n.offset / QUARTER, n.midi, 0) for n in score.notes])
    weights = (notes[:, 1] - notes[:, 0]) * np.where(notes[:, 2] < 55, 2, 1)
    accents = np.bincount(np.rint(notes[:, 0] * _STEPS).astype(int), weights)
    three, four = (
        accents[: len(accents) // size * size].reshape(-1, size).mean(axis=0)
        for size in (3 * _STEPS, 4 * _STEPS)
    )
    if 1 / CLEAR < three.max() / four.max() < CLEAR:
        return None
    bar = max(three, four, key=np.max)
    line = int(bar.argmax())
    bar = np.roll(bar, -line)
    metre = Metre(len(bar) // _STEPS, 4)
    if metre.numerator == 3 and bar[6] > max(bar[4], bar[8]):
        metre = Metre(6, 8)
    notes[:, :2] = (notes[:, :2] * _STEPS + -line % len(bar)) / len(bar) * metre.beats_per_bar
    return TimedNotes(notes, np.empty(0), np.arange(np.ceil(notes[:, 1].max()) + 1), metre)


def performed(score: TimedNotes, rng: Rng) -> TimedNotes:
    """At a tempo that suits how busy it is; sometimes the top voice alone."""
    notes = score.notes.copy()
    strokes_a_beat = len(np.unique(notes[:, 0])) / len(score.beats)
    tempo = np.clip(60 * log_uniform(rng, 2.4, 4.8) / strokes_a_beat, 50, rng.uniform(110, 150))
    if rng.random() < 0.35:
        notes = notes[np.lexsort((notes[:, 2], notes[:, 0]))]
        notes = notes[np.diff(notes[:, 0], append=np.inf) > 0]
        notes[:-1, 1] = np.minimum(notes[:-1, 1], notes[1:, 0])
    notes[:, :2] *= 60 / tempo
    notes[:, 0] += rng.normal(0, rng.uniform(0.004, 0.015), len(notes))
    return replace(score, notes=notes[notes[:, 0].argsort()], beats=score.beats * 60 / tempo)
