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
_DECIMATED_SEMITONES = 60  # up to 1.7 kHz, where nearly all the kernels' length is


class FilterBank(keras.layers.Layer):
    """Applies (length, count) kernels every `hop` samples, centred on the sample.

    The signal is folded into rows, which turns a long one-channel convolution into the short,
    wide one that every back end runs as a matrix product.
    """

    def __init__(self, kernels: np.ndarray, hop: int) -> None:
        super().__init__(dtype="float32")
        self.row = min(hop, 128)
        self.stride = hop // self.row
        self.reach = -(-len(kernels) // (2 * self.row))
        padding = self.reach * self.row - len(kernels) // 2
        padded = np.pad(kernels, ((padding, padding), (0, 0))).astype(np.float32)
        self.kernels = padded.reshape(2 * self.reach, self.row, -1)

    def call(self, signal: keras.KerasTensor) -> keras.KerasTensor:
        rows = ops.reshape(signal, (ops.shape(signal)[0], -1, self.row))
        rows = ops.pad(rows, ((0, 0), (self.reach, self.reach - 1), (0, 0)))
        return ops.conv(rows, ops.convert_to_tensor(self.kernels), strides=self.stride)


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
        return ops.reshape(level, (ops.shape(power)[0], -1, SEMITONES, CHANNELS))


def log_cqt(audio: keras.KerasTensor) -> keras.KerasTensor:
    """(batch, samples) at unit level -> (batch, frames, SEMITONES, CHANNELS)."""
    decimated = FilterBank(_decimator(outputs=8), 8 * _DECIMATION)(audio)
    decimated = keras.layers.Reshape((-1,), dtype="float32")(decimated)
    octaves = []
    for first in range(0, SEMITONES, 12):
        semitones = LOWEST_SEMITONE + np.arange(first, min(first + 12, SEMITONES))
        signal, step = (decimated, _DECIMATION) if first < _DECIMATED_SEMITONES else (audio, 1)
        octaves.append(FilterBank(_wavelets(semitones, step), HOP // step)(signal))
    return _LogMagnitude()(octaves)


def _decimator(outputs: int) -> np.ndarray:
    """Shifted copies of one low-pass filter, giving several output samples a step."""
    taps = firwin(49, 1 / _DECIMATION, window=("kaiser", 7.0))
    kernels = np.zeros((128, outputs))
    for output in range(outputs):
        start = 64 + output * _DECIMATION - len(taps) // 2
        kernels[start : start + len(taps), output] = taps
    return kernels


def _wavelets(semitones: np.ndarray, step: int) -> np.ndarray:
    """Hann kernels for audio decimated by `step`: all the real parts, then the imaginary."""
    midi = semitones[:, None] + np.array([-1, 0, 1, 0]) / BINS_PER_SEMITONE
    hertz = hertz_of(midi)
    ratio = 2 ** (2 / (12 * BINS_PER_SEMITONE))
    lengths = SAMPLE_RATE / (hertz * (ratio - 1) / (ratio + 1) + GAMMA)
    lengths[:, -1] = np.minimum(lengths[:, -1] / BINS_PER_SEMITONE, BRIEF_WINDOW)
    hertz, lengths = hertz.ravel(), lengths.ravel()
    half = int(lengths.max() / 2 / step)
    offsets = np.arange(-half, half)[:, None] * step
    windows = np.cos(np.pi * offsets / lengths) ** 2 * (np.abs(offsets) < lengths / 2)
    windows *= np.sqrt(lengths) / windows.sum(axis=0)
    phases = 2 * np.pi * hertz * offsets / SAMPLE_RATE
    return np.hstack([windows * np.cos(phases), windows * np.sin(phases)])
