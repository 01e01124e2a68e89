"""Instruments played from recorded notes."""

import numpy as np
from scipy import fft

from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.string_sets import OPEN_STIFFNESS
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.corpus import Sound
from tabbot.training.synthesis.rendering.filters import CURVE_HERTZ, attack_level, fade_out, read_at
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

_TOO_BRIEF_TO_TELL = 2048  # samples
_DULLING = 0.15  # seconds in which a thicker string loses most of its treble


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


def restrung(
    wave: np.ndarray, midi: float, old: float, new: float, gains: np.ndarray, damping: np.ndarray
) -> np.ndarray:
    """Moves each partial to where a string of the `new` stiffness would have it.

    `gains` and `damping`, in nepers a second, are what that string changes at CURVE_HERTZ.
    """
    size = fft.next_fast_len(3 * len(wave), real=True)
    spectrum, fundamental = fft.rfft(wave, size), hertz_of(midi) * size / SAMPLE_RATE
    partials = np.linspace(0, len(spectrum) / fundamental, 64)
    was, now = (fundamental * partials * np.sqrt(1 + b * partials**2) for b in (old, new))
    bins = np.arange(len(spectrum))
    sources = np.interp(bins, now, was)
    moved = read_at(spectrum, sources) * (sources < bins[-1])

    def with_gains(curve: np.ndarray) -> np.ndarray:
        at_bins = np.interp(bins, CURVE_HERTZ * size / SAMPLE_RATE, curve).astype(np.float32)
        return fft.irfft(moved * at_bins, size)[: len(wave)]

    early = with_gains(gains)
    if not damping.any():
        return early
    late = with_gains(gains * np.exp(-damping * 2 * _DULLING))
    times = np.arange(len(wave), dtype=np.float32) / SAMPLE_RATE
    return late + (early - late) * np.exp(-times / _DULLING)


class SampledGuitar:
    """Samples are nearly all in the lowest position, so each is given its new string's sound."""

    def __init__(self, rng: Rng, notes: list[Sound]) -> None:
        self.rng = rng
        self.notes = notes
        self.comb_lag = log_uniform(rng, 0.02, 0.4)  # periods
        self.comb_gain = pick(rng, (0, rng.uniform(-0.7, 0.9), rng.uniform(-0.7, 0.9)))
        self.pitches = np.array([note.entry.pitch for note in notes])
        self.log_stiffness = np.log([note.entry.stiffness for note in notes])
        self.family = notes[0].entry.family
        strung_as = "electric" if self.family == "driven" else self.family
        self.strings = ModelledGuitar(rng, strung_as)
        # Distortion has made a driven sample's partials harmonic, and only guitars were measured.
        self.measured = self.family in OPEN_STIFFNESS
        self.string_trust = 0.7 if self.measured else 0.1

    def tone(self, midi: float, string: int, fret: int, length: int, force: float) -> np.ndarray:
        stiffness = self.strings.stiffness(string, midi, fret)
        misfit = ((self.pitches - midi) / 3) ** 2 + np.abs(self.log_stiffness - np.log(stiffness))
        sample = self.notes[np.argmin(misfit + self.rng.uniform(0, 0.6, len(misfit)))]
        wave = repitched(sample, midi, length)
        if self.measured and length > _TOO_BRIEF_TO_TELL:
            recorded_on = 1 + sum(sample.entry.pitch + 0.5 < p for p in STANDARD_TUNING[1:])
            treble, damping = (
                [measure(s, CURVE_HERTZ) for s in (string, recorded_on)]
                for measure in (self.strings.treble, self.strings.damping)
            )
            changes = np.divide(*treble), np.maximum(np.subtract(*damping), 0)
            wave = restrung(wave, midi, sample.entry.stiffness, stiffness, *changes)
        # A comb moves the plucking point, so that no sample is heard the same way twice.
        lag = max(1, int(self.comb_lag * SAMPLE_RATE / hertz_of(midi) * self.rng.uniform(0.8, 1.2)))
        wave[lag:] += np.float32(self.comb_gain) * wave[:-lag]
        return wave / np.float32(1 + self.comb_gain / 2)


Guitar = ModelledGuitar | SampledGuitar
