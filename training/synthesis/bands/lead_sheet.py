"""What a band agrees on before it plays: a pulse, a feel, a key and the chords."""

from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.piece import Piece

SLOTS = 4  # to a beat, in the players' patterns
Grid = tuple[float | None, ...]  # where in the beat each slot falls; None if the feel has no such

_EIGHTHS: Grid = (0, None, 0.5, None)
_SIXTEENTHS: Grid = (0, 0.25, 0.5, 0.75)
_TRIPLETS: Grid = (0, 1 / 3, 2 / 3, None)
# Beats to a bar, grid, and the range of tempos at which it is counted that way
_FEELS: dict[tuple[int, Grid, int, int], float] = {
    (4, _EIGHTHS, 82, 185): 38,
    (4, _SIXTEENTHS, 62, 135): 32,
    (4, (0, 0.3, 0.5, 0.8), 68, 115): 5,
    (4, (0, None, 0.62, None), 90, 200): 4,
    (4, (0, None, 0.67, None), 80, 170): 5,
    (4, _TRIPLETS, 55, 130): 3,
    (3, _EIGHTHS, 80, 180): 6,
    (3, (0, None, 0.65, None), 90, 170): 1.5,
    (2, _TRIPLETS, 48, 95): 4,
}
_MAJOR, _MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
# Semitones above the tonic, the triad, and its seventh chord
_DEGREES: dict[tuple[int, ...], dict[tuple[int, str, str], float]] = {
    _MAJOR: {
        (0, "maj", "maj7"): 26, (5, "maj", "maj7"): 20, (7, "maj", "7"): 19,
        (9, "min", "min7"): 12, (2, "min", "min7"): 8, (4, "min", "min7"): 5,
        (10, "maj", "7"): 4, (2, "maj", "7"): 2.5, (4, "maj", "7"): 2, (9, "maj", "7"): 1.5,
        (5, "min", "min6"): 2, (8, "maj", "maj7"): 1.5, (3, "maj", "maj7"): 1.5,
        (7, "min", "min7"): 1, (0, "maj", "7"): 2, (11, "dim", "hdim7"): 1,
        (6, "dim", "hdim7"): 0.6, (1, "dim", "dim"): 0.4, (0, "aug", "aug"): 0.5,
        (7, "aug", "aug"): 0.3,
    },
    _MINOR: {
        (0, "min", "min7"): 28, (8, "maj", "maj7"): 15, (10, "maj", "7"): 15,
        (3, "maj", "maj7"): 11, (5, "min", "min7"): 11, (7, "min", "min7"): 6, (7, "maj", "7"): 8,
        (5, "maj", "7"): 4, (2, "dim", "hdim7"): 2.5, (1, "maj", "maj7"): 1.5,
        (0, "min", "min6"): 1.5, (6, "maj", "7"): 0.7,
    },
}  # fmt: skip
_COLOURS = ("sus4", "sus4", "sus2", "sus2", "maj6", "maj(9)", "maj(9)")
_BLUES = (0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 7)


@dataclass(frozen=True, slots=True)
class LeadSheet:
    """Positions count beats from a bar line at or before the start of the sound."""

    beats: np.ndarray  # seconds
    beats_per_bar: int
    grid: Grid
    scale: frozenset[int]  # pitch classes
    tonic: int
    changes: tuple[float, ...]  # the position of each chord
    chords: tuple[Chord, ...]

    @property
    def bars(self) -> int:
        return (len(self.beats) - 1) // self.beats_per_bar

    def time(self, position: float) -> float:
        beat = min(int(position), len(self.beats) - 2)
        return float(
            self.beats[beat] + (position - beat) * (self.beats[beat + 1] - self.beats[beat])
        )

    def chord_at(self, position: float) -> Chord:
        return self.chords[max(0, bisect_right(self.changes, position + 1e-6) - 1)]

    def next_change(self, position: float) -> float:
        following = bisect_right(self.changes, position + 1e-6)
        return self.changes[following] if following < len(self.changes) else len(self.beats)

    def as_piece(self) -> Piece:
        edges = [*map(self.time, self.changes), float(self.beats[-1])]
        spans = list(map(ChordSpan, edges, edges[1:], self.chords))
        beats = self.beats.tolist()
        return Piece([], spans, spans, beats, beats[:: self.beats_per_bar])

    def in_power_chords(self) -> "LeadSheet":
        return replace(self, chords=tuple(Chord(chord.root, "5") for chord in self.chords))


