"""Reads GuitarSet, as downloaded or repacked, and holds the split."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tabbot.inference.music.constants import STANDARD_TUNING, STRINGS
from tabbot.inference.music.performance import Note
from tabbot.training.datasets.take import Annotation, Split, Take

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
_LICENCE = "CC BY 4.0"
# Seconds by which the published notes and contours are late (github.com/marl/GuitarSet/issues/5)
_LATE = {"04_BN3-154-E_comp": 0.409, "04_Jazz1-200-B_comp": 0.309}


def training_side(data: Path) -> Iterator[Take]:
    """Every annotation but the validation takes', with its audio where there is any."""
    for name in take_names(data, validation=False):
        recorded = audio_path(data, name)
        rebuilt = None if recorded else audio_path(data, name, "audio_rebuilt")
        annotation = read_annotation(data, name)
        audio = recorded or rebuilt
        yield Take(name, Split.TRAINING, _LICENCE, annotation, audio, rebuilt=bool(rebuilt))


def validation_side(data: Path) -> Iterator[Take]:
    for name in take_names(data, validation=True):
        if audio := audio_path(data, name):
            yield Take(name, Split.VALIDATION, _LICENCE, read_annotation(data, name), audio)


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
    late, notes = _LATE.get(name, 0.0), []
    for track in tracks("note_midi"):
        string = _string(track)
        contour = contours.get(string, np.empty((0, 2)))
        for row in track["data"]:
            onset, offset, midi = row["time"], row["time"] + row["duration"], round(row["value"])
            first, last = np.searchsorted(contour[:, 0], (onset, offset))
            fret = midi - STANDARD_TUNING[-string]
            note = Note(max(onset - late, 0), offset - late, midi, string=string, fret=fret)
            notes.append((note, contour[first:last] - (late, 0)))
    notes.sort(key=lambda pair: pair[0].onset)
    beats = tracks("beat_position")[0]["data"]
    lead_sheet, played = (
        tuple((row["time"], row["time"] + row["duration"], row["value"]) for row in track["data"])
        for track in tracks("chord")
    )
    return Annotation(
        notes=tuple(note for note, _ in notes),
        contours=tuple(contour for _, contour in notes),
        beats=tuple(row["time"] for row in beats),
        downbeats=tuple(row["time"] for row in beats if row["value"]["position"] == 1),
        lead_sheet=lead_sheet,
        played_chords=played,
        comping=name.endswith("comp"),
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
