"""The sets under eval/: real recordings that are only ever scored."""

import csv
import gzip
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note
from tabbot.training.datasets.folder import audio_files, folder_takes
from tabbot.training.datasets.label_files import read_labels
from tabbot.training.datasets.take import Annotation, Split, Take

FOLDER = "eval"
_EVENT_SECONDS = 0.3  # classtab has no rhythm


def single_notes(data: Path) -> Iterator[Take]:
    """One note a file, on guitars and a bass. Only its pitch and string are labelled."""
    folder = data / FOLDER / "notes"
    licences = {row["instrument"]: row["licence"] for row in _rows(folder / "credits.csv")}
    for row in _rows(folder / "index.csv"):
        string, fret = (int(row[key]) if row[key] else None for key in ("string", "fret"))
        note = Note(0.0, 0.0, int(row["midi"]), string=string, fret=fret)
        instrument = Instrument(row["family"].partition("-")[0])
        yield Take(
            row["file"].rpartition(".")[0],
            Split.EVALUATION,
            licences.get(row["instrument"], "none stated"),
            Annotation((note,), instrument=instrument, tuning=instrument.usual_tuning),
            folder / row["file"],
        )


def electric(data: Path) -> Iterator[Take]:
    return folder_takes(data / FOLDER / "electric", Split.EVALUATION, "CC BY-NC-ND 4.0")


def amped(data: Path) -> Iterator[Take]:
    return folder_takes(data / FOLDER / "amped", Split.EVALUATION, "CC BY-NC-ND 4.0, CC BY 4.0")


def power_chords(data: Path) -> Iterator[Take]:
    return folder_takes(data / FOLDER / "power-chords", Split.EVALUATION, "CC BY 3.0")


def unlabelled(data: Path) -> Iterator[Take]:
    for take in folder_takes(data / FOLDER / "unlabelled", Split.EVALUATION, "none stated"):
        bass = Annotation(instrument=Instrument.BASS, tuning=Instrument.BASS.usual_tuning)
        yield replace(take, annotation=bass) if take.name.endswith("-bass") else take


def multitracks(data: Path) -> Iterator[Take]:
    """Songs as stems. The beats are their authors', and the chords are model-labelled."""
    for labels in sorted((data / FOLDER / "multitracks").glob("*/labels.json")):
        song = labels.parent
        stems = {path.stem: path for path in audio_files(song)}
        yield Take(song.name, Split.EVALUATION, "CC BY-NC-SA 4.0", read_labels(labels), stems=stems)


def classtab(data: Path) -> Iterator[Take]:
    """Classical tabs without sound, as evenly spaced events."""
    path = data / FOLDER / "classtab.jsonl.gz"
    for line in gzip.decompress(path.read_bytes()).splitlines() if path.exists() else ():
        tab = json.loads(line)
        notes = []
        for number, event in enumerate(tab["events"]):
            times = number * _EVENT_SECONDS, (number + 1) * _EVENT_SECONDS
            struck = sorted((STANDARD_TUNING[-s] + fret, s, fret) for s, fret in event)
            notes += [Note(*times, midi, string=s, fret=fret) for midi, s, fret in struck]
        yield Take(tab["name"], Split.EVALUATION, "study and research", Annotation(tuple(notes)))


def _rows(path: Path) -> list[dict[str, str]]:
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    return list(csv.DictReader(lines))
