"""Single notes of General MIDI instruments, played by FluidSynth."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np
import soundfile

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.corpus import Entry, Kind, Sound

# Programs count from 0. Harps, harpsichords and the like are left out: teaching the network to
# ignore plucked strings would teach it to ignore unfamiliar guitars.
_PROGRAMS = {
    Kind.GUITAR: (24, 25, 26, 27, 29, 30),
    Kind.BASS: (32, 33, 34, 35, 38),
    Kind.KEYS: (0, 2, 4, 5, 11),
    Kind.SUSTAINED: (16, 17, 18, 21, 40, 48, 49, 56, 65, 73, 89),
    Kind.VOICE: (52, 53),
    Kind.DRUMS: (0, 8, 16, 25, 32),
}
_HELD_OUT = (2, 17, 26, 35, 49, 53)  # and the brush kit
_BRUSH_KIT = 32
_FAMILIES = {24: "nylon", 25: "steel", 26: "electric", 27: "electric", 29: "driven", 30: "driven"}
_NOTES = {
    Kind.GUITAR: range(38, 88, 4),
    Kind.BASS: range(25, 58, 4),
    **dict.fromkeys((Kind.KEYS, Kind.SUSTAINED, Kind.VOICE), range(39, 90, 7)),
    Kind.DRUMS: (36, 37, 38, 39, 42, 45, 46, 48, 49, 51, 56, 75, 76, 77),
}
_PIANO, _PIANO_NOTES = 0, range(33, 92, 3)  # the sound most easily taken for a guitar
_SECONDS = {Kind.GUITAR: 3.0, Kind.DRUMS: 0.8}  # others last 2
SLOT_SECONDS = 4


def soundfont_notes(font: Path) -> Iterator[Sound]:
    strikes = [
        (kind, program, note)
        for kind, programs in _PROGRAMS.items()
        for program in programs
        for note in (_PIANO_NOTES if (kind, program) == (Kind.KEYS, _PIANO) else _NOTES[kind])
    ]
    audio = play_strikes(font, strikes)
    for slot, (kind, program, note) in enumerate(strikes):
        samples = audio[slot * SLOT_SECONDS * SAMPLE_RATE :][
            : int(_SECONDS.get(kind, 2) * SAMPLE_RATE)
        ]
        if np.abs(samples).max() > 1e-4:
            attack = int(np.argmax(np.abs(samples) > 0.03 * np.abs(samples).max()))
            held_out = program == _BRUSH_KIT if kind is Kind.DRUMS else program in _HELD_OUT
            family = _FAMILIES[program] if kind is Kind.GUITAR else kind.value
            entry = Entry(kind, f"{font.stem}-{program}", held_out, note, family=family)
            yield Sound(entry, samples[max(0, attack - 44) :])


def play_strikes(font: Path, strikes: list[tuple[Kind, int, int]]) -> np.ndarray:
    """Each kind, program and note in a slot of SLOT_SECONDS."""
    song = mido.MidiFile(ticks_per_beat=500)  # a tick is a millisecond at the default tempo
    track = song.add_track()
    all_sound_off = 120
    for kind, program, note in strikes:
        channel = 9 if kind is Kind.DRUMS else 0
        track += [
            mido.Message("program_change", channel=channel, program=program, time=20),
            mido.Message("note_on", channel=channel, note=note, velocity=96),
            mido.Message("control_change", channel=channel, control=all_sound_off, time=3500),
            mido.Message("note_off", channel=channel, note=note, time=SLOT_SECONDS * 1000 - 3520),
        ]
    with tempfile.TemporaryDirectory() as folder:
        midi, wave = Path(folder, "notes.mid"), Path(folder, "notes.wav")
        song.save(midi)
        options = f"-niq -R 0 -C 0 -O float -r {SAMPLE_RATE} -F".split()
        subprocess.run(["fluidsynth", *options, wave, font, midi], check=True, capture_output=True)
        return soundfile.read(wave, dtype="float32")[0].mean(axis=1)
