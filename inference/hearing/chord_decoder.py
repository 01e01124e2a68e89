"""Chord spans from the network's step-by-step chord scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tabbot.inference.hearing.heads import CHORD_STRIDE, CHORDS
from tabbot.inference.hearing.note_decoder import Clock, softmax
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.performance import Note

_DOUBT = 1e-3  # no step can rule a chord out alone
_OVERLAP = 0.05  # seconds by which the notes of a line may run together
_NEAR = 0.6  # seconds


def decode_chords(
    logits: np.ndarray,
    bass: np.ndarray,
    notes: Sequence[Note],
    thresholds: Mapping[str, float],
    clock: Clock,
) -> tuple[ChordSpan, ...]:
    """`logits` is (steps, len(CHORDS)) and `bass` is (steps, 12). The spans cover the take."""
    odds = [thresholds.get(f"odds_{chord.quality}", 1.0) if chord else 1.0 for chord in CHORDS]
    logits = logits + np.log(odds, dtype=np.float32)
    # The network cannot tell a picked accompaniment from a solo, but ringing notes can.
    times = clock(np.arange(len(logits)) * CHORD_STRIDE)
    voices = _voices(times, notes)
    near = distance_to_nearest(times, times[voices > 1]) < _NEAR
    logits[:, CHORDS.index(None)] += np.where(near, 1, -1) * np.log(thresholds["odds_N"])
    scores = np.log(softmax(logits) + _DOUBT)
    path = _steadiest_path(scores, thresholds["chord_change"])
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    spans = []
    for first, last in pairwise(edges):
        chord = CHORDS[path[first]] if voices[first:last].any() else None
        lowest = softmax(bass[first:last]).mean(axis=0)
        candidate = int(lowest.argmax())
        inverted = chord and candidate != chord.root and candidate in chord.pitch_classes
        if chord and inverted and lowest[candidate] > thresholds["slash"]:
            chord = replace(chord, bass=candidate)
        start, end = clock(np.array([first, last]) * CHORD_STRIDE - 0.5).tolist()
        if end > start:
            spans.append(ChordSpan(start, end, chord))
    return tuple(spans)


def _voices(times: np.ndarray, notes: Sequence[Note]) -> np.ndarray:
    """How many notes ring at each time."""
    begun = np.searchsorted([note.onset for note in notes], times)
    return begun - np.searchsorted(sorted(max(n.onset, n.offset - _OVERLAP) for n in notes), times)


def _steadiest_path(scores: np.ndarray, change_cost: float) -> np.ndarray:
    """Viterbi, where every change of state costs the same."""
    stays, leaders = np.empty(scores.shape, bool), np.empty(len(scores), int)
    total = np.zeros(scores.shape[1], np.float32)
    for step, row in enumerate(scores):
        leaders[step] = leader = total.argmax()
        total -= total[leader]
        np.greater(total, -change_cost, out=stays[step])
        total = np.maximum(total, -change_cost) + row
    path, state = np.empty(len(scores), int), total.argmax()
    for step in reversed(range(len(scores))):
        path[step] = state
        state = state if stays[step, state] else leaders[step]
    return path
