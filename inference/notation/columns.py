"""Lays strikes out as columns: strokes, rests and ties."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import ceil

from tabbot.inference.music.score import Column, Stroke
from tabbot.inference.notation.grid import Grid
from tabbot.inference.notation.strikes import Strike, heard_stroke
from tabbot.inference.notation.values import split_values

EARLY_RELEASE = 0.25  # of a beat; a note that reaches no further into a beat leaves it silent
LONGEST_HOLD = 2  # bar lines that a note is tied over


def lay_out(strikes: list[Strike], ticks: list[int], grid: Grid) -> dict[int, list[Column]]:
    """The columns of each bar in which something sounds, by the bar's place on the grid.

    The first bar starts on the beat of its first note and the last is filled with rests.
    """
    beat_ticks, bar_ticks = grid.beat_ticks, grid.bar_ticks
    bars: dict[int, list[Column]] = defaultdict(list)
    strokes = dict(zip(ticks, _strokes(strikes, ticks, grid), strict=True))
    for start, end, strike in _spans(strikes, ticks, grid):
        for bar in range(start // bar_ticks, ceil(end / bar_ticks)):
            line = bar * bar_ticks
            tick, stop = max(start - line, 0), min(end - line, bar_ticks)
            if strike is None and stop - tick == bar_ticks:
                continue
            for value in split_values(tick, stop, beat_ticks, bar_ticks):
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
                bars[bar].append(column)
                tick += value
    return bars


def _spans(
    strikes: list[Strike], ticks: list[int], grid: Grid
) -> Iterator[tuple[int, int, Strike | None]]:
    """Stretches of ticks, end to end, each holding one strike or silence."""
    beat_ticks, bar_ticks = grid.beat_ticks, grid.bar_ticks
    if ticks[0] % beat_ticks:
        yield ticks[0] - ticks[0] % beat_ticks, ticks[0], None
    offsets = grid.ticks_at([strike.offset for strike in strikes]).tolist()
    last_line = (ticks[-1] // bar_ticks + 1) * bar_ticks
    sounds_until = 0.0
    for strike, offset, (tick, following) in zip(
        strikes, offsets, pairwise([*ticks, last_line]), strict=True
    ):
        sounds_until = max(sounds_until, offset) if strike.notes else offset
        beats = max(ceil(sounds_until / beat_ticks - EARLY_RELEASE), tick // beat_ticks + 1)
        end = min(beats * beat_ticks, (tick // bar_ticks + 1 + LONGEST_HOLD) * bar_ticks)
        if following - end < beat_ticks:  # a shorter gap is articulation, and clutter to read
            end = following
        yield tick, end, strike
        if end < following:
            yield end, following, None


def _strokes(strikes: list[Strike], ticks: list[int], grid: Grid) -> Iterator[Stroke | None]:
    """Where a strum is too quick to hear its order, the hand is taken to swing with the beat."""
    half_beat = grid.beat_ticks // (3 if grid.metre.compound else 2)
    strums = [strike.is_strum for strike in strikes]
    offbeat = [tick % half_beat != 0 for tick, strum in zip(ticks, strums, strict=True) if strum]
    in_sixteenths = grid.metre.compound or sum(offbeat) > len(offbeat) / 8
    swing_of_the_hand = half_beat if in_sixteenths else grid.beat_ticks
    for strike, tick, strum in zip(strikes, ticks, strums, strict=True):
        expected = Stroke.UP if tick % swing_of_the_hand else Stroke.DOWN
        yield (heard_stroke(strike) or expected) if strum else None
