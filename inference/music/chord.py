"""The chord vocabulary."""

from collections.abc import Iterable
from dataclasses import dataclass

# Harte shorthand -> semitones above the root
QUALITIES: dict[str, tuple[int, ...]] = {
    "maj": (0, 4, 7),
    "min": (0, 3, 7),
    "5": (0, 7),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "min7": (0, 3, 7, 10),
    "hdim7": (0, 3, 6, 10),
    "dim": (0, 3, 6),
    "aug": (0, 4, 8),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
    "maj6": (0, 4, 7, 9),
    "min6": (0, 3, 7, 9),
    "maj(9)": (0, 2, 4, 7),
    "min(9)": (0, 2, 3, 7),
    "sus4(b7)": (0, 5, 7, 10),
    "dim7": (0, 3, 6, 9),
    "minmaj7": (0, 3, 7, 11),
    "aug(b7)": (0, 4, 8, 10),
    "9": (0, 2, 4, 7, 10),
    "maj9": (0, 2, 4, 7, 11),
    "min9": (0, 2, 3, 7, 10),
    "7(b9)": (0, 1, 4, 7, 10),
    "7(#9)": (0, 3, 4, 7, 10),
    "13": (0, 2, 4, 7, 9, 10),
}
_ROOTS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_DEGREES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "#5", "6", "b7", "7")


@dataclass(frozen=True, slots=True)
class Chord:
    """A chord at sounding pitch. Pitch classes count from C = 0."""

    root: int
    quality: str
    bass: int | None = None  # set only for a slash chord

    @property
    def pitch_classes(self) -> frozenset[int]:
        return frozenset((self.root + step) % 12 for step in QUALITIES[self.quality])

    @property
    def essential(self) -> frozenset[int]:
        """The pitch classes without which a voicing is some other chord."""
        steps = QUALITIES[self.quality]
        optional = (2, 7) if self.quality == "13" else (7,) if len(steps) > 3 else ()
        return frozenset((self.root + step) % 12 for step in steps if step not in optional)

    @property
    def lowest(self) -> int:
        return self.root if self.bass is None else self.bass

    @property
    def third(self) -> int | None:
        """Semitones above the root; None for a suspended or power chord."""
        return next((step for step in (4, 3) if step in QUALITIES[self.quality]), None)

    def is_sounded_by(self, pitches: Iterable[int]) -> bool:
        """Whether these are all that the chord needs, and nothing foreign to it."""
        classes = {pitch % 12 for pitch in pitches}
        return self.essential | {self.lowest} <= classes <= self.pitch_classes | {self.lowest}

    def transposed(self, semitones: int) -> "Chord":
        bass = None if self.bass is None else (self.bass + semitones) % 12
        return Chord((self.root + semitones) % 12, self.quality, bass)

    @property
    def label(self) -> str:
        """Harte syntax, such as `D#:maj` or `D:maj/3`."""
        slash = "" if self.bass is None else f"/{_DEGREES[(self.bass - self.root) % 12]}"
        return f"{_ROOTS[self.root]}:{self.quality}{slash}"


@dataclass(frozen=True, slots=True)
class ChordSpan:
    start: float
    end: float
    chord: Chord | None  # None: no chord


def chord_from_label(label: str) -> Chord:
    """The inverse of `Chord.label`, for chords without a slash."""
    root, quality = label.split(":")
    return Chord(_ROOTS.index(root), quality)
