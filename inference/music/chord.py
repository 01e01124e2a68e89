"""The chord vocabulary."""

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
