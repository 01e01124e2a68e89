"""A bar as the player typed it."""

from dataclasses import dataclass
from typing import Literal

from tabbot.inference.music.instrument import Tuning
from tabbot.inference.music.performance import Note


@dataclass(frozen=True, slots=True)
class EditedStrike:
    onset: float  # seconds; as played, unless the player added or moved it
    time: float  # where it is written, so that it stays there however the bars are counted
    notes: tuple[Note, ...] = ()
    dead_strings: tuple[int, ...] = ()
    stroke: Literal["D", "U"] | None = None
    let_ring: bool = False


@dataclass(frozen=True, slots=True)
class Edit:
    """Its strikes replace all that was heard to begin from `start` to `end`, both included."""

    start: float
    end: float
    strikes: tuple[EditedStrike, ...]
    semitones: int  # by which its notes lie above the recording's
    # The tuning, capo and transposition in which its strings hold. Elsewhere only its pitches do.
    fingered_for: tuple[Tuning, int, int]
    heard: tuple[float, ...] = ()  # the times of the strikes that it replaced
    movable: bool = False  # a position hint came after it, and so may overrule its strings

    def covers(self, time: float) -> bool:
        return self.start <= time <= self.end
