"""How far a recording is from concert pitch."""

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE

_FRAME = 4096
_WINDOW = np.hanning(_FRAME).astype(np.float32)
_FRAMES_HEARD = 40
_BINS = slice(15, 280)  # 80 to 1,500 Hz: higher partials are stretched sharp
_HUM = np.outer((50, 60), range(2, 7)).ravel()  # Hz, and far from the pitches of a tuned guitar
_HUM_WIDTH = 0.6
_LEAST_AGREEMENT = 0.2  # noise and speech have peaks at every pitch
_CHANCE_AGREEMENT = 0.8  # the few peaks of one frame can agree by accident


def cents_off(samples: np.ndarray) -> float:
    """From -50 to 50: the circular mean of where spectral peaks fall between semitones."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    loudest = np.argsort(np.einsum("ij,ij->i", frames, frames))[::-1][: 3 * _FRAMES_HEARD]
    frames = frames[loudest[:: 1 + len(loudest) // (_FRAMES_HEARD + 1)]]
    spectra = np.fft.rfft(frames * _WINDOW, norm="forward")  # unscaled, it would work in float64
    spectra = np.abs(spectra[:, _BINS]) * _FRAME + 1e-12
    below, centre, above = spectra[:, :-2], spectra[:, 1:-1], spectra[:, 2:]
    prominent = centre > 0.1 * spectra.max(axis=1, keepdims=True, initial=0)
    peaks = np.nonzero((centre > below) & (centre > above) & prominent)
    low, top, high = np.log(below[peaks]), np.log(centre[peaks]), np.log(above[peaks])
    bins = _BINS.start + 1 + peaks[1] + (low - high) / (2 * (low - 2 * top + high) - 1e-9)
    hertz = bins * SAMPLE_RATE / _FRAME
    semitones = 12 * np.log2(hertz / 440)
    hum = (np.abs(hertz[:, None] - _HUM) < _HUM_WIDTH).any(axis=1)
    weights = np.sqrt(centre[peaks]) * ~hum
    mean = np.sum(weights * np.exp(2j * np.pi * semitones)) / (weights.sum() + 1e-12)
    needed = max(_LEAST_AGREEMENT, _CHANCE_AGREEMENT / np.sqrt(max(len(frames), 1)))
    return float(np.angle(mean) / (2 * np.pi) * 100) if abs(mean) > needed else 0.0
