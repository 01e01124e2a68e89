"""Small takes with known answers."""

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.inference.music.song import Key, Metre, Rhythm, Song
from tabbot.inference.music.transcription import Choices, Part, Transcription

E_MAJOR = (0, 2, 2, 1, 0, 0)
G_MAJOR = (3, 2, 0, 0, 0, 3)
C_MAJOR = (None, 3, 2, 0, 1, 0)
D_MAJOR = (None, None, 0, 2, 3, 2)


def note(onset, string=3, fret=0, *, length=0.4, confidence=0.95):
    midi = 35 if string is None else STANDARD_TUNING[-string] + fret
    fret = None if string is None else fret
    return Note(onset, onset + length, midi, confidence, (1 / 6,) * 6, string=string, fret=fret)


def strum(onset, frets=E_MAJOR, *, sweep=0.03, up=False, length=0.45):
    placed = [(6 - index, fret) for index, fret in enumerate(frets) if fret is not None]
    step = sweep / (len(placed) - 1)
    return [
        note(onset + rank * step, string, fret, length=length - rank * step)
        for rank, (string, fret) in enumerate(placed[::-1] if up else placed)
    ]


def performance(notes, *, chords=None, dead_notes=(), cents=0.0):
    end = max([note.offset for note in notes] + list(dead_notes), default=1.0)
    spans = tuple(chords or [ChordSpan(0.0, end, None)])
    return Performance(
        0.0,
        end,
        (HeardPart(Instrument.GUITAR, tuple(notes), tuple(dead_notes)),),
        spans,
        cents=cents,
    )


def steady(tempo=120, metre=None, *, start=0.0, beats=400, swing=False):
    metre = metre or Metre()
    times = tuple(start + index * 60 / tempo for index in range(beats))
    return Rhythm(tempo, times, times[:: metre.beats_per_bar], metre, swing)


def transcription(notes, rhythm=None, **heard):
    played = performance(notes, **heard)
    return as_given(played, rhythm or steady(), Key(0, False))


def as_given(played, rhythm, key, tuning=STANDARD_TUNING, capo=0, instrument=Instrument.GUITAR):
    """A transcription in which nothing is worked out."""
    part = Part(instrument, tuning, capo, played.notes, played.dead_notes)
    return Transcription(played, Choices(), rhythm, Song(rhythm, key, played.chords), (part,))
