"""The paper's front end and its LeNet-style network with one branch a string."""

import keras
import librosa
import numpy as np
from keras import layers, ops

from tabbot.inference.hearing.paper.slices import CLASSES, SLICE_SAMPLES, STRING_OUTPUTS
from tabbot.inference.music.constants import HOP, SAMPLE_RATE

LOWEST_NOTE = "C1"
BINS = 96
FRAMES = 1 + SLICE_SAMPLES // HOP
_FLOOR = 1e-3  # of the strongest bin
_NOISE = 0.05


def build_front_end() -> keras.Model:
    """(batch, SLICE_SAMPLES) -> (batch, BINS, FRAMES, 1): a CQT in decibels, min-max scaled.

    librosa designs the kernels and the model holds them, so that serving needs no librosa.
    """
    slices = keras.Input((SLICE_SAMPLES,), name="slices")
    signal = layers.Reshape((SLICE_SAMPLES, 1))(slices)
    hertz = librosa.cqt_frequencies(BINS, fmin=float(librosa.note_to_hz(LOWEST_NOTE)))
    power = ops.concatenate([_power(signal, octave) for octave in hertz.reshape(-1, 12)], axis=-1)
    floor = ops.max(power, axis=(1, 2), keepdims=True) * _FLOOR**2 + 1e-12
    level = ops.log(ops.maximum(power, floor))
    level -= ops.min(level, axis=(1, 2), keepdims=True)
    level /= ops.max(level, axis=(1, 2), keepdims=True) + 1e-6
    return keras.Model(slices, ops.expand_dims(ops.transpose(level, (0, 2, 1)), -1))


def _power(signal: keras.KerasTensor, hertz: np.ndarray) -> keras.KerasTensor:
    wavelets, lengths = librosa.filters.wavelet(freqs=hertz, sr=SAMPLE_RATE, pad_fft=False)
    wavelets = wavelets * np.sqrt(lengths)[:, None]
    middle = wavelets.shape[1] // 2
    reach = min(middle, SLICE_SAMPLES)  # any further, and a kernel only ever meets padding
    kept = wavelets[:, middle - reach : middle + reach]
    bank = layers.Conv1D(2 * len(hertz), 2 * reach, strides=HOP, use_bias=False, trainable=False)
    filtered = bank(layers.ZeroPadding1D(reach)(signal))
    bank.set_weights([np.vstack([kept.real, kept.imag]).T[:, None]])
    real, imaginary = ops.split(filtered * filtered, 2, axis=-1)
    return real + imaginary


def build_classifier() -> keras.Model:
    """(batch, BINS, FRAMES, 1) -> six (batch, CLASSES) softmaxes, named STRING_OUTPUTS."""
    spectrum = keras.Input((BINS, FRAMES, 1))
    trunk = keras.Sequential(
        [
            layers.GaussianNoise(_NOISE),
            layers.Conv2D(32, 3, activation="relu"),
            layers.MaxPooling2D((1, 2)),  # pooling over pitch would blur neighbouring frets
            layers.Conv2D(48, (5, 2), activation="relu"),
            layers.MaxPooling2D((1, 2)),
            layers.Flatten(),
            layers.Dropout(0.25),
            layers.Dense(128, activation="relu"),
            layers.Dropout(0.25),
        ]
    )(spectrum)
    branches = [
        layers.Dense(CLASSES, activation="softmax", name=name)(
            layers.Dense(64, activation="relu")(trunk)
        )
        for name in STRING_OUTPUTS
    ]
    return keras.Model(spectrum, branches)


def join(front_end: keras.Model, classifier: keras.Model) -> keras.Model:
    outputs = zip(STRING_OUTPUTS, classifier(front_end.output), strict=True)
    named = [layers.Identity(name=name)(output) for name, output in outputs]
    return keras.Model(front_end.input, named)
