"""Composes short guitar parts, in beats, for the metres and styles that GuitarSet lacks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.training.networks.rhythm.patterns import Feel
from tabbot.training.synthesis.chance import Rng, pick
from tabbot.training.synthesis.composing.song import MAJOR_SCALE

Voicing = tuple[tuple[int, int], ...]  # (index of the string from the low one, MIDI)

DEGREES = (0, 0, 0, 3, 3, 4, 4, 5, 5, 1, 2)


@dataclass(frozen=True, slots=True)
class Event:
    beat: float
    voicing: Voicing  # in the order struck; empty for a dead hit
    beats: float  # how long it sounds unless its string is struck again


@dataclass(frozen=True, slots=True)
class _Song:
    feel: Feel
    bars: int
    scale: tuple[int, ...]  # pitch classes
    degrees: tuple[int, ...]  # the chord of each half bar
    position: int

    @property
    def length(self) -> int:
        return self.feel.metre.beats_per_bar

    def triad(self, beat: float) -> tuple[int, ...]:
        degree = self.degrees[int(2 * beat / self.length) % len(self.degrees)]
        return tuple(self.scale[(degree + step) % 7] for step in (0, 2, 4))

    def chord(self, beat: float) -> Voicing:
        """The chord tone under the hand on each string, from the root up."""
        triad = self.triad(beat)
        found = [
            (string, midi)
            for string, low in enumerate(STANDARD_TUNING)
            for midi in [m for m in self.reach(low) if m % 12 in triad][:1]
        ]
        root = next((i for i, (_, midi) in enumerate(found[:3]) if midi % 12 == triad[0]), 0)
        return tuple({midi: (string, midi) for string, midi in found[root:]}.values())

    def reach(self, open_string: int) -> range:
        return range(open_string + self.position, open_string + self.position + 5)

    def box(self) -> Voicing:
        """The notes of the scale under the hand, rising."""
        notes = {
            midi: (string, midi)
            for string, low in enumerate(STANDARD_TUNING)
            for midi in self.reach(low)
            if midi % 12 in self.scale
        }
        return tuple(notes.values())


def compose(feel: Feel, style: str, bars: int, rng: Rng) -> list[Event]:
    key = int(rng.integers(12))
    position = 0 if style != "melody" and rng.random() < 0.6 else int(rng.integers(1, 10))
    scale = tuple((key + step) % 12 for step in MAJOR_SCALE)
    song = _Song(feel, bars, scale, _progression(feel, rng), position)
    return list(STYLES[style](song, rng))


def _progression(feel: Feel, rng: Rng) -> tuple[int, ...]:
    divisible = feel.metre.beats_per_bar % 2 == 0
    usual = pick(rng, (2, 2, 2, 2, 4, 1 if feel.metre.beats_per_bar == 4 else 4))
    degrees: list[int] = []
    for _ in range(pick(rng, (2, 4, 4, 4, 8))):
        halves = (1, 1) if divisible and (usual == 1 or rng.random() < 0.1) else (usual,)
        for count in halves:
            degrees += [pick(rng, [d for d in DEGREES if [d] != degrees[-1:]])] * count
    return tuple(degrees)


def _marks(pattern: str, beats: int) -> list[float]:
    return [beats * index / len(pattern) for index, mark in enumerate(pattern) if mark == "x"]


def _line(feel: Feel, beats: int, rng: Rng) -> list[float]:
    cells = feel.cells.split()
    cells += [pick(rng, cells[:6])] * int(rng.integers(12))
    line = [beat + mark for beat in range(beats) for mark in _marks(pick(rng, cells), 1)]
    return sorted({0.0, *line}) if rng.random() < 0.85 or not line else line


def _strumming(song: _Song, rng: Rng) -> Iterator[Event]:
    usual, other = (_marks(pick(rng, song.feel.strums.split()), song.length) for _ in range(2))
    if rng.random() < 0.15:
        usual = _line(song.feel, song.length, rng)
    variety, push = pick(rng, (0, 0, 0.1, 0.3)), pick(rng, (0, 0, 0, 0, 0.5))
    bass_every = pick(rng, (0, 0, 0, song.length, 3 if song.length == 3 else 2))
    chuck, hold = rng.random() < 0.12, pick(rng, (4, 4, 4, 4, 0.3))
    down_every = 1 / 3 if song.feel.metre.compound else 2 / song.feel.picking
    for bar in range(song.bars):
        for mark in other if rng.random() < variety else usual:
            beat = bar * song.length + mark
            chord = song.chord(beat + push)
            if bass_every and mark % bass_every == 0:
                chord = (chord[int(mark > 0)],)
            elif chuck and mark % 2 == 1:
                chord = ()
            elif round(mark / down_every, 3) % 1:
                chord = chord[::-1][: rng.integers(3, 7)]
            elif bass_every or (mark and rng.random() < 0.3):
                chord = chord[-int(rng.integers(3, 6)) :]
            yield Event(beat, chord, hold)


def _arpeggio(song: _Song, rng: Rng) -> Iterator[Event]:
    picking = song.feel.picking if rng.random() < 0.8 else pick(rng, (1, 2))
    picking = song.feel.picking if song.feel.metre.compound else picking
    steps = picking * song.length
    cycle = steps // 2 if song.length == 4 and rng.random() < 0.5 else steps
    strings = [0, *(-int(rng.integers(1, 5)) for _ in range(cycle - 1))]
    if rng.random() < 0.5:  # up and back down
        top = pick(rng, (cycle // 2, cycle // 2, 3))
        strings = [0, *(-1 - min(abs(step - top), 3) for step in range(1, cycle))]
    if song.length == 4 and picking == 2 and rng.random() < 0.3:  # an alternating thumb
        strings = [(0, 1)[i // 2 % 2] if i % 2 == 0 else -1 - i // 2 % 3 for i in range(cycle)]
    left_out = {step for step in range(1, steps) if rng.random() < 0.1}
    pinch = rng.random() < 0.3
    for step in range(steps * song.bars):
        if step % steps not in left_out:
            chord = song.chord(step / picking)
            notes = {chord[strings[step % cycle] % len(chord)]}
            notes |= {chord[-1]} if pinch and step % steps == 0 else set()
            yield Event(step / picking, tuple(sorted(notes)), song.length - step % steps / picking)


def _riff(song: _Song, rng: Rng) -> Iterator[Event]:
    beats = song.length * pick(rng, (1, 2, 2))
    line, low = _line(song.feel, beats, rng), song.box()[:9]
    power, pedal = rng.random() < 0.5, pick(rng, (0, 0.3, 0.7))
    follows_chords, legato = rng.random() < 0.5, rng.uniform(0.5, 1)
    choices = [0 if not mark or rng.random() < pedal else int(rng.integers(7)) for mark in line]
    for start in range(0, song.length * song.bars, beats):
        for mark, following, choice in zip(line, [*line[1:], beats], choices, strict=True):
            string, midi = low[choice]
            if follows_chords and (choice == 0 or power):
                string, midi = song.chord(start + mark)[0]
            fifth = ((string + 1, midi + 7),) if power else ()
            yield Event(start + mark, ((string, midi), *fifth), legato * (following - mark))


def _melody(song: _Song, rng: Rng) -> Iterator[Event]:
    box = song.box()
    place, direction = len(box) // 2, 1
    beats = song.length * pick(rng, (2, 2, 4))
    held = pick(rng, (1, 2, song.length))  # a phrase ends on a long note
    line = _line(song.feel, beats - held, rng)
    for start in range(0, song.length * song.bars, beats):
        line = line if rng.random() < 0.5 else _line(song.feel, beats - held, rng)
        marks = [*line, beats - held]
        for mark, following in zip(marks, [*marks[1:], beats], strict=True):
            direction = -direction if rng.random() < 0.3 else direction
            direction = 1 if place < 5 else -1 if place > len(box) - 3 else direction
            place = min(max(place + direction * pick(rng, (0, 1, 1, 1, 1, 2)), 0), len(box) - 1)
            if mark % song.length == 0 or following - mark > 1:
                triad = song.triad(start + mark)
                tones = [i for i, (_, midi) in enumerate(box) if midi % 12 in triad]
                place = tones[int(np.abs(np.array(tones) - place).argmin())]
            yield Event(start + mark, (box[place],), following - mark)


def _scales(song: _Song, rng: Rng) -> Iterator[Event]:
    """Even practice runs, which hold no sign of the bar but where they start."""
    feel = replace(song.feel, cells="x" * song.feel.picking)
    return _melody(replace(song, feel=feel), rng)


STYLES: dict[str, Callable[[_Song, Rng], Iterator[Event]]] = {
    "strumming": _strumming,
    "arpeggio": _arpeggio,
    "riff": _riff,
    "melody": _melody,
    "scales": _scales,
}
