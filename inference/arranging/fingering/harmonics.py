"""Natural harmonics: the string and node that give a pitch."""

from collections.abc import Sequence

from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.transcription import Part

_NODES = {12: 12, 19: 7, 24: 5}  # semitones above the open string: fret; the clearest first


def harmonic_places(
    notes: Sequence[Note], part: Part, *, as_written: bool
) -> dict[int, tuple[int, int]]:
    """String and fret, by index, of each note that is marked as a harmonic and can be one."""
    places = {}
    for index, note in enumerate(notes):
        if Technique.HARMONIC not in note.techniques:
            continue
        if as_written and note.string and note.fret:
            places[index] = note.string, note.fret
        elif place := _place(note.midi, part):
            places[index] = place
    return places


def _place(midi: int, part: Part) -> tuple[int, int] | None:
    for interval, fret in _NODES.items():
        for string, pitch in enumerate(reversed(part.tuning), start=1):
            if pitch + part.capo + interval == midi and part.capo + fret <= part.instrument.frets:
                return string, fret
    return None
