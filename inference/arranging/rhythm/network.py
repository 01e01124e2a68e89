"""Runs the beat network over strokes at several tempos, and keeps the reading that suits them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import Strokes, at_tempos
from tabbot.inference.arranging.rhythm.paths import turned
from tabbot.inference.arranging.rhythm.tempo import steadiest_tempos
from tabbot.inference.music.performance import Pulse
from tabbot.inference.music.song import Metre
from tabbot.models import MODEL_FOLDER

MODEL_PATH = MODEL_FOLDER / "rhythm.onnx"
WINDOW, CONTEXT = 192, 32  # strokes; the network's cost grows with the square of their number
METRE_FLOOR = 1e-3
PULSE_ODDS = 1.5  # for a tempo that every sure pulse keeps to, as a metronome's do


@dataclass(frozen=True, slots=True)
class Reading:
    times: np.ndarray  # (strokes,) seconds in the file
    tempos: np.ndarray  # (strokes,) within a few percent
    places: np.ndarray  # (strokes, COUNTS, PHASES) probabilities
    free_time: float  # mean probability, at all the tempos


def best_reading(
    strokes: Strokes, tempos: np.ndarray, metre: Metre | None, pulses: Sequence[Pulse]
) -> Reading:
    """`tempos` is (candidates, strokes)."""
    logits = _logits(at_tempos(strokes, tempos))
    scores = logits[..., heads.TEMPO] + PULSE_ODDS * _kept_by(pulses, strokes.times, tempos)
    if metre:
        scores = scores + np.log(_chance_of(metre, _places(logits)) + METRE_FLOOR)
    chosen = steadiest_tempos(strokes.times, tempos, scores), np.arange(len(strokes.times))
    free_time = 0.5 + 0.5 * np.tanh(logits[..., heads.FREE] / 2).mean()
    return Reading(strokes.times, tempos[chosen], _places(logits[chosen]), float(free_time))


def _kept_by(pulses: Sequence[Pulse], times: np.ndarray, tempos: np.ndarray) -> np.ndarray:
    """(candidates, 1): how far the pulses fall on one place in each candidate's beat, up to 1."""
    heard = [(pulse.time, pulse.beat**2) for pulse in pulses if times[0] <= pulse.time <= times[-1]]
    at, weights = np.reshape(heard, (-1, 2)).T
    clocks = (np.diff(times, prepend=times[0]) * tempos / 60).cumsum(axis=1)
    phases = turned(np.array([np.interp(at, times, clock) for clock in clocks]))
    return np.abs(phases @ weights)[:, None] / (weights.sum() + 1)


def _logits(features: np.ndarray) -> np.ndarray:
    parts = []
    for start in range(0, features.shape[1], WINDOW):
        before = min(start, CONTEXT)
        window = features[:, start - before : start + WINDOW + CONTEXT]
        (logits,) = _session().run(None, {"features": window})
        parts.append(logits[:, before : before + WINDOW])
    return np.concatenate(parts, axis=1)


def _places(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits[..., heads.PLACE])
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds.reshape(*odds.shape[:-1], len(heads.COUNTS), heads.PHASES)


def _chance_of(metre: Metre, places: np.ndarray) -> np.ndarray:
    """Of a metre that the network does not count, only whether its beats fall in three."""
    known = metre if metre in heads.METRES else Metre(6, 8)
    chance = places[..., heads.columns(known), :].sum(axis=(-2, -1))
    return chance if metre == known or metre.compound else 1 - chance


@cache
def _session() -> Any:
    # Imported here so that rendering a stored tab never loads ONNX Runtime.
    from tabbot.inference.hearing.runtime import open_session

    return open_session(MODEL_PATH, "cpu")
