"""The fretted instruments. How many strings one has is the length of its tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

# The MIDI pitch of each open string, ending with string 1, the one nearest the floor. That is
# called low to high throughout, though a re-entrant ukulele's pitches do not rise in that order.
Tuning = tuple[int, ...]


class Instrument(StrEnum):
    GUITAR = "guitar"
    BASS = "bass"
    UKULELE = "ukulele"

    @property
    def tunings(self) -> dict[str, Tuning]:
        """By name, the usual one first."""
        return _SPECS[self].tunings

    @property
    def usual_tuning(self) -> Tuning:
        return self.standards[0]

    @property
    def standards(self) -> tuple[Tuning, ...]:
        """The standard tuning of each build, such as the four-string and the five-string bass."""
        return tuple(self.tunings[name] for name in _SPECS[self].standards)

    @property
    def frets(self) -> int:
        return _SPECS[self].frets

    @property
    def program(self) -> int:
        """General MIDI, counted from 0."""
        return _SPECS[self].program

    @property
    def plays_chords(self) -> bool:
        """Whether its players read chord boxes."""
        return self != Instrument.BASS

    def standard_for(self, tuning: Tuning) -> Tuning:
        """The standard tuning of the build that this tuning is for, judged by string 1."""
        builds = (standard for standard in self.standards if len(standard) == len(tuning))
        return min(builds, key=lambda standard: abs(standard[-1] - tuning[-1]))

    def can_be_tuned_to(self, pitches: Sequence[int]) -> bool:
        """Whether each string is within an octave of one build's standard."""
        return any(
            all(abs(pitch - usual) <= 12 for pitch, usual in zip(pitches, standard, strict=True))
            for standard in self.standards
            if len(standard) == len(pitches)
        )


@dataclass(frozen=True, slots=True)
class Setup:
    """An instrument, and its tuning if that is known."""

    instrument: Instrument
    tuning: Tuning | None = None


@dataclass(frozen=True, slots=True)
class _Spec:
    frets: int
    program: int
    standards: tuple[str, ...]
    tunings: dict[str, Tuning]


_SPECS = {
    Instrument.GUITAR: _Spec(
        frets=24,
        program=25,
        standards=("Standard", "Seven-string"),
        tunings={
            "Standard": (40, 45, 50, 55, 59, 64),
            "Drop D": (38, 45, 50, 55, 59, 64),
            "Half step down": (39, 44, 49, 54, 58, 63),
            "Whole step down": (38, 43, 48, 53, 57, 62),
            "Drop C#": (37, 44, 49, 54, 58, 63),
            "Drop C": (36, 43, 48, 53, 57, 62),
            "Drop B": (35, 42, 47, 52, 56, 61),
            "DADGAD": (38, 45, 50, 55, 57, 62),
            "Open G": (38, 43, 50, 55, 59, 62),
            "Open D": (38, 45, 50, 54, 57, 62),
            "Open E": (40, 47, 52, 56, 59, 64),
            "Open A": (40, 45, 52, 57, 61, 64),
            "Open C": (36, 43, 48, 55, 60, 64),
            "Double drop D": (38, 45, 50, 55, 59, 62),
            "C# standard": (37, 42, 47, 52, 56, 61),
            "C standard": (36, 41, 46, 51, 55, 60),
            "B standard": (35, 40, 45, 50, 54, 59),
            "Drop A": (33, 40, 45, 50, 54, 59),
            "Seven-string": (35, 40, 45, 50, 55, 59, 64),
            "Seven-string drop A": (33, 40, 45, 50, 55, 59, 64),
        },
    ),
    Instrument.BASS: _Spec(
        frets=24,
        program=33,
        standards=("Standard", "Five-string"),
        tunings={
            "Standard": (28, 33, 38, 43),
            "Drop D": (26, 33, 38, 43),
            "Half step down": (27, 32, 37, 42),
            "Five-string": (23, 28, 33, 38, 43),
        },
    ),
    Instrument.UKULELE: _Spec(
        frets=18,
        program=24,  # General MIDI has no ukulele, and the nylon guitar is nearest
        standards=("Standard", "Baritone"),
        tunings={
            "Standard": (67, 60, 64, 69),
            "Low G": (55, 60, 64, 69),
            "Baritone": (50, 55, 59, 64),
            "Whole step up": (69, 62, 66, 71),
        },
    ),
}
