"""Endless remixes of the rendered stems."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from tabbot.inference.hearing.separation.spectrum import BINS, OVERLAP, as_input, pooled, stft
from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.training.synthesis.bands.mixing import any_equaliser
from tabbot.training.synthesis.bands.stems import Stems, load_stems
from tabbot.training.synthesis.chance import Rng
from tabbot.training.synthesis.rendering.filters import CURVE_HERTZ

FRAMES = 128
_SAMPLES = (FRAMES + OVERLAP - 1) * HOP
_BIN_POINTS = np.searchsorted(CURVE_HERTZ[:-1], np.arange(BINS) * SAMPLE_RATE / 2 / BINS)
_SEMITONES = 2.5  # that a remix is sped up or slowed down by


def batches(
    stems: Path, size: int, seed: int
) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
    songs, rng = load_stems(stems), np.random.default_rng(seed)
    while True:
        mixes, targets = zip(*(_remix(songs, rng) for _ in range(size)), strict=True)
        yield as_input(np.array(mixes)), {"masks": np.array(targets)}


def _remix(songs: Stems, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """A spectrum, and what the ideal masks follow from.

    That is (3, frames, rows): the mix's power, and its products with the guitar and the bass.
    """
    speed = 2 ** (rng.uniform(-_SEMITONES, _SEMITONES) / 12)
    sounds, _ = songs.excerpt(int(_SAMPLES * speed) + 8, rng)
    played = [soxr.resample(sound, speed, 1, "QQ")[:_SAMPLES] for sound in sounds]
    spectra = stft(np.array(played))[..., :BINS]
    for spectrum in spectra:
        curve, powers = any_equaliser(rng)[_BIN_POINTS], np.abs(spectrum[::8]).sum(axis=0) ** 2
        spectrum *= (curve * np.sqrt(powers.sum() / (powers @ curve**2 + 1e-12))).astype(np.float32)
    mix = spectra.sum(axis=0)
    spectra[2], conjugate = mix, mix.conj()
    targets = pooled(np.array([(spectra[row] * conjugate).real for row in (2, 0, 1)]))
    return mix, targets / (targets[0].mean() + 1e-12)
