"""Instruments played from recorded notes."""

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.corpus import Sound
from tabbot.training.synthesis.rendering.filters import attack_level, fade_out, read_at
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar


def repitched(sound: Sound, midi: float, length: int) -> np.ndarray:
    """At most `length` samples of the note at another pitch, at about unit level."""
    speed = 2 ** ((midi - sound.entry.pitch) / 12)
    available = int((len(sound.samples) - 2) / speed)
    wave = read_at(sound.samples, np.arange(min(length, available)) * speed)
    wave *= np.float32(0.7 / attack_level(sound.samples))
    return fade_out(wave, 0.3) if available < length else wave


def excerpt(sound: Sound | None, length: int, rng: Rng) -> np.ndarray:
    """Any stretch of a recording, somewhat faster or slower; silence if there is none."""
    if sound is None:
        return np.zeros(length, np.float32)
    positions = rng.integers(len(sound.samples)) + np.arange(length) * log_uniform(rng, 0.75, 1.25)
    return read_at(sound.samples, positions % len(sound.samples))


class SampledGuitar:
    """Samples name no string, so each note takes one that is about as stiff as its string is."""

    string_trust = 0.25

    def __init__(self, rng: Rng, notes: list[Sound]) -> None:
        self.rng = rng
        self.notes = notes
        self.comb_lag = log_uniform(rng, 0.02, 0.4)  # periods
        self.comb_gain = pick(rng, (0, rng.uniform(-0.7, 0.9), rng.uniform(-0.7, 0.9)))
        self.pitches = np.array([note.entry.pitch for note in notes])
        self.log_stiffness = np.log([note.entry.stiffness for note in notes])
        self.family = notes[0].entry.family
        strung_as = "electric" if self.family == "driven" else self.family
        self.stiffness = ModelledGuitar(rng, strung_as).stiffness

    def tone(self, midi: float, string: int, fret: int, length: int, force: float) -> np.ndarray:
        misfit = ((self.pitches - midi) / 3) ** 2
        misfit += 1.5 * np.abs(self.log_stiffness - np.log(self.stiffness(string, midi, fret)))
        choice = np.argmin(misfit + self.rng.uniform(0, 0.6, len(misfit)))
        wave = repitched(self.notes[choice], midi, length)
        # A comb moves the plucking point, so that no sample is heard the same way twice.
        lag = max(1, int(self.comb_lag * SAMPLE_RATE / hertz_of(midi) * self.rng.uniform(0.8, 1.2)))
        wave[lag:] += np.float32(self.comb_gain) * wave[:-lag]
        return wave / np.float32(1 + self.comb_gain / 2)
