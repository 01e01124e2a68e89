"""Edited bars are written as they were typed, not worked out from their timing."""

from collections.abc import Callable, Iterator, Sequence
from heapq import merge

from tabbot.inference.music.edit import Edit, EditedStrike
from tabbot.inference.music.performance import Note
from tabbot.inference.music.score import Stroke
from tabbot.inference.music.transcription import Part
from tabbot.inference.notation.grid import Grid
from tabbot.inference.notation.strikes import Strike, find_strikes

_ON_A_TICK = 1e-3


def strikes_of(part: Part) -> list[Strike]:
    """In time order."""
    typed = list(_typed(part))
    if not typed:
        return find_strikes(part.notes, part.dead_notes, len(part.tuning))
    onsets = {one.onset for one in typed} | {note.onset for one in typed for note in one.notes}
    notes = [note for note in part.notes if note.onset not in onsets]
    dead = [time for time in part.dead_notes if time not in onsets]
    heard = find_strikes(notes, dead, len(part.tuning))
    return sorted([*heard, *typed], key=lambda strike: strike.onset)


def edited_strikes(part: Part) -> Iterator[tuple[EditedStrike, tuple[Note, ...], tuple[int, ...]]]:
    """Each with its notes as they are now fingered, and the dead strings that the part has."""
    strikes = [strike for edit in part.edits for strike in edit.strikes]
    homes = {note.onset: index for index, one in enumerate(strikes) for note in one.notes}
    # Two strikes may have notes of the same onset.
    exact = {(n.onset, n.midi): index for index, one in enumerate(strikes) for n in one.notes}
    notes: list[list[Note]] = [[] for _ in strikes]
    for note in part.notes if homes else ():
        if note.onset in homes:
            notes[exact.get((note.onset, note.midi), homes[note.onset])].append(note)
    for strike, now in zip(strikes, notes, strict=True):
        dead = {min(string, len(part.tuning)) for string in strike.dead_strings}
        if now or dead:
            yield strike, tuple(sorted(now, key=lambda note: note.midi)), tuple(sorted(dead))


def ticks_of(
    strikes: Sequence[Strike],
    edits: Sequence[Edit],
    grid: Grid,
    quantise: Callable[[list[float]], list[int]],
) -> list[int]:
    """Rising. Once the beats have been found anew, a typed place may be on no tick."""
    if not edits:
        return quantise([strike.centre for strike in strikes])
    typed = {i: one.written for i, one in enumerate(strikes) if one.written is not None}
    places = zip(typed, grid.ticks_at(list(typed.values())).tolist(), strict=True)
    fixed = {i: round(tick) for i, tick in places if abs(tick - round(tick)) < _ON_A_TICK}
    timed = [(one.centre, index) for index, one in enumerate(strikes)]
    if len(fixed) == len(typed):
        # A rhythm is read in the light of the whole take, which for the other bars is as heard.
        timed = [pair for pair in timed if pair[1] not in fixed]
        timed = list(merge(timed, *([(time, -1) for time in edit.heard] for edit in edits)))
    read = quantise([time for time, _ in timed]) if timed else []
    found = dict(zip((index for _, index in timed), read, strict=True)) | fixed
    ticks = [found[index] for index in range(len(strikes))]
    for index in reversed(range(len(ticks) - 1)):
        if index not in fixed:
            ticks[index] = min(ticks[index], ticks[index + 1] - 1)
    for index in range(1, len(ticks)):
        ticks[index] = max(ticks[index], ticks[index - 1] + 1)
    return ticks


def _typed(part: Part) -> Iterator[Strike]:
    for strike, notes, dead in edited_strikes(part):
        onsets = [note.onset for note in notes] or [strike.onset]
        yield Strike(
            strike.onset,
            centre=sum(onsets) / len(onsets),
            offset=max((note.offset for note in notes), default=strike.onset),
            notes=notes,
            dead_strings=dead,
            let_ring=strike.let_ring,
            stroke=Stroke(strike.stroke) if strike.stroke else None,
            written=strike.time,
        )
