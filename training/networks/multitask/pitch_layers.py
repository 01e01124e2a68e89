"""Layers for features of (batch, frames, pitches, channels)."""

import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops


def stack_harmonics(x: Tensor, intervals: tuple[int, ...], pitches: range, lowest: int) -> Tensor:
    """For each of the pitches, the features found at each interval from it.

    `x` has a row for each semitone from `lowest`.
    """
    rows = np.array(pitches)[:, None] + np.array(intervals) - lowest
    below, above = max(0, -int(rows.min())), max(0, int(rows.max()) + 1 - x.shape[2])
    padded = layers.ZeroPadding2D(((0, 0), (below, above)))(x)
    # One gather, since the gradients of as many slices take a fifth of a step on a CPU.
    gathered = _Gather(rows.ravel() + below)(padded)
    return layers.Reshape((-1, len(pitches), len(intervals) * x.shape[-1]))(gathered)


def with_pitch_bias(x: Tensor, name: str | None = None) -> Tensor:
    """Lets weights that are shared between pitches know which one they are at."""
    return _PitchBias(name=name)(x)


class _PitchBias(layers.Layer):
    def build(self, shape: tuple[int, ...]) -> None:
        self.bias = self.add_weight(shape=shape[2:], initializer="zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        return x + self.bias


class _Gather(layers.Layer):
    def __init__(self, rows: np.ndarray) -> None:
        super().__init__()
        self.rows = rows.astype(np.int32)

    def call(self, x: Tensor) -> Tensor:
        return ops.take(x, self.rows, axis=2)
