"""A guitar piece: the truth that audio is rendered from and that targets are drawn from."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import HIGHEST_FRET, STANDARD_TUNING
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.song import Metre


@dataclass(frozen=True, slots=True)
class Bend:
    semitones: float
    start: float  # seconds after the onset
    rise: float  # seconds it takes
    release: float = 1e3  # seconds after the onset at which it starts to fall back

    def curve(self, times: np.ndarray) -> np.ndarray:
        """Semitones above the starting pitch at these times after the onset."""
        up = np.clip((times - self.start) / self.rise, 0, 1)
        down = np.clip((times - self.release) / self.rise, 0, 1)
        return self.semitones * (np.cos(np.pi * down) - np.cos(np.pi * up)) / 2


@dataclass(slots=True)
class PlayedNote:
    onset: float
    offset: float
    midi: int
    string: int  # 1 is the high e
    level: float = 0.0  # dB
    marks: frozenset[Technique] = frozenset()
    bend: Bend | None = None
    dead: bool = False
    beat: float | None = None  # on which it is written, counted from the piece's first
    sure: bool = True  # False where a model's label may or may not be a note


@dataclass(slots=True)
class Piece:
    notes: list[PlayedNote] = field(default_factory=list)
    chords: list[ChordSpan] = field(default_factory=list)  # what the guitar plays; gaps are none
    harmony: list[ChordSpan] = field(default_factory=list)  # what a band would play under it
    beats: list[float] = field(default_factory=list)
    downbeats: list[float] = field(default_factory=list)
    tuning: tuple[int, ...] = STANDARD_TUNING
    instrument: str = "guitar"
    metre: Metre = field(default_factory=Metre)
    swing: bool = False

    def fret(self, note: PlayedNote) -> int:
        return note.midi - self.tuning[-note.string]

    def cropped(self, start: float, seconds: float, stretch: float = 1.0) -> "Piece":
        """A copy of `seconds` of the slowed piece, in which `start` of the original is time 0."""

        def moved(time: float) -> float:
            return (time - start) * stretch

        def spans(originals: list[ChordSpan]) -> list[ChordSpan]:
            return [
                ChordSpan(moved(span.start), moved(span.end), span.chord)
                for span in originals
                if span.end > start and moved(span.start) < seconds
            ]

        notes = [
            replace(note, onset=moved(note.onset), offset=moved(note.offset))
            for note in self.notes
            if note.offset > start and moved(note.onset) < seconds
        ]
        beats, downbeats = (
            [moved(time) for time in times if -2 < moved(time) < seconds + 2]
            for times in (self.beats, self.downbeats)
        )
        chords, harmony = spans(self.chords), spans(self.harmony)
        return replace(
            self, notes=notes, chords=chords, harmony=harmony, beats=beats, downbeats=downbeats
        )

    def transpose(self, semitones: int) -> None:
        for note in self.notes:
            note.midi += semitones
        self.chords = [_transposed(span, semitones) for span in self.chords]
        self.harmony = [_transposed(span, semitones) for span in self.harmony]

    def move_across_strings(self, count: int) -> None:
        """Plays each phrase that fits `count` strings lower, so pitch cannot tell the string."""
        edges = [-np.inf, *self.downbeats[1::2], np.inf]
        for start, end in pairwise(edges):
            phrase = [note for note in self.notes if start <= note.onset + 0.05 < end]
            if all(
                1 <= note.string + count <= len(self.tuning)
                and Technique.HARMONIC not in note.marks
                and 0 <= note.midi - self.tuning[-note.string - count] <= HIGHEST_FRET - 4
                for note in phrase
            ):
                for note in phrase:
                    note.string += count
        self.settle()

    def settle(self) -> None:
        """Sorts the notes and lets each one cut off the one before it on its string."""
        self.notes.sort(key=lambda note: note.onset)
        for before, note in self.with_predecessors():
            if before:
                before.offset = min(before.offset, note.onset)
        self.notes = [note for note in self.notes if note.offset - note.onset > 0.025]

    def with_predecessors(self) -> list[tuple[PlayedNote | None, PlayedNote]]:
        """Each note after the last one on its string."""
        last: dict[int, PlayedNote] = {}
        pairs = []
        for note in self.notes:
            pairs.append((last.get(note.string), note))
            last[note.string] = note
        return pairs


def could_be_slurred(before: PlayedNote | None, note: PlayedNote) -> bool:
    """Whether the fretting hand alone could have gone from one note to the next."""
    return (
        before is not None
        and not before.dead
        and note.onset - before.offset < 0.03
        and 0 < abs(note.midi - before.midi) <= 5
    )


def _transposed(span: ChordSpan, semitones: int) -> ChordSpan:
    if span.chord is None:
        return span
    root, bass = span.chord.root, span.chord.bass
    bass = None if bass is None else (bass + semitones) % 12
    return replace(span, chord=replace(span.chord, root=(root + semitones) % 12, bass=bass))
