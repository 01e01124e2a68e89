"""Lays a player's edits over what was heard."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter

from tabbot.inference.music.edit import Edit
from tabbot.inference.music.performance import Note
from tabbot.inference.music.transcription import Part


def merged(earlier: Iterable[Edit], later: Iterable[Edit]) -> tuple[Edit, ...]:
    """Where two cover the same time, the later one's strikes stand."""
    edits = list(earlier)
    for new in later:
        trimmed = (
            replace(old, strikes=tuple(s for s in old.strikes if not new.covers(s.onset)))
            for old in edits
        )
        kept = (
            old
            for old in trimmed
            if old.strikes or old.heard or not (new.covers(old.start) and new.covers(old.end))
        )
        edits = [*kept, new]
    return tuple(edits)


def with_pitches(notes: tuple[Note, ...], edits: Sequence[Edit], up: int = 0) -> tuple[Note, ...]:
    """The edited notes take their place without strings, `up` semitones above the recording."""
    if not edits:
        return notes
    replaced = is_replaced(edits)
    typed = (
        replace(note, midi=note.midi - edit.semitones + up, string=None, fret=None)
        for edit in edits
        for strike in edit.strikes
        for note in strike.notes
    )
    return _in_order([*(note for note in notes if not replaced(note.onset)), *typed])


def with_strings(part: Part, edits: tuple[Edit, ...], as_typed: Sequence[Edit]) -> Part:
    """Puts in the edits that hold `as_typed`. The part has the notes of the other `edits`."""
    if not edits:
        return part
    others = (edit for edit in edits if edit not in as_typed)
    placed = {note.onset for edit in others for strike in edit.strikes for note in strike.notes}
    replaced, edited = is_replaced(as_typed), is_replaced(edits)
    notes = [note for note in part.notes if note.onset in placed or not replaced(note.onset)]
    notes += (note for edit in as_typed for strike in edit.strikes for note in strike.notes)
    dead = [time for time in part.dead_notes if not edited(time)]
    dead += (strike.onset for edit in edits for strike in edit.strikes if not strike.notes)
    return replace(
        part,
        notes=tuple(_stopped(_in_order(notes)))[::-1],
        dead_notes=tuple(sorted(set(dead))),
        edits=edits,
    )


def is_replaced(edits: Iterable[Edit]) -> Callable[[float], bool]:
    """Tells whether any of them covers a time."""
    spans = sorted((edit.start, edit.end) for edit in edits)
    starts, ends = [start for start, _ in spans], list(accumulate((end for _, end in spans), max))
    return lambda time: (index := bisect_right(starts, time)) > 0 and time <= ends[index - 1]


def _in_order(notes: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(sorted(notes, key=attrgetter("onset", "midi")))


def _stopped(notes: Sequence[Note]) -> Iterator[Note]:
    """From the last note back, each ending where its string is played again."""
    again: dict[int | None, float] = {}
    for note in reversed(notes):
        stop = again.get(note.string, note.offset)
        yield (
            replace(note, offset=stop) if note.string and note.onset < stop < note.offset else note
        )
        again[note.string] = note.onset
