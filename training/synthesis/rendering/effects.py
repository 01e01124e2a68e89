"""What stands between the strings and the file: pedals, amps, rooms and recorders."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import lfilter

from tabbot.inference.audio.level import playing_level
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.rendering.captures import through_capture
from tabbot.training.synthesis.rendering.filters import (
    CURVE_HERTZ,
    band,
    coloured_noise,
    filtered,
    gain_of,
    mix_in,
    random_curve,
    read_at,
)


def at_unit_level(samples: np.ndarray) -> np.ndarray:
    return samples * np.float32(1 / playing_level(samples))


def amplifier(samples: np.ndarray, rng: Rng, drive: float) -> np.ndarray:
    """`drive` is the gain into the clipping stage: 1 is warm, 4 crunch, 25 high gain."""
    pole = np.exp(-2 * np.pi * log_uniform(rng, 30, 700) / SAMPLE_RATE)
    tight = at_unit_level(lfilter([1, -1], [1, -pole], samples).astype(np.float32))
    bias = np.float32(rng.uniform(0, 0.4))
    clipped = np.tanh(tight * np.float32(drive) + bias) - np.tanh(bias)
    cabinet = band(rng.uniform(50, 110), log_uniform(rng, 3000, 9000))
    return filtered(clipped, cabinet * random_curve(rng, len(CURVE_HERTZ), 3, 30))


def real_amplifier(
    samples: np.ndarray, rng: Rng, corpus: Corpus, boosted: float = 0.2
) -> np.ndarray:
    """A captured amp or pedal into a recorded cabinet; the plain model if there are no captures.

    `boosted` is the chance of an overdrive in front and a noise gate behind, as in metal.
    """
    capture, cabinet = corpus.sound(Kind.AMP, rng), corpus.sound(Kind.CABINET, rng)
    if capture is None:
        return amplifier(samples, rng, log_uniform(rng, 0.8, 50))
    dry, metal = at_unit_level(samples), rng.random() < boosted
    noisy = dry + hiss(rng, len(dry)) * np.float32(gain_of(rng.uniform(-85, -50) - 12 * metal))
    if metal:
        noisy = amplifier(noisy, rng, log_uniform(rng, 2, 60))
    noisy *= np.float32(rng.uniform(0.15, 0.8) / np.abs(noisy).max())
    driven = through_capture(noisy, capture.samples, rng.uniform(0.1, 1))
    if metal and rng.random() < 0.7:
        envelope = maximum_filter1d(np.abs(dry), 512)
        driven *= np.minimum(envelope * np.float32(log_uniform(rng, 10, 100)), 1)
    if cabinet and rng.random() < 0.85:
        # The depth control, and a microphone close to the cone
        thump = 1 + pick(rng, (0, 0, 1, 3)) * band(60, rng.uniform(110, 220))
        return filtered(driven, thump, (aligned(cabinet.samples),))
    return filtered(driven, band(60, log_uniform(rng, 4000, 11_000)))


def darkened(samples: np.ndarray, rng: Rng) -> np.ndarray:
    """As a bass often is on records, which leaves little of its attack."""
    return filtered(samples, 1 / np.hypot(1, (CURVE_HERTZ / log_uniform(rng, 200, 1200)) ** 2))


def chorus(samples: np.ndarray, rng: Rng) -> np.ndarray:
    steps = np.arange(len(samples))
    rate = log_uniform(rng, 0.3, 3)
    sweep = np.sin(np.float32(2 * np.pi * rate / SAMPLE_RATE) * steps.astype(np.float32))
    lag = (rng.uniform(0.008, 0.025) + rng.uniform(0.0005, 0.002) / rate**0.8 * sweep) * SAMPLE_RATE
    return samples + np.float32(rng.uniform(0.4, 1)) * read_at(samples, np.maximum(steps - lag, 0))


def delay(samples: np.ndarray, rng: Rng) -> np.ndarray:
    seconds, level, feedback = rng.uniform(0.09, 0.55), rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.5)
    echo, result = filtered(samples, band(100, log_uniform(rng, 1500, 8000))), samples.copy()
    for repeat in range(4):
        mix_in(result, echo, seconds * (repeat + 1), level * feedback**repeat)
    return result


def aligned(impulse: np.ndarray, wet: float = 1.0) -> np.ndarray:
    """An impulse response that adds no delay, mixed with the dry sound."""
    start = int(np.argmax(np.abs(impulse) > 0.3 * np.abs(impulse).max()))
    result = impulse[max(0, start - 8) :] * np.float32(wet / np.linalg.norm(impulse))
    result[0] += 1 - wet
    return result


def microphone(rng: Rng) -> np.ndarray:
    """Gains at CURVE_HERTZ, from a studio microphone to a laptop's."""
    low = pick(rng, (30, 30, 60, log_uniform(rng, 60, 250), log_uniform(rng, 100, 700)))
    high = pick(rng, (20_000, 20_000, log_uniform(rng, 3000, 11_000)))
    ripple = random_curve(rng, len(CURVE_HERTZ), rng.uniform(0, 4.5), pick(rng, (6, 12, 40)))
    return band(low, high, rng.uniform(1, 3)) * ripple


def gain_control(samples: np.ndarray, rng: Rng) -> np.ndarray:
    """A compressor, or a phone that turns up whatever is quiet."""
    block = 256
    padded = np.pad(at_unit_level(samples), (0, -len(samples) % block))
    power = (padded.reshape(-1, block) ** 2).mean(axis=1)
    pole = np.exp(-block / SAMPLE_RATE / log_uniform(rng, 0.05, 0.8))
    envelope = np.maximum(lfilter([1 - pole], [1, -pole], power), power / 3)
    gains = (envelope + log_uniform(rng, 0.002, 0.1)) ** -rng.uniform(0.2, 0.45)
    return samples * read_at(gains.astype(np.float32), np.arange(len(samples)) / block)


def hiss(rng: Rng, length: int) -> np.ndarray:
    return np.resize(coloured_noise(rng, 1 << 15, rng.uniform(-1, 0)), length)


def hum(rng: Rng, length: int) -> np.ndarray:
    """Not always at 50 or 60 Hz, since bringing a recording into tune moves its hum."""
    mains, numbers = pick(rng, (49, 50, 50, 51, 59, 60, 60, 61)), np.arange(1, 25)[:, None]
    gains = rng.lognormal(0, 1, numbers.shape) / numbers ** rng.uniform(0.5, 2.5)
    cycles = np.sin(2 * np.pi * mains * numbers * np.arange(SAMPLE_RATE) / SAMPLE_RATE, dtype="f4")
    wave = (gains * cycles).sum(axis=0)
    return np.resize((wave / wave.std()).astype(np.float32), length)


def bang(rng: Rng, length: int) -> np.ndarray:
    """A knock on the table or the microphone, far louder than the playing."""
    track = np.zeros(length, np.float32)
    envelope = np.exp(-np.arange(4096) / SAMPLE_RATE / log_uniform(rng, 0.004, 0.04))
    knock = coloured_noise(rng, 4096, rng.uniform(-1.2, 0)) * envelope.astype(np.float32)
    mix_in(track, knock, rng.uniform(0, length / SAMPLE_RATE), gain_of(rng.uniform(0, 28)))
    return track