def write_lead_sheet(rng: Rng, seconds: float) -> LeadSheet:
    per_bar, grid, slowest, fastest = pick_weighted(rng, _FEELS)
    period = 60 / np.sqrt(log_uniform(rng, slowest, fastest) * log_uniform(rng, slowest, fastest))
    period *= rng.uniform(0.92, 1.08)
    skipped = pick(rng, (rng.uniform(0, 4 * per_bar * period), rng.uniform(0, period), -0.05))
    count = (int((seconds + skipped) / period * 1.15) // per_bar + 2) * per_bar
    drift = np.cumsum(rng.normal(0, pick(rng, (0, 0, 0.002, 0.005, 0.01)), count))
    wobble = rng.normal(0, pick(rng, (0, 0.005, 0.015)), count)
    beats = np.cumsum([0, *period * np.exp(drift + wobble)]) - skipped
    tonic, mode = between(rng, 0, 11), pick(rng, (_MAJOR, _MAJOR, _MINOR))
    changes, chords = _progression(rng, mode, tonic, per_bar, count, period)
    push = grid[2] if rng.random() < 0.2 else None  # some chords come an eighth early
    if push:
        pushed = rng.random(2 * per_bar) < 0.5
        changes = [at - 1 + push if at and pushed[int(at) % len(pushed)] else at for at in changes]
    scale = frozenset((tonic + step) % 12 for step in mode)
    return LeadSheet(beats, per_bar, grid, scale, tonic, tuple(changes), tuple(chords))


def lead_sheet_of(piece: Piece) -> LeadSheet | None:
    """For a band to join a guitarist; None if the piece lacks bars or chords."""
    spans = [span for span in piece.chords or piece.harmony if span.chord]
    if len(piece.downbeats) < 3 or not spans:
        return None
    first, second = np.searchsorted(piece.beats, np.array(piece.downbeats[:2]) - 0.01)
    beats = np.array(piece.beats[first:])
    positions = np.interp([span.start for span in spans], beats, np.arange(len(beats)))
    chords = tuple(span.chord for span in spans if span.chord)
    scale = frozenset().union(*(chord.pitch_classes for chord in chords[:4]))
    changes = tuple((np.round(positions * 2) / 2).tolist())
    return LeadSheet(beats, int(second - first), _EIGHTHS, scale, chords[0].root, changes, chords)


def _progression(
    rng: Rng, mode: tuple[int, ...], tonic: int, per_bar: int, beats: int, period: float
) -> tuple[list[float], list[Chord]]:
    """Loops of a few bars, each played a few times."""
    sevenths, colours = pick(rng, (0, 0, 0.1, 0.3, 0.95)), pick(rng, (0, 0, 0.1, 0.3))
    inversions, blues = pick(rng, (0, 0, 0.15, 0.35)), rng.random() < 0.08
    half = per_bar // 2 if per_bar % 2 == 0 else per_bar
    lengths = pick(rng, ((per_bar,), (per_bar,), (per_bar, 2 * per_bar), (half, per_bar), (half,)))
    if rng.random() < 0.06:
        lengths = (4 * per_bar,)
    elif period > 0.5 and rng.random() < 0.06:
        lengths = (1, half)

    def any_chord() -> Chord:
        step, triad, seventh = pick_weighted(rng, _DEGREES[mode])
        quality = seventh if rng.random() < sevenths else triad
        if quality == "maj" and rng.random() < colours:
            quality = pick(rng, _COLOURS)
        chord = Chord((tonic + step + (rng.random() < 0.04) * between(rng, 1, 11)) % 12, quality)
        if rng.random() < inversions:
            return replace(chord, bass=pick(rng, sorted(chord.pitch_classes - {chord.root})))
        return chord

    bars: list[tuple[int, Chord]] = []
    while sum(length for length, _ in bars) < beats:
        loop: list[tuple[int, Chord]] = []
        wanted, filled = pick(rng, (2, 4, 4, 4, 8)) * per_bar, 0
        while filled < wanted:
            length = pick(rng, lengths)
            length = min(length, -filled % per_bar or length)
            loop.append((length, any_chord()))
            filled += length
        if blues:
            quality = pick(rng, ("7", "7", "maj", "min7"))
            steps = np.roll(_BLUES, -4 * between(rng, 0, 2)).tolist()
            loop = [(per_bar, Chord((tonic + step) % 12, quality)) for step in steps]
        bars += loop * pick(rng, (1, 2, 2, 4))
    changes, chords, position = [], list[Chord](), 0.0
    for length, chord in bars:
        if position < beats and chords[-1:] != [chord]:
            changes.append(position)
            chords.append(chord)
        position += length
    return changes, chords
