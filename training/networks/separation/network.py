"""The separation network. It cuts the spectrum into bands, and mixes along time and across them.

Nearly all of it is wide matrix products, which a CPU runs several times faster than the thin
convolutions of a U-Net.
"""

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops

from tabbot.inference.hearing.separation.spectrum import BINS, FINE_BINS, POOLED_BINS, ROWS

PARTS = ("guitar", "bass")
_PATCH = (2, 8)  # frames and rows
_BANDS = ROWS // _PATCH[1]
_DILATIONS = (1, 2, 4, 8, 16, 1)
_SUMMARY = 8  # channels of each band that the others hear


def build_network(width: int, frames: int) -> keras.Model:
    """(batch, frames, 2, BINS) from `spectrum.as_input` -> masks (batch, 2 PARTS, frames, ROWS)."""
    spectrum = keras.Input((frames, 2, BINS), name="spectrum")
    patches = _Patches(dtype="float32")(spectrum)
    x = layers.EinsumDense("btfi,io->btfo", (None, _BANDS, width), bias_axes="fo")(patches)
    for rate in _DILATIONS:
        local = layers.Conv2D(width, (3, 1), padding="same", dilation_rate=(rate, 1))(x)
        local = layers.ReLU()(local + _across_bands(x, width))
        x = x + layers.Dense(width, kernel_initializer=_small())(local)
    logits = layers.Dense(len(PARTS) * _PATCH[0] * _PATCH[1], kernel_initializer=_small())(x)
    logits = layers.Reshape((-1, _BANDS, len(PARTS), *_PATCH))(logits)
    logits = layers.Reshape((len(PARTS), -1, ROWS))(layers.Permute((3, 1, 4, 2, 5))(logits))
    return keras.Model(
        spectrum, layers.Activation("sigmoid", name="masks", dtype="float32")(logits)
    )


def _across_bands(x: Tensor, width: int) -> Tensor:
    """What the whole frame says about each band: a partial belongs with the others of its note."""
    summary = layers.Reshape((-1, _BANDS * _SUMMARY))(layers.Dense(_SUMMARY)(x))
    hidden = layers.Dense(4 * width, activation="relu")(summary)
    news = layers.Reshape((-1, _BANDS, _SUMMARY))(layers.Dense(_BANDS * _SUMMARY)(hidden))
    return layers.Dense(width, use_bias=False)(news)


def _small() -> keras.Initializer:
    return keras.initializers.VarianceScaling(0.15)


class _Patches(layers.Layer):
    """Each row's level, and how steadily its phase turns: a string's does, unlike a voice's."""

    def call(self, spectrum: Tensor) -> Tensor:
        frames = spectrum.shape[1]
        power = ops.sum(spectrum * spectrum, axis=2)
        coarse = ops.reshape(power[..., FINE_BINS:], (-1, frames, ROWS - FINE_BINS, POOLED_BINS))
        power = ops.concatenate([power[..., :FINE_BINS], ops.mean(coarse, axis=3)], axis=2)
        level = ops.log(power + 1e-7) / 4 + 2
        real, imaginary = (spectrum[:, :, part, :FINE_BINS] for part in range(2))
        real_before, imaginary_before = _shifted(real, 1), _shifted(imaginary, 1)
        turn = (
            real * real_before + imaginary * imaginary_before,
            imaginary * real_before - real * imaginary_before,
        )
        size = ops.sqrt(turn[0] ** 2 + turn[1] ** 2) + 1e-9
        cosine, sine = turn[0] / size, turn[1] / size
        features = [level]
        for reach in (1, 3):
            drift = [_shifted(x, reach) - _shifted(x, -reach) for x in (cosine, sine)]
            unsteadiness = ops.log(drift[0] ** 2 + drift[1] ** 2 + 2e-3) / 3 + 0.5
            features.append(ops.pad(unsteadiness, ((0, 0), (0, 0), (0, ROWS - FINE_BINS))))
        shape = (-1, frames // _PATCH[0], _PATCH[0] * len(features), _BANDS, _PATCH[1])
        patches = ops.swapaxes(ops.reshape(ops.stack(features, axis=2), shape), 2, 3)
        return ops.reshape(patches, (-1, shape[1], _BANDS, shape[2] * shape[4]))


def _shifted(x: Tensor, frames: int) -> Tensor:
    """Later by so many frames."""
    padded = ops.pad(x, ((0, 0), (max(frames, 0), max(-frames, 0)), (0, 0)))
    return padded[:, max(-frames, 0) :][:, : x.shape[1]]
