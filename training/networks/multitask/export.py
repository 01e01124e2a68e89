"""Writes the default model's ONNX file."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import keras
import numpy as np
import onnx
from keras import ops

from tabbot.inference.errors import ModelError
from tabbot.inference.hearing import heads
from tabbot.inference.hearing.note_decoder import sigmoid
from tabbot.inference.hearing.runtime import open_session
from tabbot.training.networks.multitask.clips import make_clip
from tabbot.training.networks.multitask.fast_gradients import upsample
from tabbot.training.networks.multitask.frontend import SETTINGS
from tabbot.training.networks.multitask.network import HEAD_LAYERS, build_network
from tabbot.training.networks.multitask.run import WEIGHTS, read_run
from tabbot.training.networks.onnx_export import to_onnx
from tabbot.training.networks.quantise import quantised
from tabbot.training.networks.rewrites import with_faster_int8
from tabbot.training.synthesis.corpus import Corpus

THRESHOLDS = {
    "onset": 0.58,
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
# A range is the mean of the batches' extremes. Those of single clips would cut off loud notes.
_CALIBRATION_BATCHES, _BATCH_CLIPS = 8, 6
_INT8_TOLERANCE = 0.05  # mean change in the chance of an onset, where there may be one


def export_network(folder: Path, output: Path) -> float:
    """Returns the worst relative difference between ONNX Runtime and Keras."""
    run = read_run(folder)
    network = build_network(run.recipe.width)
    network.load_weights(folder / WEIGHTS)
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
        "training": {**asdict(run.recipe), "steps": run.step},
    }
    return to_onnx(network, manifest, output, _in_int8)


def _pointwise(layer: keras.layers.Conv2D, x: keras.KerasTensor) -> keras.KerasTensor:
    """A 1 x 1 convolution as a matrix product, for which ONNX Runtime need not reorder floats."""
    rows = ops.matmul(ops.reshape(x, (-1, x.shape[-1])), layer.kernel[0, 0]) + layer.bias
    return ops.reshape(rows, (ops.shape(x)[0], -1, x.shape[2], layer.filters))


def _in_int8(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Calibrated on rendered clips, and checked against the float graph on others."""
    rngs = map(np.random.default_rng, range((_CALIBRATION_BATCHES + 1) * _BATCH_CLIPS))
    clips = np.array([make_clip(Corpus({}, {}), rng).audio for rng in rngs], np.float32)
    *batches, others = np.split(clips, _CALIBRATION_BATCHES + 1)
    exact = open_session(graph.SerializeToString(), "cpu")
    int8 = with_faster_int8(quantised(graph, batches, HEAD_LAYERS), clips[:1])
    before, after = (
        sigmoid(session.run(["notes"], {"audio": others})[0][..., heads.ONSET])
        for session in (exact, open_session(int8.SerializeToString(), "cpu"))
    )
    likely = np.maximum(before, after) > 0.1
    if (error := np.abs(after - before)[likely].sum() / max(likely.sum(), 1)) > _INT8_TOLERANCE:
        raise ModelError(f"The int8 model's onsets differ from the float one's by {error:.2g}.")
    return int8
