"""The one file that training reads: a zip of sounds, with an index and the annotated pieces."""

import io
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import msgspec
import numpy as np
import soundfile

from tabbot.inference.errors import TabbotError
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.piece import Piece

_INDEX, _PIECES = "index.json", "pieces.json"


class Kind(StrEnum):
    TAKE = "take"  # grouped by annotation name
    REBUILT_TAKE = "rebuilt_take"
    MODEL_LABELLED_TAKE = "model_labelled_take"
    GUITAR = "guitar"  # single notes, grouped by instrument, as are the next eight
    HAMMER_ON = "hammer_on"
    PALM_MUTE = "palm_mute"
    BASS = "bass"
    UKULELE = "ukulele"
    KEYS = "keys"  # struck: pianos and mallets
    SUSTAINED = "sustained"  # organs, winds and bowed strings, whose onsets are vague
    VOICE = "voice"
    DRUMS = "drums"
    PLAYING = "playing"  # a guitar, without labels
    SINGING = "singing"
    DRUM_LOOP = "drum_loop"
    AMP = "amp"  # the weights of a capture, not a sound
    CABINET = "cabinet"
    MUTED_HIT = "muted_hit"
    HANDLING = "handling"
    SPEECH = "speech"
    NOISE = "noise"
    ROOM = "room"
    SPEAKER = "speaker"


_EXACT = (Kind.AMP, Kind.CABINET)  # stored as they are
_COMPRESSION = {Kind.TAKE: 0.2, Kind.MODEL_LABELLED_TAKE: 0.3, Kind.GUITAR: 0.55}


@dataclass(frozen=True, slots=True)
class Entry:
    kind: Kind
    group: str
    held_out: bool = False  # kept from training, to evaluate on
    pitch: float = 0.0  # measured MIDI, or a drum's General MIDI number
    stiffness: float = 0.0  # measured inharmonicity coefficient
    family: str = ""  # of a guitar: steel, electric, nylon or driven
    string_trust: float = 1.0  # of a take: how far its sound bears out its string labels
    gestures: bool = False  # of a take: whether its slurs and dead notes are labelled
    harmony: bool = True  # of a take: whether its chords and beats are labelled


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


def write_corpus(path: Path, pieces: dict[str, Piece], sounds: Iterable[Sound]) -> list[Entry]:
    """Holds one sound at a time. The file appears whole or not at all."""
    entries: list[Entry] = []
    draft = path.with_name(f"draft.{path.name}")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for sound in sounds:
            archive.writestr(str(len(entries)), _encode(sound))
            entries.append(sound.entry)
        archive.writestr(_INDEX, msgspec.json.encode(entries))
        archive.writestr(_PIECES, msgspec.json.encode(pieces))
    draft.replace(path)
    return entries


def load_corpus(path: Path, *, held_out: bool = False) -> Corpus:
    """The sounds for training, or those kept from it.

    They are decoded into a temporary file and mapped, so memory holds only what is in use.
    """
    if not zipfile.is_zipfile(path):
        raise TabbotError(f"There is no corpus at {path}: run `tabbot-train prepare` first.")
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryFile() as decoded:
        if "0.ogg" in archive.namelist():
            raise TabbotError(f"{path} is from an older tabbot: run `tabbot-train prepare` again.")
        entries = msgspec.json.decode(archive.read(_INDEX), type=list[Entry])
        pieces = msgspec.json.decode(archive.read(_PIECES), type=dict[str, Piece])
        wanted = {n: entry for n, entry in enumerate(entries) if entry.held_out == held_out}
        sizes = [decoded.write(_decode(archive.read(str(n)), e).data) for n, e in wanted.items()]
        decoded.write(bytes(4))  # an empty file cannot be mapped
        decoded.flush()
        mapped = np.asarray(np.memmap(decoded, np.float32, "r"))
    grouped: dict[Kind, dict[str, list[Sound]]] = defaultdict(lambda: defaultdict(list))
    ends = np.cumsum(sizes, dtype=int) // mapped.itemsize
    for entry, samples in zip(wanted.values(), np.split(mapped, ends), strict=False):
        grouped[entry.kind][entry.group].append(Sound(entry, samples))
    return Corpus(pieces, {kind: list(groups.values()) for kind, groups in grouped.items()})


def _encode(sound: Sound) -> bytes:
    if sound.entry.kind in _EXACT:
        return sound.samples.astype("<f4").tobytes()
    samples = sound.samples * (0.9 / np.abs(sound.samples).max())
    compression = _COMPRESSION.get(sound.entry.kind, 0.75)
    content = io.BytesIO()
    with soundfile.SoundFile(
        content, "w", SAMPLE_RATE, 1, format="OGG", compression_level=compression
    ) as file:
        # libsndfile's Vorbis encoder takes its work space from the stack.
        for start in range(0, len(samples), SAMPLE_RATE):
            file.write(samples[start : start + SAMPLE_RATE])
    return content.getvalue()


def _decode(content: bytes, entry: Entry) -> np.ndarray:
    if entry.kind in _EXACT:
        return np.frombuffer(content, "<f4")
    return soundfile.read(io.BytesIO(content), dtype="float32")[0]
