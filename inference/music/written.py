"""What a tab file says that a recording cannot: exactly where each thing stands in its bars."""

from dataclasses import dataclass
from typing import Literal

from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.song import Key, Metre


@dataclass(frozen=True, slots=True)
class WrittenStrike:
    """How the notes with this onset are written."""

    onset: float  # seconds
    tick: int  # from the start of the first bar
    ticks: int  # until the next strike or a rest
    dead_strings: tuple[int, ...] = ()
    stroke: Literal["D", "U"] | None = None
    let_ring: bool = False


@dataclass(frozen=True, slots=True)
class WrittenBar:
    start: float  # seconds
    end: float
    ticks: int
    tempo: float  # beats a minute, at its start
    metre: Metre


@dataclass(frozen=True, slots=True)
class Written:
    bars: tuple[WrittenBar, ...] = ()  # in playing order; none if the timing is as played
    pickup: bool = False
    key: Key | None = None
    has_rhythm: bool = True  # if not, the times only keep the notes and chords in order
    has_tempo: bool = True  # if not, its tempo only stands in for one
    remarks: tuple[str, ...] = ()
    strummed_on: tuple[Instrument, Tuning, int] | None = None  # and the capo; for chords alone
