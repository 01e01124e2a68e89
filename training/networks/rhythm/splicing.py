"""New takes cut together from real ones, of which there are few enough to be learnt by heart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tabbot.inference.music.score import TICKS_PER_QUARTER, bar_ticks
from tabbot.inference.music.song import Metre
from tabbot.training.networks.rhythm.pieces import SECONDS, TimedNotes
from tabbot.training.synthesis.chance import Rng, between, pick
from tabbot.training.synthesis.composing.song import MAJOR_SCALE

EARLY = 0.12  # beats; a cut falls this far before its place, since notes are played early too
_MIRROR = 62  # D: the notes of C major, turned over around it, are the notes of C major


@dataclass(frozen=True, slots=True)
class Line:
    notes: np.ndarray  # (n, 4): onset and offset in beats, MIDI moved to C major, string
    tempo: float
    beats: int


def as_line(take: TimedNotes) -> Line:
    notes = take.notes.copy()
    notes[:, :2] = (notes[:, :2] - take.beats[0]) * take.tempo / 60  # played to a click
    counts = np.bincount(notes[:, 2].astype(int) % 12, minlength=12)
    notes[:, 2] -= max(range(-6, 6), key=lambda key: counts[np.add(MAJOR_SCALE, key) % 12].sum())
    return Line(notes, take.tempo, len(take.beats))


def spliced_solo(solos: Sequence[Line], rng: Rng) -> TimedNotes:
    """Stretches of several solos, each at its own place in the bar, some with other pitches."""
    tempo = pick(rng, solos).tempo * rng.lognormal(0, 0.06)
    count, pieces, start, centre = round(SECONDS * tempo / 60), [], 0.0, between(rng, 55, 69)
    while start < count:
        solo, length = pick(rng, solos), pick(rng, (2, 2, 3, 4, 4, 6, 8)) + pick(rng, (0, 0, 0.5))
        # Sixteenths at a slow tempo are eighths at a fast one.
        scale = 2.0 ** np.trunc(np.log2(tempo / solo.tempo) / 0.6).clip(-1, 1)
        source = start % 4 + 4 * between(rng, 0, max(int(solo.beats * scale - length) // 4 - 1, 0))
        notes = _cut(solo.notes * (scale, scale, 1, 1), source, length, start)
        if len(notes):
            pitches = notes[:, 2]
            if rng.random() < 0.2:
                pitches = _borrowed_pitches(solos, len(notes), rng)
            if rng.random() < 0.35:
                pitches = 2 * _MIRROR - pitches
            notes[:, 2] = pitches + 12 * round((centre - pitches.mean()) / 12)
            pieces.append(notes)
        start += length
    notes = np.vstack(pieces)
    # Some players keep closer to the grid than these, and some less close.
    error = notes[:, 0] - np.round(notes[:, 0] * 4) / 4
    notes[:, :2] -= (error * pick(rng, (0, 0, 0, 0.5)) + rng.normal(0, 0.02, len(notes)))[:, None]
    return _timed(notes, tempo, count, Metre())


def repitched(solo: TimedNotes, others: Sequence[Line], rng: Rng) -> TimedNotes:
    """Its rhythm with its tune upside down, or with another's."""
    notes = solo.notes.copy()
    if rng.random() < 0.5:
        notes[:, 2] = 2 * _MIRROR - as_line(solo).notes[:, 2]
    else:
        notes[:, 2] = _borrowed_pitches(others, len(notes), rng)
    return replace(solo, notes=notes)


def as_melody(comping: TimedNotes, solos: Sequence[Line], rng: Rng) -> TimedNotes:
    """One note for each stroke: its highest, or one from a solo."""
    firsts = np.flatnonzero(np.diff(comping.notes[:, 0], prepend=-np.inf) > 0.06)
    notes = comping.notes[firsts]
    if rng.random() < 0.5:
        notes[:, 2] = np.maximum.reduceat(comping.notes[:, 2], firsts)
    else:
        notes[:, 2] = _borrowed_pitches(solos, len(notes), rng)
    notes[:-1, 1] = np.minimum(notes[:-1, 1], notes[1:, 0])
    return replace(comping, notes=notes)


def _borrowed_pitches(solos: Sequence[Line], count: int, rng: Rng) -> np.ndarray:
    pitches = pick(rng, solos).notes[:, 2]
    return np.resize(np.roll(pitches, rng.integers(len(pitches))), count)


def keeps_to(take: Line, parts: int) -> bool:
    """Whether its beats are plainly divided in so many parts, two or three."""
    own, other = np.abs(np.exp(2j * np.pi * np.outer((parts, 5 - parts), take.notes[:, 0])).mean(1))
    return bool(own > max(0.35, 1.5 * other))


def slow_shuffle(take: Line, rng: Rng) -> TimedNotes:
    """A swung take at the pace of a slow blues, and sometimes with its triplets filled in."""
    notes = take.notes
    late = notes[np.abs(notes[:, 0] % 1 - 0.7) < 0.1]
    filling = late[rng.random(len(late)) < pick(rng, (0, 0.3, 0.6))] - (1 / 3, 1 / 3, 0, 0)
    return _timed(np.vstack([notes, filling]), rng.uniform(55, 90), take.beats, Metre())


def in_other_metre(take: Line, metre: Metre, rng: Rng) -> TimedNotes:
    """A take in 4/4 with the end of each bar cut or repeated, for real playing in any metre."""
    quarters = bar_ticks(metre) / TICKS_PER_QUARTER
    # Each part is where it starts in the old bar, its length, and where it goes in the new one.
    parts: list[tuple[float, float, float]] = [(0, min(quarters, 4), 0)]
    parts += [(3, quarters - 4, 4)] * (quarters > 4)
    if metre.compound:
        parts = [(0, 1.5, 0), (pick(rng, (2, 2, 2.5)), 1.5, 1.5)]
    elif quarters == 3 and rng.random() < 0.5:
        parts = [(0, 2, 0), (3, 1, 2)]
    bars = take.beats // 4
    notes = np.vstack(
        [
            _cut(take.notes, 4 * bar + source, length, quarters * bar + target)
            for bar in range(bars)
            for source, length, target in parts
        ]
    )
    scale = metre.beats_per_bar / quarters
    return _timed(
        notes * (scale, scale, 1, 1), take.tempo * scale, bars * metre.beats_per_bar, metre
    )


def _cut(notes: np.ndarray, source: float, length: float, target: float) -> np.ndarray:
    first, last = np.searchsorted(notes[:, 0], (source - EARLY, source + length - EARLY))
    cut = notes[first:last].copy()
    cut[:, 1] = np.minimum(cut[:, 1], source + length + EARLY)
    cut[:, :2] += target - source
    return cut


def _timed(notes: np.ndarray, tempo: float, beats: int, metre: Metre) -> TimedNotes:
    notes = notes[notes[:, 0].argsort()] * (60 / tempo, 60 / tempo, 1, 1)
    return TimedNotes(notes, np.empty(0), np.arange(beats + 1) * 60 / tempo, metre)
