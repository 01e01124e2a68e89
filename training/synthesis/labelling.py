"""Turns a GuitarSet annotation into a piece: gestures from contours, chords from the notes."""

from itertools import pairwise

import numpy as np

from tabbot.inference.music.chord import QUALITIES, Chord, ChordSpan, chord_from_label
from tabbot.inference.music.performance import Technique
from tabbot.training.datasets.guitarset import AnnotatedNote, Annotation
from tabbot.training.synthesis.piece import Bend, Piece, PlayedNote

_EXTENSIONS = {
    "maj": ("7", "maj7", "maj6"),
    "7": ("7",),
    "min": ("min7", "min6"),
    "hdim7": ("hdim7",),
}
_TRIADS = {"maj": "maj", "7": "maj", "min": "min", "hdim7": "dim"}


def piece_from(annotation: Annotation) -> Piece:
    piece = Piece(
        notes=[_played(note) for note in annotation.notes],
        harmony=[
            ChordSpan(start, end, chord_from_label(label))
            for start, end, label in annotation.lead_sheet
        ],
        beats=list(annotation.beats),
        downbeats=list(annotation.downbeats),
    )
    piece.settle()
    if annotation.comping:
        for span in piece.harmony:
            inner = [time for time in piece.downbeats if span.start + 0.1 < time < span.end - 0.1]
            piece.chords += [
                ChordSpan(start, end, _as_played(span.chord, piece.notes, start, end))
                for start, end in pairwise([span.start, *inner, span.end])
                if span.chord
            ]
    return piece


def _played(note: AnnotatedNote) -> PlayedNote:
    played = PlayedNote(note.onset, note.offset, note.midi, note.string)
    if len(note.contour) < 10:
        return played
    times = np.arange(0.015, note.offset - note.onset - 0.02, 0.01)
    if len(times) < 10:
        return played
    pitch = np.interp(times, note.contour[:, 0] - note.onset, note.contour[:, 1])
    played.bend = _bend(times, pitch)
    if played.bend:
        played.midi = round(float(pitch[:2].mean()) - 0.15)
    elif _has_vibrato(pitch):
        played.marks = frozenset({Technique.VIBRATO})
    return played


def _bend(times: np.ndarray, pitch: np.ndarray) -> Bend | None:
    """A gradual rise of a semitone or more; a slide or hammer-on jumps instead."""
    lift = pitch - pitch[:2].mean()
    top = float(np.sort(lift)[-4])
    if not 0.65 < top < 3.3:
        return None
    arrival = int(np.argmax(lift > 0.85 * top))
    departure = int(np.flatnonzero(lift[: arrival + 1] < 0.15 * top).max(initial=0))
    if arrival - departure < 5 or np.abs(np.diff(lift[: arrival + 1])).max() > 0.3 * top:
        return None
    start, rise = float(times[departure]), float(times[arrival] - times[departure]) * 1.3
    if lift[-3:].mean() > 0.35 * top:
        return Bend(top, start, rise)
    return Bend(top, start, rise, float(times[np.flatnonzero(lift > 0.85 * top)[-1]]))


def _has_vibrato(pitch: np.ndarray) -> bool:
    """A regular wobble of 4-8 Hz and 10 cents or more, in a contour sampled at 100 Hz."""
    if len(pitch) < 35 or np.ptp(pitch) > 1.5:
        return False
    steps = np.arange(len(pitch))
    wobble = pitch - np.polyval(np.polyfit(steps, pitch, 1), steps)
    waves = np.exp(2j * np.pi * np.arange(4, 8.1, 0.25)[:, None] * steps / 100)
    depth = 2 * np.abs(waves @ wobble).max() / len(pitch)
    return bool(depth > 0.08 and depth**2 / 2 > 0.35 * wobble.var())


def _as_played(written: Chord, notes: list[PlayedNote], start: float, end: float) -> Chord | None:
    """The lead sheet's root and triad, with the extension and bass that the player gave it."""
    heard = [note for note in notes if start - 0.1 < note.onset < end - 0.1]
    if len(heard) < 2:
        return None
    weight = np.zeros(12)
    for note in heard:
        weight[(note.midi - written.root) % 12] += min(note.offset, end + 0.1) - note.onset
    weight /= weight.sum()
    triad = _TRIADS[written.quality]
    if weight[[0, 7]].sum() > 0.97 and weight[[0, 7]].min() > 0.2:
        return Chord(written.root, "5")
    extended = max(_EXTENSIONS[written.quality], key=lambda name: weight[QUALITIES[name][-1]])
    needed = 0.16 if extended.endswith("6") else 0.1
    quality = extended if weight[QUALITIES[extended][-1]] > needed else triad
    lowest = min(note.midi for note in heard)
    degree = (lowest - written.root) % 12
    bass_strikes = sum(note.midi == lowest for note in heard)
    root_in_bass = any(n.midi < lowest + 10 and n.midi % 12 == written.root for n in heard)
    inverted = lowest < 50 and degree in QUALITIES[triad] and bass_strikes > 1 and not root_in_bass
    return Chord(written.root, quality, lowest % 12 if inverted else None)
