"""Fine-tuning with each batch norm's statistics frozen and folded into its convolution.

On a CPU the norms cost as much as the convolutions, and small batches make their statistics noisy.
"""

from functools import partial

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops


def freeze_norms(model: keras.Model) -> None:
    """The weights stay where they are, so the model saves and exports as usual."""
    makers = {id(layer.output): layer for layer in model.layers}
    for norm in model.layers:
        if isinstance(norm, layers.BatchNormalization):
            convolution = makers[id(norm.input)]
            convolution.call = partial(_folded, convolution, norm)
            norm.call = lambda x, **_: x


def _folded(convolution: layers.Conv2D, norm: layers.BatchNormalization, x: Tensor) -> Tensor:
    scale = norm.gamma * ops.rsqrt(norm.moving_variance + norm.epsilon)
    kernel = ops.cast(ops.cast(convolution.kernel, scale.dtype) * scale, x.dtype)
    shift = ops.cast(norm.beta - norm.moving_mean * scale, x.dtype)
    return convolution.convolution_op(x, kernel) + shift
