"""Measures a sampled note's exact pitch and its string's stiffness."""

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of

_FFT = 1 << 16


def measure_string(samples: np.ndarray, midi: float) -> tuple[float, float]:
    """Fractional MIDI and B, from partials that lie at k f sqrt(1 + B k^2)."""
    sustain = samples[1000:12000]
    spectrum = np.abs(np.fft.rfft(sustain * np.hanning(len(sustain)), _FFT))
    nominal = float(hertz_of(midi)) * _FFT / SAMPLE_RATE
    fundamental, stiffness = nominal, 5e-5
    peaks = []
    for number in range(1, 24):
        expected = number * fundamental * np.sqrt(1 + stiffness * number**2)
        reach = 0.06 * fundamental + (0.02 * expected if number <= 5 else 0)
        if expected + reach > 0.42 * _FFT:
            break
        low = int(expected - reach)
        peaks.append(low + int(spectrum[low : int(expected + reach) + 1].argmax()))
        if number >= 5:
            numbers = np.arange(1, number + 1)
            weights = numbers * spectrum[peaks] ** 0.3
            slope, square = np.polyfit(numbers**2, (peaks / numbers) ** 2, 1, w=weights)
            fundamental = np.clip(np.sqrt(abs(square)), 0.98 * nominal, 1.02 * nominal)
            stiffness = np.clip(slope / square, 5e-6, 1e-3)
    return float(midi + 12 * np.log2(fundamental / nominal)), float(stiffness)
