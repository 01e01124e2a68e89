"""What a model heard, before any musical decision. Times are seconds in the file."""

from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.song import Rhythm
from tabbot.inference.music.written import Written, WrittenStrike


class Technique(StrEnum):
    BEND = "bend"
    SLIDE = "slide"  # reached by sliding from the note before it on the same string
    LEGATO = "legato"  # hammered on or pulled off from the note before it on the same string
    VIBRATO = "vibrato"
    PALM_MUTE = "palm_mute"
    HARMONIC = "harmonic"  # natural: the pitch is what sounds, and the fret is the node touched


SLURS = frozenset({Technique.SLIDE, Technique.LEGATO})  # sounded by the fretting hand alone
_SURE_OF_INSTRUMENT = 0.7


@dataclass(frozen=True, slots=True)
class Note:
    onset: float
    offset: float
    midi: int  # for a bend, the starting pitch
    confidence: float = 1.0
    string_evidence: tuple[float, ...] = ()  # if any, probabilities of guitar strings 1 to 6
    techniques: frozenset[Technique] = frozenset()
    bend: int = 0  # semitones at the top of a bend
    bend_released: bool = False
    # Set by fingering or by a file; both stay None when the tuning and capo cannot play the note.
    string: int | None = None
    fret: int | None = None  # counted from the capo

    # Every note of a take goes through these two, and `dataclasses.replace` takes twice as long.
    def with_evidence(self, string_evidence: tuple[float, ...]) -> "Note":
        return Note(
            *(self.onset, self.offset, self.midi, self.confidence, string_evidence),
            *(self.techniques, self.bend, self.bend_released, self.string, self.fret),
        )

    def fingered(
        self, string: int, fret: int, offset: float, techniques: frozenset[Technique]
    ) -> "Note":
        """Without its bend, if that is not among the techniques that are left."""
        bent = self.bend and Technique.BEND in techniques
        return Note(
            self.onset,
            offset,
            self.midi,
            self.confidence,
            self.string_evidence,
            techniques,
            self.bend if bent else 0,
            self.bend_released if bent else False,
            string,
            fret,
        )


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
class HeardPart:
    """What one instrument played."""

    instrument: Instrument
    notes: tuple[Note, ...]  # by onset, then pitch
    dead_notes: tuple[float, ...] = ()  # onsets of muted, pitchless hits
    faint_onsets: tuple[FaintOnset, ...] = ()  # by time
    confidence: float = 1.0  # that this instrument plays
    tuning: Tuning | None = None  # as a file gives it, or once it has been worked out
    capo: int = 0
    written: bool = False  # read from a file: no note is missing, and its strings are meant
    strikes: tuple[WrittenStrike, ...] = ()  # where the file has bars

    @property
    def sure(self) -> bool:
        """Whether the sound settles which instrument this is."""
        return self.confidence >= _SURE_OF_INSTRUMENT


@dataclass(frozen=True, slots=True)
class Performance:
    start: float  # the stretch of the file that was heard
    end: float
    parts: tuple[HeardPart, ...]  # the one to show first; none if there are only chords
    chords: tuple[ChordSpan, ...]  # cover start to end; not yet aligned to beats
    pulses: tuple[Pulse, ...] = ()
    cents: float = 0.0  # how far the music is from A = 440 Hz; the notes are already corrected
    rhythm: Rhythm | None = None  # where a file gives it
    written: Written | None = None  # None: heard in a recording
    ensemble: bool = False  # heard in a whole mix, so no one part settles the chords
    track: int = 0  # which of the file's audio tracks was heard; 0 is the main one

    @property
    def notes(self) -> tuple[Note, ...]:
        """Of all the parts, by onset."""
        if len(self.parts) == 1:
            return self.parts[0].notes
        notes = (note for part in self.parts for note in part.notes)
        return tuple(sorted(notes, key=attrgetter("onset", "midi")))

    @property
    def dead_notes(self) -> tuple[float, ...]:
        return tuple(sorted(time for part in self.parts for time in part.dead_notes))
