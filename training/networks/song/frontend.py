"""What the song network is shown, as fixed layers: a slow CQT, and the attacks in each band."""

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops

from tabbot.inference.hearing.heads import CHORD_STRIDE
from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.training.networks.multitask.frontend import SEMITONES, FilterBank, log_cqt

PITCHES = 84  # semitones from the CQT's lowest
_PITCH_BANDS = 15
_NOISE_BANDS = 14
_WINDOW = 256  # of the short transform, which catches what falls between the CQT's treble kernels
ATTACK_FEATURES = 3 * _PITCH_BANDS + 2 * _NOISE_BANDS


def features(audio: Tensor) -> tuple[Tensor, Tensor]:
    """(batch, samples) at unit level -> pitches and attacks.

    Pitches are (batch, steps, PITCHES, 3), and attacks (batch, frames, ATTACK_FEATURES).
    """
    cqt = log_cqt(audio)
    pitches = layers.AveragePooling2D((CHORD_STRIDE, 1), dtype="float32")(
        layers.ZeroPadding2D(((CHORD_STRIDE // 2, 0), (0, 0)), dtype="float32")(cqt)
    )
    spectra = FilterBank(_fourier_kernels(), _WINDOW // 2)(audio)
    return pitches[:, :, :PITCHES, :3], _Attacks(dtype="float32")([cqt, spectra])


class _Attacks(keras.layers.Layer):
    """Levels and their rises, pooled so widely that little of the timbre and key is left."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        cqt, spectra = inputs
        pooling = np.eye(_PITCH_BANDS).repeat(SEMITONES // _PITCH_BANDS, axis=0) / 6
        tonal, brief = ops.maximum(cqt[..., 1], -0.6), ops.maximum(cqt[..., 3], -0.6)
        pitched = [tonal, 6 * _rise(tonal, 2), 6 * _rise(brief, 1)]
        power = ops.matmul(spectra * spectra, _band_weights())
        power = ops.average_pool(ops.pad(power, ((0, 0), (2, 0), (0, 0))), 2 * HOP // _WINDOW)
        level = ops.log(power + 1e-4) / 5 + 0.5
        pooled = [ops.matmul(x, pooling.astype(np.float32)) for x in pitched]
        return ops.concatenate([*pooled, level, 4 * _rise(level, 1)], axis=-1)


def _rise(levels: Tensor, frames: int) -> Tensor:
    before = ops.concatenate([levels[:, :frames], levels[:, :-frames]], axis=1)
    return ops.relu(levels - before)


def _fourier_kernels() -> np.ndarray:
    """Every other bin, since the bands are wide."""
    phases = 2 * np.pi * np.outer(np.arange(_WINDOW), np.arange(1, _WINDOW // 2, 2)) / _WINDOW
    return np.hanning(_WINDOW)[:, None] * np.hstack([np.cos(phases), np.sin(phases)]) / 10


def _band_weights() -> np.ndarray:
    hertz = np.arange(1, _WINDOW // 2, 2) * SAMPLE_RATE / _WINDOW
    mel = np.log1p(hertz / 700)
    places = (mel - mel[0]) / (mel[-1] - mel[0]) * (_NOISE_BANDS - 1)
    weights = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(_NOISE_BANDS)))
    return np.tile(weights / weights.sum(axis=0), (2, 1)).astype(np.float32)
