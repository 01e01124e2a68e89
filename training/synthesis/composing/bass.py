"""Bass lines under a piece's harmony."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tabbot.inference.music.performance import Technique
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted
from tabbot.training.synthesis.composing.lines import slur
from tabbot.training.synthesis.piece import Piece, PlayedNote

BASS_TUNINGS = {
    (28, 33, 38, 43): 10,
    (26, 33, 38, 43): 2,
    (27, 32, 37, 42): 1,
    (23, 28, 33, 38, 43): 4,
}
_PASSING = (-2, -1, 1, 2, 5, 10, 12, 12, 14)  # semitones from the root
_STROKE = 0.09  # seconds


def bass_line(under: Piece, rng: Rng) -> Piece:
    """Roots, chord tones and passing notes on the piece's beats, in one of many rhythms."""
    tuning = pick_weighted(rng, BASS_TUNINGS)
    if len(under.beats) < 2:
        return on_bass(under, [], tuning, rng)
    division = pick(rng, (1, 2, 2, 2, 4) if under.beats[1] - under.beats[0] > 0.45 else (1, 2, 2))
    if under.metre.compound or under.swing:
        division = min(division, 2) + (division > 1)
    density, walks = pick(rng, (0.1, 0.3, 0.6, 0.8, 1, 1)), pick(rng, (0, 0.2, 0.5, 0.8))
    hold, floor = (
        pick(rng, (1, 1, 1, 0.85, 0.5)),
        tuning[0] + pick(rng, (0, 0, 0, 0, 3, 7, 12, 14, 18)),
    )
    marks = np.arange(under.metre.beats_per_bar * division)
    pattern = (rng.random(len(marks)) < density + 0.2 * (marks % division == 0)) | (marks == 0)
    pattern &= (marks % division != 1) | (not under.swing)
    slots = np.flatnonzero(np.resize(pattern, (len(under.beats) - 1) * division))
    times = np.interp(slots / division, range(len(under.beats)), under.beats)
    times += rng.normal(0, 0.008, len(times))
    strokes = []
    for onset, following in zip(times.tolist(), times[1:].tolist(), strict=False):
        chord = next((s.chord for s in under.harmony if s.start <= onset + 0.05 < s.end), None)
        if chord is None:
            continue
        midi = floor + ((chord.root if chord.bass is None else chord.bass) - floor) % 12
        if rng.random() < walks:
            tones = [(tone - midi) % 12 for tone in sorted(chord.pitch_classes)]
            midi = max(midi + pick(rng, tones if rng.random() < 0.6 else _PASSING), tuning[0])
        strokes.append((onset, onset + max(0.07, (following - onset) * hold), midi))
    return on_bass(under, strokes, tuning, rng)


def on_bass(
    under: Piece, strokes: Sequence[tuple[float, float, int]], tuning: tuple[int, ...], rng: Rng
) -> Piece:
    """Onsets, offsets and pitches as one bassist plays them, with slurs and dead notes."""
    line = replace(under, notes=[], chords=[], tuning=tuning, instrument="bass")
    ornament, position = pick(rng, (0, 0, 0.3, 0.5)), pick(rng, (0, 0, 3, 5))
    muted, unevenness, before = rng.random() < 0.1, rng.uniform(0.5, 3), None
    for onset, offset, midi in strokes:
        string = _string_for(midi - position, tuning)
        note = PlayedNote(onset, offset, midi, string, rng.normal(0, unevenness))
        if muted:
            note.marks = frozenset({Technique.PALM_MUTE})
        elif rng.random() < 0.2 * ornament:
            note.dead, note.offset = True, onset + 0.06
        elif before and before.string == string and rng.random() < ornament:
            slur(rng, before, note, line.fret(note))
        line.notes.append(before := note)
    line.settle()
    return line


def doubling(guitar: Piece, rng: Rng) -> Piece:
    """The lowest note of each stroke, an octave or two down, as a bass follows a riff."""
    tuning = pick_weighted(rng, BASS_TUNINGS)
    line = replace(guitar, notes=[], chords=[], tuning=tuning, instrument="bass")
    strokes: list[list[PlayedNote]] = []
    for note in (note for note in guitar.notes if not note.dead):
        if not strokes or note.onset - strokes[-1][0].onset > _STROKE:
            strokes.append([])
        strokes[-1].append(note)
    ceiling = pick(rng, (40, 45, 52))
    for stroke in strokes:
        midi = min(note.midi for note in stroke) - 12
        midi -= 12 * (midi > ceiling) - 12 * (midi < tuning[0])
        onset = stroke[0].onset + rng.normal(0, 0.012)
        if line.notes:
            line.notes[-1].offset = min(line.notes[-1].offset + 0.1, onset)
        if tuning[0] <= midi <= ceiling:
            string = _string_for(midi, tuning)
            line.notes.append(PlayedNote(onset, stroke[0].offset, midi, string, rng.normal(0, 2)))
    line.settle()
    return line


def _string_for(midi: int, tuning: tuple[int, ...]) -> int:
    return len(tuning) - max(0, int(np.searchsorted(tuning, midi, "right")) - 1)
