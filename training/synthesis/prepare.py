"""Gathers whichever sources are present into one compact corpus."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.datasets import mutopia
from tabbot.training.datasets.catalogue import unlabelled_to_train_on
from tabbot.training.datasets.take import Label
from tabbot.training.synthesis.corpus import Entry, Kind, Sound, write_corpus
from tabbot.training.synthesis.labelling import TrainingTake, training_takes
from tabbot.training.synthesis.partials import measure_string
from tabbot.training.synthesis.rendering.captures import read_capture
from tabbot.training.synthesis.self_labels import model_labelled
from tabbot.training.synthesis.soundfonts import soundfont_notes

_HOLD_OUT_EVERY = 6
# Kind -> files, and the seconds kept of each
_FOLDERS = {
    Kind.ROOM: ("impulses/rooms/*", 1.5),
    Kind.SPEAKER: ("impulses/speakers/*", 0.2),
    Kind.CABINET: ("impulses/cabinets/*", 0.1),
    Kind.NOISE: ("noise/*", 10.0),
    Kind.SPEECH: ("speech/*", 120.0),
    Kind.PLAYING: ("playing/*", 120.0),
    Kind.SINGING: ("band/voice-*", 120.0),
    Kind.DRUM_LOOP: ("band/drums-*", 60.0),
}
_NOISES = {"muted": Kind.MUTED_HIT, "handling": Kind.HANDLING}
# Harps, banjos and the like are left out: to call plucked strings "other" would be to say it of
# unfamiliar guitars.
_FAMILIES = {
    **dict.fromkeys(("bass", "synth_bass"), Kind.BASS),
    **dict.fromkeys(("keyboard", "mallet"), Kind.KEYS),
    **dict.fromkeys(("brass", "flute", "organ", "reed", "string"), Kind.SUSTAINED),
    "guitar": Kind.GUITAR,
    "ukulele": Kind.UKULELE,
    "vocal": Kind.VOICE,
    "drums": Kind.DRUMS,
}
_PLUCKED = ("harpsichord", "cello-pizzicato")
_GUITAR_WORDS = ("driven", "nylon", "electric")  # in a guitar's family or name; else it is steel
# General MIDI numbers, by the start of a drum's technique
_DRUMS = {"kdrum": 36, "snare": 38, "hihatc": 42, "hihato": 46, "tom": 45, "crash": 49, "ride": 51}
_UNMEASURED = 1e-4  # a usual stiffness
_OWN_TRUST = 0.3  # in the model's own choice of string
_LONGEST_SAMPLE = 4 * SAMPLE_RATE


def prepare(
    data: Path,
    output: Path,
    *,
    sets: Sequence[str] = (),
    soundfonts: Sequence[Path] = (),
) -> list[Entry]:
    """`sets` are names of data sets, or folders of labelled recordings.

    With none, it takes GuitarSet, and the Mutopia scores if they are there.
    """
    sets = sets or ["guitarset", *["mutopia"] * any(mutopia.takes(data))]
    takes = list(training_takes(data, sets))
    pieces, playing = {take.name: take.piece for take in takes}, []
    for name, piece, samples in model_labelled(unlabelled_to_train_on(data)):
        pieces[name] = piece
        entry = Entry(Kind.MODEL_LABELLED_TAKE, name, string_trust=_OWN_TRUST, harmony=False)
        playing.append(Sound(entry, samples))
    sounds = chain(
        playing,
        (Sound(_take_entry(take), take.audio()) for take in takes if take.audio),
        _sampled_notes(data / "notes/index.csv"),
        _sampled_notes(data / "samples/index.csv"),
        _folders(data),
        (Sound(Entry(Kind.AMP, p.stem), read_capture(p)) for p in sorted(data.glob("amps/*.json"))),
        *map(soundfont_notes, soundfonts),
    )
    audible = (_measured(sound) for sound in sounds if np.any(sound.samples))
    return write_corpus(output, pieces, audible)


def read_sound(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, SAMPLE_RATE)


def _take_entry(take: TrainingTake) -> Entry:
    return Entry(
        Kind.REBUILT_TAKE if take.rebuilt else Kind.TAKE,
        take.name,
        string_trust=take.string_trust,
        gestures=Label.TECHNIQUES in take.labels,
        harmony={Label.CHORDS, Label.BEATS} <= take.labels,
    )


def _sampled_notes(index: Path) -> Iterator[Sound]:
    if index.exists():
        for row in csv.DictReader(index.read_text(encoding="utf-8-sig").splitlines()):
            if entry := _sample_entry(row):
                yield Sound(entry, read_sound(index.parent / row["file"])[:_LONGEST_SAMPLE])


def _sample_entry(row: dict[str, str]) -> Entry | None:
    name, family, technique = (
        row["instrument"],
        row.get("family", "guitar"),
        row.get("technique", ""),
    )
    kind = _NOISES.get(row.get("kind", "")) or _FAMILIES.get(family.partition("-")[0])
    pitch = float(row["midi"] or 0)
    if kind is Kind.DRUMS:
        pitch = next((n for start, n in _DRUMS.items() if technique.startswith(start)), 0)
    if kind is None or name in _PLUCKED or technique == "staccato":  # too short to hold a note
        return None
    if technique == "palm-mute":
        return Entry(Kind.PALM_MUTE, name, pitch=pitch, stiffness=_UNMEASURED, family="electric")
    if kind is not Kind.GUITAR:
        # A bass that is fingered and picked is two instruments.
        group = f"{name}-{technique}" if kind is Kind.BASS else name
        return Entry(kind, group, pitch=pitch, family=kind.value)
    family = next((word for word in _GUITAR_WORDS if word in family + name), "steel")
    kind = Kind.HAMMER_ON if technique == "hammer-on" else kind
    return Entry(kind, name, pitch=pitch, family=family)


def _folders(data: Path) -> Iterator[Sound]:
    for kind, (pattern, seconds) in _FOLDERS.items():
        found = data.glob(pattern)
        paths = sorted(path for path in found if path.suffix in {".wav", ".flac", ".ogg"})
        for number, path in enumerate(paths):
            entry = Entry(kind, path.stem, held_out=number % _HOLD_OUT_EVERY == 2)
            yield Sound(entry, read_sound(path)[: int(seconds * SAMPLE_RATE)])


def _measured(sound: Sound) -> Sound:
    if sound.entry.kind in (Kind.BASS, Kind.UKULELE):  # their strings are not taught
        return Sound(replace(sound.entry, stiffness=_UNMEASURED), sound.samples)
    if sound.entry.kind not in (Kind.GUITAR, Kind.HAMMER_ON):
        return sound
    pitch, stiffness = measure_string(sound.samples, sound.entry.pitch)
    return Sound(replace(sound.entry, pitch=pitch, stiffness=stiffness), sound.samples)
