"""Turns the chords a model heard into the changes a chart shows."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.song import Rhythm

_LONGEST_GAP = 2.0  # seconds without a chord through which the last one stays in force
_BAR_LINE_PULL = 0.7  # of a beat: a chord is heard late when the old one rings on
_PUSH = 0.1  # of a beat: a change on the off-beat anticipates the next beat


def chord_changes(
    performance: Performance, rhythm: Rhythm, renamed: Sequence[ChordSpan] = ()
) -> tuple[ChordSpan, ...]:
    """Chords that cover the take and change on beats, with the player's renamings on top."""
    spans = _merged(performance.chords)
    if not performance.written:  # a file's chords change where it says
        spans = _merged(_bridge_short_gaps(spans))
        if not rhythm.free_time and len(rhythm.beats) > 1:
            spans = _merged(_on_beats(spans, rhythm))
    for renaming in renamed:
        before = [replace(span, end=min(span.end, renaming.start)) for span in spans]
        after = [replace(span, start=max(span.start, renaming.end)) for span in spans]
        spans = _merged([*before, renaming, *after])
    return tuple(spans)


def _bridge_short_gaps(spans: list[ChordSpan]) -> Iterable[ChordSpan]:
    for index, span in enumerate(spans):
        inner = 0 < index < len(spans) - 1
        if inner and span.chord is None and span.end - span.start < _LONGEST_GAP:
            span = replace(span, chord=spans[index - 1].chord)
        yield span


def _on_beats(spans: list[ChordSpan], rhythm: Rhythm) -> Iterable[ChordSpan]:
    if not spans:
        return
    start, end = spans[0].start, spans[-1].end
    beats, downbeats, period = rhythm.beats, set(rhythm.downbeats), 60 / rhythm.tempo

    def snapped(time: float) -> float:
        after = bisect_left(beats, time)
        aim = time + _PUSH * period
        beat = min(
            beats[max(after - 2, 0) : after + 2],
            key=lambda beat: abs(beat - aim) - _BAR_LINE_PULL * period * (beat in downbeats),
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
