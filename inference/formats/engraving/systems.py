"""Line breaks and horizontal spacing of the engraved sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from tabbot.inference.formats.engraving.drawing import text_width
from tabbot.inference.formats.events import Event, Measure, read_measures
from tabbot.inference.music.score import Bar, Score

CLEF_WIDTH = 16
CHORD_SIZE = 13
BEND_WIDTH = 13  # of each arrow
_VIBRATO_WIDTH = 10
_BRACKET_WIDTH = 9  # of each around a harmonic
_BAR_PADDING = 12
_MOST_STRETCH_OF_LAST, _EASY_STRETCH = 1.6, 1.25  # a last line too short to justify is eased
_UNITS_PER_TICK_IN_FREE_TIME = 1.9


@dataclass(frozen=True, slots=True)
class Placed:
    """A bar, or as much of one as fits a line."""

    bar: Bar
    left: float
    right: float
    events: Sequence[Event]
    xs: Sequence[float]
    chords: Sequence[tuple[float, str]]

    @property
    def opens(self) -> bool:
        return self.events[0].column.tick == 0

    @property
    def closes(self) -> bool:
        return self.events[-1].column is self.bar.columns[-1]


@dataclass(frozen=True, slots=True)
class _Piece:
    bar: Bar
    events: Sequence[Event]
    widths: Sequence[float]
    padding: float

    @property
    def width(self) -> float:
        return self.padding + sum(self.widths)


def break_systems(
    score: Score, width: float, measures: Sequence[Measure] = (), indent: float = 0
) -> Iterator[list[Placed]]:
    """Each system in turn, justified to the width; the last may be shorter.

    `measures` are some of the score's, and `indent` is room for a sign before their first note.
    """
    room = width - CLEF_WIDTH - (_BAR_PADDING if score.free_time else 0)
    line: list[_Piece] = []
    used = 0.0
    for measure in measures or read_measures(score):
        for piece in _pieces(measure, score, room):
            if indent:
                piece, indent = replace(piece, padding=piece.padding + indent), 0
            if line and used + piece.width > room:
                yield _justify(line, room / used, width - room)
                line, used = [], 0.0
            line.append(piece)
            used += piece.width
    stretch = room / used
    yield _justify(
        line, stretch if stretch < _MOST_STRETCH_OF_LAST else _EASY_STRETCH, width - room
    )


def chord_width(name: str) -> float:
    return 1.08 * text_width(name, CHORD_SIZE) + 6


def bend_width(event: Event) -> float:
    arrows = [1 + one.note.bend_released for one in event.fretted if one.note.bend]
    return BEND_WIDTH * max(arrows, default=0)


def _pieces(measure: Measure, score: Score, room: float) -> Iterator[_Piece]:
    """The whole bar, or its beats one by one when it is longer than a line."""
    padding = 0 if score.free_time else _BAR_PADDING

    def piece(events: Sequence[Event], padding: float) -> _Piece:
        widths = [_width(event, score) for event in events]
        for index, event in enumerate(events):
            if event.struck and any(one.harmonic for one in event.fretted):
                widths[index] += _BRACKET_WIDTH
                if index:
                    widths[index - 1] += _BRACKET_WIDTH
                else:
                    padding += _BRACKET_WIDTH
        changes = [index for index, event in enumerate(events) if event.chords]
        for first, until in pairwise([*changes, len(events)]):  # each name stays over its own notes
            names = sum(chord_width(mark.name) for mark in events[first].chords)
            stretch = max(names / sum(widths[first:until]), 1)
            widths[first:until] = [width * stretch for width in widths[first:until]]
        return _Piece(measure.bar, events, widths, padding)

    whole = piece(measure.events, padding)
    if whole.width <= room:
        yield whole
        return
    beat = measure.bar.beat_ticks
    for _, events in groupby(measure.events, lambda event: event.column.tick // beat):
        yield piece(list(events), padding)


def _width(event: Event, score: Score) -> float:
    ticks = event.column.ticks
    by_time = ticks * _UNITS_PER_TICK_IN_FREE_TIME if score.free_time else 5.2 * ticks**0.5
    if score.free_time and not event.struck:
        return by_time
    widest = 17.0 if any(one.fret > 9 for one in event.fretted) else 12.0
    if any(one.link_out for one in event.fretted):
        widest += 8
    if event.struck:
        widest += bend_width(event) + _VIBRATO_WIDTH * any(one.vibrato for one in event.fretted)
    return max(by_time, widest)


def _justify(line: Sequence[_Piece], stretch: float, left: float) -> list[Placed]:
    placed = []
    for piece in line:
        x, xs, chords = left + piece.padding * stretch, [], []
        for event, width in zip(piece.events, piece.widths, strict=True):
            xs.append(x)
            for mark in event.chords:
                share = (mark.tick - event.column.tick) / event.column.ticks
                chords.append((x + share * width * stretch, mark.name))
            x += width * stretch
        placed.append(Placed(piece.bar, left, x, piece.events, xs, chords))
        left = x
    return placed
