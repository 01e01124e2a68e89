"""Captures of real amps and pedals, in GuitarML's format: an LSTM that adds to its input."""

import json
from pathlib import Path

import numpy as np
import soxr
from onnx import TensorProto, helper, numpy_helper

from tabbot.inference.hearing.runtime import open_session
from tabbot.inference.music.constants import SAMPLE_RATE

_RATE = 44_100
_STREAMS = 16  # stretches of a clip that run side by side, three times as fast as one long one
_WARM_UP = 2048  # samples before each stretch, in which the capture settles
_BLOCK = 512  # samples a call, to stay in the cache
_ONNX_GATES = [0, 3, 1, 2]  # iofc, from PyTorch's ifgo
_TENSORS = (
    "rec.weight_ih_l0",
    "rec.weight_hh_l0",
    "rec.bias_ih_l0",
    "rec.bias_hh_l0",
    "lin.weight",
)


def read_capture(path: Path) -> np.ndarray:
    """One vector: the numbers of inputs and of units, then the weights."""
    state = json.loads(path.read_bytes())["state_dict"]
    tensors = [np.array(state[name]) for name in _TENSORS]
    sizes = [tensors[0].shape[1], tensors[1].shape[1]]
    return np.concatenate([sizes, *map(np.ravel, tensors)], dtype=np.float32)


def through_capture(samples: np.ndarray, capture: np.ndarray, knob: float) -> np.ndarray:
    """`samples` should peak at 0.2 to 0.8. `knob`, from 0 to 1, is ignored if there is none."""
    inputs, units = capture[:2].astype(int).tolist()
    # Opened for each clip: it takes a millisecond, and kept sessions hold on to their memory.
    session = open_session(_graph(capture[2:], inputs, units), "cpu")
    dry = soxr.resample(samples, SAMPLE_RATE, _RATE, "LQ")
    length = -(-len(dry) // (_STREAMS * _BLOCK)) * _BLOCK
    padded = np.pad(dry, (_WARM_UP, _STREAMS * length - len(dry)))
    streams = np.full((_WARM_UP + length, _STREAMS, inputs), knob, np.float32)
    streams[..., 0] = np.lib.stride_tricks.sliding_window_view(padded, len(streams))[::length].T
    hidden = cell = np.zeros((1, _STREAMS, units), np.float32)
    blocks = []
    for block in np.split(streams, len(streams) // _BLOCK):
        added, hidden, cell = session.run(None, {"x": block, "h0": hidden, "c0": cell})
        blocks.append(added.reshape(_BLOCK, _STREAMS))
    wet = dry + np.concatenate(blocks)[_WARM_UP:].T.ravel()[: len(dry)]
    return soxr.resample(wet - wet.mean(), _RATE, SAMPLE_RATE)[: len(samples)]


def _graph(weights: np.ndarray, inputs: int, units: int) -> bytes:
    *gated, linear = np.split(weights, 4 * units * np.cumsum([inputs, units, 1, 1]))
    w, r, *biases = (g.reshape(4, units, -1)[_ONNX_GATES].reshape(1, 4 * units, -1) for g in gated)
    constants = {"w": w, "r": r, "b": np.hstack(biases)[..., 0], "linear": linear[:, None]}
    nodes = [
        helper.make_node(
            "LSTM", ["x", "w", "r", "b", "", "h0", "c0"], ["states", "h", "c"], hidden_size=units
        ),
        helper.make_node("MatMul", ["states", "linear"], ["y"]),
    ]
    given, returned = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        for names in (("x", "h0", "c0"), ("y", "h", "c"))
    )
    stored = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "capture", given, returned, stored)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    return bytes(model.SerializeToString())
