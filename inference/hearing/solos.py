"""Tells a solo from an accompaniment by how its notes ring. Later stages trust the outcome."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.performance import Note

_OVERLAP = 0.05  # seconds by which the notes of a line may run together
_NEAR = 0.6  # seconds
_RINGS_TOGETHER = 0.08  # seconds; notes of a legato line overlap by less
_CONTEXT = 1.5  # seconds either side: a bass run between two strums is still accompaniment
_CHORDAL_SHARE = 0.2


def count_voices(times: np.ndarray, notes: Sequence[Note]) -> np.ndarray:
    """How many notes ring at each time."""
    begun = np.searchsorted([note.onset for note in notes], times)
    return begun - np.searchsorted(sorted(max(n.onset, n.offset - _OVERLAP) for n in notes), times)


def accompaniment_cue(times: np.ndarray, voices: np.ndarray) -> np.ndarray:
    """1 near notes that ring together, where chords are likelier, and -1 elsewhere."""
    return np.where(distance_to_nearest(times, times[voices > 1]) < _NEAR, 1, -1)


def without_solos(spans: Sequence[ChordSpan], notes: Sequence[Note]) -> list[ChordSpan]:
    """Takes the chord off each span in which, and around which, few notes make up chords."""
    onsets = [note.onset for note in notes]
    chordal = np.cumsum([0, *_chordal(notes)])

    def share(start: float, end: float) -> float:
        first, last = bisect_left(onsets, start), bisect_left(onsets, end)
        return (chordal[last] - chordal[first]) / max(last - first, 1)

    def accompanied(span: ChordSpan) -> bool:
        around = share(span.start - _CONTEXT, span.end + _CONTEXT)
        return max(share(span.start, span.end), around) >= _CHORDAL_SHARE

    return [span if accompanied(span) else replace(span, chord=None) for span in spans]


def _chordal(notes: Sequence[Note]) -> list[bool]:
    """Whether each note sounds with two others, or in a fifth struck at once (a power chord)."""
    chordal = [False] * len(notes)
    ringing: list[int] = []
    for index, note in enumerate(notes):
        struck = {i for i in ringing if note.onset - notes[i].onset < _RINGS_TOGETHER / 2}
        ringing = [
            i for i in ringing if i in struck or notes[i].offset > note.onset + _RINGS_TOGETHER
        ]
        fifth = any(abs(note.midi - notes[i].midi) == 7 for i in struck)
        ringing.append(index)
        if fifth or len(ringing) > 2:
            for i in ringing:
                chordal[i] = True
    return chordal
