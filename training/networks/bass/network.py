"""The bass network. It hears an octave lower than the note network, and one note at a time.

In a mix a guitar hides a bass's upper partials, so its fundamental is the cue that is left.
"""

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops

from tabbot.inference.hearing.bass_line import OUTPUTS, PITCHES
from tabbot.training.networks.multitask.frontend import log_cqt
from tabbot.training.networks.multitask.pitch_layers import stack_harmonics, with_pitch_bias

SEMITONES = range(21, 93)
HEAD_LAYER = "scores"
_BRIEF_WINDOW = 2048  # samples, which still parts the partials of a low E
_HARMONICS = (-12, -7, -5, -1, 0, 1, 7, 12, 19, 24, 28, 31, 34, 36)
_STRIDE = 2  # frames to a step
_DILATIONS = (1, 2, 4, 8, 1, 16)
_PARTIAL_WIDTH = 16
_SUMMARY = 4  # channels of each pitch that the others hear


def build_network(width: int, samples: int | None = None) -> keras.Model:
    """(batch, samples) audio at unit level -> the outputs of `hearing.bass_line`."""
    audio = keras.Input((samples,), name="audio")
    partials = layers.Conv2D(
        _PARTIAL_WIDTH, (6, 1), strides=(_STRIDE, 1), padding="same", activation="relu"
    )(log_cqt(audio, SEMITONES, _BRIEF_WINDOW))
    x = layers.Conv2D(width, 1)(stack_harmonics(partials, _HARMONICS, PITCHES, SEMITONES.start))
    x = layers.ReLU()(with_pitch_bias(x))
    for rate in _DILATIONS:
        local = layers.Conv2D(width, (3, 1), padding="same", dilation_rate=(rate, 1))(x)
        local = layers.ReLU()(local + _across_pitches(x, width))
        small = keras.initializers.VarianceScaling(0.3)
        x = x + layers.Conv2D(width, 1, kernel_initializer=small)(local)
    scores = layers.Dense(2 * _STRIDE, dtype="float32", name=HEAD_LAYER)(x)
    for layer in (
        layers.Reshape((-1, len(PITCHES), _STRIDE, 2), dtype="float32"),
        layers.Permute((1, 3, 2, 4), dtype="float32"),
        layers.Reshape((-1, len(PITCHES), 2), dtype="float32"),
    ):
        scores = layer(scores)
    return keras.Model(audio, _outputs(scores))


def _across_pitches(x: Tensor, width: int) -> Tensor:
    """What the whole frame says about each pitch: only one of them is the bass's."""
    size = len(PITCHES) * _SUMMARY
    summary = layers.Reshape((-1, 1, size))(layers.Conv2D(_SUMMARY, 1)(x))
    news = layers.Conv2D(size, 1)(layers.Conv2D(3 * width, 1, activation="relu")(summary))
    news = layers.Reshape((-1, len(PITCHES), _SUMMARY))(news)
    return layers.Conv2D(width, 1, use_bias=False)(news)


def _outputs(scores: Tensor) -> list[Tensor]:
    """An attack is judged at each pitch, and counts as far as that pitch is believed."""
    pitches = ops.pad(scores[..., 0] - 3, ((0, 0), (0, 0), (0, 1)))
    beliefs = ops.expand_dims(ops.softmax(scores[..., 0]), -1)
    attacks = ops.sum(beliefs * scores[..., 1:], axis=2) - 3
    return [
        layers.Identity(name=name, dtype="float32")(output)
        for name, output in zip(OUTPUTS, (pitches, attacks), strict=True)
    ]
