"""Bars out as text, and the edited text back in as a correction."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from math import inf
from statistics import fmean

from tabbot.inference.arranging.edited import merged, with_strings
from tabbot.inference.corrections import chosen_bars, equal_shares, with_chords
from tabbot.inference.editing.strikes import matched, onsets_of, struck_columns, timed
from tabbot.inference.editing.typed import TypedBar, read_typed
from tabbot.inference.errors import OptionError
from tabbot.inference.formats.events import read_measures
from tabbot.inference.formats.tab import roomy_bar
from tabbot.inference.music.edit import Edit
from tabbot.inference.music.score import Bar, Score
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation.build import bar_clock, build_score

_NO_CHORD = "N.C."
_REACH = 0.1  # seconds around a bar's notes, in which a dead note may hide as their pick noise


def bars_as_text(transcription: Transcription, first_bar: int, last_bar: int | None = None) -> str:
    """Text tab for `edit_bars`, with a staff for each bar and room to add notes."""
    score = build_score(transcription)
    bars = chosen_bars(score, first_bar, first_bar if last_bar is None else last_bar)
    offered = offered_text(score)
    return "\n\n".join(offered(bar.number) for bar in bars) + "\n"


def edit_bars(
    transcription: Transcription, text: str, first_bar: int | None = None
) -> Transcription:
    """Makes some bars read as the text does. Notes that stay in place keep their played timing.

    Args:
        transcription: What the bars belong to, showing the part that they are of.
        text: Text tab, with each bar's number above it as `bars_as_text` and the tab print it.
        first_bar: The number of the text's first bar, if it has no numbers.
    """
    score = build_score(transcription)
    offered, clock = offered_text(score), bar_clock(transcription)
    edits, chords = [], list[tuple[float, float, str]]()
    for number, after in read_typed(text, score, offered, first_bar).items():
        index = number - score.bars[0].number
        bar, before = score.bars[index], read_typed(offered(number), score, offered)[number]
        seconds_at = partial(clock, bar)
        placed = matched(bar, before, after)
        if len(placed) != len(struck_columns(bar)) or not all(one.is_untouched for one in placed):
            if not transcription.parts:
                raise OptionError("There are only chords here, so only their names can be edited.")
            between = _last_onset(score.bars[:index]), _first_onset(score.bars[index + 1 :])
            strikes = tuple(timed(placed, bar, score, seconds_at, between))
            edits.append(replace(_blank(transcription, bar, between), strikes=strikes))
        if names := list(_changed_chords(score, index, before, after)):
            times = [bar.start, *(max(seconds_at(tick), bar.start) for tick, _ in names[1:])]
            chords += zip(times, [*times[1:], bar.end], (name for _, name in names), strict=True)
    if edits:
        transcription = _with_edits(transcription, edits)
    return with_chords(transcription, chords, as_shape=True) if chords else transcription


def offered_text(score: Score) -> Callable[[int], str]:
    """Gives the staff of a bar by its number."""
    measures = {measure.bar.number: measure for measure in read_measures(score)}

    @cache
    def text(number: int) -> str:
        if number not in measures:
            chosen_bars(score, number, number)
        return roomy_bar(measures[number], score)

    return text


def _blank(transcription: Transcription, bar: Bar, between: tuple[float, float]) -> Edit:
    """An edit that takes out all that the bar has."""
    part, transpose = transcription.part, transcription.choices.transpose
    start, end = bar.start, -inf
    if onsets := [onset for column in struck_columns(bar) for onset in onsets_of(column)]:
        first, last = min(onsets), max(onsets)
        start = first - min(max(first - between[0], 0) / 2, _REACH)
        end = last + min(max(between[1] - last, 0) / 2, _REACH)
    arranged = transcription.choices.for_part(transcription.choices.shown).instrument
    semitones = transpose + (0 if arranged else 12 * part.adaptation.octaves)
    typed = {strike.onset for edit in part.edits for strike in edit.strikes}
    heard = tuple(
        fmean([note.onset for note in column.notes] or [column.time])
        for column in struck_columns(bar)
        if column.time not in typed
    )
    return Edit(start, end, (), semitones, (part.tuning, part.capo, transpose), heard)


def _with_edits(transcription: Transcription, edits: list[Edit]) -> Transcription:
    """Nothing is fingered again, so every other bar stays just as it is."""
    choices, part = transcription.choices, transcription.part
    wanted = choices.for_part(choices.shown)
    parts = list(transcription.parts)
    parts[choices.shown] = with_strings(part, merged(part.edits, edits), edits)
    choices = choices.with_part(replace(wanted, edits=merged(wanted.edits, edits)))
    return replace(transcription, choices=choices, parts=tuple(parts))


def _last_onset(bars: tuple[Bar, ...]) -> float:
    columns = (column for bar in reversed(bars) for column in reversed(struck_columns(bar)))
    return next((max(onsets_of(column)) for column in columns), -inf)


def _first_onset(bars: tuple[Bar, ...]) -> float:
    return next((column.time for bar in bars for column in struck_columns(bar)), inf)


def _changed_chords(
    score: Score, index: int, before: TypedBar, after: TypedBar
) -> Iterator[tuple[int, str]]:
    """The bar's chords by tick, from its start. Nothing if it has no names, or the same ones."""
    bar = score.bars[index]
    beat, names = bar.beat_ticks, [name for _, name in after.chords]
    ticks = [min(round(tick / beat), (bar.ticks - 1) // beat) * beat for tick, _ in after.chords]
    if names == [name for _, name in before.chords] and all(
        not after.ruled or 2 * abs(tick - was) <= beat
        for (tick, _), (was, _) in zip(after.chords, before.chords, strict=True)
    ):
        return
    # Names typed side by side share the bar.
    if any(b - a < beat - 1 for (a, _), (b, _) in pairwise(after.chords)):
        ticks = equal_shares(bar, len(names))
    if ticks and ticks[0]:
        earlier = score.bars[index - 1].chords if index else ()
        yield 0, earlier[-1].name if earlier else _NO_CHORD
    yield from dict(zip(ticks, names, strict=True)).items()
