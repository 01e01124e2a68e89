"""How a player keeps time: drifting, hesitating, or with no pulse at all."""

from dataclasses import dataclass

import numpy as np

from tabbot.training.synthesis.chance import Rng, pick
from tabbot.training.synthesis.piece import Piece


@dataclass(frozen=True, slots=True)
class Timing:
    drift: float = 0.0  # the share by which the tempo strays each way from its mean
    beginner: bool = False  # slow, uneven, and late for some changes of chord
    free_time: bool = False


def played_beats(tempo: float, bars: int, length: int, timing: Timing, rng: Rng) -> list[float]:
    """The times of the beats of so many bars of `length` beats, from 0."""
    count = bars * length
    angle = np.linspace(0, rng.uniform(0.4, 1.5) * 2 * np.pi, count) + rng.uniform(0, 2 * np.pi)
    curve = np.sin(angle) + rng.normal() * np.linspace(-1, 1, count)
    wander = np.cumsum(rng.normal(0, pick(rng, (0, 0, 0.004, 0.008)), count))
    stray = timing.drift * (2 * (curve - curve.min()) / np.ptp(curve) - 1) + wander
    periods = 60 / tempo * np.exp(stray)
    if timing.beginner:
        periods *= rng.lognormal(0, 0.025, count)
        periods[length - 1 :: length] *= 1 + rng.exponential(pick(rng, (0.01, 0.1)), bars)
    return [0.0, *periods.cumsum().tolist()]


def play_rubato(piece: Piece, rng: Rng) -> None:
    """Phrases that hurry and linger, with pauses of any length between them."""
    spans = np.array([(note.onset, note.offset) for note in piece.notes])
    opens_stroke = np.diff(spans[:, 0], prepend=-np.inf) > 0.06
    knots = np.append(spans[opens_stroke, 0], spans.max() + 0.1)
    count = len(knots) - 1
    surge = np.convolve(rng.normal(size=count + 4), np.full(5, 5**-0.5), "valid")
    stretch = np.exp(rng.uniform(0.2, 0.45) * surge + rng.normal(0, rng.uniform(0.1, 0.3), count))
    gaps = np.maximum(np.diff(knots) * stretch * pick(rng, (1, 1.2, 1.5, 3)), 0.09)
    gaps += rng.exponential(0.7, count) * (rng.random(count) < 0.1)
    moved = np.append(0, gaps.cumsum())
    # A strum keeps its speed: only the gaps between strokes change.
    onsets = spans[:, 0] + (moved - knots)[opens_stroke.cumsum() - 1]
    offsets = np.maximum(np.interp(spans[:, 1], knots, moved), onsets + 0.05)
    for note, onset, offset in zip(piece.notes, onsets.tolist(), offsets.tolist(), strict=True):
        note.onset, note.offset = onset, offset
    piece.beats, piece.downbeats, piece.chords, piece.harmony = [], [], [], []
    piece.settle()
