"""The field's measures, pooled over notes or frames rather than averaged over takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import mir_eval
import numpy as np

from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import FRAME_RATE

ONSET_TOLERANCE = 0.05


class NoteLike(Protocol):
    @property
    def onset(self) -> float: ...
    @property
    def offset(self) -> float: ...
    @property
    def midi(self) -> int: ...
    @property
    def string(self) -> int | None: ...


@dataclass(slots=True)
class Tally:
    hits: int = 0
    wanted: int = 0
    given: int = 0

    def add(self, hits: int, wanted: int, given: int) -> None:
        self.hits += hits
        self.wanted += wanted
        self.given += given

    @property
    def precision(self) -> float:
        return self.hits / max(self.given, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.wanted + self.given, 1)


@dataclass(slots=True)
class NoteScores:
    onsets: Tally = field(default_factory=Tally)
    with_string: Tally = field(default_factory=Tally)

    def add(self, truth: Sequence[NoteLike], heard: Sequence[NoteLike]) -> None:
        self.onsets.add(len(match(truth, heard)), len(truth), len(heard))
        self.with_string.add(len(match(truth, heard, by_string=True)), len(truth), len(heard))

    def figures(self, prefix: str = "") -> dict[str, float]:
        return {f"{prefix}onset F1": self.onsets.f1, f"{prefix}with string": self.with_string.f1}


def match(
    truth: Sequence[NoteLike], heard: Sequence[NoteLike], *, by_string: bool = False
) -> list[tuple[int, int]]:
    """Index pairs of notes with the same pitch and, within the tolerance, the same onset."""
    if not truth or not heard:
        return []

    def columns(notes: Sequence[NoteLike]) -> tuple[np.ndarray, np.ndarray]:
        # A pitch on another string is moved far enough away that it cannot match.
        keys = np.array([note.midi + 100 * by_string * (note.string or 0) for note in notes])
        return np.array([(note.onset, note.onset + 1) for note in notes]), 2 ** (keys / 12)

    pairs = mir_eval.transcription.match_notes(
        *columns(truth), *columns(heard), onset_tolerance=ONSET_TOLERANCE, offset_ratio=None
    )
    return list(pairs)


def sounding_cells(notes: Sequence[NoteLike], *, by_string: bool) -> set[tuple[int, ...]]:
    return {
        (frame, note.midi, by_string * (note.string or 0))
        for note in notes
        for frame in range(round(note.onset * FRAME_RATE), round(note.offset * FRAME_RATE))
    }


def major_minor_seconds(
    truth: Sequence[tuple[float, float, str]],
    heard: Sequence[ChordSpan],
    *,
    power_chords: bool = False,
) -> np.ndarray:
    """Seconds that agree under mir_eval's `majmin`, and seconds that it can judge.

    With `power_chords`, one that is heard needs only the right root.
    """
    times = np.arange(truth[0][0], truth[-1][1], 0.02) + 0.01
    spans = [(s.start, s.end, s.chord.label if s.chord else "N") for s in heard]
    wanted, given = (
        mir_eval.util.interpolate_intervals(
            np.array([row[:2] for row in rows]), [row[2] for row in rows], times, "N"
        )
        for rows in (truth, spans or [(0, times[-1], "N")])
    )
    verdicts = mir_eval.chord.majmin(wanted, given)
    if power_chords:
        fifths = np.array([label.partition("/")[0].endswith(":5") for label in given])
        verdicts = np.where(fifths & (verdicts >= 0), mir_eval.chord.root(wanted, given), verdicts)
    return np.array([np.sum(verdicts > 0), np.sum(verdicts >= 0)]) * 0.02
