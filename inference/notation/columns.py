"""Lays strikes out as columns: strokes, rests and ties."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tabbot.inference.music.score import Column, Stroke
from tabbot.inference.notation.grid import Grid, GridBar
from tabbot.inference.notation.strikes import Strike, heard_stroke
from tabbot.inference.notation.values import split_values

EARLY_RELEASE = 0.25  # of a beat; a note that reaches no further into a beat leaves it silent
LONGEST_HOLD = 2  # bar lines that a note is tied over


def lay_out(strikes: list[Strike], ticks: list[int], grid: Grid) -> dict[int, list[Column]]:
    """The columns of each bar in which something sounds, by the bar's place on the grid.

    The first bar starts on the beat of its first note and the last is filled with rests.
    """
    bars: dict[int, list[Column]] = defaultdict(list)
    strokes = dict(zip(ticks, _strokes(strikes, ticks, grid), strict=True))
    for start, end, strike in _spans(strikes, ticks, grid):
        for bar in grid.bars_over(start, end):
            line = bar.line
            tick, stop = max(start - line, 0), min(end - line, bar.ticks)
            if strike is None and stop - tick == bar.ticks:
                continue
            for value in split_values(tick, stop, bar.beat_ticks, bar.ticks):
                if strike is not None and line + tick == start:
                    column = Column(
                        tick,
                        value,
                        strike.onset,
                        strike.notes,
                        dead_strings=strike.dead_strings,
                        stroke=strokes[start],
                        let_ring=strike.let_ring,
                    )
                else:
                    held = strike.notes if strike else ()
                    time = grid.seconds_at(line + tick)
                    ringing = strike is not None and strike.let_ring
                    column = Column(tick, value, time, held, tied=bool(held), let_ring=ringing)
                bars[bar.place].append(column)
                tick += value
    return bars


def _spans(
    strikes: list[Strike], ticks: list[int], grid: Grid
) -> Iterator[tuple[int, int, Strike | None]]:
    """Stretches of ticks, end to end, each holding one strike or silence."""
    if (opening := grid.beat_at(ticks[0]).start) < ticks[0]:
        yield opening, ticks[0], None
    offsets = grid.ticks_at([strike.offset for strike in strikes]).tolist()
    last_line = grid.bar_at(ticks[-1]).end
    sounds_until = 0.0
    for strike, offset, (tick, following) in zip(
        strikes, offsets, pairwise([*ticks, last_line]), strict=True
    ):
        sounds_until = max(sounds_until, offset) if strike.notes else offset
        bar = grid.bar_at(tick)
        beat_ticks = bar.beat_ticks
        end = following
        if following - tick > beat_ticks:
            released = max(sounds_until - EARLY_RELEASE * beat_ticks, tick)
            end = min(grid.beat_at(released).stop, grid.bar(bar.place + LONGEST_HOLD).end)
        if following - end < beat_ticks:  # a shorter gap is articulation, and clutter to read
            end = following
        yield tick, end, strike
        if end < following:
            yield end, following, None


def _strokes(strikes: list[Strike], ticks: list[int], grid: Grid) -> Iterator[Stroke | None]:
    """Where a strum is too quick to hear its order, the hand is taken to swing with the beat."""
    # In a strummed take, a stroke that catches only two strings is a strum too.
    strummed = 2 * sum(one.is_strum and one.is_chord for one in strikes) > len(strikes)
    strums = {
        tick: grid.bar_at(tick)
        for one, tick in zip(strikes, ticks, strict=True)
        if one.is_strum or (strummed and len(one.strings) > 1)
    }
    offbeat = [(tick - bar.line) % _half_beat(bar) != 0 for tick, bar in strums.items()]
    in_sixteenths = sum(offbeat) > len(offbeat) / 8
    for strike, tick in zip(strikes, ticks, strict=True):
        if (bar := strums.get(tick)) is None:
            yield strike.stroke
            continue
        swing_of_the_hand = (
            _half_beat(bar) if in_sixteenths or bar.metre.compound else bar.beat_ticks
        )
        expected = Stroke.UP if (tick - bar.line) % swing_of_the_hand else Stroke.DOWN
        yield strike.stroke or heard_stroke(strike) or expected


def _half_beat(bar: GridBar) -> int:
    return bar.beat_ticks // (3 if bar.metre.compound else 2)
