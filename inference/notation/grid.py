"""The map between seconds and written beats."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from tabbot.inference.arranging.rhythm.edits import bar_starts
from tabbot.inference.music.score import bar_ticks, beat_ticks
from tabbot.inference.music.song import Metre, Rhythm

FREE_TEMPO = 120.0  # free time is laid out in stretches of two seconds


@dataclass(frozen=True, slots=True)
class Grid:
    """Ticks count from a bar line before the first note, and every bar is full."""

    metre: Metre
    tempo: float
    times: np.ndarray  # of the played beats, carried on past both ends of the take
    written: np.ndarray  # the written beat of each; skips where the player cut a bar short

    @property
    def bar_ticks(self) -> int:
        return bar_ticks(self.metre)

    @property
    def beat_ticks(self) -> int:
        return beat_ticks(self.metre)

    def played_beats(self, seconds: Sequence[float]) -> np.ndarray:
        return np.interp(seconds, self.times, np.arange(len(self.times)))

    def written_ticks(self, played_ticks: np.ndarray) -> np.ndarray:
        beat, within = np.divmod(played_ticks, self.beat_ticks)
        known = np.minimum(beat, len(self.written) - 1).astype(int)
        return (self.written[known].astype(int) + beat - known) * self.beat_ticks + within

    def ticks_at(self, seconds: Sequence[float]) -> np.ndarray:
        return np.interp(seconds, self.times, self.written * self.beat_ticks)

    def seconds_at(self, tick: int) -> float:
        """Never before the start of the file, though a first bar may begin there."""
        return max(float(np.interp(tick / self.beat_ticks, self.written, self.times)), 0.0)


def make_grid(rhythm: Rhythm, first: float, last: float) -> Grid:
    """A grid that covers the seconds from `first` to `last`, with a bar to spare at each end."""
    if rhythm.free_time or not rhythm.beats:
        rhythm = Rhythm(FREE_TEMPO if rhythm.free_time else rhythm.tempo, (first,), (first,))
    length, period = rhythm.metre.beats_per_bar, 60 / rhythm.tempo
    starts = bar_starts(rhythm) or [0]
    before = length + ceil(max(rhythm.beats[0] - first, 0) / period)
    before += -(before + starts[0]) % length
    after = 2 * length + ceil(max(last - rhythm.beats[-1], 0) / period)
    times = np.concatenate(
        [
            rhythm.beats[0] + period * np.arange(-before, 0),
            rhythm.beats,
            rhythm.beats[-1] + period * np.arange(1, after + 1),
        ]
    )
    skipped = np.zeros(len(times), dtype=int)
    skipped[before + np.array(starts[1:], dtype=int)] = -np.diff(starts) % length
    return Grid(
        rhythm.metre, rhythm.tempo, times, np.arange(len(times), dtype=float) + skipped.cumsum()
    )
