"""Chords as a part's chart has them: under a capo, by the shapes that the hand plays."""

from dataclasses import replace

from tabbot.inference.arranging.harmony.easy_shapes import has_bass
from tabbot.inference.arranging.harmony.spelling import chord_name
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.transcription import Part, Transcription


def chart_name(chord: Chord | None, transcription: Transcription) -> str:
    part = transcription.part
    shift = chart_shift(part.instrument, part.tuning, part.capo)
    return chord_name(
        chord and chart_chord(chord, part).transposed(-shift), transcription.key.transposed(-shift)
    )


def chart_chord(chord: Chord, part: Part) -> Chord:
    """A ukulele strums the same grip for every inversion."""
    strums_all = part.instrument.plays_chords and not has_bass(part.tuning)
    return replace(chord, bass=None) if strums_all and chord.bass in chord.pitch_classes else chord


def chart_shift(instrument: Instrument, tuning: Tuning, capo: int) -> int:
    """Semitones by which the chords sound above their names on the chart."""
    return capo + retuned_by(instrument, tuning) if capo and instrument.plays_chords else 0


def retuned_by(instrument: Instrument, tuning: Tuning) -> int:
    """Semitones above standard, if all strings but the lowest moved together; or else 0."""
    standard = instrument.standard_for(tuning)
    moves = {pitch - usual for pitch, usual in zip(tuning[1:], standard[1:], strict=True)}
    return moves.pop() if len(moves) == 1 else 0
