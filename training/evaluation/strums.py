"""Chord names: real Montefiore strums, which no shipped model trains on."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.errors import NoGuitarError, TabbotError
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.pipeline import transcribe


def montefiore_strums(data: Path) -> Iterator[tuple[Chord, Path]]:
    folders = sorted(path for path in (data / "montefiore/Guitar_Only").glob("*") if path.is_dir())
    if not folders:
        raise TabbotError(f"The Montefiore chords are not in {data}.")
    for folder in folders:
        if chord := parse_chord(folder.name.capitalize()):
            yield from ((chord, path) for path in sorted(folder.iterdir()))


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
