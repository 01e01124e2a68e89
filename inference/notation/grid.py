"""The map between seconds and written beats."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from tabbot.inference.arranging.rhythm.edits import bar_starts
from tabbot.inference.music.score import bar_ticks, beat_ticks
from tabbot.inference.music.song import Change, Metre, Rhythm

FREE_TEMPO = 120.0  # free time is laid out in stretches of two seconds


@dataclass(frozen=True, slots=True)
class GridBar:
    place: int  # from 0
    line: int  # the tick of its opening bar line
    metre: Metre
    tempo: float
    ticks: int
    beat_ticks: int

    @property
    def end(self) -> int:
        return self.line + self.ticks


@dataclass(frozen=True, slots=True)
class Grid:
    """Ticks count from a bar line before the first note, and every bar is full."""

    bars: tuple[GridBar, ...]
    times: np.ndarray  # of the played beats, carried on past both ends of the take
    written: np.ndarray  # the tick of each; skips where the player cut a bar short

    def bar(self, place: int) -> GridBar:
        """Past the end, the last bar repeats."""
        if place < len(self.bars):
            return self.bars[place]
        last = self.bars[-1]
        return replace(last, place=place, line=last.line + (place - last.place) * last.ticks)

    def bar_at(self, tick: float) -> GridBar:
        bar = self.bars[max(bisect_right(self.bars, tick, key=lambda bar: bar.line) - 1, 0)]
        return bar if tick < bar.end else self.bar(bar.place + int(tick - bar.line) // bar.ticks)

    def bars_over(self, start: int, end: int) -> Iterator[GridBar]:
        bar = self.bar_at(start)
        yield bar
        while bar.end < end:
            yield (bar := self.bar(bar.place + 1))

    def beat_at(self, tick: float) -> range:
        """The ticks of the beat that holds this one."""
        bar = self.bar_at(tick)
        start = bar.line + int(tick - bar.line) // bar.beat_ticks * bar.beat_ticks
        return range(start, start + bar.beat_ticks)

    def nearest_beat(self, tick: float) -> int:
        beat = self.beat_at(tick)
        return beat.start if tick - beat.start < len(beat) / 2 else beat.stop

    def played_beats(self, seconds: Sequence[float]) -> np.ndarray:
        return np.interp(seconds, self.times, np.arange(len(self.times)))

    def written_ticks(self, played_ticks: np.ndarray, ticks_a_beat: int) -> np.ndarray:
        beat = np.minimum(played_ticks // ticks_a_beat, len(self.written) - 1)
        return self.written[beat] + played_ticks - beat * ticks_a_beat

    def ticks_at(self, seconds: Sequence[float]) -> np.ndarray:
        return np.interp(seconds, self.times, self.written)

    def seconds_at(self, tick: int) -> float:
        """Never before the start of the file, though a first bar may begin there."""
        return max(self.time_of(tick), 0.0)

    def time_of(self, tick: float) -> float:
        return float(np.interp(tick, self.written, self.times))

    def seconds_between(self, start: int, end: int) -> float | None:
        """None past the last beat."""
        first, last = np.interp((start, end), self.written, self.times).tolist()
        return last - first if end <= self.written[-1] else None


def make_grid(rhythm: Rhythm, first: float, last: float) -> Grid:
    """A grid that covers the seconds from `first` to `last`, with a bar to spare at each end."""
    if rhythm.free_time or not rhythm.beats:
        rhythm = Rhythm(FREE_TEMPO if rhythm.free_time else rhythm.tempo, (first,), (first,))
    opening = Change(rhythm.beats[0], rhythm.tempo, rhythm.metre)
    closing = (opening, *rhythm.changes)[-1]
    starts = np.array(bar_starts(rhythm) or [0])
    length = rhythm.metre.beats_per_bar
    before = length + ceil(max(rhythm.beats[0] - first, 0) * opening.tempo / 60)
    before += -(before + int(starts[0])) % length
    after = ceil(max(last - rhythm.beats[-1], 0) * closing.tempo / 60)
    after += 2 * closing.metre.beats_per_bar
    times = np.concatenate(
        [
            rhythm.beats[0] + 60 / opening.tempo * np.arange(-before, 0),
            rhythm.beats,
            rhythm.beats[-1] + 60 / closing.tempo * np.arange(1, after + 1),
        ]
    )
    starts += before
    changes = {
        int(starts[np.abs(times[starts] - one.time).argmin()]): one for one in rhythm.changes
    }
    return _barred(times, set(starts.tolist()), {0: opening} | changes)


def _barred(times: np.ndarray, starts: set[int], changes: dict[int, Change]) -> Grid:
    """A bar ends when it is full, or before a beat in `starts`. `changes` are by beat."""
    bars: list[GridBar] = []
    written: list[int] = []
    tick, line, change = 0, 0, changes[0]
    for beat in range(len(times)):
        if tick == line or beat in starts:
            change = changes.get(beat, change)
            metre = change.metre
            bars.append(
                GridBar(len(bars), line, metre, change.tempo, bar_ticks(metre), beat_ticks(metre))
            )
            tick, line = line, bars[-1].end
        written.append(tick)
        tick += bars[-1].beat_ticks
    return Grid(tuple(bars), times, np.array(written))
