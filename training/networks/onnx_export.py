"""Keras to ONNX with a manifest, checked against Keras. Needs the TensorFlow back end."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx

from tabbot.inference.errors import ModelError
from tabbot.inference.hearing.manifest import FORMAT_VERSION, METADATA_KEY
from tabbot.inference.hearing.runtime import FLOAT_GRAPH_KEY, open_session, packed
from tabbot.training.networks.rewrites import with_constant_shapes

_TOLERANCE = 2e-3  # of each output's largest value
_PROBE_LENGTH = 1 << 13  # of an axis that is left free


def to_onnx(
    model: keras.Model,
    manifest: dict[str, Any],
    path: Path,
    for_cpu: Callable[[onnx.ModelProto], onnx.ModelProto] | None = None,
    probe_length: int = _PROBE_LENGTH,
) -> float:
    """Writes a one-input model with a free batch axis and returns its worst error against Keras.

    The input and outputs keep their Keras names. With `for_cpu`, the file holds the graph that
    it makes, and carries the float one in its metadata for a GPU.
    """
    shape, name = model.inputs[0].shape[1:], model.inputs[0].name

    for layer in (inner for outer in model.layers for inner in getattr(outer, "layers", [outer])):
        if isinstance(layer, keras.layers.Conv2D) and max(layer.dilation_rate) > 1:
            layer.convolution_op = _dilated_convolution(layer)
        elif isinstance(layer, keras.layers.Dense):
            layer.call = partial(_dense, layer)

    @tf.function
    def serve(batch: tf.Tensor) -> dict[str, tf.Tensor]:
        outputs = keras.tree.flatten(model(batch, training=False))
        return dict(zip(model.output_names, outputs, strict=True))

    signature = [tf.TensorSpec((None, *shape), tf.float32, name=name)]
    graph, _ = tf2onnx.convert.from_function(serve, signature, opset=18)
    graph = with_constant_shapes(graph, [_noise(shape, batch, probe_length) for batch in (2, 3)])
    text = json.dumps({"format_version": FORMAT_VERSION, **manifest})
    onnx.helper.set_model_props(graph, {METADATA_KEY: text})
    content = graph.SerializeToString()

    probe = _noise(shape, 1, probe_length)
    expected = serve(probe)
    actual = open_session(content, "cpu").run(list(expected), {name: probe})
    error = max(
        float(np.abs(got - wanted).max() / (np.abs(wanted).max() + 1e-6))
        for got, wanted in zip(actual, expected.values(), strict=True)
    )
    if not error < _TOLERANCE:
        raise ModelError(f"The ONNX model differs from the Keras one by {error:.2g}.")
    if for_cpu:
        graph = for_cpu(graph)
        onnx.helper.set_model_props(graph, {METADATA_KEY: text, FLOAT_GRAPH_KEY: packed(content)})
        content = graph.SerializeToString()
    # A running bot may reload the folder at any moment, so the file appears whole or not at all.
    draft = path.with_suffix(".part")
    draft.write_bytes(content)
    draft.replace(path)
    return error


def _noise(shape: tuple[int | None, ...], batch: int, length: int) -> np.ndarray:
    """An input whose free axes differ in length from one batch size to another."""
    sizes = (size or (1 + batch) * length for size in shape)
    return np.random.default_rng(0).standard_normal((batch, *sizes), np.float32)


def _dilated_convolution(layer: keras.layers.Conv2D) -> Callable[..., tf.Tensor]:
    """One operator, where Keras would emit reshapes that slow a free time axis threefold."""
    pairs = zip(layer.kernel_size, layer.dilation_rate, strict=True)
    reach = [size // 2 * rate * (layer.padding == "same") for size, rate in pairs]
    padding = [[amount, amount] for amount in (0, *reach, 0)]
    return partial(tf.nn.conv2d, strides=1, padding=padding, dilations=layer.dilation_rate)


def _dense(layer: keras.layers.Dense, x: tf.Tensor, **_: object) -> tf.Tensor:
    """One product, where Keras would wrap it in eight operators that measure and reshape."""
    product = tf.matmul(x, layer.kernel)
    return layer.activation(product + layer.bias if layer.use_bias else product)
