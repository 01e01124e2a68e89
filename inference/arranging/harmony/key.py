"""Finds the key of a take from its notes and chords."""

from collections.abc import Sequence

import numpy as np

from tabbot.inference.music.chord import QUALITIES, ChordSpan
from tabbot.inference.music.performance import Note
from tabbot.inference.music.song import Key

# Share of the notes on each semitone above the tonic, in major and in minor.
_PROFILES = np.array(
    [
        [20, 1, 11, 2, 13, 10, 1.5, 17, 1.5, 11, 3, 8],
        [20, 1.5, 9, 13, 1.5, 12, 2, 17, 8, 2, 10, 3],
    ]
)
_LOG_PROFILES = np.log(_PROFILES / _PROFILES.sum(axis=1, keepdims=True))
_TONIC_TIME, _TONIC_FIRST, _TONIC_LAST = 0.2, 0.08, 0.04


def find_key(notes: Sequence[Note], chords: Sequence[ChordSpan]) -> Key:
    weights = [min(note.offset - note.onset, 1.0) + 0.1 for note in notes]
    heard = np.bincount([note.midi % 12 for note in notes], weights, 12) if notes else np.ones(12)
    degrees = (np.arange(12)[:, None] + np.arange(12)) % 12
    scores = _LOG_PROFILES @ (heard / heard.sum())[degrees].T  # (major or minor, tonic)

    # Keys that share their notes differ in the chord that the music starts, stays and ends on.
    spans = [(span.chord, span.end - span.start) for span in chords if span.chord]
    total = sum(length for _, length in spans) or 1.0
    for index, (chord, length) in enumerate(spans):
        steps = QUALITIES[chord.quality]
        bonus = _TONIC_TIME * length / total
        bonus += _TONIC_FIRST * (index == 0) + _TONIC_LAST * (index == len(spans) - 1)
        scores[:, chord.root] += bonus * np.array([3 not in steps, 4 not in steps])
    if notes and not spans:
        scores[:, notes[-1].midi % 12] += _TONIC_LAST
    minor, tonic = divmod(int(scores.argmax()), 12)
    return Key(tonic, bool(minor))
