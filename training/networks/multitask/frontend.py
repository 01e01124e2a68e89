"""The CQT, as fixed layers of the model, so that training and serving cannot disagree."""

import keras
import numpy as np
from keras import ops
from scipy.signal import firwin

from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of

LOWEST_SEMITONE = 33
SEMITONES = 90
BINS_PER_SEMITONE = 3
GAMMA = 3.4  # shortens the bass windows, as in librosa.vqt
BRIEF_WINDOW = 1024  # a fourth, brief kernel a semitone separates fast repeats of a low note
CHANNELS = BINS_PER_SEMITONE + 1
SETTINGS = {
    "sample_rate": SAMPLE_RATE,
    "hop": HOP,
    "lowest_midi": LOWEST_SEMITONE,
    "bins_per_octave": 12 * BINS_PER_SEMITONE,
    "bins": SEMITONES * BINS_PER_SEMITONE,
    "gamma": GAMMA,
}

_DECIMATION = 4
# The audio is decimated once for the octaves under each of these, and its kernels shorten as much.
_DECIMATED_UNDER = (93, 69)
_DECIMATED_AT_ONCE = 16  # samples; ONNX Runtime pads fewer channels to this many
_ROW = 32


class FilterBank(keras.layers.Layer):
    """Applies (length, count) kernels every `hop` samples, centred on the sample.

    The signal is folded into rows, which turns a long one-channel convolution into the short,
    wide one that every back end runs as a matrix product.
    """

    def __init__(self, kernels: np.ndarray, hop: int) -> None:
        super().__init__(dtype="float32")
        self.stride = hop // _ROW
        reach = -(-len(kernels) // (2 * _ROW))
        padding = reach * _ROW - len(kernels) // 2
        rows = np.pad(kernels, ((padding, padding), (0, 0))).reshape(2 * reach, _ROW, -1)
        first, last = np.flatnonzero(rows.any(axis=(1, 2)))[[0, -1]].tolist()
        self.kernels = rows[None, first : last + 1].astype(np.float32)
        self.padding = reach - first, last - reach

    def call(self, signal: keras.KerasTensor) -> keras.KerasTensor:
        # In two dimensions, the exporter joins the padding to the convolution.
        rows = ops.reshape(signal, (ops.shape(signal)[0], 1, -1, _ROW))
        rows = ops.pad(rows, ((0, 0), (0, 0), self.padding, (0, 0)))
        filtered = ops.conv(rows, ops.convert_to_tensor(self.kernels), (1, self.stride))
        return ops.squeeze(filtered, 1)


class _LogMagnitude(keras.layers.Layer):
    def __init__(self) -> None:
        super().__init__(dtype="float32")

    def call(self, octaves: list[keras.KerasTensor]) -> keras.KerasTensor:
        powers = []
        for octave in octaves:
            real, imaginary = ops.split(octave * octave, 2, axis=-1)
            powers.append(real + imaginary)
        power = ops.concatenate(powers, axis=-1)
        level = ops.log(ops.sqrt(power) + 0.01) / 2.5 + 0.4
        return ops.reshape(level, (ops.shape(power)[0], -1, power.shape[-1] // CHANNELS, CHANNELS))


def log_cqt(
    audio: keras.KerasTensor,
    semitones: range = range(LOWEST_SEMITONE, LOWEST_SEMITONE + SEMITONES),
    brief_window: int = BRIEF_WINDOW,
) -> keras.KerasTensor:
    """(batch, samples) at unit level -> (batch, frames, semitones, CHANNELS)."""
    signals = [audio]
    for _ in _DECIMATED_UNDER:
        blocks = FilterBank(_decimator(), _DECIMATED_AT_ONCE * _DECIMATION)(signals[-1])
        signals.append(keras.layers.Reshape((-1,), dtype="float32")(blocks))
    octaves = []
    for first in range(0, len(semitones), 12):
        octave = np.array(semitones[first : first + 12])
        times = sum(semitones[first] < limit for limit in _DECIMATED_UNDER)
        step = _DECIMATION**times
        kernels = _wavelets(octave, step, brief_window)
        octaves.append(FilterBank(kernels, HOP // step)(signals[times]))
    return _LogMagnitude()(octaves)


def _decimator() -> np.ndarray:
    """Shifted copies of one low-pass filter, giving several output samples a step."""
    taps = firwin(49, 1 / _DECIMATION, window=("kaiser", 7.0))
    centre = _DECIMATED_AT_ONCE * _DECIMATION + len(taps)
    kernels = np.zeros((2 * centre, _DECIMATED_AT_ONCE))
    for output in range(_DECIMATED_AT_ONCE):
        start = centre + output * _DECIMATION - len(taps) // 2
        kernels[start : start + len(taps), output] = taps
    return kernels


def _wavelets(semitones: np.ndarray, step: int, brief_window: int) -> np.ndarray:
    """Hann kernels for audio decimated by `step`: all the real parts, then the imaginary."""
    midi = semitones[:, None] + np.array([-1, 0, 1, 0]) / BINS_PER_SEMITONE
    hertz = hertz_of(midi)
    ratio = 2 ** (2 / (12 * BINS_PER_SEMITONE))
    lengths = SAMPLE_RATE / (hertz * (ratio - 1) / (ratio + 1) + GAMMA)
    lengths[:, -1] = np.minimum(lengths[:, -1] / BINS_PER_SEMITONE, brief_window)
    hertz, lengths = hertz.ravel(), lengths.ravel()
    half = int(lengths.max() / 2 / step)
    offsets = np.arange(-half, half)[:, None] * step
    windows = np.cos(np.pi * offsets / lengths) ** 2 * (np.abs(offsets) < lengths / 2)
    windows *= np.sqrt(lengths) / windows.sum(axis=0)
    phases = 2 * np.pi * hertz * offsets / SAMPLE_RATE
    return np.hstack([windows * np.cos(phases), windows * np.sin(phases)])
