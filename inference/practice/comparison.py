"""The result of comparing a take with a reference."""

from dataclasses import dataclass
from enum import StrEnum

from tabbot.inference.music.score import Score

OFF_BEAT = 0.05  # seconds from the pulse at which a listener hears a note as early or late


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"  # something else in its place
    MISSED = "missed"
    UNSURE = "unsure"  # the sound does not settle it

    @property
    def is_mistake(self) -> bool:
        return self in (Verdict.WRONG, Verdict.MISSED)


@dataclass(frozen=True, slots=True)
class JudgedNote:
    bar: int
    written: float  # seconds in the reference
    midi: int
    verdict: Verdict
    onset: float | None = None  # seconds in the take
    late: float | None = None  # seconds against the player's own pulse
    played: int | None = None  # the pitch that sounded, in the take's own key


@dataclass(frozen=True, slots=True)
class JudgedChord:
    """A change of chord, in a reference that has no notes."""

    bar: int
    written: float
    name: str
    verdict: Verdict
    onset: float | None = None
    late: float | None = None  # without a rhythm, by how much the change held up the strumming
    played: str | None = None


@dataclass(frozen=True, slots=True)
class ExtraNote:
    bar: int
    onset: float
    midi: int


@dataclass(frozen=True, slots=True)
class Stumble:
    """A place where the player left the flow of the piece."""

    class Kind(StrEnum):
        PAUSE = "pause"
        RESTART = "restart"
        SKIP = "skip"

    kind: Kind
    bar: int  # paused in, gone back to, or left out


@dataclass(frozen=True, slots=True)
class BarResult:
    number: int
    judged: int  # notes or chords that are not unsure, and extra notes
    mistakes: int  # wrong, missed and extra


@dataclass(frozen=True, slots=True)
class Comparison:
    """Only the stretch that was played is judged, and of a passage played twice, the last try."""

    reference: Score
    recognised: bool  # False: the take is of some other piece, and scores 0
    score: float  # the share that was right, of all that is judged in `bars`
    coverage: float  # the share of the reference that was attempted
    tempo: float | None  # None against a reference with no rhythm
    spread: float | None  # seconds from the pulse, on average
    transposed: int  # semitones by which the whole take is higher
    notes: tuple[JudgedNote, ...]
    chords: tuple[JudgedChord, ...]
    extra: tuple[ExtraNote, ...]
    stumbles: tuple[Stumble, ...]
    bars: tuple[BarResult, ...]
    remarks: tuple[str, ...] = ()  # what holds for the whole take, such as another key
    advice: tuple[str, ...] = ()  # at most three sentences on what to work on
    written_tempo: float | None = None  # None if the reference names none
    target_tempo: float | None = None  # set by a teacher, in place of the written tempo

    @property
    def judged(self) -> tuple[JudgedNote, ...] | tuple[JudgedChord, ...]:
        return self.notes or self.chords
