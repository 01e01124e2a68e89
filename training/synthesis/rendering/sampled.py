"""Instruments played from recorded notes."""

import numpy as np
from scipy import fft

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.string_sets import OPEN_STIFFNESS
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.corpus import Sound
from tabbot.training.synthesis.rendering.filters import attack_level, fade_out, read_at
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

_TOO_BRIEF_TO_TELL = 2048  # samples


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


def restrung(wave: np.ndarray, midi: float, old: float, new: float, darker: float) -> np.ndarray:
    """Moves each partial to where a string of the `new` stiffness would have it.

    Partial k also falls by k ** `darker`.
    """
    size = fft.next_fast_len(3 * len(wave), real=True)
    spectrum, fundamental = fft.rfft(wave, size), hertz_of(midi) * size / SAMPLE_RATE
    partials = np.linspace(0, len(spectrum) / fundamental, 64)
    was, now = (fundamental * partials * np.sqrt(1 + b * partials**2) for b in (old, new))
    bins = np.arange(len(spectrum))
    sources = np.interp(bins, now, was)
    gains = np.interp(bins, now, np.maximum(partials, 1) ** -darker) * (sources < bins[-1])
    return fft.irfft(read_at(spectrum, sources) * gains.astype(np.float32), size)[: len(wave)]


class SampledGuitar:
    """Samples are nearly all in the lowest position, so each gets its new string's stiffness."""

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
        # Distortion has made a driven sample's partials harmonic, and only guitars were measured.
        self.measured = self.family in OPEN_STIFFNESS
        self.string_trust = 0.7 if self.measured else 0.1
        self.darkening = rng.uniform(0, 0.04)  # for each fret

    def tone(self, midi: float, string: int, fret: int, length: int, force: float) -> np.ndarray:
        stiffness = self.stiffness(string, midi, fret)
        misfit = ((self.pitches - midi) / 3) ** 2 + np.abs(self.log_stiffness - np.log(stiffness))
        sample = self.notes[np.argmin(misfit + self.rng.uniform(0, 0.6, len(misfit)))]
        wave = repitched(sample, midi, length)
        if self.measured and length > _TOO_BRIEF_TO_TELL:
            darker = self.darkening * (min(fret, 15) - 2) * (string > 1)
            wave = restrung(wave, midi, sample.entry.stiffness, stiffness, darker)
        # A comb moves the plucking point, so that no sample is heard the same way twice.
        lag = max(1, int(self.comb_lag * SAMPLE_RATE / hertz_of(midi) * self.rng.uniform(0.8, 1.2)))
        wave[lag:] += np.float32(self.comb_gain) * wave[:-lag]
        return wave / np.float32(1 + self.comb_gain / 2)


Guitar = ModelledGuitar | SampledGuitar
