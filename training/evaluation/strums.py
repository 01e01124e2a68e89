"""Chord names: real Montefiore strums, which no shipped model trains on."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tabbot.inference.errors import NoGuitarError
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.pipeline import transcribe
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.datasets.chord_labels import read_chord


def montefiore_strums(data: Path) -> Iterator[tuple[Chord, Path]]:
    for take in takes_of("montefiore", data):
        chord = read_chord(take.annotation.played_chords[0][2])
        if chord and take.audio:
            yield chord, take.audio


def main_chord(result: Transcription) -> Chord | None:
    seconds: Counter[Chord] = Counter()
    for span in result.chords:
        if span.chord:
            seconds[span.chord] += round(1000 * (span.end - span.start))
    return seconds.most_common(1)[0][0] if seconds else None


def report(data: Path, model: Model) -> dict[str, float]:
    exact = named = total = 0
    for wanted, path in montefiore_strums(data):
        try:
            given = main_chord(transcribe(path, model=model))
        except NoGuitarError:
            given = None
        total += 1
        exact += given == wanted
        named += given is not None and Chord(given.root, given.quality) == wanted
    return {"strums": total, "root and quality right": named / total, "and no slash": exact / total}
