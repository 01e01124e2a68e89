"""Restores the octaves that hide under the lower strings of a full strum that is left to ring.

Adding every note that a shape implies makes more errors than it mends in shorter strums.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean, median

from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import HeardPart, Note
from tabbot.inference.music.tuning import Tuning

_SLACK = 0.05  # seconds around a strum in which an onset belongs to it
_RESTRIKE = 0.15  # seconds: a pitch heard this close to a strum is not missing from it
_FULL_STRUM = 4  # notes
_LEFT_TO_RING = 1.0  # seconds
_SAME_STRINGS = 0.3  # mean evidence that a strum lies on a shape's strings
_IMPLIED = 0.4  # the confidence of a note that only the shape vouches for


def completed(
    part: HeardPart, chords: Sequence[ChordSpan], groups: Sequence[Sequence[int]], tuning: Tuning
) -> HeardPart:
    """A guitar part with its strums made whole, as played in this tuning."""
    strums = [[part.notes[index] for index in group] for group in groups]
    added = [
        note
        for index in range(len(strums))
        for note in _missing(part, chords, strums, index, tuning)
    ]
    notes = sorted([*part.notes, *added], key=lambda note: (note.onset, note.midi))
    return replace(part, notes=tuple(notes))


def _missing(
    part: HeardPart,
    chords: Sequence[ChordSpan],
    strums: list[list[Note]],
    index: int,
    tuning: Tuning,
) -> Iterator[Note]:
    strum = strums[index]
    if not _FULL_STRUM <= len(strum) < len(tuning):
        return
    start, end = strum[0].onset, strum[-1].onset
    offset = max(median(note.offset for note in strum), end + _SLACK)
    undisturbed = min([offset, *(later[0].onset for later in strums[index + 1 : index + 2])])
    if undisturbed - start < _LEFT_TO_RING:
        return
    nearby = (note for other in strums[max(index - 1, 0) : index + 2] for note in other)
    taken = {note.midi for note in nearby if start - _RESTRIKE < note.onset < end + _RESTRIKE}
    lowest = min(note.midi for note in strum)
    for midi in _standard_shape(strum, chord_of(strum, chords), tuning) - taken:
        # Players often skip the bass string, so that one must at least be faintly heard.
        if midi > lowest or midi in _faint_pitches(part, start - _SLACK, end + _SLACK):
            onset = min(strum, key=lambda note: abs(note.midi - midi)).onset
            yield Note(onset, offset, midi, _IMPLIED)


def _faint_pitches(part: HeardPart, start: float, end: float) -> set[int]:
    onsets = part.faint_onsets
    first, last = (bisect_left(onsets, time, key=lambda onset: onset.time) for time in (start, end))
    return {onset.midi for onset in onsets[first:last]}


def chord_of(strum: Sequence[Note], chords: Sequence[ChordSpan]) -> Chord | None:
    count = bisect_right(chords, strum[-1].onset + _RESTRIKE, key=lambda span: span.start)
    return chords[count - 1].chord if count else None


def _standard_shape(strum: Sequence[Note], chord: Chord | None, tuning: Tuning) -> set[int]:
    """The pitches of the chord's smallest shape that has the strum's notes on the strings heard."""
    fitting = (
        set(string_of)
        for string_of in (strings_by_pitch(chord, tuning) if chord else ())
        if all(note.midi in string_of for note in strum)
        and fmean(_evidence_for(note, string_of[note.midi]) for note in strum) > _SAME_STRINGS
    )
    return min(fitting, key=len, default=set())


def _evidence_for(note: Note, string: int) -> float:
    return note.string_evidence[string - 1] if string <= len(note.string_evidence) else 0.0


@lru_cache(maxsize=512)
def strings_by_pitch(chord: Chord, tuning: Tuning) -> list[dict[int, int]]:
    """For each of the chord's standard shapes, the string of each of its pitches."""
    return [
        {
            tuning[i] + fret: len(tuning) - i
            for i, fret in enumerate(shape.frets)
            if fret is not None
        }
        for shape in shapes_of(chord, tuning)
    ]
