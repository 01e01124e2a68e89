"""Makes the notes' lengths and marks agree with their fingering."""

from collections.abc import Sequence
from dataclasses import replace

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.groups import LONGEST_SLUR_GAP
from tabbot.inference.arranging.fingering.hand import playable
from tabbot.inference.music.performance import SLURS, Note, Technique
from tabbot.inference.music.tuning import Tuning

NEEDS_A_FINGER = frozenset({Technique.BEND, Technique.VIBRATO})
_LONGEST_HAMMER = 7  # frets between two fingers, or a tap
_QUICKEST_RELEASE = 0.2  # seconds to bend a string and let it back down
_WIDEST_BEND = 3  # semitones


def with_bends_held(notes: Sequence[Note]) -> tuple[Note, ...]:
    """A slur onto the very pitch that a string is bent to is no new note: the bend is held."""
    kept: list[Note] = []
    bent_to: dict[int, int] = {}  # pitch: the latest of `kept` that rose to it
    for note in notes:
        index = bent_to.pop(note.midi, None)
        if index is not None and _holds(kept[index], note):
            note = kept[index] = _joined(kept[index], note)
        else:
            index = len(kept)
            kept.append(note)
        if note.bend:
            bent_to[note.midi + note.bend] = index
    return tuple(kept)


def _holds(bent: Note, note: Note) -> bool:
    # A bend also seems released where its sound passes to the pitch above.
    released = bent.bend_released and note.onset - bent.onset >= _QUICKEST_RELEASE
    follows = bent.onset < note.onset < bent.offset + LONGEST_SLUR_GAP
    return follows and not released and not SLURS.isdisjoint(note.techniques)


def _joined(bent: Note, note: Note) -> Note:
    return replace(
        bent,
        offset=max(bent.offset, note.offset),
        techniques=bent.techniques | (note.techniques & NEEDS_A_FINGER),
        bend=min(bent.bend + note.bend, _WIDEST_BEND),
        bend_released=note.bend_released,
    )


def placed(
    notes: Sequence[Note],
    groups: Sequence[Sequence[int]],
    chosen: Sequence[int],
    open_pitches: Tuning,
) -> tuple[Note, ...]:
    """Puts each note on its chosen string, counted from the low one.

    A note stops when its string is played again, or when the hand must let go of it.
    """
    frets = [note.midi - open_pitches[string] for note, string in zip(notes, chosen, strict=True)]
    offsets = [note.offset for note in notes]
    marks = [note.techniques for note in notes]
    latest: dict[int, int] = {}  # string: its last note, oldest first

    for group in groups:
        struck = {chosen[index]: index for index in group if chosen[index] != SILENT}
        time = min(notes[index].onset for index in group)
        for string, index in struck.items():
            before = latest.pop(string, None)
            origin = None
            if before is not None:
                stays = frets[before] == frets[index]
                offsets[before] = min(offsets[before], notes[index].onset if stays else time)
                origin = frets[before] if time - offsets[before] < LONGEST_SLUR_GAP else None
            if marks[index]:
                marks[index] -= _impossible(origin, frets[index])

        held = {string: frets[index] for string, index in struck.items()}
        for string, index in reversed(latest.items()):
            if offsets[index] > time:
                held[string] = frets[index]
                if not playable(tuple(map(held.get, range(len(open_pitches))))):
                    del held[string]
                    offsets[index] = time
        latest |= struck

    return tuple(
        note if string == SILENT else note.fingered(len(open_pitches) - string, fret, offset, mark)
        for note, string, fret, offset, mark in zip(
            notes, chosen, frets, offsets, marks, strict=True
        )
    )


def _impossible(origin: int | None, fret: int) -> set[Technique]:
    """Marks that cannot be played at a fret, coming from another on the same string."""
    impossible = set() if fret else set(NEEDS_A_FINGER)
    if origin is None or origin == fret:
        return impossible | SLURS
    if not origin or not fret:
        impossible.add(Technique.SLIDE)
    elif abs(fret - origin) > _LONGEST_HAMMER:
        impossible.add(Technique.LEGATO)
    return impossible
