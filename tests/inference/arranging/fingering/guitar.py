"""Small performances written as tab."""

from dataclasses import replace

from tabbot.inference.arranging.fingering.hand import frets_of
from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance

NO_EVIDENCE = (1 / 6,) * 6


def frets(text):
    """`x32010`, with frets above 9 as hexadecimal digits."""
    if isinstance(text, tuple):
        return text
    return tuple(None if mark == "x" else int(mark, 16) for mark in text)


def evidence(string, certainty=0.9):
    return tuple(certainty if s == string else (1 - certainty) / 5 for s in range(1, 7))


def note(onset, midi, *, seconds=0.45, string=None, confidence=0.95, marks=()):
    heard = evidence(string) if string else NO_EVIDENCE
    return Note(onset, onset + seconds, midi, confidence, heard, frozenset(marks))


def strum(onset, shape, *, tuning=STANDARD_TUNING, heard=True, seconds=0.45):
    return [
        note(onset + 0.004 * index, pitch + fret, string=heard and 6 - index, seconds=seconds)
        for index, (pitch, fret) in enumerate(zip(tuning, frets(shape), strict=True))
        if fret is not None
    ]


def performance(notes, chords=()):
    """`chords` are (start, name) pairs."""
    notes = tuple(sorted(notes, key=lambda n: (n.onset, n.midi)))
    end = max((n.offset for n in notes), default=0) + 0.5
    spans = [ChordSpan(0.0, end, None)]
    for start, name in chords:
        spans[-1:] = replace(spans[-1], end=start), ChordSpan(start, end, parse_chord(name))
    return Performance(
        0.0,
        end,
        (HeardPart(Instrument.GUITAR, notes),),
        tuple(span for span in spans if span.end > span.start),
    )


def strummed(bars, **options):
    """Four strums a bar at 120 beats a minute, from text such as `C=x32010 G=320003`."""
    pairs = [bar.split("=") for bar in bars.split()]
    notes = [
        struck
        for bar, (_, shape) in enumerate(pairs)
        for beat in range(4)
        for struck in strum(2 * bar + beat / 2, shape, **options)
    ]
    return performance(notes, [(2 * bar, name) for bar, (name, _) in enumerate(pairs)])


def line(pitches, step=0.25):
    return performance([note(i * step, midi, seconds=step) for i, midi in enumerate(pitches)])


def columns(transcription):
    notes, count = transcription.notes, len(transcription.tuning)
    return [
        frets_of((notes[index] for index in group), count) for group in group_strums(notes, count)
    ]
