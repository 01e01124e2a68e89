"""Turns the chords a model heard into the changes a chart shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import attrgetter

from tabbot.inference.arranging.harmony.inversions import with_inversions
from tabbot.inference.arranging.harmony.naming import missed_chords, named_by_its_notes, strokes_of
from tabbot.inference.arranging.harmony.returns import named_alike, timed_alike
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Performance
from tabbot.inference.music.song import Rhythm
from tabbot.inference.music.tuning import with_capo

_LONGEST_GAP = 2.0  # seconds without a chord through which the last one stays in force
_BAR_LINE_PULL = 0.7  # of a beat: a chord is heard late when the old one rings on
_HALF_BAR_PULL = 0.3
_PUSH = 0.1  # of a beat: a change on the off-beat anticipates the next beat


def chord_changes(
    performance: Performance, rhythm: Rhythm, renamed: Sequence[ChordSpan] = ()
) -> tuple[ChordSpan, ...]:
    """Chords that cover the take and change on beats, with the player's renamings on top."""
    spans = _merged(performance.chords)
    if performance.written:  # a file's chords are and change as it says
        return tuple(_overlaid(spans, renamed))
    alone = _part_that_settles_names(performance)
    strokes = strokes_of(alone.notes) if alone else None
    if strokes:
        spans = spans or [ChordSpan(performance.start, performance.end, None)]
        spans = _overlaid(spans, list(missed_chords(spans, strokes)))
        spans = _merged(named_by_its_notes(span, strokes) for span in spans)
    spans = _merged(_bridge_short_gaps(spans))
    if spans and not rhythm.free_time and len(rhythm.beats) > 1:
        spans = list(timed_alike(_merged(_on_beats(spans, rhythm)), rhythm))
    if performance.ensemble:
        spans = _merged(named_alike(spans))
    if alone and strokes and alone.instrument == Instrument.GUITAR:
        open_pitches = with_capo(alone.tuning or alone.instrument.usual_tuning, alone.capo)
        spans = _merged(with_inversions(spans, strokes, rhythm.downbeats, open_pitches))
    return tuple(_overlaid(spans, renamed))


def _part_that_settles_names(performance: Performance) -> HeardPart | None:
    """A chord instrument that plays alone."""
    if performance.ensemble or len(performance.parts) != 1:
        return None
    (part,) = performance.parts
    return part if part.notes and part.instrument.plays_chords and not part.written else None


def _overlaid(spans: list[ChordSpan], others: Sequence[ChordSpan]) -> list[ChordSpan]:
    spans = list(spans)
    for other in others:
        first = bisect_right(spans, other.start, key=attrgetter("end"))
        last = bisect_left(spans, other.end, key=attrgetter("start"))
        before = [replace(span, end=other.start) for span in spans[first:last][:1]]
        after = [replace(span, start=other.end) for span in spans[first:last][-1:]]
        spans[first:last] = _merged([*before, other, *after])
    return _merged(spans)


def _bridge_short_gaps(spans: list[ChordSpan]) -> Iterable[ChordSpan]:
    for index, span in enumerate(spans):
        inner = 0 < index < len(spans) - 1
        if inner and span.chord is None and span.end - span.start < _LONGEST_GAP:
            span = replace(span, chord=spans[index - 1].chord)
        yield span


def _on_beats(spans: list[ChordSpan], rhythm: Rhythm) -> Iterable[ChordSpan]:
    start, end = spans[0].start, spans[-1].end
    beats, period = rhythm.beats, 60 / rhythm.tempo
    pulls = dict.fromkeys(rhythm.downbeats, _BAR_LINE_PULL)
    for first, last in pairwise(bisect_left(beats, time) for time in rhythm.downbeats):
        if last - first > 2 and (last - first) % 2 == 0:
            pulls[beats[(first + last) // 2]] = _HALF_BAR_PULL

    def snapped(time: float) -> float:
        after = bisect_left(beats, time)
        aim = time + _PUSH * period
        beat = min(
            beats[max(after - 2, 0) : after + 2],
            key=lambda beat: abs(beat - aim) - period * pulls.get(beat, 0),
        )
        return beat if abs(beat - time) < 2 * period and start <= beat < end else time

    edges = [start, *(snapped(span.start) for span in spans[1:]), end]
    chords = [None, *(span.chord for span in spans), None]
    for index, span in enumerate(spans):
        # A flicker between two chords may vanish, but not a short stab between two silences.
        alone = chords[index] is None and chords[index + 2] is None
        if alone and edges[index + 1] <= edges[index]:
            edges[index : index + 2] = min(edges[index], span.start), max(edges[index], span.end)
    for span, (left, right) in zip(spans, pairwise(accumulate(edges, max)), strict=True):
        yield ChordSpan(left, right, span.chord)


def _merged(spans: Iterable[ChordSpan]) -> list[ChordSpan]:
    """Drops empty spans and joins neighbours with the same chord."""
    merged: list[ChordSpan] = []
    for span in spans:
        if span.end <= span.start:
            continue
        if merged and merged[-1].chord == span.chord:
            merged[-1] = replace(merged[-1], end=span.end)
        else:
            merged.append(span)
    return merged
