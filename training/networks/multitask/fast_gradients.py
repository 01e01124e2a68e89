"""The same convolutions in forms whose gradients XLA compiles well.

As Keras writes them, six kernel gradients take two thirds of a training step on a GPU.
"""

from functools import partial

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops


def speed_up_gradients(model: keras.Model) -> None:
    for layer in model.layers:
        if isinstance(layer, layers.Conv2DTranspose):
            layer.call = partial(upsample, layer)
        elif isinstance(layer, layers.Conv2D) and max(layer.dilation_rate) > 1:
            layer.convolution_op = partial(_interleaved_convolution, layer.dilation_rate)


def upsample(layer: layers.Conv2DTranspose, x: Tensor) -> Tensor:
    """A transposed convolution over time whose kernel is as long as its stride."""
    stride, _, channels, inputs = layer.kernel.shape
    kernel = ops.reshape(ops.transpose(layer.kernel, (1, 3, 0, 2)), (1, 1, inputs, -1))
    steps = ops.conv(x, kernel) + ops.tile(layer.bias, [stride])
    steps = ops.reshape(steps, (-1, x.shape[2], stride, channels))
    return ops.reshape(
        ops.transpose(steps, (0, 2, 1, 3)), (ops.shape(x)[0], -1, x.shape[2], channels)
    )


def _interleaved_convolution(rates: tuple[int, int], x: Tensor, kernel: Tensor) -> Tensor:
    """A dilated convolution is a plain one over each of the interleaved grids."""
    _, frames, pitches, channels = x.shape
    rows, columns = -(-frames // rates[0]), -(-pitches // rates[1])
    x = ops.pad(x, ((0, 0), (0, -frames % rates[0]), (0, -pitches % rates[1]), (0, 0)))
    x = ops.reshape(x, (-1, rows, rates[0], columns, rates[1], channels))
    x = ops.reshape(ops.transpose(x, (0, 2, 4, 1, 3, 5)), (-1, rows, columns, channels))
    x = ops.reshape(
        ops.conv(x, kernel, padding="same"), (-1, *rates, rows, columns, kernel.shape[3])
    )
    x = ops.transpose(x, (0, 3, 1, 4, 2, 5))
    x = ops.reshape(x, (-1, rows * rates[0], columns * rates[1], kernel.shape[3]))
    return x[:, :frames, :pitches]
