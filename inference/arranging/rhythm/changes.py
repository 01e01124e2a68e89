"""Finds the tempos to print, once the beats and bars are known."""

from itertools import pairwise

import numpy as np

from tabbot.inference.music.song import Change, Metre
from tabbot.inference.music.viterbi import steadiest_choices

# All in the logarithm of the tempo, so about shares of it.
RESOLUTION = 0.01
CHANGE_COST = 0.25  # against the distance of each bar from its tempo
STUMBLE = 0.2  # a bar counts for no more than this, so that a hesitation is no new tempo
SMALLEST_STEP = 0.06
CLEAR_STEP = 6.0  # times the unevenness on both sides; anything less is drift
LARGEST_DRIFT = 0.18  # beyond which even drift gets a new mark


def tempo_marks(
    beats: np.ndarray, starts: np.ndarray, strokes: np.ndarray, metre: Metre
) -> list[Change]:
    """The opening tempo, then each new one. `starts` are the indices of the downbeats."""
    periods = np.diff(beats)
    played = np.bincount(np.searchsorted(beats[1:-1], strokes), minlength=len(periods)) > 0
    bars = [(a, b) for a, b in pairwise([*starts.tolist(), len(periods)]) if played[a:b].any()]
    speeds = np.array([-np.log(periods[a:b].mean()) for a, b in bars])
    edges = [0, *(bars[index][0] for index in _steps(speeds)), len(periods)]
    return [
        Change(float(beats[a]), _tempo(periods[a:b][played[a:b]]), metre)
        for a, b in pairwise(edges)
    ]


def _steps(speeds: np.ndarray) -> list[int]:
    """The bars on which a new tempo starts, given the logarithm of each one's."""
    if len(speeds) < 2:
        return []
    levels = np.arange(speeds.min(), speeds.max() + RESOLUTION, RESOLUTION)
    distances = np.minimum(np.abs(speeds[:, None] - levels), STUMBLE)
    path = steadiest_choices(-distances, np.full(len(speeds), CHANGE_COST))
    steps = (np.flatnonzero(np.diff(path)) + 1).tolist()
    while steps:
        clearness = [_clearness(*pair) for pair in pairwise(np.split(speeds, steps))]
        if min(clearness) >= 1:
            break
        del steps[int(np.argmin(clearness))]
    return steps


def _clearness(before: np.ndarray, after: np.ndarray) -> float:
    """1 or more if a reader must be told of the step from one stretch of bars to the next."""
    unevenness = np.median(np.abs(np.append(before - np.median(before), after - np.median(after))))
    needed = np.clip(CLEAR_STEP * unevenness, SMALLEST_STEP, LARGEST_DRIFT)
    return float(abs(np.median(after) - np.median(before)) / needed)


def _tempo(periods: np.ndarray) -> float:
    """The mean, leaving out hesitations."""
    usual = np.sort(periods)[len(periods) // 2]
    return round(float(60 / periods[np.abs(periods / usual - 1) < 0.15].mean()), 1)
