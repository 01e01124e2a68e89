"""Takes out of a strum what is a singer's, a bass's, a second guitar's or an amplifier's own.

One such note drags the whole strum to a grip that nobody plays.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tabbot.inference.arranging.fingering.candidates import find_candidates
from tabbot.inference.arranging.fingering.completion import chord_of, strings_by_pitch
from tabbot.inference.arranging.fingering.groups import as_members
from tabbot.inference.arranging.fingering.shape_index import shape_index
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import HIGHEST_FRET
from tabbot.inference.music.performance import HeardPart, Note
from tabbot.inference.music.tuning import Tuning

_CHORD = 3  # notes
_SURE = 0.9
_NEAR_THE_NUT = 5


def without_strays(
    part: HeardPart, chords: Sequence[ChordSpan], groups: Sequence[Sequence[int]], tuning: Tuning
) -> HeardPart:
    """An odd strum that is mostly one shape of its chord loses the doubtful notes outside it."""
    strums = ([part.notes[index] for index in group] for group in groups if len(group) > _CHORD)
    suspects = [(strum, extra) for strum in strums if (extra := _outside(strum, chords, tuning))]
    if not suspects:
        return part
    ordinary = _ordinary([sorted(note.midi for note in strum) for strum, _ in suspects], tuning)
    strays = {note for n, (_, extra) in enumerate(suspects) if n not in ordinary for note in extra}
    return replace(part, notes=tuple(note for note in part.notes if note not in strays))


def _outside(strum: list[Note], chords: Sequence[ChordSpan], tuning: Tuning) -> list[Note]:
    """The doubtful notes that are not in the shape which holds most of the strum."""
    if all(note.confidence >= _SURE for note in strum) or not (chord := chord_of(strum, chords)):
        return []
    outside = min(
        ([n for n in strum if n.midi not in shape] for shape in strings_by_pitch(chord, tuning)),
        key=lambda notes: sum(note.confidence for note in notes),
        default=strum,
    )
    fits = len(strum) - len(outside) >= max(_CHORD, len(outside))
    return [note for note in outside if fits and note.confidence < _SURE]


def _ordinary(strums: list[list[int]], tuning: Tuning) -> set[int]:
    """Which of them lie in a standard shape of any chord, or can be held near the nut."""
    found = find_candidates(as_members(strums, len(tuning)), np.array(tuning), HIGHEST_FRET)
    standard = shape_index(tuning).containing(found.frets).any(axis=0)
    return set(found.group[standard | (found.highest <= _NEAR_THE_NUT)].tolist())
