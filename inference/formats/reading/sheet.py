"""What a reader makes of its file: bars as written, with places and lengths in quarter notes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from tabbot.inference.errors import TabFileError
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.song import Key, Metre

MOST_BARS = 2000  # once repeats are unrolled
MOST_NOTES = 50_000
MOST_TRACKS = 128
NO_RHYTHM = "No rhythm was written, so only the order is certain."

Marks = frozenset[Technique]
NO_MARKS: Marks = frozenset()

# Semitones above the open string of the harmonic whose node is nearest to each fret
_HARMONICS = {2: 36, 3: 31, 4: 28, 5: 24, 6: 34, 7: 19, 8: 36, 9: 28, 10: 34, 12: 12, 14: 36}
_HARMONICS |= {15: 34, 16: 28, 17: 36, 19: 19, 22: 36, 24: 24}


class Timing(Enum):
    EXACT = auto()
    TO_A_CLICK = auto()  # played, not written, but the bars and beats hold
    PLAYED = auto()  # the bars mean nothing
    NONE = auto()


@dataclass(slots=True)
class SheetNote:
    """It has a string and a fret, or a pitch, or both."""

    start: float  # in its bar; a grace note has the start of the note that it leads to
    length: float
    string: int | None = None
    fret: int = 0  # from the capo
    midi: int | None = None
    marks: Marks = NO_MARKS
    leads_to: Technique | None = None  # how the next note on its string is reached
    bend: int = 0  # semitones
    bend_released: bool = False
    harmonic: bool = False  # a natural one; the others count as their fretted note
    tied: bool = False  # continues the note before it
    dead: bool = False
    grace: int = 0  # its place among the grace notes before one note, from 1
    let_ring: bool = False
    stroke: Literal["D", "U"] | None = None


@dataclass(slots=True)
class SheetBar:
    notes: list[SheetNote] = field(default_factory=list)
    chords: list[tuple[float, str]] = field(default_factory=list)  # places and names
    filled: float = 0  # how far its notes and rests reach


@dataclass(slots=True)
class BarHeader:
    """What a bar is for all the tracks. Signs are named as in `repeats`."""

    metre: Metre = field(default_factory=Metre)
    partial: bool = False  # only as long as what it holds, as a pickup is
    tempos: list[tuple[float, float]] = field(default_factory=list)  # places, quarters a minute
    swing: bool = False
    opens_repeat: bool = False
    times: int = 0  # that the repeat which this bar closes is played
    endings: frozenset[int] = frozenset()  # the passes in which it is played
    signs: tuple[str, ...] = ()
    back_to: str | None = None  # D.C. or D.S.
    on_to: str | None = None  # "to coda"


@dataclass(slots=True)
class Track:
    bars: list[SheetBar]  # one for each header
    name: str = ""
    program: int | None = None  # General MIDI, from 0
    tuning: Tuning | None = None
    capo: int = 0
    instrument: Instrument | None = None  # worked out from the rest if None


@dataclass(slots=True)
class Sheet:
    headers: list[BarHeader]
    tracks: list[Track]  # without the drums
    timing: Timing = Timing.EXACT
    key: Key | None = None
    key_is_signature: bool = False  # so that "major" may only mean that nobody chose
    # With a capo, people name chords and keys for their shapes. The notes have the last word.
    names_are_shapes: bool = False


def quarters(metre: Metre) -> float:
    return 4 * metre.numerator / metre.denominator


def beat_length(metre: Metre) -> float:
    return quarters(metre) / metre.beats_per_bar


def key_of_signature(fifths: int, minor: bool) -> Key:
    return Key((7 * fifths + 9 * minor) % 12, bool(minor))


def semitones_above_open(note: SheetNote) -> int:
    return _HARMONICS.get(note.fret, note.fret) if note.harmonic else note.fret


def bend_of(semitones: Sequence[float]) -> tuple[int, bool]:
    """The height of a curve, and whether it comes down again. A quarter tone is no bend."""
    top = int(max(semitones, default=0) + 0.4)
    return top, top > 0 and semitones[-1] <= top / 2


def check_size(*, bars: int = 0, notes: int = 0, tracks: int = 0) -> None:
    if tracks > MOST_TRACKS:
        raise TabFileError(f"That file has more than {MOST_TRACKS} tracks: export only your part.")
    for count, most, things in ((bars, MOST_BARS, "bars"), (notes, MOST_NOTES, "notes")):
        if count > most:
            raise TabFileError(
                f"That tab is too long: with its repeats, it has more than {most:,} {things}."
            )
