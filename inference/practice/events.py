"""Music as a row of events, such as strokes or chords, and how alike two events sound."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

_PITCHES = 128
_OCTAVE_SHARE = 0.7  # of the likeness of two strokes; the rest ignores octaves


@dataclass(frozen=True, slots=True)
class Events:
    times: np.ndarray  # (events,) seconds, rising
    profiles: np.ndarray  # (events, 128 pitches + 12 classes): a dot product is a likeness, 0 to 1
    weights: np.ndarray  # (events,) how sure it is that each is there, 0 to 1

    def __len__(self) -> int:
        return len(self.times)

    def transposed(self, semitones: int) -> "Events":
        halves = np.split(self.profiles, [_PITCHES], axis=1)
        return replace(self, profiles=np.hstack([np.roll(h, semitones, axis=1) for h in halves]))

    def sliced(self, rows: slice | np.ndarray) -> "Events":
        return Events(self.times[rows], self.profiles[rows], self.weights[rows])


def events_of(
    times: Sequence[float],
    pitches: Sequence[Collection[int]],
    weights: Sequence[float],
    *,
    octaves: bool = True,
) -> Events:
    """No event may be empty. Without `octaves`, the pitches are only classes, as in a chord."""
    rows = np.repeat(np.arange(len(times)), [len(group) for group in pitches])
    flat = np.array([midi for group in pitches for midi in group], dtype=int)
    share = _OCTAVE_SHARE if octaves else 0
    halves = []
    for size, weight in ((_PITCHES, share), (12, 1 - share)):
        half = np.zeros((len(times), size), np.float32)
        half[rows, flat % size] = 1
        halves.append(half * np.sqrt(weight / half.sum(axis=1, keepdims=True)))
    return Events(np.array(times, dtype=float), np.hstack(halves), np.array(weights, dtype=float))


def run_likeness(take: Events, reference: Events, length: int) -> np.ndarray:
    """(take, reference) less `length` - 1 each way: the mean likeness of runs that start there."""
    likeness = take.profiles @ reference.profiles.T
    rows, columns = (size - length + 1 for size in likeness.shape)
    runs = likeness[:rows, :columns].copy()
    for step in range(1, length):
        runs += likeness[step : step + rows, step : step + columns]
    return runs / length
