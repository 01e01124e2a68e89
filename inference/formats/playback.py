"""The score as it sounds: ties joined, swing applied, ringing notes held. Times are in ticks."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import pi

import numpy as np

from tabbot.inference.formats.chart import first_of_each_name, shapes_to_show
from tabbot.inference.formats.events import Event, read_measures
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.score import TICKS_PER_QUARTER, Bar, Score, Stroke

_EIGHTH = TICKS_PER_QUARTER // 2
_SWUNG_EIGHTH = 2 * TICKS_PER_QUARTER // 3
_VIBRATO_DEPTH, _VIBRATO_HERTZ = 0.3, 5.5
_LONGEST_RISE = 0.18  # seconds that a bend takes


@dataclass(slots=True)
class Sound:
    start: float
    end: float
    string: int | None
    note: Note | None  # None: a dead hit
    order: int = 0  # how many strings the strum crosses before this one

    @property
    def glides(self) -> bool:
        note = self.note
        return note is not None and bool(note.bend or Technique.VIBRATO in note.techniques)


def clock(score: Score) -> Callable[[float], float]:
    """From ticks since the start of the score to seconds, at the printed tempos."""
    lines = [0, *accumulate(bar.ticks for bar in score.bars[:-1])]
    starts = [0.0, *accumulate(bar.ticks * bar.seconds_per_tick for bar in score.bars)]

    def seconds(tick: float) -> float:
        index = max(bisect_right(lines, tick) - 1, 0)
        return starts[index] + (tick - lines[index]) * score.bars[index].seconds_per_tick

    return seconds


def sounds(score: Score) -> list[Sound]:
    """In order of their start."""
    if not score.has_notes:
        return list(_strummed(score))
    found: list[Sound] = []
    held: list[Sound] = []
    on_string: dict[int, Sound] = {}
    for bar, event, start, end in timed_events(score):
        if event.column.tied:
            for sound in held:
                sound.end = max(sound.end, end)
            continue
        held = _strike(event, start, end, bar.seconds_per_tick)
        found += held
        for sound in held:
            if sound.string is not None:
                if before := on_string.get(sound.string):
                    before.end = min(before.end, start)
                on_string[sound.string] = sound
    last_line = sum(bar.ticks for bar in score.bars)
    for sound in on_string.values():
        sound.end = min(sound.end, last_line)
    return found


def _strummed(score: Score) -> Iterator[Sound]:
    """Chords alone: the shape of each, on every beat and at every change."""
    grips = _grips(score)
    line = 0
    for bar in score.bars:
        changes, frets = {mark.tick: grips.get(mark.name) for mark in bar.chords}, None
        ticks = sorted({*range(0, bar.ticks, bar.beat_ticks), *changes})
        for tick, until in pairwise([*ticks, bar.ticks]):
            frets = changes.get(tick, frets)
            for index, fret in enumerate(frets or ()):
                if fret is not None:
                    note = Note(0, 0, score.tuning[index] + score.capo + fret)
                    yield Sound(line + tick, line + until, len(score.tuning) - index, note, index)
        line += bar.ticks


def _grips(score: Score) -> dict[str, tuple[int | None, ...]]:
    """Frets from the low string up, by chord name. A bass plays only the bass note."""
    if score.instrument.plays_chords:
        shapes = first_of_each_name([*score.shapes, *shapes_to_show(score, easy=True)])
        return {name: shape.frets for name, shape in shapes.items()}
    chords = {mark.name: mark.chord for bar in score.bars for mark in bar.chords if mark.chord}
    lowest = score.tuning[0] + score.capo
    return {
        name: (((chord.root if chord.bass is None else chord.bass) - lowest) % 12,)
        for name, chord in chords.items()
    }


def timed_events(score: Score) -> Iterator[tuple[Bar, Event, int, int]]:
    """Each column with its bar, and the ticks at which it is played and ends."""
    line = 0
    for measure in read_measures(score):
        swings = score.swing and measure.bar.beat_ticks == TICKS_PER_QUARTER
        swung = _swung_eighths(measure.events) if swings else {}
        for event in measure.events:
            tick, until = event.column.tick, event.column.tick + event.column.ticks
            yield measure.bar, event, line + swung.get(tick, tick), line + swung.get(until, until)
        line += measure.bar.ticks


def glide(note: Note, seconds: np.ndarray, length: float) -> np.ndarray:
    """Semitones above the fretted pitch at each time into a note of this length."""
    rise = min(_LONGEST_RISE, length / 3)
    top = note.bend * np.clip(seconds / rise, 0, 1)
    if note.bend_released:
        top = top * np.clip((0.9 * length - seconds) / rise, 0, 1)
    if Technique.VIBRATO in note.techniques:
        swell = np.clip(seconds / rise - bool(note.bend), 0, 1)
        top = top + _VIBRATO_DEPTH * swell * np.sin(2 * pi * _VIBRATO_HERTZ * seconds)
    return top


def _swung_eighths(events: tuple[Event, ...]) -> dict[int, int]:
    """Where each off-beat eighth falls. A beat divided in any other way is played as written."""
    ticks = [event.column.tick for event in events]
    finer = {tick // TICKS_PER_QUARTER for tick in ticks if tick % _EIGHTH}
    return {
        tick: tick - _EIGHTH + _SWUNG_EIGHTH
        for tick in ticks
        if tick % TICKS_PER_QUARTER == _EIGHTH and tick // TICKS_PER_QUARTER not in finer
    }


def _strike(event: Event, start: float, end: float, tick_seconds: float) -> list[Sound]:
    struck = [Sound(start, end, None, note) for note in event.unplayable]
    for one in event.fretted:
        heard = (one.note.offset - one.note.onset) / tick_seconds if event.column.let_ring else 0
        struck.append(Sound(start, max(end, start + heard), one.string, one.note))
    struck += [Sound(start, end, string, None) for string in event.dead_strings]
    if stroke := event.column.stroke:
        for order, sound in enumerate(struck if stroke == Stroke.DOWN else reversed(struck)):
            sound.order = order
    return struck
