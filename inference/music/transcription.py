"""The stored result: what was heard, what the player told us, and what follows from both."""

from dataclasses import dataclass, replace

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.edit import Edit
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import Note, Performance
from tabbot.inference.music.song import Key, Metre, Rhythm, Song


@dataclass(frozen=True, slots=True)
class PositionHint:
    """The player wants the notes of this stretch near a fret."""

    start: float
    end: float
    fret: int


@dataclass(frozen=True, slots=True)
class PartChoices:
    """What the player said of one part on one instrument. None leaves a thing as it was heard."""

    part: int = 0
    instrument: Instrument | None = None
    tuning: Tuning | None = None
    capo: int | None = None
    position_hints: tuple[PositionHint, ...] = ()
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, slots=True)
class Counting:
    """What the player said of the beat. None leaves a thing as it was found."""

    tempo: float | None = None  # at which the beats are looked for
    factor: float | None = None  # how many times as fast those beats are counted
    metre: Metre | None = None
    downbeat: float | None = None  # seconds: a bar opens on the beat nearest to this
    shift: float | None = None  # found beats by which the bar lines move from there


@dataclass(frozen=True, slots=True)
class Choices:
    """All that the player said. Everything else is derived, so no choice can undo another."""

    counting: Counting = Counting()
    renamed_chords: tuple[ChordSpan, ...] = ()
    parts: tuple[PartChoices, ...] = ()  # of those for one part, the last is in force
    transpose: int = 0  # semitones above the recording; renamed chords are kept at its pitch
    shown: int = 0  # the part that the tab is of
    instrument_named: bool = False  # where the sound left it in doubt

    def for_part(self, index: int) -> PartChoices:
        return next((one for one in self.parts[::-1] if one.part == index), PartChoices(index))

    def edits_as_heard(self, index: int) -> tuple[Edit, ...]:
        """Those of a part on its own instrument, which carry into an arrangement for another."""
        own = (one.edits for one in self.parts if (one.part, one.instrument) == (index, None))
        return next(own, ())

    def with_part(self, wanted: PartChoices) -> "Choices":
        """What was said of the part on other instruments is kept, for a return to one of them."""
        place = (wanted.part, wanted.instrument)
        kept = [one for one in self.parts if (one.part, one.instrument) != place]
        return replace(self, parts=tuple(sorted([*kept, wanted], key=lambda one: one.part)))


@dataclass(frozen=True, slots=True)
class Adaptation:
    """What was changed so that another instrument could play a part."""

    octaves: int = 0  # by which its lines moved
    folded: int = 0  # notes that moved by other octaves, to stay on the neck
    revoiced: bool = False  # strums became the instrument's own shapes, or their bass notes
    thinned: bool = False  # a riff's power chords lost their doubled notes


@dataclass(frozen=True, slots=True)
class Part:
    """What one player plays."""

    instrument: Instrument
    tuning: Tuning
    capo: int = 0
    notes: tuple[Note, ...] = ()  # fingered
    dead_notes: tuple[float, ...] = ()
    tuning_detected: bool = False  # worked out rather than given
    adaptation: Adaptation = Adaptation()
    edits: tuple[Edit, ...] = ()  # that its notes hold


@dataclass(frozen=True, slots=True)
class Transcription:
    """`song` and `parts` follow from the first two fields, and are kept so as to open as saved."""

    performance: Performance
    choices: Choices
    found_rhythm: Rhythm  # before the player's counting
    song: Song
    parts: tuple[Part, ...]  # one for each of the performance's

    @property
    def part(self) -> Part:
        """The part shown. With chords alone it has no notes, and says what the boxes are for."""
        if self.parts:
            return self.parts[self.choices.shown]
        wanted = self.choices.for_part(0)
        instrument = wanted.instrument or Instrument.GUITAR
        return Part(instrument, wanted.tuning or instrument.usual_tuning, wanted.capo or 0)

    @property
    def instrument(self) -> Instrument | None:
        """None when there are chords but no fretted part."""
        return self.part.instrument if self.parts else None

    @property
    def recorded_instrument(self) -> Instrument | None:
        """What plays the shown part in the recording. In doubt, the player's word holds."""
        if not self.parts:
            return None
        heard = self.performance.parts[self.choices.shown]
        return heard.instrument if heard.sure else self.instrument

    @property
    def instruments(self) -> tuple[Instrument, ...]:
        """All that were heard."""
        return tuple(dict.fromkeys(part.instrument for part in self.performance.parts))

    @property
    def has_rhythm(self) -> bool:
        """False for a tab file that gives only the order of its notes or chords."""
        return self.performance.written is None or self.performance.written.has_rhythm

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.part.notes

    @property
    def tuning(self) -> Tuning:
        return self.part.tuning

    @property
    def capo(self) -> int:
        return self.part.capo

    @property
    def chords(self) -> tuple[ChordSpan, ...]:
        return self.song.chords

    @property
    def rhythm(self) -> Rhythm:
        return self.song.rhythm

    @property
    def key(self) -> Key:
        return self.song.key
