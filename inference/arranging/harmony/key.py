"""Finds the key of a take from its notes and chords."""

from collections.abc import Sequence

import numpy as np

from tabbot.inference.music.chord import QUALITIES, Chord, ChordSpan
from tabbot.inference.music.performance import Note
from tabbot.inference.music.song import Key

# How common each is on every semitone above the tonic, in major, in minor and in a major blues.
_NOTES = np.array(
    [
        [20, 1, 11, 2, 13, 10, 1.5, 17, 1.5, 11, 3, 8],
        [20, 1.5, 9, 13, 1.5, 12, 2, 17, 8, 2, 10, 3],
        [20, 1.5, 9, 5, 9, 12, 1.5, 17, 1, 10, 10, 3],
    ]
)
_MAJOR_CHORDS = np.array(
    [
        [30, 0.3, 2, 1, 1.5, 20, 0.2, 17, 1, 1, 4, 0.3],
        [1.5, 1, 0.7, 11, 0.2, 3, 0.3, 8, 13, 0.2, 13, 0.2],
        [20, 0.2, 0.5, 0.5, 0.2, 12, 0.2, 7, 0.3, 0.5, 0.5, 0.2],
    ]
)
_MINOR_CHORDS = np.array(
    [
        [0.5, 0.2, 7, 0.2, 5, 1.2, 0.3, 0.8, 0.2, 10, 0.2, 0.6],
        [30, 0.2, 2.5, 0.2, 0.2, 10, 0.2, 5, 0.2, 0.3, 0.5, 0.3],
        [4, 0.2, 1, 0.2, 0.3, 1.5, 0.3, 1, 0.2, 0.5, 0.2, 0.2],
    ]
)
_DEGREES = (np.arange(12) - np.arange(12)[:, None]) % 12  # (tonic, pitch class)
_MINOR, _BLUES = 1, 2
_BLUES_SEVENTH = 2.0  # how much commoner a dominant seventh is there than a plain triad
_BLUES_DOUBT = 0.1
_CHORD_WEIGHT = 0.5  # against the notes
_TONIC_FIRST, _TONIC_LAST = 0.12, 0.06


def find_key(notes: Sequence[Note], chords: Sequence[ChordSpan]) -> Key:
    """A blues is a mode of its own, or its sevenths would pull the key a fourth up."""
    spans = [(span.chord, span.end - span.start) for span in chords if span.chord]
    total = sum(length for _, length in spans) or 1.0
    heard = np.full(12, 1e-6)
    if notes:
        weights = [min(note.offset - note.onset, 1.0) + 0.1 for note in notes]
        heard += np.bincount([note.midi % 12 for note in notes], weights, 12)
    seconds: dict[Chord, float] = {}
    for chord, length in spans:
        seconds[chord] = seconds.get(chord, 0) + length
        heard[list(chord.pitch_classes)] += length * (not notes)
    profiles = np.log(_NOTES / _NOTES.sum(axis=1, keepdims=True))
    scores = profiles[:, _DEGREES] @ (heard / heard.sum())  # (mode, tonic)

    scores[_BLUES] -= _BLUES_DOUBT
    share = min(total / max(chords[-1].end - chords[0].start, total) * 2, 1) if spans else 0
    for chord, length in seconds.items():
        scores += _CHORD_WEIGHT * share * length / total * _fit(chord)
    # Keys that share their chords differ in the one that the music starts and ends on.
    for (chord, _), bonus in zip(spans[:1] + spans[-1:], (_TONIC_FIRST, _TONIC_LAST), strict=False):
        scores[:, chord.root] += (
            share * bonus * np.array([chord.third != 3, chord.third != 4, True])
        )
    if notes and not spans:
        scores[:, notes[-1].midi % 12] += _TONIC_LAST
    mode, tonic = divmod(int(scores.argmax()), 12)
    return Key(tonic, mode == _MINOR)


def _fit(chord: Chord) -> np.ndarray:
    """(mode, tonic): the log of how common the chord is in each key."""
    either = (_MAJOR_CHORDS + _MINOR_CHORDS) / 2
    table = {4: _MAJOR_CHORDS, 3: _MINOR_CHORDS, None: either}[chord.third]
    if 6 in QUALITIES[chord.quality]:  # a diminished chord is never the tonic
        table = np.minimum(table, 2.5)
    if {4, 10} <= set(QUALITIES[chord.quality]):
        table = table * np.array([[1], [1], [_BLUES_SEVENTH]])
    return np.log(table[:, _DEGREES[:, chord.root]])
