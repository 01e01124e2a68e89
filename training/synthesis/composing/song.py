"""The frame that a generated piece is written into: a pulse, a key and a player's habits."""

from collections.abc import Iterator, Sequence

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing.feels import FEELS
from tabbot.training.synthesis.composing.timing import Timing, played_beats
from tabbot.training.synthesis.piece import Piece, PlayedNote

MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_DIATONIC = ((0, "maj"), (5, "maj"), (7, "maj"), (9, "min"), (2, "min"), (4, "min"))
QUALITY_WEIGHTS = {
    "maj": 22, "min": 18, "7": 12, "maj7": 10, "min7": 10, "5": 2, "hdim7": 2.5, "dim": 2,
    "aug": 1.5, "sus2": 3, "sus4": 3, "maj6": 2, "min6": 1.5, "maj(9)": 2.5,
}  # fmt: skip
_FEEL_WEIGHTS = {
    "4/4": 7,
    "sixteenths": 5,
    "shuffle": 2,
    "triplets": 1,
    "3/4": 1.6,
    "swung 3/4": 0.4,
    "6/8": 2,
}
_FASTEST = {2: 190, 3: 130, 4: 135}  # by slots a beat


class Song:
    """Places are slots: equal parts of a beat, counted from the first bar line.

    A `feel` that is named keeps to its usual tempos. One drawn by lot may go at any playable speed.
    """

    def __init__(
        self,
        rng: Rng,
        seconds: float,
        tuning: tuple[int, ...],
        feel: str | None = None,
        timing: Timing | None = None,
    ) -> None:
        self.rng = rng
        self.seconds = seconds
        self.key = between(rng, 0, 11)
        self.feel = FEELS[feel or pick_weighted(rng, _FEEL_WEIGHTS)]
        self.timing = timing or Timing()
        self.beats_per_bar, self.division = self.feel.metre.beats_per_bar, self.feel.division
        self.swing = rng.uniform(0.2, 0.38) if self.feel.swing else 0.0
        self.looseness = 0.02 if self.timing.beginner else log_uniform(rng, 0.003, 0.022)  # seconds
        self.unevenness = rng.uniform(1.0, 5.0)  # dB
        if feel:
            slowest, fastest = self.feel.tempos
            tempo = slowest * (fastest / slowest) ** rng.beta(
                1.6, 4 if self.timing.beginner else 1.6
            )
        else:
            tempo = log_uniform(rng, 55, _FASTEST[self.division])
        bars = int(seconds * tempo / 60 * 1.2 / self.beats_per_bar) + 5
        beats = played_beats(tempo, bars, self.beats_per_bar, self.timing, rng)
        self.piece = Piece(
            beats=beats,
            downbeats=beats[:: self.beats_per_bar],
            tuning=tuning,
            metre=self.feel.metre,
            swing=self.feel.swing,
        )
        self._written: float | None = None  # the beat last given to `humanised`

    @property
    def slots_per_bar(self) -> int:
        return self.beats_per_bar * self.division

    def time(self, slot: float) -> float:
        beats = self.piece.beats
        position = (slot + (self.swing if slot % 2 == 1 else 0)) / self.division
        beat = min(int(position), len(beats) - 2)
        return beats[beat] + min(position - beat, 1) * (beats[beat + 1] - beats[beat])

    def has_room(self, slot: float) -> bool:
        return self.time(slot) < min(self.seconds, self.piece.beats[-2])

    def marks(self, patterns: str) -> list[float]:
        """The slots that one of the feel's patterns strikes in a bar."""
        pattern = pick(self.rng, patterns.split())
        slots = self.slots_per_bar
        return [slots * index / len(pattern) for index, mark in enumerate(pattern) if mark == "x"]

    def marks_by_lot(self, density: float) -> list[float]:
        """Beat one, other beats more often than not, and `density` of the slots between."""
        slots = range(self.slots_per_bar)
        chances = (density + 0.3 * (slot % self.division == 0) for slot in slots)
        return [
            slot for slot, chance in enumerate(chances) if not slot or self.rng.random() < chance
        ]

    def stretches(self, bars: Sequence[float]) -> Iterator[tuple[int, int]]:
        """First and last-plus-one slots of stretches of so many bars, until the song is full.

        One that starts inside a bar ends with it at the latest.
        """
        slot = 0
        while self.has_room(slot):
            length = max(1, round(pick(self.rng, bars) * self.beats_per_bar)) * self.division
            yield slot, (slot := slot + min(length, -slot % self.slots_per_bar or length))

    def next_chord(self, diatonic: float = 0.4) -> Chord:
        if self.rng.random() < diatonic:
            degree, quality = pick(self.rng, _DIATONIC)
            return Chord((self.key + degree) % 12, quality)
        return Chord(between(self.rng, 0, 11), pick_weighted(self.rng, QUALITY_WEIGHTS))

    def name_chord(self, start: float, end: float, chord: Chord) -> None:
        self.piece.chords.append(ChordSpan(start, end, chord))
        self.piece.harmony.append(ChordSpan(start, end, chord))

    def humanised(self, slot: float) -> float:
        """When the player reaches a slot. The notes plucked next are written on it."""
        self._written = slot / self.division
        return self.time(slot) + self.rng.normal(0, self.looseness)

    def play(self, slot: float, slots: float, string: int, fret: int) -> PlayedNote:
        onset = self.humanised(slot)
        return self.pluck(onset, max(self.time(slot + slots), onset + 0.06), string, fret)

    def pluck(
        self, onset: float, offset: float, string: int, fret: int, level: float = 0.0
    ) -> PlayedNote:
        level += self.rng.normal(0, self.unevenness)
        note = PlayedNote(
            onset, offset, self.piece.tuning[-string] + fret, string, level, beat=self._written
        )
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
