"""A track's notes in playing order: ties joined, grace notes placed, and each given its time."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter

import numpy as np

from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading.sheet import (
    Marks,
    SheetNote,
    Track,
    check_size,
    semitones_above_open,
)
from tabbot.inference.formats.reading.timeline import Timeline
from tabbot.inference.music.performance import SLURS, Note, Technique
from tabbot.inference.music.score import TICKS_PER_QUARTER
from tabbot.inference.music.written import WrittenStrike

_GRACE = 1 / 8  # quarter notes
_NEAR = 0.01
_RINGS_ON = 0.3  # past the next strike, for a note to count as let ring
_SWING = 1 / 6
_HIGHEST_FRET = 36
_WIDEST_BEND = 12
_MOST_AT_ONCE = 10
_YIELDS = 0.99  # confidence, so that a note without a string never takes that of another


@dataclass(slots=True, eq=False)
class _Sound:
    given: SheetNote
    midi: int
    end: float
    marks: Marks
    bend: tuple[int, bool]
    leads_to: Technique | None


@dataclass(slots=True)
class _Strike:
    place: float  # quarter notes from the start of the piece
    bar: int  # in playing order
    sounds: list[_Sound] = field(default_factory=list)
    dead: dict[int, float] = field(default_factory=dict)  # the end on each string


class PlayedTrack:
    """`keeps_strings` is whether the track's tuning is one that its notes can be shown in."""

    def __init__(self, track: Track, timeline: Timeline, *, keeps_strings: bool) -> None:
        check_size(notes=sum(len(track.bars[index].notes) for index in timeline.order))
        self._track, self._timeline, self._keeps_strings = track, timeline, keeps_strings
        self._strikes = [strike for strike in self._walk() if strike.sounds or strike.dead]
        self._swung = _swung_places(self._strikes, timeline)
        self._onsets = self._seconds([strike.place for strike in self._strikes])
        self.approximate = False  # whether `strikes` had to move any

    def notes(self) -> tuple[Note, ...]:
        offsets = iter(self._seconds(self._ends()))
        unplaced = _YIELDS if self._keeps_strings else 1.0
        notes = []
        for strike, onset in zip(self._strikes, self._onsets, strict=True):
            for sound, end in zip(strike.sounds, offsets, strict=False):
                given, marks, (bend, released) = sound.given, sound.marks, sound.bend
                kept = given.string if self._keeps_strings and given.string else None
                sure, fret = (1.0, given.fret) if kept else (unplaced, None)
                notes.append(
                    Note(onset, end, sound.midi, sure, (), marks, bend, released, kept, fret)
                )
        return tuple(notes)

    def dead_notes(self) -> tuple[float, ...]:
        pairs = zip(self._strikes, self._onsets, strict=True)
        return tuple(onset for strike, onset in pairs if not strike.sounds)

    def strikes(self) -> Iterator[WrittenStrike]:
        edges = self._timeline.edges
        ticks = [
            tick
            for bar, group in groupby(self._strikes, attrgetter("bar"))
            for tick in self._ticks([strike.place for strike in group], *edges[bar : bar + 2])
        ]
        spans = pairwise([*ticks, self._tick(edges[-1])])
        places = [*(strike.place for strike in self._strikes[1:]), edges[-1]]
        for strike, onset, (tick, stop), following in zip(
            self._strikes, self._onsets, spans, places, strict=False
        ):
            given = [sound.given for sound in strike.sounds]
            end = max([sound.end for sound in strike.sounds] or strike.dead.values())
            if end < following - _NEAR:
                stop = min(max(self._tick(end), tick + 1), stop)
            yield WrittenStrike(
                onset,
                tick,
                stop - tick,
                tuple(sorted(strike.dead)),
                next((note.stroke for note in given if note.stroke), None),
                any(note.let_ring for note in given) or end > following + _RINGS_ON,
            )

    def _ends(self) -> list[float]:
        """Where each sound stops: as written, at the bar line if let ring, or when struck again."""
        ends = []
        struck_again: dict[int, float] = {}
        for strike in reversed(self._strikes):
            bar_end = self._timeline.edges[strike.bar + 1]
            for sound in reversed(strike.sounds):
                end = max(sound.end, bar_end) if sound.given.let_ring else sound.end
                string = sound.given.string or -sound.midi
                following, struck_again[string] = struck_again.get(string, end), strike.place
                ends.append(end if end < following else following)
        return ends[::-1]

    def _seconds(self, places: list[float]) -> list[float]:
        return self._timeline.seconds(places + _SWING * np.isin(places, self._swung))

    def _tick(self, place: float) -> int:
        return round((place - self._timeline.edges[0]) * TICKS_PER_QUARTER)

    def _ticks(self, places: list[float], start: float, end: float) -> list[int]:
        """Rising ticks within a bar. What falls between ticks takes the plainest that is free."""
        first, stop = self._tick(start), self._tick(end)
        exact = [(place - start) * TICKS_PER_QUARTER for place in places]
        between = [abs(tick - round(tick)) > 0.1 for tick in exact]
        self.approximate |= any(between)
        for step in (3, 2, 1):
            ticks = [
                first + (round(tick / step) * step if moved else round(tick))
                for tick, moved in zip(exact, between, strict=True)
            ]
            if all(a < b for a, b in pairwise([*ticks, stop])):
                return ticks
        if len(ticks) > stop - first:
            raise TabFileError("That tab has more notes in one bar than I can write.")
        for index in range(len(ticks)):
            earliest = ticks[index - 1] + 1 if index else first
            ticks[index] = min(max(ticks[index], earliest), stop - len(ticks) + index)
        return ticks

    def _walk(self) -> Iterator[_Strike]:
        timeline, tuning, capo = self._timeline, self._track.tuning or (), self._track.capo
        bars = {index: _in_order(self._track.bars[index].notes) for index in set(timeline.order)}
        latest: dict[int, _Sound] = {}  # by string, or without one by minus the pitch
        for number, index in enumerate(timeline.order):
            start, bar_end = timeline.edges[number : number + 2]
            for place, notes in bars[index]:
                strike = _Strike(min(start + place, bar_end - _NEAR), number)
                for note in notes:
                    end = strike.place + max(note.length, _NEAR)
                    if note.dead:
                        strike.dead[note.string or 1] = end
                        continue
                    midi = _pitch(note, tuning, capo)
                    key = note.string or -midi
                    before = latest.get(key)
                    if note.tied and before:
                        _extend(before, note, end)
                    elif not (note.tied or (note.string and before in strike.sounds)):
                        latest[key] = sound = _sound(note, midi, end, before)
                        strike.sounds.append(sound)
                strike.sounds.sort(key=attrgetter("midi"))
                del strike.sounds[1 : 1 + max(len(strike.sounds) - _MOST_AT_ONCE, 0)]
                yield strike


