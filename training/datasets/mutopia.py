"""Classical guitar scores from the Mutopia Project: notes, without audio or strings."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.performance import Note
from tabbot.training.datasets.take import Annotation, Split, Take

QUARTER = 0.6  # seconds; the scores give no tempo
_MOST_NOTES = 500  # of a piece, so that a few long ones do not outweigh the rest


def takes(data: Path) -> Iterator[Take]:
    path = data / "scores/mutopia.jsonl.gz"
    for line in gzip.decompress(path.read_bytes()).splitlines() if path.exists() else ():
        score = json.loads(line)
        rows = sorted(score["notes"])[:_MOST_NOTES]
        notes = (Note(on * QUARTER, off * QUARTER, midi, 1.0, ()) for on, off, midi, _ in rows)
        licence = "public domain or CC BY 3.0"
        lowest = min(STANDARD_TUNING[0], *(row[2] for row in rows))  # a few are in drop D
        annotation = Annotation(tuple(notes), tuning=(lowest, *STANDARD_TUNING[1:]))
        yield Take(score["name"], Split.TRAINING, licence, annotation)
