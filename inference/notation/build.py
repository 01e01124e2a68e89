"""From a transcription to its score."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from tabbot.inference.arranging.harmony import (
    chart_name,
    fingering_remarks,
    key_fifths,
    key_name,
    shape_of_each_span,
    unplayable_remarks,
)
from tabbot.inference.arranging.instruments import instrument_remarks
from tabbot.inference.music.score import Bar, ChordMark, Column, Score
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import string_names, tuning_name
from tabbot.inference.notation.columns import lay_out
from tabbot.inference.notation.doubt import with_doubts
from tabbot.inference.notation.edited import strikes_of, ticks_of
from tabbot.inference.notation.grid import Grid, GridBar, make_grid
from tabbot.inference.notation.quantise import quantise
from tabbot.inference.notation.remarks import take_remarks
from tabbot.inference.notation.steadiness import steadiness
from tabbot.inference.notation.strikes import Strike
from tabbot.inference.notation.timing import with_changes_marked, with_played_tempos
from tabbot.inference.notation.values import split_values
from tabbot.inference.notation.written import keeps_written_bars, written_bars

LONGEST_REST = 2  # bars; a longer silence is written as one bar


def build_score(transcription: Transcription, *, title: str = "") -> Score:
    """Every note is struck in exactly one column, and the columns of every bar add up."""
    return _scores([transcription], title)[0]


def build_tracks(transcription: Transcription, *, title: str = "") -> list[Score]:
    """A score of every part, the one shown first, all in the same bars."""
    choices = transcription.choices
    others = (
        replace(transcription, choices=replace(choices, shown=index))
        for index, part in enumerate(transcription.parts)
        if index != choices.shown and part.notes
    )
    return _scores([transcription, *others], title)


def bar_clock(transcription: Transcription) -> Callable[[Bar, float], float]:
    """Gives the seconds at a tick of a bar. They are negative where it began before the file."""
    if keeps_written_bars(transcription):
        return lambda bar, tick: bar.start + (bar.end - bar.start) * tick / bar.ticks
    grid = _grid(transcription, strikes_of(transcription.part))

    def seconds_at(bar: Bar, tick: float) -> float:
        start, end = grid.ticks_at([bar.start, bar.end]).round()
        return grid.time_of((start if bar.start else end - bar.ticks) + tick)

    return seconds_at


def _scores(views: Sequence[Transcription], title: str) -> list[Score]:
    """`views` are one transcription, each showing another part."""
    if keeps_written_bars(views[0]):
        return [
            _score(view, title, ((bar, bar.end - bar.start) for bar in written_bars(view)))
            for view in views
        ]
    strikes = [strikes_of(view.part) for view in views]
    grid = _grid(views[0], [strike for some in strikes for strike in some])
    laid_out = [_laid_out(view, some, grid) for view, some in zip(views, strikes, strict=True)]
    places = sorted({place for _, sounding in laid_out for place in sounding})
    lead_in = min(sounding[places[0]][0].tick for _, sounding in laid_out if places[0] in sounding)
    pickup = len(places) > 1 and 2 * lead_in >= grid.bar(places[0]).ticks
    shortened = any(b - a - 1 > LONGEST_REST for a, b in pairwise(places))
    scores = []
    for view, (ticks, sounding) in zip(views, laid_out, strict=True):
        changes = _chord_changes(view, grid, ticks)
        timed = _bars(sounding, places, lead_in if pickup else 0, grid, changes)
        scores.append(_score(view, title, timed, shortened=shortened))
    return scores


def _grid(transcription: Transcription, strikes: Sequence[Strike]) -> Grid:
    performance = transcription.performance
    times = [strike.centre for strike in strikes] or [performance.start]
    return make_grid(transcription.rhythm, min(times), max(*times, performance.end))


def _laid_out(
    transcription: Transcription, strikes: list[Strike], grid: Grid
) -> tuple[list[int], dict[int, list[Column]]]:
    """The tick of each strike, and the columns of each bar in which something sounds."""
    if not strikes:
        return [], _empty_bars(transcription, grid)
    rhythm = transcription.rhythm
    written = transcription.performance.written  # one without bars has its timing as played
    exact = transcription.performance.rhythm is not None and not (written and not written.bars)
    read = partial(quantise, grid=grid, swing=rhythm.swing, free_time=rhythm.free_time, exact=exact)
    ticks = ticks_of(strikes, transcription.part.edits, grid, read)
    sounding = lay_out(strikes, ticks, grid)
    if transcription.performance.ensemble and any(span.chord for span in transcription.chords):
        sounding = _empty_bars(transcription, grid) | sounding  # the song goes on without the part
    return ticks, sounding


def _score(
    transcription: Transcription,
    title: str,
    timed: Iterator[tuple[Bar, float | None]],
    *,
    shortened: bool = False,
) -> Score:
    rhythm, part = transcription.rhythm, transcription.part
    written = transcription.performance.written
    bars, lengths = zip(*timed, strict=True)
    bars = tuple(with_doubts(bars, transcription))
    follows_player = transcription.choices.counting.tempo is None
    of_fingering = fingering_remarks(transcription)
    of_tab_only = set(unplayable_remarks(transcription))
    remarks, chart_remarks = (
        (
            *(written.remarks if written else ()),
            *instrument_remarks(transcription, tabbed=tabbed),
            *take_remarks(transcription, shortened=shortened, tabbed=tabbed),
            *(remark for remark in of_fingering if tabbed or remark not in of_tab_only),
        )
        for tabbed in (True, False)
    )
    span_shapes = tuple(shape_of_each_span(transcription))
    return Score(
        title=title,
        bars=tuple(
            with_changes_marked(with_played_tempos(bars, lengths) if follows_player else bars)
        ),
        tempo=bars[0].tempo,
        metre=bars[0].metre,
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
        shapes=tuple(dict.fromkeys(filter(None, span_shapes))),
        span_shapes=span_shapes,
        remarks=remarks,
        chart_remarks=chart_remarks,
        ensemble=transcription.performance.ensemble,
        steadiness=""
        if written
        else steadiness(bars, swing=rhythm.swing, free_time=rhythm.free_time),
    )


def _empty_bars(transcription: Transcription, grid: Grid) -> dict[int, list[Column]]:
    """Rests for as long as there are chords to write over them, or else for one bar."""
    places = range(1, 2)
    if spans := [span for span in transcription.chords if span.chord]:
        start, end = map(grid.nearest_beat, grid.ticks_at([spans[0].start, spans[-1].end]))
        first, last = grid.bar_at(start).place, grid.bar_at(end - 1).place
        places = range(first, max(first, last) + 1)
    return {place: _rests(grid.bar(place), grid) for place in places}


def _bars(
    sounding: dict[int, list[Column]],
    places: list[int],
    lead_in: int,
    grid: Grid,
    changes: list[ChordMark],
) -> Iterator[tuple[Bar, float | None]]:
    """Each bar, and the seconds that it was played in unless it stands for a long silence.

    `places` are the bars in which any part sounds, and `lead_in` the ticks before a pickup.
    """
    change_ticks = [change.tick for change in changes]
    for number, (place, until) in enumerate(_stretches(places), start=0 if lead_in else 1):
        bar, columns = grid.bar(place), sounding.get(place, [])
        skipped = lead_in if place == places[0] else 0
        columns = _rests(bar, grid, skipped, columns[0].tick if columns else None) + columns
        if skipped:
            columns = [replace(column, tick=column.tick - skipped) for column in columns]
        start, end = bar.line + skipped, bar.end
        in_force = max(bisect_right(change_ticks, start) - 1, 0)
        marks = tuple(
            replace(change, tick=max(change.tick - start, 0))
            for change in changes[in_force : bisect_left(change_ticks, end)]
            if change.chord is not None or change.tick >= start
        )
        seconds = grid.seconds_at(start), grid.seconds_at(grid.bar(until).line)
        length = grid.seconds_between(start, end) if until == place + 1 else None
        yield (
            Bar(
                number,
                end - start,
                *seconds,
                tuple(columns),
                marks,
                tempo=bar.tempo,
                metre=bar.metre,
            ),
            length,
        )


def _stretches(places: list[int]) -> Iterator[tuple[int, int]]:
    """The bars of the grid that each written bar stands for, from and until."""
    for place, following in pairwise([*places, places[-1] + 1]):
        if following - place - 1 > LONGEST_REST:
            yield from ((place, place + 1), (place + 1, following))
        else:
            yield from pairwise(range(place, following + 1))


def _rests(bar: GridBar, grid: Grid, tick: int = 0, until: int | None = None) -> list[Column]:
    columns = []
    for value in split_values(
        tick, bar.ticks if until is None else until, bar.beat_ticks, bar.ticks
    ):
        columns.append(Column(tick, value, grid.seconds_at(bar.line + tick)))
        tick += value
    return columns


def _chord_changes(transcription: Transcription, grid: Grid, struck: list[int]) -> list[ChordMark]:
    """Each change of chord, at its tick on the grid: a beat, or in free time a stroke."""
    ticks = grid.ticks_at([span.start for span in transcription.chords]).tolist()
    by_tick = {}
    for span, tick in zip(transcription.chords, ticks, strict=True):
        if transcription.rhythm.free_time and struck:
            after = bisect_left(struck, tick)
            near = min(struck[max(after - 1, 0) : after + 1], key=lambda other: abs(other - tick))
            if abs(near - tick) <= grid.bar_at(tick).beat_ticks:
                by_tick[near] = span.chord
                continue
        by_tick[grid.nearest_beat(tick)] = span.chord
    changes: list[ChordMark] = []
    for tick, chord in sorted(by_tick.items()):
        if chord != (changes[-1].chord if changes else None):
            changes.append(ChordMark(tick, chord, chart_name(chord, transcription)))
    # That the last chord dies away goes without saying.
    if changes and struck and changes[-1].chord is None and changes[-1].tick > struck[-1]:
        del changes[-1]
    return changes
