"""The default model: a multitask CNN over time x pitch with a slower, wider middle."""

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops

from tabbot.inference.hearing import heads
from tabbot.inference.hearing.heads import CHORD_QUALITIES
from tabbot.inference.music.constants import LOWEST_MIDI, PITCHES
from tabbot.training.networks.multitask.frontend import (
    CHANNELS,
    LOWEST_SEMITONE,
    SEMITONES,
    log_cqt,
)
from tabbot.training.networks.multitask.pitch_layers import stack_harmonics, with_pitch_bias

# Semitones from a pitch to what explains it: the notes it could be a partial of, then its partials.
HARMONICS = (-19, -12, -7, 0, 7, 12, 19, 24, 28, 31, 34, 36)
# How far these are stretched tells the string, since each string has its own stiffness.
HIGH_HARMONICS = (38, 40, 42, 43, 44, 45, 46, 47, 48, 49, 50)
_CONTEXT_WIDTH = 192
_HARMONY_WIDTH = 48
_ATTACK_WIDTH = 24
_SOURCE_WIDTH = 32
HEAD_LAYERS = ("note_logits", "event_logits", "source_logits")
_REGISTERS = (40, 48, 57, 69)  # MIDI centres: the same pitch class means more in the bass


def build_network(width: int = 32, samples: int | None = None) -> keras.Model:
    """(batch, samples) audio at unit level -> the outputs of `hearing.heads`.

    Any whole number of chord steps will do for `samples`; None leaves it free.
    """
    audio = keras.Input((samples,), name="audio")
    spectrum = _RandomEqualiser()(log_cqt(audio))
    partials = _unit(_unit(spectrum, 16, (3, 3)), 16, (3, 1))

    few = _unit(partials, 8, 1)
    fast = _unit(_stack(few, HARMONICS), width, 1, bias_by_pitch=True)
    fast = layers.add([fast, _attacks(few, width)])
    for dilation in ((1, 1), (1, 12)):
        fast = _residual(fast, dilation)

    stride = (heads.CHORD_STRIDE, 1)
    steady = _stack(_unit(partials, 12, stride, strides=stride), HARMONICS + HIGH_HARMONICS)
    slow = layers.add(
        [
            _unit(steady, 2 * width, 1, bias_by_pitch=True),
            _unit(fast, 2 * width, stride, strides=stride),
        ]
    )
    for dilation in ((1, 1), (2, 12)):
        slow = _residual(slow, dilation)
    local, context = slow, _context(slow)
    spread = layers.Reshape((-1, PITCHES, 8))(layers.Dense(PITCHES * 8)(context))
    slow = layers.add([slow, _unit(spread, 2 * width, 1)])
    for dilation in ((1, 7), (4, 5)):
        slow = _residual(slow, dilation)

    fast = layers.add([fast, layers.Conv2DTranspose(width, stride, strides=stride)(slow)])
    for dilation in ((2, 12), (1, 1)):
        fast = _residual(fast, dilation)

    rare = keras.initializers.Constant(-4.0)
    notes = layers.Conv2D(
        heads.NOTE_CHANNELS, 1, bias_initializer=_note_bias, dtype="float32", name="note_logits"
    )(fast)
    events = layers.Dense(
        heads.CHORD_STRIDE * heads.EVENT_CHANNELS, bias_initializer=rare, name="event_logits"
    )
    outputs = (
        notes,
        layers.Reshape((-1, heads.EVENT_CHANNELS))(events(context)),
        *_harmony(notes, local),
        _sources(slow, local, context),
    )
    named = [
        layers.Identity(name=name, dtype="float32")(output)
        for name, output in zip(heads.OUTPUTS, outputs, strict=True)
    ]
    return keras.Model(audio, named)


def _note_bias(shape: tuple[int], dtype: str | None = None) -> Tensor:
    bias = np.zeros(shape)
    bias[[heads.ONSET, heads.SOUNDING]] = -5.0, -3.0
    return ops.convert_to_tensor(bias, dtype)


def _unit(
    x: Tensor,
    channels: int,
    kernel: int | tuple[int, int],
    *,
    bias_by_pitch: bool = False,
    **options: tuple[int, int],
) -> Tensor:
    x = layers.Conv2D(channels, kernel, padding="same", use_bias=False, **options)(x)
    x = layers.BatchNormalization(momentum=0.95)(x)
    return layers.ReLU()(with_pitch_bias(x) if bias_by_pitch else x)


def _residual(x: Tensor, dilation: tuple[int, int]) -> Tensor:
    return layers.add([x, _unit(x, x.shape[-1], 3, dilation_rate=dilation)])


def _stack(x: Tensor, intervals: tuple[int, ...]) -> Tensor:
    return stack_harmonics(x, intervals, range(LOWEST_MIDI, LOWEST_MIDI + PITCHES), LOWEST_SEMITONE)


