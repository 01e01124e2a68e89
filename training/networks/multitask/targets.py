"""What the network should answer for a piece, packed small because it crosses to the GPU."""

from dataclasses import dataclass, replace

import numpy as np

from tabbot.inference.hearing import heads
from tabbot.inference.music.constants import FRAME_RATE, HOP, LOWEST_MIDI, PITCHES
from tabbot.training.synthesis.piece import Piece, could_be_slurred

CLIP_FRAMES = 384
CLIP_SAMPLES = CLIP_FRAMES * HOP

# "notes": (frames, pitches, 4) bytes
ONSET, STRING, MARKS, BEND = range(4)
STRING_TRUST_SHIFT = 3  # STRING holds the string (0: silent) and, above it, trust from 0 to 31
SLURS_UNKNOWN = 1 << len(heads.MARKS)  # MARKS holds one bit a mark, and this
BEND_STEPS = 64  # to a semitone
# "events": (frames, EVENT_CHANNELS) floats. "chords" and "bass": (steps,) class numbers.
UNKNOWN = -1

_CHORD_NUMBERS = {chord: number for number, chord in enumerate(heads.CHORDS)}
_FRAMES = np.arange(CLIP_FRAMES)


@dataclass(frozen=True, slots=True)
class Trust:
    strings: float = 1.0  # how far the sound bears out the string labels
    gestures: bool = True  # whether slurs and dead notes are labelled


def draw_targets(piece: Piece, trust: Trust) -> dict[str, np.ndarray]:
    events = np.zeros((CLIP_FRAMES, heads.EVENT_CHANNELS), np.float16)
    events[:, heads.BEAT] = _peaks(piece.beats, 2.0)
    events[:, heads.DOWNBEAT] = _peaks(piece.downbeats, 2.0)
    dead = [note.onset for note in piece.notes if note.dead]
    events[:, heads.DEAD_NOTE] = _peaks(dead, 1.5) if trust.gestures else UNKNOWN

    times = (_FRAMES[:: heads.CHORD_STRIDE] + (heads.CHORD_STRIDE - 1) / 2) / FRAME_RATE
    chords, bass = np.zeros(len(times), np.int16), np.full(len(times), UNKNOWN, np.int16)
    for span in piece.chords:
        if span.chord:
            inside = (times >= span.start) & (times < span.end)
            chords[inside] = _CHORD_NUMBERS[replace(span.chord, bass=None)]
            bass[inside] = span.chord.root if span.chord.bass is None else span.chord.bass
    return {"notes": _notes(piece, trust), "events": events, "chords": chords, "bass": bass}


def _notes(piece: Piece, trust: Trust) -> np.ndarray:
    grid = np.zeros((CLIP_FRAMES, PITCHES, 4), np.uint8)
    for before, note in piece.with_predecessors():
        if note.dead or not 0 <= note.midi - LOWEST_MIDI < PITCHES:
            continue
        row = grid[:, note.midi - LOWEST_MIDI]
        row[:, ONSET] = np.maximum(row[:, ONSET], 255 * _peaks([note.onset], 1.25))
        first = round(note.onset * FRAME_RATE)
        frames = slice(max(first, 0), max(first + 2, round(note.offset * FRAME_RATE), 0))
        row[frames, STRING] = note.string | round(31 * trust.strings) << STRING_TRUST_SHIFT
        marks = sum(1 << bit for bit, mark in enumerate(heads.MARKS) if mark in note.marks)
        unknown = not trust.gestures and could_be_slurred(before, note)
        row[frames, MARKS] = marks | SLURS_UNKNOWN * unknown
        if note.bend:
            curve = note.bend.curve(_FRAMES[frames] / FRAME_RATE - note.onset)
            row[frames, BEND] = np.clip(curve * BEND_STEPS, 0, 255)
    return grid


def _peaks(times: list[float], reach: float) -> np.ndarray:
    """1 at each time, falling to 0 a little past `reach` frames away; its shape keeps the time."""
    distances = np.abs(_FRAMES[:, None] - np.array(times) * FRAME_RATE).min(axis=1, initial=99)
    return np.clip(1.4 - distances / reach * 0.9, 0, 1)
