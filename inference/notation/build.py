"""From a transcription to its score."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tabbot.inference.arranging.harmony import (
    chord_name,
    fingering_remarks,
    key_fifths,
    key_name,
    played_shapes,
)
from tabbot.inference.music.score import Bar, ChordMark, Column, Score
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import string_names, tuning_name
from tabbot.inference.notation.columns import lay_out
from tabbot.inference.notation.grid import Grid, make_grid
from tabbot.inference.notation.quantise import quantise
from tabbot.inference.notation.remarks import is_doubtful, take_remarks
from tabbot.inference.notation.strikes import find_strikes
from tabbot.inference.notation.values import split_values

LONGEST_REST = 2  # bars; a longer silence is written as one bar


def build_score(transcription: Transcription, *, title: str = "") -> Score:
    """Every note is struck in exactly one column, and the columns of every bar add up."""
    rhythm, performance, part = transcription.rhythm, transcription.performance, transcription.part
    strikes = find_strikes(part.notes, part.dead_notes, len(part.tuning))
    times = [strike.centre for strike in strikes] or [performance.start]
    grid = make_grid(rhythm, times[0], max(*times, performance.end))
    if strikes:
        ticks = quantise(times, grid, swing=rhythm.swing, free_time=rhythm.free_time)
        sounding = lay_out(strikes, ticks, grid)
    else:
        ticks, sounding = [], _empty_bars(transcription, grid)
    places = sorted(sounding)
    shortened = any(b - a - 1 > LONGEST_REST for a, b in pairwise(places))
    return Score(
        title=title,
        bars=tuple(_bars(sounding, grid, _chord_changes(transcription, grid, ticks))),
        tempo=grid.tempo,
        metre=grid.metre,
        swing=rhythm.swing and not rhythm.free_time,
        free_time=rhythm.free_time,
        key_name=key_name(transcription.key),
        key_fifths=key_fifths(transcription.key),
        key_minor=transcription.key.minor,
        instrument=part.instrument,
        tuning=part.tuning,
        tuning_name=tuning_name(part.tuning, part.instrument),
        string_names=string_names(part.tuning),
        capo=part.capo,
        shapes=played_shapes(transcription),
        remarks=(
            *take_remarks(transcription, shortened=shortened),
            *fingering_remarks(transcription),
        ),
    )


def _empty_bars(transcription: Transcription, grid: Grid) -> dict[int, list[Column]]:
    """Rests for as long as there are chords to write over them, or else for one bar."""
    places = range(1, 2)
    if spans := [span for span in transcription.chords if span.chord]:
        beats = np.rint(grid.ticks_at([spans[0].start, spans[-1].end]) / grid.beat_ticks)
        first, last = ((beats - (0, 1)) // grid.metre.beats_per_bar).astype(int).tolist()
        places = range(first, max(first, last) + 1)
    return {place: _rests(place, 0, grid.bar_ticks, grid) for place in places}


def _bars(sounding: dict[int, list[Column]], grid: Grid, changes: list[ChordMark]) -> Iterator[Bar]:
    bar_ticks, places = grid.bar_ticks, sorted(sounding)
    first = sounding[places[0]]
    lead_in = first[0].tick
    pickup = len(places) > 1 and 2 * lead_in >= bar_ticks
    if not pickup:
        first = _rests(places[0], 0, lead_in, grid) + first
    change_ticks = [change.tick for change in changes]

    for number, (place, until) in enumerate(_stretches(places), start=0 if pickup else 1):
        columns = first if place == places[0] else sounding.get(place)
        columns = columns or _rests(place, 0, bar_ticks, grid)
        skipped = columns[0].tick
        if skipped:
            columns = [replace(column, tick=column.tick - skipped) for column in columns]
        start, end = place * bar_ticks + skipped, (place + 1) * bar_ticks
        in_force = max(bisect_right(change_ticks, start) - 1, 0)
        marks = tuple(
            replace(change, tick=max(change.tick - start, 0))
            for change in changes[in_force : bisect_left(change_ticks, end)]
            if change.chord is not None or change.tick >= start
        )
        struck = [note for column in columns if not column.tied for note in column.notes]
        seconds = grid.seconds_at(start), grid.seconds_at(until * bar_ticks)
        yield Bar(number, end - start, *seconds, tuple(columns), marks, is_doubtful(struck))


def _stretches(places: list[int]) -> Iterator[tuple[int, int]]:
    """The bars of the grid that each written bar stands for, from and until."""
    for place, following in pairwise([*places, places[-1] + 1]):
        if following - place - 1 > LONGEST_REST:
            yield from ((place, place + 1), (place + 1, following))
        else:
            yield from pairwise(range(place, following + 1))


def _rests(place: int, start: int, end: int, grid: Grid) -> list[Column]:
    columns = []
    for value in split_values(start, end, grid.beat_ticks, grid.bar_ticks):
        columns.append(Column(start, value, grid.seconds_at(place * grid.bar_ticks + start)))
        start += value
    return columns


def _chord_changes(transcription: Transcription, grid: Grid, struck: list[int]) -> list[ChordMark]:
    """Each change of chord, at its tick on the grid: a beat, or in free time a stroke."""
    ticks = grid.ticks_at([span.start for span in transcription.chords]).tolist()
    by_tick = {}
    for span, tick in zip(transcription.chords, ticks, strict=True):
        if transcription.rhythm.free_time and struck:
            after = bisect_left(struck, tick)
            near = min(struck[max(after - 1, 0) : after + 1], key=lambda other: abs(other - tick))
            if abs(near - tick) <= grid.beat_ticks:
                by_tick[near] = span.chord
                continue
        by_tick[round(tick / grid.beat_ticks) * grid.beat_ticks] = span.chord
    changes: list[ChordMark] = []
    for tick, chord in sorted(by_tick.items()):
        if chord != (changes[-1].chord if changes else None):
            name = "N.C." if chord is None else chord_name(chord, transcription.key)
            changes.append(ChordMark(tick, chord, name))
    return changes
