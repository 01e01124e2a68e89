"""Turns labelled takes into pieces: gestures from contours, chords from the notes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from pathlib import Path

import numpy as np

from tabbot.inference.music.chord import QUALITIES, Chord, ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note, Technique
from tabbot.training.datasets.catalogue import takes_to_train_on
from tabbot.training.datasets.chord_labels import chord_spans
from tabbot.training.datasets.symbolic import with_likely_strings
from tabbot.training.datasets.take import Annotation, Label
from tabbot.training.synthesis.piece import Bend, Piece, PlayedNote

_REBUILT_TRUST = 0.2  # the high partials that tell strings apart are smeared
_USUAL_BEND = Bend(2, start=0.05, rise=0.15)  # for a bend that is marked but not traced
_EXTENSIONS = {
    "maj": ("7", "maj7", "maj6"),
    "7": ("7",),
    "min": ("min7", "min6"),
    "hdim7": ("hdim7",),
}
_TRIADS = {"maj": "maj", "7": "maj", "min": "min", "hdim7": "dim"}


@dataclass(frozen=True, slots=True)
class TrainingTake:
    name: str
    piece: Piece
    audio: Callable[[], np.ndarray] | None  # reads the samples; None for a score alone
    string_trust: float  # that the sound shows the piece's strings: 0 where they were guessed
    labels: frozenset[Label]
    rebuilt: bool
    instrument: Instrument


def training_takes(
    data: Path, sources: Iterable[str | Path] = ("guitarset",)
) -> Iterator[TrainingTake]:
    """Each source is a data set's name or a folder. Anything held out is refused."""
    for take in takes_to_train_on(data, sources):
        annotation, labels = take.annotation, take.annotation.labels
        trust = _REBUILT_TRUST if take.rebuilt else 1.0
        if Label.STRINGS not in labels:
            annotation, trust = with_likely_strings(annotation), 0.0
        audio = take.samples if take.audio else None
        piece, instrument = piece_from(annotation), annotation.instrument
        yield TrainingTake(take.name, piece, audio, trust, labels, take.rebuilt, instrument)


def piece_from(annotation: Annotation) -> Piece:
    """Every note must have its string."""
    piece = Piece(
        notes=[_played(*pair) for pair in zip_longest(annotation.notes, annotation.contours)],
        harmony=chord_spans(annotation.lead_sheet or annotation.played_chords),
        beats=list(annotation.beats),
        downbeats=list(annotation.downbeats),
        tuning=annotation.tuning,
    )
    piece.settle()
    if not annotation.lead_sheet:
        piece.chords = list(piece.harmony)
    elif annotation.comping:
        for span in piece.harmony:
            inner = [time for time in piece.downbeats if span.start + 0.1 < time < span.end - 0.1]
            piece.chords += [
                ChordSpan(start, end, _as_played(span.chord, piece.notes, start, end))
                for start, end in pairwise([span.start, *inner, span.end])
                if span.chord
            ]
    return piece


def _played(note: Note, contour: np.ndarray | None) -> PlayedNote:
    assert note.string
    marks = note.techniques - {Technique.BEND}
    played = PlayedNote(note.onset, note.offset, note.midi, note.string, marks=marks)
    if Technique.BEND in note.techniques:
        played.bend = replace(_USUAL_BEND, semitones=note.bend or _USUAL_BEND.semitones)
    if contour is None or len(contour) < 10:
        return played
    times = np.arange(0.015, note.offset - note.onset - 0.02, 0.01)
    if len(times) < 10:
        return played
    pitch = np.interp(times, contour[:, 0] - note.onset, contour[:, 1])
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
