"""A stack of dilated convolutions over frames, which sees about ten seconds each way."""

import keras
from keras import layers, ops

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FEATURES

WIDTH = 56
DILATIONS = (1, 2, 3, 6, 12, 24, 48, 1, 4, 9, 18, 36, 72, 2, 7)


def build_network() -> keras.Model:
    """Features (batch, frames, FEATURES) to the log-probabilities of every head."""
    features = keras.Input((None, FEATURES), name="features")
    stream = layers.Dense(WIDTH)(layers.SpatialDropout1D(0.03)(features))
    for dilation in DILATIONS:
        taps = _taps(stream, dilation)
        hidden = layers.SpatialDropout1D(0.1)(layers.Dense(WIDTH, activation="relu")(taps))
        stream = stream + layers.Dense(WIDTH, kernel_initializer="zeros")(hidden)
    logits = layers.Dense(heads.FREE.stop)(layers.LayerNormalization()(stream))
    outputs = [ops.log_softmax(logits[..., head]) for head in heads.HEADS]
    return keras.Model(features, layers.Concatenate(name="classes")(outputs))


def cross_entropy(targets: keras.KerasTensor, predicted: keras.KerasTensor) -> keras.KerasTensor:
    return -ops.sum(targets * predicted, axis=-1)


def _taps(stream: keras.KerasTensor, dilation: int) -> keras.KerasTensor:
    """Each frame beside its two neighbours. Unlike Conv1D, this exports well for any length."""
    padded = layers.ZeroPadding1D(dilation)(stream)
    return layers.Concatenate()([padded[:, : -2 * dilation], stream, padded[:, 2 * dilation :]])
