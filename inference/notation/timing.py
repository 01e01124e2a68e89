"""Marks changes of tempo and metre, and keeps the bars in time with the recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from tabbot.inference.music.score import Bar

IN_TIME = 0.05  # seconds by which the printed tempos may leave a bar line from where it was played


def with_changes_marked(bars: Sequence[Bar]) -> Iterator[Bar]:
    yield bars[0]
    for before, bar in pairwise(bars):
        new_tempo, new_metre = bar.tempo != before.tempo, bar.metre != before.metre
        # A tempo counts beats, so it is given again when the beat becomes another note value.
        new_tempo |= bar.beat_ticks != before.beat_ticks
        changed = new_tempo or new_metre
        yield replace(bar, new_tempo=new_tempo, new_metre=new_metre) if changed else bar


def with_played_tempos(bars: Sequence[Bar], lengths: Sequence[float | None]) -> Sequence[Bar]:
    """`lengths` are the seconds that each bar took; None for one that stands for a long silence."""
    printed = [bar.ticks * bar.seconds_per_tick for bar in bars]
    played = [length or seconds for length, seconds in zip(lengths, printed, strict=True)]
    lags = accumulate(a - b for a, b in zip(played[:-1], printed, strict=False))
    if max(map(abs, lags), default=0) <= IN_TIME:
        return bars
    return [
        replace(bar, played_tempo=bar.tempo * meant / taken)
        for bar, meant, taken in zip(bars, printed, played, strict=True)
    ]