def _attacks(x: Tensor, width: int) -> Tensor:
    """What the whole spectrum does at each moment, offered to every pitch.

    An amp flattens a note's own attack, which leaves the pick's noise between the partials.
    """
    x = layers.Reshape((-1, 1, SEMITONES * x.shape[-1]))(x)
    x = layers.Conv2D(_ATTACK_WIDTH, 1, activation="relu", name="attack_bands")(x)
    x = layers.Conv2D(_ATTACK_WIDTH, (5, 1), padding="same", activation="relu", name="attacks")(x)
    return layers.Conv2D(width, 1, kernel_initializer="zeros", name="attack_features")(x)


def _sources(late: Tensor, early: Tensor, context: Tensor) -> Tensor:
    """Whose each pitch is, from its own timbre and from all that sounds around it."""
    own = layers.Conv2D(_SOURCE_WIDTH, 1, name="source_timbre")(layers.concatenate([late, early]))
    around = layers.Dense(_SOURCE_WIDTH, name="source_context")(context)
    x = layers.add([own, layers.Reshape((-1, 1, _SOURCE_WIDTH))(around)])
    x = layers.ReLU()(with_pitch_bias(layers.Rescaling(0.3)(x), "source_range"))
    return layers.Conv2D(len(heads.SOURCES), 1, dtype="float32", name="source_logits")(x)


def _context(x: Tensor) -> Tensor:
    """Sees every pitch over several seconds: the harmony, the hand's position, the instrument."""
    x = layers.Reshape((-1, 1, PITCHES * 8))(_unit(x, 8, 1))
    x = _unit(x, _CONTEXT_WIDTH, 1)
    for dilation in (1, 2, 4, 8, 16, 1):
        dropped = layers.SpatialDropout2D(0.1)(x)
        x = layers.add([x, _unit(dropped, _CONTEXT_WIDTH, (3, 1), dilation_rate=(dilation, 1))])
    return layers.Reshape((-1, _CONTEXT_WIDTH))(x)


def _harmony(notes: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
    """Chord and bass logits, from the notes heard and with the same weights for every root.

    A head that reads the context branch instead learns the few real takes by heart.
    """
    chances = layers.AveragePooling2D((heads.CHORD_STRIDE, 1))(_NoteChances()(notes))
    x = _FromEachRoot()(layers.concatenate([chances, _unit(features, 2, 1)]))
    x = _unit(x, _HARMONY_WIDTH, 1)
    for dilation in (1, 2, 4, 8, 16, 1):
        x = layers.add([x, _unit(x, _HARMONY_WIDTH, (3, 1), dilation_rate=(dilation, 1))])
    scores = layers.Conv2D(
        len(CHORD_QUALITIES) + 2, 1, kernel_initializer="zeros", dtype="float32"
    )(x)
    chords = layers.Permute((1, 3, 2), dtype="float32")(scores[..., 2:])
    chords = layers.Reshape((-1, 12 * len(CHORD_QUALITIES)), dtype="float32")(chords)
    no_chord = ops.mean(scores[..., 0], axis=-1, keepdims=True)
    return ops.concatenate([no_chord, chords], axis=-1), scores[..., 1]


class _NoteChances(layers.Layer):
    """The onset and sounding probabilities, which the chord loss must not bend."""

    def call(self, notes: Tensor) -> Tensor:
        return ops.stop_gradient(ops.sigmoid(notes[..., heads.ONSET : heads.SOUNDING + 1]))


class _FromEachRoot(layers.Layer):
    """(steps, pitches, channels) -> (steps, 12 roots, each interval in each register)."""

    def __init__(self) -> None:
        super().__init__()
        midi = LOWEST_MIDI + np.arange(PITCHES)
        registers = [np.interp(midi, _REGISTERS, row) for row in np.eye(len(_REGISTERS))]
        self.fold = np.einsum("pc,gp->cgp", np.eye(12)[midi % 12], registers).reshape(-1, PITCHES)
        self.classes = np.add.outer(range(12), range(12)).ravel().astype(np.int32) % 12

    def call(self, x: Tensor) -> Tensor:
        folded = ops.matmul(ops.convert_to_tensor(self.fold, self.compute_dtype), x)
        features = len(_REGISTERS) * x.shape[-1]
        rotated = ops.take(ops.reshape(folded, (-1, 12, features)), self.classes, axis=1)
        return ops.reshape(rotated, (ops.shape(x)[0], -1, 12, 12 * features))


class _RandomEqualiser(layers.Layer):
    """In training, a fresh gain and tone for every clip, so that a reused clip differs."""

    def __init__(self) -> None:
        super().__init__(dtype="float32")
        self.seeds = keras.random.SeedGenerator()
        orders = np.arange(16)[:, None]
        ripples = np.cos(np.pi * orders * np.linspace(0, 1, SEMITONES)) * 0.12 / (1 + orders) ** 0.7
        self.ripples = np.repeat(ripples, CHANNELS, axis=1).astype(np.float32)

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        if not training:
            return x
        amounts = keras.random.normal((ops.shape(x)[0], len(self.ripples)), seed=self.seeds)
        tone = ops.matmul(amounts, ops.convert_to_tensor(self.ripples))
        return x + ops.reshape(tone, (-1, 1, SEMITONES, CHANNELS))
