"""Moves what was heard to another key."""

from collections.abc import Iterable
from dataclasses import replace

from tabbot.inference.arranging.harmony.capo import HIGHEST
from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.performance import HeardPart
from tabbot.inference.music.song import Song

FURTHEST = 12  # semitones either way


def checked_transposition(semitones: int) -> int:
    if semitones not in range(-FURTHEST, FURTHEST + 1):
        raise OptionError(
            f"Transpose by whole semitones, to at most {FURTHEST} above or below the recording."
        )
    return int(semitones)


def transposed_song(song: Song, semitones: int) -> Song:
    return Song(
        song.rhythm, song.key.transposed(semitones), transposed_chords(song.chords, semitones)
    )


def transposed_chords(spans: Iterable[ChordSpan], semitones: int) -> tuple[ChordSpan, ...]:
    return tuple(replace(s, chord=s.chord.transposed(semitones)) if s.chord else s for s in spans)


def transposed_part(heard: HeardPart, semitones: int) -> HeardPart:
    """A capo moves with the music where it can, so that the shapes stay as they were."""
    capo = heard.capo + semitones
    if not (heard.capo and 0 <= capo <= HIGHEST):
        capo = 0
    notes = tuple(replace(note, midi=note.midi + semitones) for note in heard.notes)
    return replace(heard, notes=notes, capo=capo)
