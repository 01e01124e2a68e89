"""A score as a player reads it: each column with its notes joined to those before and after."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.score import Bar, ChordMark, Column, Score

_RINGING_SHARE = 0.3  # of a bar's strokes, to begin a "let ring"


class Link(StrEnum):
    """How a note is reached from the one before it on its string. The values are tab marks."""

    HAMMER_ON = "h"
    PULL_OFF = "p"
    SLIDE_UP = "/"
    SLIDE_DOWN = "\\"

    @property
    def is_slide(self) -> bool:
        return self in (Link.SLIDE_UP, Link.SLIDE_DOWN)


@dataclass(slots=True)
class Fretted:
    """A playable note in one column. A tied note has one of these in each of its columns."""

    note: Note
    string: int
    fret: int
    link_in: Link | None = None
    link_out: Link | None = None

    @property
    def harmonic(self) -> bool:
        return Technique.HARMONIC in self.note.techniques

    @property
    def label(self) -> str:
        """The fret as a tab prints it."""
        return f"<{self.fret}>" if self.harmonic else str(self.fret)

    @property
    def vibrato(self) -> bool:
        return Technique.VIBRATO in self.note.techniques


@dataclass(slots=True, eq=False)
class Event:
    column: Column
    fretted: tuple[Fretted, ...]  # low string first
    unplayable: tuple[Note, ...]
    dead_strings: tuple[int, ...]
    chords: tuple[ChordMark, ...]  # those that begin while this column lasts
    held_on: bool = False  # the next column is tied to this one
    under_let_ring: bool = False

    @property
    def is_rest(self) -> bool:
        return not (self.column.notes or self.dead_strings)

    @property
    def struck(self) -> bool:
        return not (self.is_rest or self.column.tied)

    @property
    def palm_muted(self) -> bool:
        return any(Technique.PALM_MUTE in note.techniques for note in self.column.notes)


@dataclass(frozen=True, slots=True)
class Measure:
    bar: Bar
    events: tuple[Event, ...]


SPANS: dict[str, Callable[[Event], bool]] = {
    "PM": lambda event: event.palm_muted,
    "let ring": lambda event: event.under_let_ring,
}


def read_measures(score: Score) -> list[Measure]:
    measures = [
        Measure(bar, tuple(_event(column, bar) for column in bar.columns)) for bar in score.bars
    ]
    before = None
    for event in events_of(measures):
        if before:
            before.held_on = event.column.tied
            if event.struck:
                _link(before, event)
        before = event
    _mark_ringing(measures)
    return measures


def events_of(measures: Sequence[Measure]) -> Iterator[Event]:
    return (event for measure in measures for event in measure.events)


def runs(events: Sequence[Event], applies: Callable[[Event], bool]) -> Iterator[tuple[int, int]]:
    """The first and last index of each unbroken stretch of events that a mark applies to."""
    for marked, group in groupby(range(len(events)), lambda index: applies(events[index])):
        if marked:
            indices = list(group)
            yield indices[0], indices[-1]


def _event(column: Column, bar: Bar) -> Event:
    fretted = [
        Fretted(note, note.string, note.fret)
        for note in column.notes
        if note.string is not None and note.fret is not None
    ]
    fretted.sort(key=lambda one: -one.string)
    unplayable = tuple(note for note in column.notes if note.string is None)
    dead = set(column.dead_strings) - {one.string for one in fretted}
    chords = tuple(mark for mark in bar.chords if 0 <= mark.tick - column.tick < column.ticks)
    return Event(column, tuple(fretted), unplayable, tuple(sorted(dead, reverse=True)), chords)


def _mark_ringing(measures: Sequence[Measure]) -> None:
    """Marks whole bars: a mark that comes and goes with each note is clutter to a reader."""
    marked = False
    for measure in measures:
        ringing = [event.column.let_ring for event in measure.events if event.struck]
        marked = sum(ringing) > (0 if marked else _RINGING_SHARE * len(ringing))
        for event in measure.events:
            event.under_let_ring = marked and not event.palm_muted


def _link(before: Event, event: Event) -> None:
    origins = {one.string: one for one in before.fretted}
    for target in event.fretted:
        origin = origins.get(target.string)
        if origin is None or origin.fret == target.fret:
            continue
        rising = target.fret > origin.fret
        if Technique.SLIDE in target.note.techniques:
            origin.link_out = target.link_in = Link.SLIDE_UP if rising else Link.SLIDE_DOWN
        elif Technique.LEGATO in target.note.techniques:
            origin.link_out = target.link_in = Link.HAMMER_ON if rising else Link.PULL_OFF
