"""Compares a take with a reference: follow it, judge it, time it, and say what to work on."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from tabbot.inference.arranging.harmony import chord_name
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.errors import NoGuitarError, OptionError
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.performance import FaintOnset, Note
from tabbot.inference.music.score import Score
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation import build_score
from tabbot.inference.practice import chords
from tabbot.inference.practice.advice import advice_for, remarks_on
from tabbot.inference.practice.comparison import (
    BarResult,
    Comparison,
    ExtraNote,
    JudgedChord,
    JudgedNote,
    Stumble,
    Verdict,
)
from tabbot.inference.practice.events import Events, events_of
from tabbot.inference.practice.following import find_transposition, follow, resemblance
from tabbot.inference.practice.notes import Expected, Judge, faintly_heard
from tabbot.inference.practice.timeline import Timeline, Timing, lay_out, time_events

_NOTE_SHIFTS, _CHORD_SHIFTS = range(-24, 25), range(-5, 7)
_SLACK = 0.05  # seconds
_LEAST_RIGHT = 0.4  # of the notes judged, for the take to be of this piece
_LEAST_RESEMBLANCE = 0.38  # other pieces reach 0.36, and one with half its notes wrong 0.65
_SURE_CHORD = 1.0  # seconds


@dataclass(frozen=True, slots=True)
class _Findings:
    followed: "_Followed"
    timing: Timing
    attempted: float
    notes: Sequence[JudgedNote] = ()
    chords: Sequence[JudgedChord] = ()
    extra: Sequence[ExtraNote] = ()


@dataclass(frozen=True, slots=True)
class _Followed:
    timeline: Timeline
    bars: list[int]  # of each written event
    shift: int
    resemblance: float


def compare_take(
    reference: Transcription, take: Transcription, *, target_tempo: float | None = None
) -> Comparison:
    """Against the notes of the part that the reference shows, or else against its chords."""
    score = build_score(reference)
    notes, faint = _part_like(take, reference)
    if reference.notes:
        found = _compare_notes(score, reference, notes, faint, take)
    else:
        found = _compare_chords(score, reference, notes, take)
    judged = found.notes or found.chords
    bars = _bar_results(judged, found.extra)
    total, mistakes = sum(bar.judged for bar in bars), sum(bar.mistakes for bar in bars)
    right = sum(one.verdict == Verdict.RIGHT for one in judged)
    blamed = sum(one.verdict.is_mistake for one in judged)
    if found.followed.resemblance < _LEAST_RESEMBLANCE or right <= _LEAST_RIGHT * (right + blamed):
        return _unrecognised(score)
    lates = {(one.onset, one.late): abs(one.late) for one in judged if one.late is not None}
    pace, written = found.timing.pace, reference.performance.written
    comparison = Comparison(
        reference=score,
        recognised=True,
        score=1 - mistakes / total,
        coverage=found.attempted,
        tempo=score.tempo / pace if pace and not score.free_time else None,
        spread=fmean(lates.values()) if pace and lates else None,
        transposed=found.followed.shift,
        notes=tuple(found.notes),
        chords=tuple(found.chords),
        extra=tuple(found.extra),
        stumbles=_stumbles(found),
        bars=bars,
        written_tempo=None if written and not written.has_tempo else score.tempo,
        target_tempo=target_tempo,
    )
    return replace(
        comparison, remarks=remarks_on(comparison, take), advice=advice_for(comparison, take)
    )


def _part_like(
    take: Transcription, reference: Transcription
) -> tuple[Sequence[Note], Sequence[FaintOnset]]:
    """What was heard of the reference's instrument, or else of the part that the take shows."""
    if not (parts := take.performance.parts):
        return (), ()
    shown = parts[take.choices.shown]
    part = next((one for one in (shown, *parts) if one.instrument == reference.instrument), shown)
    return part.notes, part.faint_onsets


