"""The song network. Its harmony branch treats all twelve roots alike; its pulse branch listens
for some ten seconds to the attacks and to where the harmony changes.
"""

from collections.abc import Sequence

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops

from tabbot.inference.hearing.heads import CHORD_QUALITIES, CHORD_STRIDE
from tabbot.inference.hearing.song_heads import OUTPUTS, PLAYERS
from tabbot.training.networks.multitask.frontend import LOWEST_SEMITONE
from tabbot.training.networks.song.frontend import ATTACK_FEATURES, PITCHES, features

_NOTES = 60  # semitones, from the lowest C of a bass guitar's range, that may be fundamentals
_LOWEST_NOTE = 24
_PARTIALS = (-12, 0, 12, 19, 24, 28)  # semitones from a fundamental
_REGISTERS = 6
_KEY_STEPS = 65  # six seconds, which hint at the key
_HARMONY_DILATIONS = (1, 2, 4, 8, 16, 1)
_PULSE_DILATIONS = (1, 3, 9, 27, 2, 6, 18, 1)  # at half the frame rate


def build_network(width: int, frames: int | None = None) -> keras.Model:
    """From the front end's features to OUTPUTS."""
    pitches = keras.Input((frames and frames // CHORD_STRIDE, PITCHES, 3), name="pitches")
    attacks = keras.Input((frames, ATTACK_FEATURES), name="attacks")
    notes = _notes(pitches)
    roots = _harmony(notes, width)
    strokes = layers.Conv1D(width, 5, padding="same", activation="relu")(attacks)
    strokes = layers.Conv1D(width, 4, strides=2, padding="same")(strokes)
    outputs = {
        "events": _pulse(strokes, roots, width),
        "chords": _chords(roots),
        "bass": layers.Reshape((-1, 12))(layers.Dense(1)(roots)),
        "players": _players(pitches, notes, strokes, width),
    }
    named = {n: layers.Activation(None, name=n, dtype="float32")(outputs[n]) for n in OUTPUTS}
    return keras.Model({"pitches": pitches, "attacks": attacks}, list(named.values()))


def with_front_end(
    network: keras.Model, outputs: Sequence[str], samples: int | None = None
) -> keras.Model:
    """From audio to those outputs, without the layers that they do not need."""
    audio = keras.Input((samples,), name="audio")
    pruned = keras.Model(network.input, {name: network.get_layer(name).output for name in outputs})
    logits = pruned(dict(zip(("pitches", "attacks"), features(audio), strict=True)))
    return keras.Model(audio, [layers.Activation(None, name=n)(logits[n]) for n in outputs])


def _notes(pitches: Tensor) -> Tensor:
    """(batch, steps, _NOTES, _REGISTERS): how each fundamental sounds, judged by its partials."""
    peaks = layers.Conv2D(4, (1, 3), padding="same", activation="relu")(pitches)
    semitones = np.arange(_NOTES)[:, None] + _LOWEST_NOTE - LOWEST_SEMITONE + np.array(_PARTIALS)
    stacked = _Gather(semitones, 4)(peaks)
    hidden = layers.Dense(16)(stacked)
    hidden = layers.ReLU()(_PitchBias()(hidden))
    return layers.Conv2D(_REGISTERS, (3, 1), padding="same", activation="relu")(hidden)


def _harmony(notes: Tensor, width: int) -> Tensor:
    """(batch, steps, 12 roots from C, width)."""
    chroma = ops.sum(layers.Reshape((-1, _NOTES // 12, 12, _REGISTERS))(notes), axis=2) / 2
    key = layers.AveragePooling2D((_KEY_STEPS, 1), 1, "same")(chroma[..., :2])
    intervals = (np.arange(12)[:, None] + np.arange(12)) % 12
    x = _Gather(intervals, _REGISTERS + 2)(layers.Concatenate()([chroma, key]))
    x = layers.Dense(width)(x)
    for rate in _HARMONY_DILATIONS:
        change = layers.Conv2D(
            width, (3, 1), padding="same", dilation_rate=(rate, 1), kernel_initializer=_small()
        )
        x = x + change(layers.ReLU()(x))
    return layers.ReLU()(x)


def _chords(roots: Tensor) -> Tensor:
    """In the order of `heads.CHORDS`."""
    qualities = layers.Permute((1, 3, 2))(layers.Dense(len(CHORD_QUALITIES))(roots))
    none = layers.Dense(1)(ops.mean(roots, axis=2))
    return layers.Concatenate()([none, layers.Reshape((-1, 12 * len(CHORD_QUALITIES)))(qualities)])


def _pulse(strokes: Tensor, roots: Tensor, width: int) -> Tensor:
    """(batch, frames, 2) logits of beats and downbeats."""
    changes = ops.max(layers.Dense(8)(roots), axis=2)
    changes = layers.Reshape((-1, width))(layers.Conv1D(2 * width, 3, padding="same")(changes))
    x = layers.Reshape((-1, 1, width))(strokes + changes)
    for rate in _PULSE_DILATIONS:
        heard = layers.Conv2D(width, (5, 1), padding="same", dilation_rate=(rate, 1))(x)
        x = x + layers.Dense(width, kernel_initializer=_small())(layers.ReLU()(heard))
    rare = keras.initializers.Constant(-2.5)
    logits = layers.Dense(4, kernel_initializer=_small(), bias_initializer=rare)(x)
    return layers.Reshape((-1, 2))(logits)


def _players(pitches: Tensor, notes: Tensor, strokes: Tensor, width: int) -> Tensor:
    """From a second and a half at most, so that a short excerpt is judged as a whole song is."""
    partials = layers.Conv2D(12, (5, 3), (1, 3), "same", activation="relu")(pitches[:, :, :72])
    octaves = layers.AveragePooling2D((1, 4))(partials), layers.MaxPooling2D((1, 6))(notes)
    heard = [layers.Reshape((-1, x.shape[2] * x.shape[3]))(x) for x in octaves]
    heard.append(layers.Reshape((-1, 2 * width))(layers.ReLU()(strokes)))
    x = layers.Dense(width, activation="relu")(layers.Concatenate()(heard))
    x = layers.Conv1D(width, 3, padding="same", activation="relu")(x)
    x = layers.Dense(width, activation="relu")(layers.AveragePooling1D(11, 1, padding="same")(x))
    return layers.Dense(len(PLAYERS))(x)


def _small() -> keras.Initializer:
    """Residual branches start near zero, in place of normalisation layers, which are slow."""
    return keras.initializers.VarianceScaling(0.2)


class _Gather(layers.Layer):
    """(..., rows, channels) -> (..., len(table), columns * channels), of the rows in a table.

    Rows out of range give zeros. It is a matrix product, whose gradient is far quicker.
    """

    def __init__(self, table: np.ndarray, channels: int) -> None:
        super().__init__()
        self.table, self.channels = table, channels

    def call(self, x: Tensor) -> Tensor:
        chosen = self.table.ravel()[:, None] == np.arange(x.shape[2])
        matrix = ops.cast(chosen.T.astype(np.float32), x.dtype)
        picked = ops.swapaxes(ops.matmul(ops.swapaxes(x, 2, 3), matrix), 2, 3)
        width = self.table.shape[1] * self.channels
        return ops.reshape(picked, (ops.shape(x)[0], -1, len(self.table), width))


class _PitchBias(layers.Layer):
    """Tells a layer that is the same at every pitch which register it is in."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.bias = self.add_weight((_NOTES // 6, shape[3]), "zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        return x + ops.repeat(ops.cast(self.bias, x.dtype), 6, axis=0)
