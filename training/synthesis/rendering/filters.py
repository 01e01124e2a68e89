"""Signal-processing pieces that the renderer and the effects share."""

from functools import lru_cache

import numpy as np
from scipy import fft

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.chance import Rng


def gain_of(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def random_curve(rng: Rng, length: int, decibels: float, knots: int) -> np.ndarray:
    """Gains that wander smoothly through so many random points."""
    points = rng.normal(0, decibels, knots)
    return 10 ** (np.interp(np.linspace(0, knots - 1, length), np.arange(knots), points) / 20)


def coloured_noise(rng: Rng, length: int, slope: float, *, low: float = 40) -> np.ndarray:
    """Unit-RMS noise whose amplitude goes as frequency ** slope above `low` Hz."""
    hertz = fft.rfftfreq(length, 1 / SAMPLE_RATE)
    spectrum = rng.normal(size=len(hertz)) + 1j * rng.normal(size=len(hertz))
    noise = fft.irfft(spectrum * np.maximum(hertz, low) ** slope * (hertz > low / 2), length)
    return (noise / noise.std()).astype(np.float32)


def read_at(samples: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The signal at fractional positions; past its end, its last sample."""
    whole = positions.astype(np.intp)
    before, after = samples.take(whole, mode="clip"), samples[1:].take(whole, mode="clip")
    return before + (after - before) * (positions - whole).astype(np.float32)


def mix_in(track: np.ndarray, sound: np.ndarray, time: float, gain: float = 1.0) -> None:
    """Adds whatever part of the sound falls inside the track."""
    start = round(time * SAMPLE_RATE)
    first, last = max(start, 0), min(start + len(sound), len(track))
    if first < last:
        track[first:last] += sound[first - start : last - start] * np.float32(gain)


def fade_out(sound: np.ndarray, seconds: float) -> np.ndarray:
    """In place, over the sound's last `seconds`."""
    count = min(len(sound), int(seconds * SAMPLE_RATE))
    sound[len(sound) - count :] *= np.square(np.arange(count, 0, -1, dtype=np.float32) / count)
    return sound


def attack_level(samples: np.ndarray) -> float:
    return float(np.sqrt(max(np.mean(samples[:4096] ** 2), np.mean(samples**2)))) + 1e-9


def filtered(
    samples: np.ndarray, gains: np.ndarray | None = None, impulses: tuple[np.ndarray, ...] = ()
) -> np.ndarray:
    """Applies gains given at CURVE_HERTZ, without delay, and impulse responses, in one pass."""
    size = fft.next_fast_len(len(samples) + sum(map(len, impulses)) + 2048, real=True)
    spectrum = fft.rfft(samples, size)
    if gains is not None:
        spectrum *= gains.astype(np.float32)[_curve_points(size)]
    for impulse in impulses:
        spectrum *= fft.rfft(impulse, size)
    return fft.irfft(spectrum, size)[: len(samples)]


CURVE_HERTZ = np.geomspace(20, SAMPLE_RATE / 2, 2048)


def band(low: float, high: float, order: float = 2) -> np.ndarray:
    """A band-pass as gains at CURVE_HERTZ."""
    return ((1 + (low / CURVE_HERTZ) ** (2 * order)) * (1 + (CURVE_HERTZ / high) ** 8)) ** -0.5


@lru_cache(maxsize=32)
def _curve_points(size: int) -> np.ndarray:
    return np.searchsorted(CURVE_HERTZ[:-1], fft.rfftfreq(size, 1 / SAMPLE_RATE))
