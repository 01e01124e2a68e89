"""The stored result: what was heard, what the player told us, and what follows from both."""

from dataclasses import dataclass

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.performance import Note, Performance


@dataclass(frozen=True, slots=True)
class Metre:
    numerator: int = 4
    denominator: int = 4

    @property
    def compound(self) -> bool:
        """Whether a beat is a dotted quarter, as in 6/8."""
        return self.denominator == 8 and self.numerator % 3 == 0

    @property
    def beats_per_bar(self) -> int:
        return self.numerator // 3 if self.compound else self.numerator

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


@dataclass(frozen=True, slots=True)
class Rhythm:
    tempo: float  # beats a minute
    beats: tuple[float, ...]
    downbeats: tuple[float, ...]  # a subset of the beats
    metre: Metre = Metre()
    swing: bool = False
    free_time: bool = False  # no steady pulse: the tab is spaced by time and has no bars


@dataclass(frozen=True, slots=True)
class Key:
    tonic: int  # pitch class
    minor: bool


@dataclass(frozen=True, slots=True)
class PositionHint:
    """The player wants the notes of this stretch near a fret."""

    start: float
    end: float
    fret: int


@dataclass(frozen=True, slots=True)
class Transcription:
    performance: Performance
    notes: tuple[Note, ...]  # fingered
    chords: tuple[ChordSpan, ...]  # changing on beats, with the player's renamings applied
    rhythm: Rhythm
    key: Key
    tuning: tuple[int, ...]  # MIDI, low to high
    capo: int = 0
    tuning_detected: bool = False  # worked out rather than given
    position_hints: tuple[PositionHint, ...] = ()
    renamed_chords: tuple[ChordSpan, ...] = ()
