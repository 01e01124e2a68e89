"""Restores the notes that go missing inside strums, mostly octaves hidden under lower strings.

Adding every note that a shape implies makes more errors than it mends, so a note needs a second
witness: a faint onset, or a full strum that is left to ring.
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

_NEIGHBOURS = 2  # strums either side that show what the hand is holding
_SLACK = 0.05  # seconds around a strum in which an onset belongs to it
_RESTRIKE = 0.15  # seconds: a pitch heard this close to a strum is not missing from it
_INNER, _OUTER = 0.3, 0.4  # the confidence needed between a strum's notes, and beyond them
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
    if not 2 <= len(strum) < len(tuning):
        return
    start, end = strum[0].onset, strum[-1].onset
    offset = max(median(note.offset for note in strum), end + _SLACK)
    undisturbed = min([offset, *(later[0].onset for later in strums[index + 1 : index + 2])])
    rings = len(strum) >= _FULL_STRUM and undisturbed - start >= _LEFT_TO_RING
    faint = _faint_onsets(part, start - _SLACK, end + _SLACK)
    if not rings and max(faint.values(), default=0) < _INNER:
        return

    pitches = {note.midi for note in strum}
    around = strums[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
    taught = _standard_shape(strum, chord_of(strum, chords), tuning)
    held = taught or max(
        (fuller for other in around if pitches <= (fuller := {note.midi for note in other})),
        key=len,
    )
    nearby = (note for other in around for note in other)
    taken = {note.midi for note in nearby if start - _RESTRIKE < note.onset < end + _RESTRIKE}
    for midi in held - taken:
        confidence = faint.get(midi, 0)
        if confidence < (_INNER if min(pitches) < midi < max(pitches) else _OUTER):
            # Players often skip the bass string, so that one must at least be faintly heard.
            if not (rings and taught and (midi in faint or midi > min(pitches))):
                continue
            confidence = _IMPLIED
        onset = min(strum, key=lambda note: abs(note.midi - midi)).onset
        yield Note(onset, offset, midi, confidence)


def _faint_onsets(part: HeardPart, start: float, end: float) -> dict[int, float]:
    onsets = part.faint_onsets
    first, last = (bisect_left(onsets, time, key=lambda onset: onset.time) for time in (start, end))
    return {onset.midi: onset.confidence for onset in onsets[first:last]}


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
