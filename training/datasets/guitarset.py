"""Reads GuitarSet, as downloaded or repacked, and holds the split."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tabbot.inference.music.constants import STANDARD_TUNING, STRINGS

VALIDATION_TAKES = (
    "03_Jazz2-110-Bb_comp",
    "03_SS1-68-E_comp",
    "03_SS2-107-Ab_solo",
    "04_BN2-166-Ab_comp",
    "05_Jazz3-137-Eb_comp",
    "05_Jazz3-137-Eb_solo",
    "05_Rock1-130-A_comp",
    "05_Rock1-130-A_solo",
)


@dataclass(frozen=True, slots=True)
class AnnotatedNote:
    onset: float
    offset: float
    pitch: float  # MIDI, fractional
    string: int  # 1 is the high e
    contour: np.ndarray  # (points, 2): seconds, fractional MIDI

    @property
    def midi(self) -> int:
        return round(self.pitch)

    @property
    def fret(self) -> int:
        return self.midi - STANDARD_TUNING[-self.string]


@dataclass(frozen=True, slots=True)
class Annotation:
    name: str  # such as 00_BN1-129-Eb_comp
    duration: float
    notes: tuple[AnnotatedNote, ...]  # by onset
    beats: tuple[float, ...]
    downbeats: tuple[float, ...]
    lead_sheet: tuple[tuple[float, float, str], ...]  # start, end, Harte label
    played_chords: tuple[tuple[float, float, str], ...]
    key: str

    @property
    def comping(self) -> bool:
        return self.name.endswith("comp")


def take_names(data: Path, *, validation: bool) -> list[str]:
    """The annotated takes on one side of the split."""
    names = {path.stem for path in (data / "guitarset/annotation").glob("*.jam[sz]")}
    return sorted(name for name in names if (name in VALIDATION_TAKES) == validation)


def audio_path(data: Path, name: str, folder: str = "audio_mono-mic") -> Path | None:
    return next((data / "guitarset" / folder).glob(f"{name}_*"), None)


def read_annotation(data: Path, name: str) -> Annotation:
    path = next((data / "guitarset/annotation").glob(f"{name}.jam[sz]"))
    raw = path.read_bytes()
    jams = json.loads(gzip.decompress(raw) if path.suffix == ".jamz" else raw)

    def tracks(namespace: str) -> list[dict[str, Any]]:
        return [track for track in jams["annotations"] if track["namespace"] == namespace]

    contours = {_string(track): _contour(track["data"]) for track in tracks("pitch_contour")}
    notes = []
    for track in tracks("note_midi"):
        string = _string(track)
        contour = contours.get(string, np.empty((0, 2)))
        for row in track["data"]:
            onset, offset = row["time"], row["time"] + row["duration"]
            first, last = np.searchsorted(contour[:, 0], (onset, offset))
            notes.append(AnnotatedNote(onset, offset, row["value"], string, contour[first:last]))
    beats = tracks("beat_position")[0]["data"]
    lead_sheet, played = (
        tuple((row["time"], row["time"] + row["duration"], row["value"]) for row in track["data"])
        for track in tracks("chord")
    )
    return Annotation(
        name=name,
        duration=jams["file_metadata"]["duration"],
        notes=tuple(sorted(notes, key=lambda note: note.onset)),
        beats=tuple(row["time"] for row in beats),
        downbeats=tuple(row["time"] for row in beats if row["value"]["position"] == 1),
        lead_sheet=lead_sheet,
        played_chords=played,
        key=tracks("key_mode")[0]["data"][0]["value"],
    )


def _string(track: dict[str, Any]) -> int:
    return STRINGS - int(track["annotation_metadata"]["data_source"])  # JAMS counts from the low E


def _contour(columns: Any) -> np.ndarray:
    if not columns:
        return np.empty((0, 2))
    hertz = np.array([value["frequency"] for value in columns["value"]], dtype=float)
    voiced = hertz > 0
    times = np.array(columns["time"], dtype=float)[voiced]
    return np.column_stack([times, 69 + 12 * np.log2(hertz[voiced] / 440)])[np.argsort(times)]
