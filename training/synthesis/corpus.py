"""The one file that training reads: a zip of sounds, with an index and the annotated pieces."""

import io
import zipfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import msgspec
import numpy as np
import soundfile

from tabbot.inference.errors import TabbotError
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.piece import Piece

_INDEX, _PARTS = "index.json", "pieces.json"


class Kind(StrEnum):
    TAKE = "take"  # grouped by annotation name
    REBUILT_TAKE = "rebuilt_take"
    GUITAR = "guitar"  # single notes, grouped by instrument, as are the next three
    BASS = "bass"
    KEYS = "keys"
    DRUMS = "drums"
    MUTED_HIT = "muted_hit"
    HANDLING = "handling"
    SPEECH = "speech"
    NOISE = "noise"
    ROOM = "room"
    SPEAKER = "speaker"


@dataclass(frozen=True, slots=True)
class Entry:
    kind: Kind
    group: str
    held_out: bool = False  # kept from training, to evaluate on
    pitch: float = 0.0  # measured MIDI, or a drum's General MIDI number
    stiffness: float = 0.0  # measured inharmonicity coefficient


@dataclass(frozen=True, slots=True)
class Sound:
    entry: Entry
    samples: np.ndarray


@dataclass(frozen=True, slots=True)
class Corpus:
    pieces: dict[str, Piece]
    groups: dict[Kind, list[list[Sound]]]

    def group(self, kind: Kind, rng: np.random.Generator) -> list[Sound]:
        """One instrument, voice or room; empty when the corpus has none of that kind."""
        groups = self.groups.get(kind)
        return groups[rng.integers(len(groups))] if groups else []

    def sound(self, kind: Kind, rng: np.random.Generator) -> Sound | None:
        group = self.group(kind, rng)
        return group[rng.integers(len(group))] if group else None


def write_corpus(path: Path, pieces: dict[str, Piece], sounds: list[Sound]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, ThreadPoolExecutor() as pool:
        archive.writestr(_INDEX, msgspec.json.encode([sound.entry for sound in sounds]))
        archive.writestr(_PARTS, msgspec.json.encode(pieces))
        for number, content in enumerate(pool.map(_encode, sounds)):
            archive.writestr(f"{number}.ogg", content)


def load_corpus(path: Path, *, held_out: bool = False) -> Corpus:
    """The sounds for training, or those kept from it."""
    if not zipfile.is_zipfile(path):
        raise TabbotError(f"There is no corpus at {path}: run `tabbot-train prepare` first.")
    with zipfile.ZipFile(path) as archive, ThreadPoolExecutor() as pool:
        entries = msgspec.json.decode(archive.read(_INDEX), type=list[Entry])
        pieces = msgspec.json.decode(archive.read(_PARTS), type=dict[str, Piece])
        wanted = [number for number, entry in enumerate(entries) if entry.held_out == held_out]
        decoded = pool.map(_decode, [archive.read(f"{number}.ogg") for number in wanted])
        grouped: dict[Kind, dict[str, list[Sound]]] = defaultdict(lambda: defaultdict(list))
        for number, samples in zip(wanted, decoded, strict=True):
            entry = entries[number]
            grouped[entry.kind][entry.group].append(Sound(entry, samples))
    return Corpus(pieces, {kind: list(groups.values()) for kind, groups in grouped.items()})


def _encode(sound: Sound) -> bytes:
    samples = sound.samples * (0.9 / np.abs(sound.samples).max())
    compression = {Kind.TAKE: 0.2, Kind.GUITAR: 0.55}.get(sound.entry.kind, 0.75)
    content = io.BytesIO()
    with soundfile.SoundFile(
        content, "w", SAMPLE_RATE, 1, format="OGG", compression_level=compression
    ) as file:
        # libsndfile's Vorbis encoder takes its work space from the stack.
        for start in range(0, len(samples), SAMPLE_RATE):
            file.write(samples[start : start + SAMPLE_RATE])
    return content.getvalue()


def _decode(content: bytes) -> np.ndarray:
    return soundfile.read(io.BytesIO(content), dtype="float32")[0]
