"""Convolutions over strokes, with layers that pool what recurs at each beat or bar."""

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FEATURES, RESONANCES
from tabbot.training.networks.rhythm import clips

WIDTH = 64
DILATIONS = (1, 2, 4, None, 1, 3, None, 1)  # None: a resonance
ACCENTS = 5  # learnt signals for each cycle
REACH = 40  # strokes on each side that resonate
TEMPO_WEIGHT, STROKE_TEMPO_WEIGHT, FREE_WEIGHT = 2.0, 0.6, 0.3


class Resonance(layers.Layer):
    """How strongly each signal recurs with its cycle, and where in that cycle each stroke lies.

    Only differences of phase come out, so the network cannot tell where the cycles were started.
    """

    def call(self, signals: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
        index = ops.cast(ops.arange(ops.shape(signals)[1]), signals.dtype)
        window = ops.relu(1 - ops.abs(index[:, None] - index[None]) / REACH) / 12
        cos, sin = (ops.concatenate([one] * ACCENTS, axis=-1) for one in (cosines, sines))
        sums = ops.matmul(window[None], ops.concatenate([signals * cos, signals * sin], axis=-1))
        real, imaginary = ops.split(sums, 2, axis=-1)
        strength = ops.sqrt(real * real + imaginary * imaginary + 1e-2)
        turned_back = [real * cos + imaginary * sin, imaginary * cos - real * sin]
        return ops.concatenate([*turned_back, strength], axis=-1)


def build_network() -> keras.Model:
    """Features (batch, strokes, FEATURES) to the logits of `heads`."""
    features = keras.Input((None, FEATURES), name="features")
    present, seen = features[..., :1], features[..., : -2 * RESONANCES]
    cycles = features[..., -2 * RESONANCES : -RESONANCES], features[..., -RESONANCES:]
    stream = layers.Dense(WIDTH)(layers.SpatialDropout1D(0.08)(seen))
    for dilation in DILATIONS:
        stream = stream * present
        if dilation:
            # Unlike Conv1D, this exports well for any length.
            padded = layers.ZeroPadding1D(dilation)(stream)
            taps = [padded[:, : -2 * dilation], stream, padded[:, 2 * dilation :]]
        else:
            signals = layers.Dense(ACCENTS * RESONANCES, use_bias=False)(stream)
            taps = [stream, Resonance()(signals, *cycles)]
        hidden = layers.Dense(WIDTH, activation="relu")(layers.Concatenate()(taps))
        hidden = layers.SpatialDropout1D(0.1)(hidden)
        stream = stream + layers.Dense(WIDTH, kernel_initializer="zeros")(hidden)
    logits = layers.Dense(heads.OUTPUTS, name="logits")(layers.LayerNormalization()(stream))
    return keras.Model(features, logits)


def loss(targets: Tensor, logits: Tensor) -> Tensor:
    """The batch holds each clip at its own tempo and then at a rival one, with the same targets."""
    targets, right, rival = targets[::2], logits[::2], logits[1::2]
    present, free = targets[..., clips.PRESENT], targets[..., clips.FREE]
    places = ops.sum(targets[..., heads.PLACE] * ops.log_softmax(right[..., heads.PLACE]), axis=-1)
    lead = (right - rival)[..., heads.TEMPO] * present
    whole = ops.softplus(-ops.sum(lead, axis=1, keepdims=True) / ops.sum(present, 1, keepdims=True))
    tempo = TEMPO_WEIGHT * whole + STROKE_TEMPO_WEIGHT * ops.softplus(-lead) * present
    wrongly_free = sum(
        ops.softplus((1 - 2 * free) * one[..., heads.FREE]) for one in (right, rival)
    )
    ranked = targets[:, :1, clips.RANKED]
    return ops.mean(tempo * ranked + FREE_WEIGHT * wrongly_free * present - places)
