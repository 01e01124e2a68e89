"""Chord spans from the network's step-by-step chord scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tabbot.inference.hearing.heads import CHORD_STRIDE
from tabbot.inference.hearing.note_decoder import Clock, softmax
from tabbot.inference.hearing.solos import accompaniment_cue, count_voices, without_solos
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import Note
from tabbot.inference.music.viterbi import steadiest_choices

_DOUBT = 1e-3  # no step can rule a chord out alone


def decode_chords(
    logits: np.ndarray,
    bass: np.ndarray,
    chords: Sequence[Chord | None],
    notes: Sequence[Note] | None,
    thresholds: Mapping[str, float],
    clock: Clock,
) -> tuple[ChordSpan, ...]:
    """`logits` is (steps, len(chords)) and `bass` is (steps, 12). The spans cover the take.

    `notes` are a lone player's, or None for a mix, whose chords anybody may play.
    """
    odds = [thresholds.get(f"odds_{chord.quality}", 1.0) if chord else 1.0 for chord in chords]
    logits = logits + np.log(odds, dtype=np.float32)
    # The network cannot tell a picked accompaniment from a solo, but ringing notes can.
    times = clock(np.arange(len(logits)) * CHORD_STRIDE)
    voices = cue = np.ones(len(times))
    if notes is not None:
        voices = count_voices(times, notes)
        cue = accompaniment_cue(times, voices)
    logits[:, chords.index(None)] += cue * np.log(thresholds["odds_N"])
    scores = np.log(softmax(logits) + _DOUBT)
    path = steadiest_choices(scores.astype(float), np.full(len(scores), thresholds["chord_change"]))
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    spans = []
    for first, last in pairwise(edges):
        chord = chords[path[first]] if voices[first:last].any() else None
        lowest = softmax(bass[first:last]).mean(axis=0)
        candidate = int(lowest.argmax())
        inverted = chord and candidate != chord.root and candidate in chord.pitch_classes
        if chord and inverted and lowest[candidate] > thresholds["slash"]:
            chord = replace(chord, bass=candidate)
        start, end = clock(np.array([first, last]) * CHORD_STRIDE - 0.5).tolist()
        if end > start:
            spans.append(ChordSpan(start, end, chord))
    return tuple(spans if notes is None else without_solos(spans, notes))
