"""The system of Jadhav et al. 2022: on each beat, a fret for each string from a 0.2 s slice."""

from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from tabbot.inference.audio.level import playing_level
from tabbot.inference.hearing.heads import CHORD_QUALITIES
from tabbot.inference.hearing.manifest import Manifest
from tabbot.inference.hearing.paper.beats import track_beats
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING, STRINGS
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance

if TYPE_CHECKING:
    from tabbot.inference.hearing.runtime import Session

SLICE_SECONDS = 0.2
SLICE_SAMPLES = round(SLICE_SECONDS * SAMPLE_RATE)
CLASSES = 19  # silent, then frets 0 to 17
SILENT = 0
STRING_OUTPUTS = tuple(f"string_{string}" for string in range(1, STRINGS + 1))

_BATCH = 32
_LONGEST_NOTE_SECONDS = 1.5
_CHORDS = tuple(Chord(root, quality) for quality in CHORD_QUALITIES for root in range(12))


def hear(session: "Session", manifest: Manifest, samples: np.ndarray) -> Performance:
    """Times count from the first sample. Each slice's notes last until the next beat."""
    duration = len(samples) / SAMPLE_RATE
    samples = samples / playing_level(samples)
    starts = track_beats(samples, manifest.front_end["mel_edges"])
    if len(starts) < 2:  # a lone strum has no beat
        starts = np.abs(samples).argmax(keepdims=True)
    starts = starts[starts < len(samples)]
    times = [*(starts / SAMPLE_RATE).tolist(), duration]
    notes: list[Note] = []
    chords: list[tuple[float, Chord | None]] = [(0.0, None)] if times[0] > 0 else []
    for beat, probabilities in enumerate(classify(session, cut_slices(samples, starts))):
        onset = times[beat]
        struck = _notes(probabilities, onset, min(times[beat + 1], onset + _LONGEST_NOTE_SECONDS))
        notes += struck
        chords.append((onset, _chord([note.midi for note in struck])))
    changes = [next(run) for _, run in groupby(chords, key=lambda change: change[1])]
    ends = [time for time, _ in changes[1:]] + [duration]
    spans = (ChordSpan(time, end, chord) for (time, chord), end in zip(changes, ends, strict=True))
    parts = (HeardPart(Instrument.GUITAR, tuple(notes)),) if notes else ()
    return Performance(0.0, duration, parts, tuple(spans))


def cut_slices(samples: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """(len(starts), SLICE_SAMPLES), filled out with silence past the end."""
    slices = np.zeros((len(starts), SLICE_SAMPLES), np.float32)
    for row, start in zip(slices, starts, strict=True):
        piece = samples[start : start + SLICE_SAMPLES]
        row[: len(piece)] = piece
    return slices


def classify(session: "Session", slices: np.ndarray) -> np.ndarray:
    """(slices, SLICE_SAMPLES) -> (slices, STRINGS, CLASSES) probabilities, high e first."""
    batches = (slices[first : first + _BATCH] for first in range(0, len(slices), _BATCH))
    return np.concatenate(
        [np.stack(session.run(STRING_OUTPUTS, {"slices": batch}), axis=1) for batch in batches]
    )


def _notes(probabilities: np.ndarray, onset: float, offset: float) -> list[Note]:
    """A pitch's string evidence is the share that each string's branch gives to that pitch."""
    pitches = np.array(STANDARD_TUNING[::-1])[:, None] + np.arange(CLASSES - 1)
    best = probabilities.argmax(axis=1)
    heard = {int(pitches[string, best[string] - 1]) for string in np.flatnonzero(best != SILENT)}
    notes = []
    for midi in sorted(heard):
        by_string = (probabilities[:, 1:] * (pitches == midi)).sum(axis=1, dtype=float)
        evidence = tuple((by_string / by_string.sum()).tolist())
        notes.append(Note(onset, offset, midi, min(float(by_string.sum()), 1.0), evidence))
    return notes


def _chord(pitches: list[int]) -> Chord | None:
    """The chord that differs least from the pitches, preferring one rooted on the lowest."""
    classes = {pitch % 12 for pitch in pitches}
    if len(pitches) < 3 or len(classes) < 2:
        return None
    chord = min(_CHORDS, key=lambda c: (len(c.pitch_classes ^ classes), c.root != pitches[0] % 12))
    return chord if len(chord.pitch_classes ^ classes) <= 1 else None
