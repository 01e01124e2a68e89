"""The verdict on each change, against a reference that has only chords."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import fmean, median

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import Note
from tabbot.inference.practice.comparison import Verdict

_CHANGE_SLACK = 0.25  # seconds between where a change is decoded and the stroke that made it
_PLAIN_CHORD = 0.5  # seconds; a briefer one may be the strings ringing as the hand moves
_SECOND_OPINION = 0.5  # of the notes that speak for the chord heard, speaking for the one written
_THIRDS = {3, 4}


def changes_of(spans: Sequence[ChordSpan], strokes: Sequence[float] = ()) -> list[ChordSpan]:
    """One span for each change of chord, starting on the stroke that made it."""
    changes: list[ChordSpan] = []
    sounding = (span for span in spans if span.chord)
    for chord, same in groupby(sounding, lambda span: span.chord and _without_bass(span.chord)):
        held = list(same)
        start = held[0].start
        after = bisect_left(strokes, start - _CHANGE_SLACK)
        ahead = [time for time in strokes[after : after + 8] if time < held[-1].end]
        start = min(ahead, key=lambda time: abs(time - start), default=start)
        changes.append(
            ChordSpan(max(start, changes[-1].start if changes else 0), held[-1].end, chord)
        )
    return changes


def judge_chord(
    wanted: Chord, heard: ChordSpan | None, shift: int, notes: Sequence[Note]
) -> Verdict:
    """An added or left-out seventh is the same chord to a learner; another third is not."""
    if heard is None or heard.chord is None:
        return Verdict.MISSED
    wanted, played = replace(wanted, root=(wanted.root + shift) % 12), heard.chord
    ours, theirs = wanted.pitch_classes, played.pitch_classes
    nested = ours <= theirs or theirs <= ours
    if wanted.root == played.root:
        thirds = [{(pitch - wanted.root) % 12 for pitch in c} & _THIRDS for c in (ours, theirs)]
        if nested or (thirds[0] == thirds[1] and len(ours & theirs) > 2):
            return Verdict.RIGHT
        if not all(thirds):
            return Verdict.UNSURE
    if nested or heard.end - heard.start < _PLAIN_CHORD:
        return Verdict.UNSURE
    first, stop = (
        bisect_left(notes, at, key=attrgetter("onset")) for at in (heard.start, heard.end)
    )
    counts = Counter(note.midi % 12 for note in notes[first:stop])
    for_ours, for_theirs = (
        fmean(counts[p] for p in only) for only in (ours - theirs, theirs - ours)
    )
    return Verdict.UNSURE if for_ours > _SECOND_OPINION * for_theirs else Verdict.WRONG


def hold_ups(changes: Sequence[ChordSpan], strokes: Sequence[float]) -> list[float | None]:
    """For each change, how much longer the wait for it was than the strumming usually leaves."""
    firsts = [bisect_left(strokes, change.start) for change in changes]
    gaps = [after - before for before, after in pairwise(strokes)]
    longest = [
        max(inner) for a, b in pairwise([*firsts, len(strokes)]) if (inner := gaps[a : b - 1])
    ]
    waits = [gaps[first - 1] if 0 < first <= len(gaps) else None for first in firsts]
    usual = median(longest or [wait for wait in waits if wait] or [0])
    return [None if wait is None else max(wait - usual, 0) for wait in waits]


def _without_bass(chord: Chord) -> Chord:
    return replace(chord, bass=None)
