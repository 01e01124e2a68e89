"""What every data set yields: takes, with the labels they have and what they may be used for."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol

import numpy as np

from tabbot.inference.audio.decoding import decode
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import Note

LabelledSpan = tuple[float, float, str]  # start, end, Harte label


class Split(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    EVALUATION = "evaluation"


class Label(StrEnum):
    NOTES = "notes"
    STRINGS = "strings"
    CONTOURS = "contours"  # from which bends and vibrato are derived
    TECHNIQUES = "techniques"
    BEATS = "beats"
    CHORDS = "chords"


@dataclass(frozen=True, slots=True)
class Annotation:
    notes: tuple[Note, ...] = ()  # by onset; the string is None where the source gives none
    contours: tuple[np.ndarray, ...] = ()  # one a note, (points, 2): seconds, fractional MIDI
    beats: tuple[float, ...] = ()
    downbeats: tuple[float, ...] = ()
    played_chords: tuple[LabelledSpan, ...] = ()
    lead_sheet: tuple[LabelledSpan, ...] = ()  # the song's harmony, under a solo too
    instrument: Instrument = Instrument.GUITAR
    tuning: Tuning = STANDARD_TUNING
    comping: bool = False  # plays the lead sheet's chords
    has_techniques: bool = False  # a note without a mark is known to be plain

    @property
    def labels(self) -> frozenset[Label]:
        present = {
            Label.NOTES: self.notes,
            Label.STRINGS: self.notes and all(note.string for note in self.notes),
            Label.CONTOURS: self.contours,
            Label.TECHNIQUES: self.has_techniques,
            Label.BEATS: self.beats,
            Label.CHORDS: self.played_chords or self.lead_sheet,
        }
        return frozenset(label for label, given in present.items() if given)


@dataclass(frozen=True, slots=True)
class Take:
    name: str
    split: Split
    licence: str
    annotation: Annotation = field(default_factory=Annotation)
    audio: Path | None = None  # None for a score, or a song that comes as stems
    stems: Mapping[str, Path] = field(default_factory=dict)
    rebuilt: bool = False  # from a spectrogram: the timing is true and the highs are smeared

    def samples(self) -> np.ndarray:
        """Mono, as serving hears it; stems are summed."""
        return summed([self.audio] if self.audio else self.stems.values())


class DataSet(Protocol):
    def __call__(self, data: Path) -> Iterator[Take]:
        """The takes that are in the data folder; none if the set is not."""


def summed(files: Iterable[Path]) -> np.ndarray:
    """The recordings, which must be of one length, sounding together."""
    return np.sum([decode(file).samples for file in files], axis=0)
