"""Writes the default model's ONNX file."""

from functools import partial
from pathlib import Path

import keras
import numpy as np
import onnx
from keras import ops

from tabbot.inference.hearing import heads
from tabbot.inference.hearing.note_decoder import sigmoid
from tabbot.training.networks.fitting import trained
from tabbot.training.networks.multitask.clips import make_clip
from tabbot.training.networks.multitask.fast_gradients import upsample
from tabbot.training.networks.multitask.frontend import SETTINGS
from tabbot.training.networks.multitask.network import HEAD_LAYERS, build_network
from tabbot.training.networks.onnx_export import to_onnx
from tabbot.training.networks.quantise import CLIPS, in_int8
from tabbot.training.synthesis.corpus import Corpus

THRESHOLDS = {
    "onset": 0.54,
    "likely_guitar": 0.55,
    "certain_guitar": 0.97,
    "sounding": 0.4,
    "dead_note": 0.5,
    "slide": 0.5,
    "legato": 0.4,
    "vibrato": 0.45,
    "palm_mute": 0.7,
    "harmonic": 0.33,
    "string_trust": 0.46,  # the power that tames the network on guitars that it has not heard
    "bend": 0.45,
    "sure_source": 0.85,
    "least_share": 0.06,
    "other": 0.8,
    "low_bass": 0.7,
    "high_bass": 0.9,
    "ukulele": 0.4,
    "chord_change": 16.0,
    "slash": 0.95,
    # Prior odds: of no chord where notes ring together, and of qualities, as thirds can be faint.
    "odds_N": 0.003,
    "odds_5": 0.1,
    "odds_maj": 1.5,
    "odds_min": 1.5,
}


def export_network(folder: Path, output: Path) -> float:
    """Returns the worst relative difference between ONNX Runtime and Keras."""
    network, training = trained(folder, build_network)
    for layer in network.layers:
        if isinstance(layer, keras.layers.Conv2DTranspose):  # which has no int8 kernel
            layer.call = partial(upsample, layer)
        elif isinstance(layer, keras.layers.Conv2D) and layer.name in HEAD_LAYERS:
            layer.call = partial(_pointwise, layer)
    manifest = {
        "kind": "multitask",
        "front_end": SETTINGS,
        "classes": heads.CLASSES,
        "thresholds": THRESHOLDS,
        "training": training,
    }
    return to_onnx(network, manifest, output, _in_int8)


def _pointwise(layer: keras.layers.Conv2D, x: keras.KerasTensor) -> keras.KerasTensor:
    """A 1 x 1 convolution as a matrix product, for which ONNX Runtime need not reorder floats."""
    rows = ops.matmul(ops.reshape(x, (-1, x.shape[-1])), layer.kernel[0, 0]) + layer.bias
    return ops.reshape(rows, (ops.shape(x)[0], -1, x.shape[2], layer.filters))


def _in_int8(graph: onnx.ModelProto) -> onnx.ModelProto:
    rngs = map(np.random.default_rng, range(CLIPS))
    clips = np.array([make_clip(Corpus({}, {}), rng).audio for rng in rngs], np.float32)
    return in_int8(graph, clips, HEAD_LAYERS, "notes", lambda x: sigmoid(x[..., heads.ONSET]))
