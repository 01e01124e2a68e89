"""What a model heard, before any musical decision. Times are seconds in the file."""

from dataclasses import dataclass
from enum import StrEnum

from tabbot.inference.music.chord import ChordSpan


class Technique(StrEnum):
    BEND = "bend"
    SLIDE = "slide"  # reached by sliding from the note before it on the same string
    LEGATO = "legato"  # hammered on or pulled off from the note before it on the same string
    VIBRATO = "vibrato"
    PALM_MUTE = "palm_mute"


SLURS = frozenset({Technique.SLIDE, Technique.LEGATO})  # sounded by the fretting hand alone


@dataclass(frozen=True, slots=True)
class Note:
    onset: float
    offset: float
    midi: int  # for a bend, the starting pitch
    confidence: float
    string_evidence: tuple[float, ...]  # six probabilities; index 0 is string 1, the high e
    techniques: frozenset[Technique] = frozenset()
    bend: int = 0  # semitones at the top of a bend
    bend_released: bool = False
    # Set by fingering; both stay None when the tuning and capo cannot play the note.
    string: int | None = None
    fret: int | None = None  # counted from the capo


@dataclass(frozen=True, slots=True)
class Pulse:
    """A moment that sounded like a beat, judged from a few seconds of the whole mix."""

    time: float
    beat: float  # probability
    downbeat: float  # probability


@dataclass(frozen=True, slots=True)
class FaintOnset:
    """Too doubtful to be a note, unless it is what a strummed shape lacks."""

    time: float
    midi: int
    confidence: float


@dataclass(frozen=True, slots=True)
class Performance:
    start: float  # the part of the file that was heard
    end: float
    notes: tuple[Note, ...]  # by onset, then pitch; not fingered
    chords: tuple[ChordSpan, ...]  # cover start to end; not yet aligned to beats
    dead_notes: tuple[float, ...] = ()  # onsets of muted, pitchless hits
    pulses: tuple[Pulse, ...] = ()
    cents: float = 0.0  # how far the guitar is from A = 440 Hz; the notes are already corrected
    faint_onsets: tuple[FaintOnset, ...] = ()  # by time
