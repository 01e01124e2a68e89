"""Gathers whichever sources are present into one compact corpus."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tabbot.inference.errors import TabbotError
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.datasets.guitarset import audio_path, read_annotation, take_names
from tabbot.training.synthesis.corpus import Entry, Kind, Sound, write_corpus
from tabbot.training.synthesis.labelling import piece_from
from tabbot.training.synthesis.partials import measure_string
from tabbot.training.synthesis.soundfonts import soundfont_notes

_HELD_OUT_GUITAR = "steel-martin"
_HOLD_OUT_EVERY = 6
# Kind -> folder, and the seconds kept of each file
_FOLDERS = {
    Kind.ROOM: ("impulses/rooms", 1.5),
    Kind.SPEAKER: ("impulses/speakers", 0.2),
    Kind.NOISE: ("noise", 10.0),
    Kind.SPEECH: ("speech", 120.0),
}
_TAKE_FOLDERS = {Kind.TAKE: "audio_mono-mic", Kind.REBUILT_TAKE: "audio_rebuilt"}
_NOTE_KINDS = {"note": Kind.GUITAR, "muted": Kind.MUTED_HIT, "handling": Kind.HANDLING}


def prepare(data: Path, output: Path, *, soundfonts: Sequence[Path] = ()) -> list[Entry]:
    names = take_names(data, validation=False)
    if not names:
        raise TabbotError(f"There is no GuitarSet in {data}: run `tabbot-train fetch` first.")
    sounds = [*_takes(data, names), *_sampled_notes(data), *_folders(data)]
    for font in soundfonts:
        sounds += soundfont_notes(font)
    sounds = [_measured(sound) for sound in sounds if np.any(sound.samples)]
    write_corpus(output, {name: piece_from(read_annotation(data, name)) for name in names}, sounds)
    return [sound.entry for sound in sounds]


def read_sound(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, SAMPLE_RATE)


def _takes(data: Path, names: list[str]) -> Iterator[Sound]:
    for name in names:
        for kind, folder in _TAKE_FOLDERS.items():
            if path := audio_path(data, name, folder):
                yield Sound(Entry(kind, name), read_sound(path))
                break


def _sampled_notes(data: Path) -> Iterator[Sound]:
    index = data / "notes/index.csv"
    if not index.exists():
        return
    for row in csv.DictReader(index.read_text(encoding="utf-8-sig").splitlines()):
        instrument, pitch = row["instrument"], float(row["midi"] or 0)
        entry = Entry(_NOTE_KINDS[row["kind"]], instrument, instrument == _HELD_OUT_GUITAR, pitch)
        yield Sound(entry, read_sound(index.parent / row["file"]))


def _folders(data: Path) -> Iterator[Sound]:
    for kind, (folder, seconds) in _FOLDERS.items():
        found = (data / folder).glob("*")
        paths = sorted(path for path in found if path.suffix in {".wav", ".flac", ".ogg"})
        for number, path in enumerate(paths):
            entry = Entry(kind, path.stem, held_out=number % _HOLD_OUT_EVERY == 2)
            yield Sound(entry, read_sound(path)[: int(seconds * SAMPLE_RATE)])


def _measured(sound: Sound) -> Sound:
    if sound.entry.kind is not Kind.GUITAR:
        return sound
    pitch, stiffness = measure_string(sound.samples, sound.entry.pitch)
    return Sound(replace(sound.entry, pitch=pitch, stiffness=stiffness), sound.samples)