def _pitch(note: SheetNote, tuning: Sequence[int], capo: int) -> int:
    midi = note.midi
    if note.string is not None and tuning:
        if not (0 < note.string <= len(tuning) and 0 <= note.fret <= _HIGHEST_FRET):
            raise TabFileError(f"That tab has a fret {note.fret} on a string {note.string}.")
        midi = tuning[-note.string] + capo + semitones_above_open(note)
    if midi is None or not 0 <= midi < 128:
        raise TabFileError("That tab has a note that no instrument can play.")
    return midi


def _sound(note: SheetNote, midi: int, end: float, before: _Sound | None) -> _Sound:
    marks, bend = note.marks, min(note.bend, _WIDEST_BEND)
    if before and before.leads_to:
        marks |= {before.leads_to}
    if marks and (before is None or before.midi == midi):
        marks -= SLURS
    if bend:
        marks |= {Technique.BEND}
    if note.harmonic and note.string:
        marks |= {Technique.HARMONIC}
    return _Sound(note, midi, end, marks, (bend, note.bend_released), note.leads_to)


def _extend(sound: _Sound, tied: SheetNote, end: float) -> None:
    sound.end, sound.leads_to = max(sound.end, end), tied.leads_to or sound.leads_to
    sound.marks |= tied.marks - SLURS
    if tied.bend:
        sound.marks |= {Technique.BEND}
        sound.bend = min(max(sound.bend[0], tied.bend), _WIDEST_BEND), tied.bend_released


def _in_order(notes: Sequence[SheetNote]) -> list[tuple[float, list[SheetNote]]]:
    """The notes of one bar, by place."""
    places: dict[float, list[SheetNote]] = {}
    if any(map(attrgetter("grace"), notes)):
        notes = list(_graces_placed(notes))
    for start, together in groupby(notes, attrgetter("start")):
        places.setdefault(round(start, 6), []).extend(together)
    return sorted(places.items())


def _graces_placed(notes: Sequence[SheetNote]) -> Iterator[SheetNote]:
    """They come before their note, except at a bar line, where they delay it."""
    groups = [list(group) for _, group in groupby(sorted(notes, key=_start), _start)]
    for before, group in pairwise([[], *groups]):
        count, start = max(note.grace for note in group), group[0].start
        main = min((note.length for note in group if not note.grace), default=1)
        room = start - before[0].start if before else start
        step = min(_GRACE, (room or main) / (count + 1))
        first = start - count * step if room else start
        for note in map(copy, group):
            if note.grace:
                note.start, note.length = first + (note.grace - 1) * step, step
            elif not room:
                note.start, note.length = start + count * step, note.length - count * step
            yield note


def _start(note: SheetNote) -> float:
    return round(note.start, 6)


def _swung_places(strikes: Sequence[_Strike], timeline: Timeline) -> list[float]:
    """The eighths that are played late. A beat that is not in eighths is played as written."""
    late: set[float] = set()
    for index, (start, end) in zip(timeline.order, pairwise(timeline.edges), strict=True):
        if timeline.headers[index].swing:
            late.update(start + beat + 0.5 for beat in range(int(end - start)))
    for strike in strikes if late else ():
        if (within := (strike.place - timeline.edges[strike.bar]) % 1) % 0.5:
            late.discard(round(8 * (strike.place - within)) / 8 + 0.5)
    return list(late)
