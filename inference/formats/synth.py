"""A plucked string and a click, in NumPy."""

from functools import lru_cache

import numpy as np

from tabbot.inference.formats.playback import glide
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.performance import Note, Technique

RATE = 24_000
LONGEST = 5 * RATE  # samples; a string has all but died by then
_BLOCK = 400
_PARTIALS = 28
# Where it is plucked, as a share of the string; how steeply the partials fall; decay a second.
_TIMBRES = {
    Instrument.GUITAR: (0.17, 1.1, 0.9),
    Instrument.BASS: (0.2, 1.0, 0.7),  # bright, since a phone cannot play its fundamental
    Instrument.UKULELE: (0.3, 1.6, 2.5),
}
_RELEASE = np.linspace(1, 0, RATE // 40, dtype=np.float32)


def pluck(note: Note, seconds: float, instrument: Instrument = Instrument.GUITAR) -> np.ndarray:
    length = min(round(seconds * RATE) + len(_RELEASE), LONGEST)
    string = _string(note.midi, Technique.PALM_MUTE in note.techniques, instrument)
    if note.bend or Technique.VIBRATO in note.techniques:
        speed = np.exp2(glide(note, np.arange(length) / RATE, seconds) / 12)
        samples = np.interp(np.cumsum(speed), np.arange(LONGEST), string, right=0)
    else:
        samples = string[:length].copy()
    samples[-len(_RELEASE) :] *= _RELEASE
    if note.techniques & {Technique.LEGATO, Technique.SLIDE}:  # no pick attack
        samples[: len(_RELEASE)] *= _RELEASE[::-1]
        samples *= 0.8
    return samples


def dead_hit(string: int) -> np.ndarray:
    seconds = np.arange(RATE // 16) / RATE
    noise = np.random.default_rng(string).standard_normal(len(seconds))
    return np.convolve(noise, np.hanning(6 + 2 * string), "same") * np.exp(-70 * seconds) / 6


def click(*, accent: bool) -> np.ndarray:
    seconds = np.arange(RATE // 20) / RATE
    hertz, level = (2000, 2.4) if accent else (1500, 1.6)
    return level * np.sin(2 * np.pi * hertz * seconds) * np.exp(-110 * seconds)


@lru_cache(maxsize=64)
def _string(midi: int, muted: bool, instrument: Instrument) -> np.ndarray:
    """Decaying partials. Each is a complex exponential, so their sum is one matrix product."""
    pluck_point, slope, damping = _TIMBRES[instrument]
    fundamental = float(hertz_of(midi))
    number = np.arange(1, min(_PARTIALS, int(0.3 * RATE / fundamental)) + 1)
    hertz = fundamental * number * np.sqrt(1 + 2e-5 * (number**2 - 1))
    level = np.sin(np.pi * pluck_point * number) / number**slope
    decay = (damping + hertz / 550) * (7 if muted else 1)
    step = (2j * np.pi * hertz - decay) / RATE
    blocks = np.exp(np.outer(np.arange(0, LONGEST, _BLOCK), step)) * level / np.linalg.norm(level)
    within = np.exp(np.outer(step, np.arange(_BLOCK)))
    return (blocks @ within).imag.astype(np.float32).ravel()
