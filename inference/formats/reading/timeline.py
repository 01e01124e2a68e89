"""A sheet's bars in playing order, on a clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil

import numpy as np

from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading.repeats import playing_order
from tabbot.inference.formats.reading.sheet import BarHeader, Track, quarters
from tabbot.inference.music.score import TICKS_PER_QUARTER, beat_ticks
from tabbot.inference.music.song import Change, Metre, Rhythm
from tabbot.inference.music.written import WrittenBar

_USUAL_TEMPO = 120.0
_TEMPOS = (10.0, 1000.0)
_LONGEST_BAR = 64  # quarter notes
_SLACK = 0.02  # quarter notes, by which rounding in a file may overfill a bar


@dataclass(frozen=True, slots=True)
class Timeline:
    """Places are in quarter notes from the start of the piece."""

    headers: Sequence[BarHeader]
    metres: Sequence[Metre]  # one for each header
    order: Sequence[int]  # for each bar played, its index as written
    edges: Sequence[float]  # (bars played + 1,)
    pickup: bool
    clock: tuple[np.ndarray, np.ndarray]  # places, and the seconds at each

    def seconds(self, places: Sequence[float] | np.ndarray) -> list[float]:
        return np.interp(places, *self.clock).tolist()

    def between(self, start: float, end: float) -> "Timeline":
        """The whole bars that sound between two times."""
        times = self.seconds(self.edges)
        kept = [n for n in range(len(self.order)) if times[n + 1] > start + 1e-6 and times[n] < end]
        first, stop = (kept[0], kept[-1] + 1) if kept else (0, 0)
        order, edges = self.order[first:stop], self.edges[first : stop + 1]
        pickup = self.pickup and not first and stop > 1
        return replace(self, order=order, edges=edges, pickup=pickup)

    def bars(self) -> Iterator[WrittenBar]:
        places, times = self.clock
        after = np.searchsorted(places, self.edges[:-1], "right")
        paces = (60 * TICKS_PER_QUARTER * np.diff(places) / np.diff(times))[after - 1].tolist()
        spans = zip(pairwise(self.edges), pairwise(self.seconds(self.edges)), strict=True)
        for index, pace, ((start, end), seconds) in zip(self.order, paces, spans, strict=True):
            metre, ticks = self.metres[index], round((end - start) * TICKS_PER_QUARTER)
            yield WrittenBar(*seconds, ticks, round(pace / beat_ticks(metre), 2), metre)

    def rhythm(self) -> Rhythm:
        bars, places = list(self.bars()), []
        for number, (bar, start) in enumerate(zip(bars, self.edges, strict=False)):
            beat = beat_ticks(bar.metre)
            first = bar.ticks % beat if self.pickup and not number else 0
            places += [start + tick / TICKS_PER_QUARTER for tick in range(first, bar.ticks, beat)]
        swung = sum(self.headers[index].swing for index in self.order)
        return Rhythm(
            bars[0].tempo,
            tuple(self.seconds(places or self.edges[:1])),
            tuple(bar.start for bar in bars[self.pickup :]),
            bars[0].metre,
            swing=2 * swung > len(bars) and bars[0].metre.denominator == 4,
            changes=tuple(
                Change(bar.start, bar.tempo, bar.metre)
                for before, bar in pairwise(bars)
                if (bar.tempo, bar.metre) != (before.tempo, before.metre)
            ),
        )


def timeline_of(headers: Sequence[BarHeader], tracks: Sequence[Track]) -> Timeline:
    lengths = [
        _length(header, max(track.bars[index].filled for track in tracks))
        for index, header in enumerate(headers)
    ]
    if not (order := playing_order(headers)):
        raise TabFileError("That tab has no bar that is played.")
    edges = np.cumsum([0.0, *(lengths[index] for index in order)]).tolist()
    metres = [
        _filled(header.metre, length) for header, length in zip(headers, lengths, strict=True)
    ]
    # Formats that know no pickup give it a short time signature of its own.
    pickup = len(order) > 1 and metres[0] not in metres[1:] and order.count(0) == 1
    if pickup := pickup and lengths[0] < quarters(headers[1].metre):
        metres[0] = headers[1].metre
    return Timeline(headers, metres, order, edges, pickup, _clock(headers, lengths, order, edges))


def _filled(metre: Metre, length: float) -> Metre:
    """The time signature that a bar fills."""
    denominator = metre.denominator
    while length * denominator % 4:
        denominator *= 2
    return Metre(int(length * denominator / 4), denominator)


def _length(header: BarHeader, filled: float) -> float:
    """An overfull bar is made longer, so that no note is lost."""
    metre = header.metre
    if metre.denominator not in (1, 2, 4, 8, 16, 32) or metre.numerator not in range(1, 65):
        raise TabFileError(f"That tab has a time signature that I can't use: {metre}.")
    length, count = quarters(metre), 4 / metre.denominator
    if filled > length + _SLACK:
        length = ceil((filled - _SLACK) / count) * count
    elif header.partial and filled > _SLACK:
        length = ceil((filled - _SLACK) * 8) / 8
    if length > _LONGEST_BAR or _filled(metre, length).numerator > 127:
        raise TabFileError(f"That tab has a bar of more than {_LONGEST_BAR} beats.")
    return length


def _clock(
    headers: Sequence[BarHeader], lengths: list[float], order: list[int], edges: list[float]
) -> tuple[np.ndarray, np.ndarray]:
    """A bar that is gone back to has the tempo that it had the first time."""
    tempo, tempos = _USUAL_TEMPO, []
    for header, length in zip(headers, lengths, strict=True):
        changes = {0.0: tempo} | {
            max(round(place, 4), 0): min(max(value, _TEMPOS[0]), _TEMPOS[1])
            for place, value in header.tempos[:_LONGEST_BAR]
            if value > 0 and place < length - _SLACK
        }
        tempos.append(sorted(changes.items()))
        tempo = tempos[-1][-1][1]
    steps = [
        (start + place, value)
        for index, start in zip(order, edges, strict=False)
        for place, value in tempos[index]
    ]
    places = np.array([*(place for place, _ in steps), edges[-1]])
    return places, np.cumsum([0, *(np.diff(places) * 60 / [value for _, value in steps])])