def _stroke_events(strokes: Sequence[Sequence[Note]]) -> Events:
    return events_of(
        np.maximum.accumulate([fmean(note.onset for note in s) for s in strokes]).tolist(),
        [[note.midi for note in stroke] for stroke in strokes],
        [max(note.confidence for note in stroke) for stroke in strokes],
    )


def _followed(
    played: Events, written: Events, bars: list[int], shifts: range, timed: bool
) -> _Followed:
    numbers = np.array(bars)
    shift = find_transposition(played, written, numbers, shifts)
    played = played.transposed(-shift)
    attempts, cost = follow(played, written, numbers, timed=timed)
    timeline = lay_out(attempts, played, written, numbers)
    return _Followed(timeline, bars, shift, resemblance(played, attempts, cost, shift))


def _compare_notes(
    score: Score,
    reference: Transcription,
    notes: Sequence[Note],
    faint: Sequence[FaintOnset],
    take: Transcription,
) -> _Findings:
    if not notes:
        raise NoGuitarError("I couldn't hear any notes in that take.")
    columns = [
        (bar.number, column.notes)
        for bar in score.bars
        for column in bar.columns
        if column.notes and not column.tied
    ]
    bars, strokes = [bar for bar, _ in columns], [stroke for _, stroke in columns]
    played = _stroke_events([[notes[index] for index in group] for group in group_strums(notes)])
    written, timed = _stroke_events(strokes), reference.has_rhythm
    followed = _followed(played, written, bars, _NOTE_SHIFTS, timed)
    judge, timeline = Judge(notes, faint), followed.timeline
    groups = [judge.judge(s, strokes, followed.shift, timed=timed) for s in timeline.stretches]
    end = take.performance.end - _SLACK
    wanted = [one for group in groups for one in group if one.heard or one.due < end]
    timing = time_events(timeline, _stroke_onsets(wanted) if timed else {})
    judged = [_judged_note(one, bars[one.event], timing) for one in wanted]
    judged += [
        JudgedNote(bars[event], note.onset, note.midi, Verdict.MISSED)
        for event in timeline.skipped
        for note in strokes[event]
    ]
    unheard = reference.performance.parts[reference.choices.shown].faint_onsets
    extra = [
        ExtraNote(bars[event], note.onset, note.midi)
        for note, event, time in _extra(judge, timeline, written)
        if not faintly_heard(unheard, note.midi - followed.shift, time)  # the teacher may play it
    ]
    return _Findings(
        followed,
        timing,
        attempted=len(judged) / sum(map(len, strokes)),
        notes=sorted(judged, key=lambda one: (one.written, one.midi)),
        extra=sorted(extra, key=lambda one: one.onset),
    )


def _extra(judge: Judge, timeline: Timeline, written: Events) -> Iterator[tuple[Note, int, float]]:
    """Each with the written event before it, and its place in the reference's seconds."""
    for stretch in timeline.stretches:
        for note in judge.extra(stretch.times[0], stretch.times[-1]):
            place = max(int(np.searchsorted(stretch.times, note.onset + _SLACK)) - 1, 0)
            time = np.interp(note.onset, stretch.times, written.times[stretch.events])
            yield note, stretch.events[place], float(time)


def _stroke_onsets(wanted: Sequence[Expected]) -> dict[int, tuple[float, float]]:
    """A strum is timed by its middle, where a listener places it."""
    pairs = defaultdict(list)
    for one in wanted:
        if one.heard and one.verdict != Verdict.UNSURE:
            pairs[one.event].append((one.note.onset, one.heard.onset))
    return {
        event: (fmean(pair[0] for pair in both), fmean(pair[1] for pair in both))
        for event, both in pairs.items()
    }


def _judged_note(one: Expected, bar: int, timing: Timing) -> JudgedNote:
    note = JudgedNote(bar, one.note.onset, one.note.midi, one.verdict)
    if one.heard is None or one.verdict == Verdict.UNSURE:
        return note
    return replace(
        note, onset=one.heard.onset, late=timing.late.get(one.event), played=one.heard.midi
    )


