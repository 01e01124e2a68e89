"""Pieces and takes of them, note by note, with no sound."""

from dataclasses import replace

import numpy as np

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.inference.music.song import Rhythm

BAR = 2.0  # seconds, at 120 bpm
SCALE = (52, 55, 57, 59, 60, 62, 64, 67, 69)


def melody(bars=8, seed=0):
    """Quarters and eighths, with no pitch twice in a row."""
    rng, notes, step = np.random.default_rng(seed), [], 0
    for beat in range(4 * bars):
        count = int(rng.integers(1, 3))
        for part in range(count):
            step = (step + int(rng.integers(1, len(SCALE)))) % len(SCALE)
            onset = (beat + part / count) * BAR / 4
            notes.append(Note(onset, onset + 0.45 / count, SCALE[step]))
    return notes


def strums(shapes, a_bar=4):
    onsets = np.arange(len(shapes) * a_bar) * BAR / a_bar
    return [Note(at, at + 0.2, midi) for at in onsets.tolist() for midi in shapes[int(at // BAR)]]


def bar_of(note):
    return int(note.onset // BAR) + 1


def moved(notes, by=0.0, pace=1.0, up=0):
    return [
        replace(n, onset=by + pace * n.onset, offset=by + pace * n.offset, midi=n.midi + up)
        for n in notes
    ]


def in_order(notes, bars, pause=0.0):
    """Those bars one after another, with a pause at each jump."""
    played, time = [], 0.0
    for before, bar in zip([bars[0] - 1, *bars], bars, strict=False):
        time += pause * (bar != before + 1)
        played += moved([n for n in notes if bar_of(n) == bar], time - BAR * (bar - 1))
        time += BAR
    return played


def _rhythm(end):
    beats = tuple(np.arange(0, end + BAR, BAR / 4).tolist())
    return Rhythm(120.0, beats, beats[::4])


def _performance(notes, chords=(), **part):
    end = max(note.offset for note in notes) + 1
    notes = tuple(sorted(notes, key=lambda note: (note.onset, note.midi)))
    parts = (HeardPart(Instrument.GUITAR, notes, **part),)
    chords = tuple(chords) or (ChordSpan(0.0, end, None),)
    return Performance(0.0, end, parts, chords, rhythm=_rhythm(end))


def written(notes):
    return arrange(_performance(notes, written=True))


def heard(notes, *, chords=(), cents=0.0, faint=()):
    performance = _performance(notes, chords, faint_onsets=tuple(faint), written=True)
    return arrange(replace(performance, cents=cents))


def spans(names, starts, end):
    ends = [*starts[1:], end]
    return [
        ChordSpan(*row[:2], parse_chord(row[2])) for row in zip(starts, ends, names, strict=True)
    ]


def chord_chart(names):
    end = BAR * len(names)
    chords = spans(names, np.arange(0, end, BAR).tolist(), end)
    return arrange(Performance(0.0, end, (), tuple(chords), rhythm=_rhythm(end)))


def strummed(names, *, pace=1.0, wait_before=None):
    """Four strums a chord. `wait_before` is the chord that comes a second late."""
    starts = [
        1 + index * BAR * pace + (wait_before is not None and index >= wait_before)
        for index in range(len(names))
    ]
    notes = [
        Note(onset, onset + 0.3, 48 + pitch)
        for name, start in zip(names, starts, strict=True)
        for onset in (start + beat * BAR * pace / 4 for beat in range(4))
        for pitch in parse_chord(name).pitch_classes
    ]
    return heard(notes, chords=spans(names, starts, starts[-1] + BAR * pace))
