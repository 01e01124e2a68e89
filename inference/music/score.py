"""A transcription as written music. Every renderer and exporter reads this."""

from dataclasses import dataclass, field
from enum import StrEnum

from tabbot.inference.music.chord import Chord
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import Note
from tabbot.inference.music.song import Metre

TICKS_PER_QUARTER = 24  # divides into 32nd notes and 16th-note triplets


def bar_ticks(metre: Metre) -> int:
    return 4 * TICKS_PER_QUARTER * metre.numerator // metre.denominator


def beat_ticks(metre: Metre) -> int:
    return bar_ticks(metre) // metre.beats_per_bar


class Stroke(StrEnum):
    DOWN = "D"  # low string first
    UP = "U"


@dataclass(frozen=True, slots=True)
class Shape:
    """A chord as fingered. Both tuples run from the low string to the high one."""

    chord: Chord  # as it sounds
    name: str  # as the chart has it
    frets: tuple[int | None, ...]  # from the capo; None: not played
    fingers: tuple[int | None, ...]  # 1 is the index finger; one finger on many strings is a barre


@dataclass(frozen=True, slots=True)
class Column:
    """What is struck together. It lasts until the next column; with no notes it is a rest."""

    tick: int  # from the start of the bar
    ticks: int  # always one writable value: plain, dotted or triplet
    time: float  # seconds in the file
    notes: tuple[Note, ...] = ()  # at most one a string; unplayable ones have string None
    tied: bool = False  # holds the notes of the column before instead of striking them
    dead_strings: tuple[int, ...] = ()
    stroke: Stroke | None = None
    let_ring: bool = False  # the notes sound on through later columns


@dataclass(frozen=True, slots=True)
class ChordMark:
    tick: int
    chord: Chord | None  # None: the harmony stops
    name: str  # spelled for the key, and under a capo as the hand plays it; "N.C." for None


@dataclass(frozen=True, slots=True)
class Bar:
    number: int  # as printed and as corrections count: a pickup is 0, the first full bar 1
    ticks: int  # the columns add up to this; a pickup is shorter than the metre
    start: float  # seconds in the file
    end: float
    columns: tuple[Column, ...]
    chords: tuple[ChordMark, ...] = ()  # the chord in force at tick 0, if any, then each change
    doubtful: bool = False
    tempo: float = 120.0  # as printed, here or earlier
    metre: Metre = field(default_factory=Metre)
    new_tempo: bool = False  # whether it is printed here; never on the first bar
    new_metre: bool = False
    played_tempo: float | None = None  # where the player strays from the printed tempos

    @property
    def beat_ticks(self) -> int:
        return beat_ticks(self.metre)

    @property
    def seconds_per_tick(self) -> float:
        """At the printed tempo."""
        return 60 / (self.tempo * self.beat_ticks)


@dataclass(frozen=True, slots=True)
class Score:
    title: str  # user text
    bars: tuple[Bar, ...]
    tempo: float  # of the first bar, in beats a minute; in 6/8 a beat is a dotted quarter
    metre: Metre  # of the first bar
    swing: bool  # eighths are written straight and played long-short
    free_time: bool  # bars are only equal stretches of time: draw no bar lines or stems
    key_name: str  # such as "Eb major"
    key_fifths: int  # sharps, or minus the flats
    key_minor: bool
    instrument: Instrument
    tuning: Tuning
    tuning_name: str  # such as "Drop D"
    string_names: tuple[str, ...]  # low to high, such as E A D G B e
    capo: int
    shapes: tuple[Shape, ...]  # those played, in order of first use; empty for a solo
    span_shapes: tuple[Shape | None, ...] = ()  # the one for each of the transcription's chords
    remarks: tuple[str, ...] = ()  # sentences the player must see with the tab
    chart_remarks: tuple[str, ...] = ()  # those of them that matter without the tab
    ensemble: bool = False  # of a whole song, rather than one instrument
    steadiness: str = ""  # a line on the timing of a take

    @property
    def has_notes(self) -> bool:
        """False where there are only chords."""
        return any(column.notes for bar in self.bars for column in bar.columns)
