"""What the network should answer for a piece, packed small because it crosses to the GPU."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tabbot.inference.hearing import heads
from tabbot.inference.music.constants import FRAME_RATE, HOP, LOWEST_MIDI, PITCHES, STRINGS
from tabbot.training.synthesis.piece import Piece, could_be_slurred

CLIP_FRAMES = 384
CLIP_SAMPLES = CLIP_FRAMES * HOP
SECONDS = CLIP_FRAMES / FRAME_RATE

# "notes": (frames, pitches, 4) bytes
ONSET, STRING, MARKS, BEND = range(4)
STRING_TRUST_SHIFT = 3  # STRING holds the string (0: silent) and, above it, trust from 0 to 31
SLURS_UNKNOWN = 1 << len(heads.MARKS)  # MARKS holds one bit a mark, and these two
NOTE_UNKNOWN = SLURS_UNKNOWN << 1
BEND_STEPS = 64  # to a semitone
# "events": (frames, EVENT_CHANNELS) floats. "chords" and "bass": (steps,) class numbers.
# "sources": (steps, pitches) bytes, one bit a source.
UNKNOWN = -1

_CHORD_NUMBERS = {chord: number for number, chord in enumerate(heads.CHORDS)}
_SOURCE_FRAMES = 16
_FRAMES = np.arange(CLIP_FRAMES)


@dataclass(frozen=True, slots=True)
class Labels:
    """One player's notes, and how much of them the sound bears out."""

    piece: Piece
    strings: float = 1.0  # trust, from 0 to 1
    gestures: bool = True  # whether slurs and dead notes are labelled
    onsets: bool = True  # False where the notes may be heard or not, and only whose they are counts
    chords: bool = True
    beats: bool = True


def draw_targets(lead: Labels, *others: Labels) -> dict[str, np.ndarray]:
    """The chords and beats are the lead's, and so is a pitch that two players share."""
    piece = lead.piece
    events = np.zeros((CLIP_FRAMES, heads.EVENT_CHANNELS), np.float16)
    events[:, heads.BEAT] = peaks_at(piece.beats, 2.0) if lead.beats else UNKNOWN
    events[:, heads.DOWNBEAT] = peaks_at(piece.downbeats, 2.0) if lead.beats else UNKNOWN
    dead = [note.onset for note in piece.notes if note.dead]
    events[:, heads.DEAD_NOTE] = peaks_at(dead, 1.5) if lead.gestures else UNKNOWN

    times = (_FRAMES[:: heads.CHORD_STRIDE] + (heads.CHORD_STRIDE - 1) / 2) / FRAME_RATE
    chords = np.full(len(times), 0 if lead.chords else UNKNOWN, np.int16)
    bass = np.full(len(times), UNKNOWN, np.int16)
    for span in piece.chords:
        if span.chord and lead.chords:
            inside = (times >= span.start) & (times < span.end)
            chords[inside] = _CHORD_NUMBERS.get(replace(span.chord, bass=None), UNKNOWN)
            bass[inside] = span.chord.root if span.chord.bass is None else span.chord.bass

    notes = np.zeros((CLIP_FRAMES, PITCHES, 4), np.uint8)
    sources = np.zeros((len(times), PITCHES), np.uint8)
    for labels in sorted((*others, lead), key=lambda labels: labels.onsets):
        _draw_notes(notes, sources, labels)
    return {"notes": notes, "events": events, "chords": chords, "bass": bass, "sources": sources}


def _draw_notes(grid: np.ndarray, sources: np.ndarray, labels: Labels) -> None:
    source = 1 << heads.SOURCES.index(labels.piece.instrument)
    pairs = labels.piece.with_predecessors()
    for before, note in sorted(pairs, key=lambda pair: pair[1].sure):
        if note.dead or not 0 <= (pitch := note.midi - LOWEST_MIDI) < PITCHES:
            continue
        row, first = grid[:, pitch], round(note.onset * FRAME_RATE)
        frames = slice(max(first, 0), max(first + 2, round(note.offset * FRAME_RATE), 0))
        # Decoding asks whose a note is as it begins.
        start, stop = max(first, 0), max(min(frames.stop, first + _SOURCE_FRAMES), 0)
        sources[start // heads.CHORD_STRIDE : -(-stop // heads.CHORD_STRIDE), pitch] |= source
        if not (labels.onsets and note.sure):
            row[max(first - 2, 0) : frames.stop + 2, MARKS] = NOTE_UNKNOWN
            continue
        row[:, ONSET] = np.maximum(row[:, ONSET], 255 * peaks_at([note.onset], 1.25))
        known = labels.piece.instrument == "guitar" and note.string <= STRINGS
        trust = round(31 * labels.strings * known)
        row[frames, STRING] = min(note.string, STRINGS) | trust << STRING_TRUST_SHIFT
        marks = sum(1 << bit for bit, mark in enumerate(heads.MARKS) if mark in note.marks)
        unknown = not labels.gestures and could_be_slurred(before, note)
        row[frames, MARKS] = marks | SLURS_UNKNOWN * unknown
        if note.bend:
            curve = note.bend.curve(_FRAMES[frames] / FRAME_RATE - note.onset)
            row[frames, BEND] = np.clip(curve * BEND_STEPS, 0, 255)


def peaks_at(times: Sequence[float], reach: float, frames: np.ndarray = _FRAMES) -> np.ndarray:
    """1 at each time, falling to 0 a little past `reach` frames away; its shape keeps the time."""
    distances = np.abs(frames[:, None] - np.array(times) * FRAME_RATE).min(axis=1, initial=99)
    return np.clip(1.4 - distances / reach * 0.9, 0, 1)
