"""The multitask loss, over the packed targets of `targets`."""

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

from tabbot.inference.hearing import heads
from tabbot.inference.music.constants import STRINGS
from tabbot.inference.music.performance import SLURS, Technique
from tabbot.training.networks.multitask import targets

_IS_SLUR = np.array([mark in SLURS for mark in heads.MARKS], "f4")
# Harmonics are the rarest mark, and the last to be learned.
_LASTING = (1 - _IS_SLUR) * np.array([1 + 2 * (m is Technique.HARMONIC) for m in heads.MARKS], "f4")


def note_loss(packed: Tensor, output: Tensor) -> Tensor:
    packed = ops.cast(packed, "int32")
    onset = ops.cast(packed[..., targets.ONSET], "float32") / 255
    string = packed[..., targets.STRING] % (1 << targets.STRING_TRUST_SHIFT)
    trust = (
        ops.cast(packed[..., targets.STRING] // (1 << targets.STRING_TRUST_SHIFT), "float32") / 31
    )
    sounding = ops.cast(string > 0, "float32")
    emphasis = sounding * (1 + 4 * onset)

    # Smoothed, because fingering weighs this against a hand model and cannot undo false certainty.
    strings = (ops.one_hot(string - 1, STRINGS) + 0.004) * ops.log_softmax(
        output[..., heads.STRING]
    )
    flags = packed[..., targets.MARKS : targets.MARKS + 1]
    marks = _bits(flags, len(heads.MARKS))
    unknown = ops.cast(flags >= targets.SLURS_UNKNOWN, "float32")
    known = ops.cast(flags[..., 0] < targets.NOTE_UNKNOWN, "float32")
    # A slur shows only as its note begins; the other marks last.
    mark_weight = _IS_SLUR * (1 - unknown) * 10 * onset[..., None] + _LASTING
    mark_error = ops.sum(mark_weight * _binary(marks, output[..., heads.MARK]), axis=-1)
    bend = ops.cast(packed[..., targets.BEND], "float32") / targets.BEND_STEPS
    bend_error = ops.sqrt(ops.square(output[..., heads.BEND] - bend) + 0.09) - 0.3
    return (
        64 * ops.mean(known * _binary(onset, output[..., heads.ONSET]))
        + 7.3 * ops.mean(known * _binary(sounding, output[..., heads.SOUNDING]))
        + 0.55 * _weighted_mean(-ops.sum(strings, axis=-1), emphasis * trust)
        + 0.5 * _weighted_mean(mark_error, sounding)
        + 1.0 * _weighted_mean(bend_error * (1 + ops.minimum(bend, 1)), sounding)
    )


def event_loss(wanted: Tensor, logits: Tensor) -> Tensor:
    weights = np.zeros(heads.EVENT_CHANNELS, "f4")
    weights[[heads.BEAT, heads.DOWNBEAT, heads.DEAD_NOTE]] = 0.6, 0.6, 3.0
    known = ops.cast(wanted != targets.UNKNOWN, "float32")
    return ops.mean(weights * known * _binary(ops.maximum(wanted, 0), logits))


def class_loss(wanted: Tensor, logits: Tensor) -> Tensor:
    chosen = ops.one_hot(ops.cast(wanted, "int32"), logits.shape[-1])  # all zero for UNKNOWN
    return -ops.mean(ops.sum(chosen * ops.log_softmax(logits), axis=-1))


def source_loss(packed: Tensor, logits: Tensor) -> Tensor:
    """Judged only where something sounds, so that it never says whether a note was played."""
    wanted = _bits(ops.cast(packed, "int32")[..., None], len(heads.SOURCES))
    error, sounding = ops.sum(_binary(wanted, logits), axis=-1), ops.max(wanted, axis=-1)
    # A clip of one note must count, though not as much as one of a hundred.
    weights = sounding * ops.rsqrt(ops.sum(sounding, axis=(1, 2), keepdims=True) / 100 + 0.05)
    return _weighted_mean(error, weights)


def _bits(packed: Tensor, count: int) -> Tensor:
    """(..., 1) integers -> (..., count) zeros and ones, the lowest bit first."""
    return ops.cast(packed // 2 ** np.arange(count, dtype="i4") % 2, "float32")


def _binary(wanted: Tensor, logits: Tensor) -> Tensor:
    return ops.softplus(logits) - wanted * logits


def _weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return ops.sum(values * weights) / (ops.sum(weights) + 1)


LOSSES = {
    "notes": note_loss,
    "events": event_loss,
    "chords": class_loss,
    "bass": class_loss,
    "sources": source_loss,
}
LOSS_WEIGHTS = {"notes": 1.0, "events": 1.0, "chords": 0.15, "bass": 0.04, "sources": 0.65}
