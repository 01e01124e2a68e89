"""What all the parts of a song share: its beats, key and chords."""

import re
from dataclasses import dataclass

from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import ChordSpan

_METRE = re.compile(r"\s*([2-9]|1[0-2])\s*/\s*([48])\s*")


@dataclass(frozen=True, slots=True)
class Metre:
    numerator: int = 4
    denominator: int = 4

    @property
    def compound(self) -> bool:
        """Whether a beat is a dotted quarter, as in 6/8."""
        return self.denominator == 8 and self.numerator % 3 == 0

    @property
    def in_eighths(self) -> bool:
        """Whether a beat is an eighth, as in 7/8."""
        return self.denominator == 8 and not self.compound

    @property
    def beats_per_bar(self) -> int:
        return self.numerator // 3 if self.compound else self.numerator

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"


@dataclass(frozen=True, slots=True)
class Change:
    """The tempo and metre from one bar line on."""

    time: float
    tempo: float
    metre: Metre


@dataclass(frozen=True, slots=True)
class Rhythm:
    tempo: float  # beats a minute, until the first change
    beats: tuple[float, ...]
    downbeats: tuple[float, ...]  # a subset of the beats
    metre: Metre = Metre()
    swing: bool = False
    free_time: bool = False  # no steady pulse: the tab is spaced by time and has no bars
    changes: tuple[Change, ...] = ()  # by time
    doubtful: bool = False  # the bar lines are a guess


@dataclass(frozen=True, slots=True)
class Key:
    tonic: int  # pitch class
    minor: bool

    def transposed(self, semitones: int) -> "Key":
        return Key((self.tonic + semitones) % 12, self.minor)


@dataclass(frozen=True, slots=True)
class Song:
    rhythm: Rhythm
    key: Key
    chords: tuple[ChordSpan, ...]  # changing on beats, with the player's renamings applied


def parse_metre(text: str) -> Metre:
    if not (match := _METRE.fullmatch(str(text))):
        raise OptionError("Write the metre as 2 to 12 over 4 or 8, such as 4/4, 3/4 or 6/8.")
    return Metre(int(match[1]), int(match[2]))
