"""The Montefiore strums of ten common chords. The folder is the label."""

from collections.abc import Iterator
from pathlib import Path

from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.audio.decoding import MAX_SECONDS
from tabbot.training.datasets.folder import audio_files
from tabbot.training.datasets.take import Annotation, Split, Take


def strums(data: Path) -> Iterator[Take]:
    """Named such as am/am12. With no licence stated, they stay out of the bundled models."""
    for path in audio_files(data / "montefiore/Guitar_Only"):
        if chord := parse_chord(path.parent.name.capitalize()):
            annotation = Annotation(played_chords=((0.0, MAX_SECONDS, chord.label),))
            name = f"{path.parent.name}/{path.stem}"
            yield Take(name, Split.EVALUATION, "none stated", annotation, path)
