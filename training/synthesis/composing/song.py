"""The frame that a generated piece is written into: a pulse, a key and a player's habits."""

from collections.abc import Iterator, Sequence

import numpy as np

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.piece import Piece, PlayedNote

MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_DIATONIC = ((0, "maj"), (5, "maj"), (7, "maj"), (9, "min"), (2, "min"), (4, "min"))
QUALITY_WEIGHTS = {
    "maj": 22, "min": 18, "7": 12, "maj7": 10, "min7": 10, "5": 2, "hdim7": 2.5, "dim": 2,
    "aug": 1.5, "sus2": 3, "sus4": 3, "maj6": 2, "min6": 1.5, "maj(9)": 2.5,
}  # fmt: skip


class Song:
    def __init__(self, rng: Rng, seconds: float, tuning: tuple[int, ...]) -> None:
        self.rng = rng
        self.seconds = seconds
        self.key = between(rng, 0, 11)
        self.beats_per_bar, self.division = pick_weighted(
            rng, {(4, 2): 9, (4, 4): 5, (4, 3): 1, (3, 2): 2, (2, 3): 2}
        )
        self.swing = rng.uniform(0.2, 0.35) if self.division == 2 and rng.random() < 0.2 else 0.0
        self.looseness = log_uniform(rng, 0.003, 0.025)  # seconds
        self.unevenness = rng.uniform(1.0, 5.0)  # dB
        beat = 60 / log_uniform(rng, 55, {2: 190, 3: 130, 4: 135}[self.division])
        count = int(seconds / beat * 1.2) + 3 * self.beats_per_bar
        drift = np.exp(np.cumsum(rng.normal(0, pick(rng, (0, 0.004, 0.012)), count)))
        beats = np.concatenate([[0], np.cumsum(beat * drift)]).tolist()
        self.piece = Piece(beats=beats, downbeats=beats[:: self.beats_per_bar], tuning=tuning)

    @property
    def slots_per_bar(self) -> int:
        return self.beats_per_bar * self.division

    def time(self, slot: float) -> float:
        position = (slot + (self.swing if slot % 2 == 1 else 0)) / self.division
        return float(np.interp(position, range(len(self.piece.beats)), self.piece.beats))

    def stretches(self, bars: Sequence[float]) -> Iterator[tuple[int, int]]:
        """First and last-plus-one slots of stretches of so many bars, until the song is full."""
        slot = 0
        while self.time(slot) < min(self.seconds, self.piece.beats[-1]):
            beats = max(1, round(pick(self.rng, bars) * self.beats_per_bar))
            yield slot, (slot := slot + beats * self.division)

    def next_chord(self, diatonic: float = 0.4) -> Chord:
        if self.rng.random() < diatonic:
            degree, quality = pick(self.rng, _DIATONIC)
            return Chord((self.key + degree) % 12, quality)
        return Chord(between(self.rng, 0, 11), pick_weighted(self.rng, QUALITY_WEIGHTS))

    def name_chord(self, start: float, end: float, chord: Chord) -> None:
        self.piece.chords.append(ChordSpan(start, end, chord))
        self.piece.harmony.append(ChordSpan(start, end, chord))

    def humanised(self, slot: float) -> float:
        return self.time(slot) + self.rng.normal(0, self.looseness)

    def pluck(
        self, onset: float, offset: float, string: int, fret: int, level: float = 0.0
    ) -> PlayedNote:
        level += self.rng.normal(0, self.unevenness)
        note = PlayedNote(onset, offset, self.piece.tuning[-string] + fret, string, level)
        self.piece.notes.append(note)
        return note

    def strum(
        self,
        onset: float,
        offset: float,
        frets: Sequence[int | None],
        gap: float,
        *,
        up: bool = False,
        level: float = 0.0,
    ) -> list[PlayedNote]:
        """Strikes the fretted strings, listed low to high, about `gap` seconds apart."""
        strings = [
            (len(frets) - index, fret) for index, fret in enumerate(frets) if fret is not None
        ]
        lean = self.rng.normal(0, 0.3 * self.unevenness)
        notes = []
        for order, (string, fret) in enumerate(strings[::-1] if up else strings):
            release = offset + self.rng.normal(0, 0.008)
            notes.append(self.pluck(onset, release, string, fret, level + lean * (order - 2)))
            onset += gap * self.rng.uniform(0.6, 1.4)
        return notes
