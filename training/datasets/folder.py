"""A plain folder of recordings, each with a MIDI or JSON file of the same name beside it."""

from collections.abc import Iterator
from pathlib import Path

from tabbot.training.datasets.label_files import SUFFIXES, read_labels
from tabbot.training.datasets.take import Annotation, Split, Take

_AUDIO_SUFFIXES = (".wav", ".flac", ".aif", ".aiff", ".ogg", ".opus", ".mp3", ".m4a")


def audio_files(folder: Path) -> list[Path]:
    return _files(folder, _AUDIO_SUFFIXES)


def folder_takes(folder: Path, split: Split, licence: str) -> Iterator[Take]:
    """Subfolders count too. A recording with nothing beside it has an empty annotation."""
    labels = {path.with_suffix(""): path for s in SUFFIXES[::-1] for path in _files(folder, (s,))}
    for audio in audio_files(folder):
        stem = audio.with_suffix("")
        annotation = read_labels(labels[stem]) if stem in labels else Annotation()
        yield Take(stem.relative_to(folder).as_posix(), split, licence, annotation, audio)


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = folder.rglob("[!.]*")  # macOS leaves hidden twins of every file
    return sorted(path for path in found if path.suffix.lower() in suffixes)