def _chord_events(changes: Sequence[ChordSpan]) -> Events:
    return events_of(
        [change.start for change in changes],
        [change.chord.pitch_classes for change in changes if change.chord],
        [min((change.end - change.start) / _SURE_CHORD, 1) for change in changes],
        octaves=False,
    )


def _compare_chords(
    score: Score, reference: Transcription, notes: Sequence[Note], take: Transcription
) -> _Findings:
    written = chords.changes_of(reference.chords)
    if not written:
        raise OptionError("That reference has no notes or chords to compare a take with.")
    strokes = [notes[group[0]].onset for group in group_strums(notes)]
    heard = chords.changes_of(take.performance.chords, strokes)
    if not heard:
        raise NoGuitarError("I couldn't hear any chords in that take, and the reference is chords.")
    starts = [bar.start - _SLACK for bar in score.bars]
    bars = [score.bars[max(bisect_right(starts, c.start) - 1, 0)].number for c in written]
    timed = reference.has_rhythm
    followed = _followed(_chord_events(heard), _chord_events(written), bars, _CHORD_SHIFTS, timed)
    paired = dict.fromkeys(followed.timeline.skipped, -1)
    for stretch in followed.timeline.stretches:
        paired |= dict(zip(stretch.events, stretch.paired.tolist(), strict=True))
    onsets = {e: (written[e].start, heard[i].start) for e, i in paired.items() if i >= 0}
    timing = time_events(followed.timeline, onsets if timed else {})
    waits = chords.hold_ups(heard, strokes)
    judged = []
    for event, index in sorted(paired.items()):
        chord, change = written[event].chord, heard[index] if index >= 0 else None
        assert chord is not None
        verdict = chords.judge_chord(chord, change, followed.shift, notes)
        one = JudgedChord(
            bars[event], written[event].start, chord_name(chord, reference.key), verdict
        )
        if change and change.chord and verdict != Verdict.UNSURE:
            paused = event in timing.pauses or event not in timing.late
            late = waits[index] if paused else timing.late[event]
            played = chord_name(change.chord, take.key)
            one = replace(one, onset=change.start, late=late, played=played)
        judged.append(one)
    return _Findings(followed, timing, attempted=len(judged) / len(written), chords=judged)


def _bar_results(
    judged: Sequence[JudgedNote | JudgedChord], extra: Sequence[ExtraNote]
) -> tuple[BarResult, ...]:
    added = Counter(one.bar for one in extra)
    totals = Counter(one.bar for one in judged if one.verdict != Verdict.UNSURE) + added
    mistakes = Counter(one.bar for one in judged if one.verdict.is_mistake) + added
    numbers = sorted({*totals, *(one.bar for one in judged)})
    return tuple(BarResult(number, totals[number], mistakes[number]) for number in numbers)


def _stumbles(found: _Findings) -> tuple[Stumble, ...]:
    touched = {one.bar for one in found.notes if one.verdict != Verdict.MISSED}
    skips = (Stumble(Stumble.Kind.SKIP, one.bar) for one in found.notes if one.bar not in touched)
    pauses = (Stumble(Stumble.Kind.PAUSE, found.followed.bars[e]) for e in found.timing.pauses)
    stumbles = dict.fromkeys([*found.followed.timeline.stumbles, *skips, *pauses])
    return tuple(sorted(stumbles, key=lambda stumble: stumble.bar))


def _unrecognised(score: Score) -> Comparison:
    missed = tuple(
        JudgedNote(bar.number, note.onset, note.midi, Verdict.MISSED)
        for bar in score.bars
        for column in bar.columns
        if not column.tied
        for note in column.notes
    )
    advice = ("That take doesn't sound like this piece: check that it is the right recording.",)
    return Comparison(score, False, 0.0, 0.0, None, None, 0, missed, (), (), (), (), (), advice)
