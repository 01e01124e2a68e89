"""Changes to an ONNX graph that make ONNX Runtime faster, and leave every output as it was."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tabbot.inference.errors import ModelError
from tabbot.inference.hearing.runtime import open_session

_NARROW = 16  # output channels, up to which an int8 convolution's time goes on its pixels
# The inputs of QLinearConv that have a row for each output channel
_WEIGHTS, _WEIGHT_SCALES, _WEIGHT_ZEROS, _BIAS = 3, 4, 5, 8
_TERMS = 0, 3  # the inputs of QLinearAdd that are added
# What lies behind a convolution of a harmonic stack, nearest first
_STACK = ("Reshape", "Gather", "QuantizeLinear", "Pad", "DequantizeLinear", "QLinearConv")


class _Editor:
    """A copy of a model, whose nodes can be replaced."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = deepcopy(model)
        self.nodes = list(model.graph.node)
        self._makers = {output: node for node in self.nodes for output in node.output}
        self._constants = {tensor.name: tensor for tensor in model.graph.initializer}
        self._replaced: dict[str, list[onnx.NodeProto]] = {}

    def value(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self._constants[name])

    def constant(self, value: np.ndarray | Sequence[int]) -> str:
        name = f"rewritten_{len(self.model.graph.initializer)}_{len(self.nodes)}"
        self.model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def upstream(self, node: onnx.NodeProto, *operators: str) -> list[onnx.NodeProto]:
        """The nodes that lead to its first input, nearest first, if they are of these operators."""
        chain = [node]
        for operator in operators:
            maker = self._makers.get(chain[-1].input[0])
            if maker is None or maker.op_type != operator:
                return []
            chain.append(maker)
        return chain[1:]

    def add(self, replaced: onnx.NodeProto, operator: str, *inputs: str, **attributes: Any) -> str:
        """Adds to the nodes that stand in for `replaced`. The last of them gives its output."""
        steps = self._replaced.setdefault(replaced.output[0], [])
        name = f"{replaced.output[0]}_{operator}_{len(steps)}"
        steps.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def finished(self) -> onnx.ModelProto:
        """Without the nodes and constants that nothing needs any more."""
        for output, steps in self._replaced.items():
            steps[-1].output[0] = output
        graph = self.model.graph
        nodes = [new for old in self.nodes for new in self._replaced.get(old.output[0], [old])]
        needed, kept = {output.name for output in graph.output}, []
        for node in reversed(nodes):
            if not needed.isdisjoint(node.output):
                needed.update(node.input)
                kept.append(node)
        constants = [tensor for tensor in graph.initializer if tensor.name in needed]
        for field in ("node", "initializer", "value_info"):
            graph.ClearField(field)
        graph.node.extend(reversed(kept))
        graph.initializer.extend(constants)
        return self.model


def with_constant_shapes(model: onnx.ModelProto, probes: Sequence[np.ndarray]) -> onnx.ModelProto:
    """Keras spends five operators on each reshape's target, where ONNX has 0 for "as it is".

    `probes` are inputs that differ in the length of every free axis.
    """
    editor = _Editor(model)
    made = {output for node in editor.nodes for output in node.output}
    reshapes = [n for n in editor.nodes if n.op_type == "Reshape" and n.input[1] in made]
    runs = [_tensors(model, {n for node in reshapes for n in node.input}, p) for p in probes]
    for node in reshapes:
        targets = np.array([run[node.input[1]] for run in runs])
        rank = targets.shape[1]
        shapes = np.array([(*run[node.input[0]].shape, *[0] * rank)[:rank] for run in runs])
        fixed, kept = (targets == targets[0]).all(axis=0), (targets == shapes).all(axis=0)
        if (fixed | kept).all():
            target = editor.constant(np.where(fixed, targets[0], 0))
            editor.add(node, "Reshape", node.input[0], target)
    return editor.finished()


def with_faster_int8(model: onnx.ModelProto, probe: np.ndarray) -> onnx.ModelProto:
    """For a fused int8 graph over (batch, time, pitch, channels). `probe` is an input."""
    editor = _Editor(model)
    convolutions = [node for node in editor.nodes if node.op_type == "QLinearConv"]
    sums = [node for node in editor.nodes if node.op_type == "QLinearAdd"]
    watched = {node.output[0] for node in convolutions}
    before = _tensors(model, watched | {node.input[i] for node in sums for i in _TERMS}, probe)
    for node in sums:
        _expand_before_adding(editor, node, [before[node.input[i]].shape for i in _TERMS])
    for node in convolutions:
        _, _, pitches, channels = before[node.output[0]].shape
        undilated = _attributes(node).get("dilations", (1, 1))[1] == 1
        if chain := editor.upstream(node, *_STACK):
            _slice_instead_of_gathering(editor, node, chain)
        elif channels <= _NARROW and pitches % 2 == 0 and undilated:
            _convolve_pitches_in_pairs(editor, node)
    faster = editor.finished()
    if not all(np.array_equal(before[n], now) for n, now in _tensors(faster, (), probe).items()):
        raise ModelError("Rewriting the int8 model changed its outputs.")
    return faster


def _tensors(
    model: onnx.ModelProto, names: Collection[str], probe: np.ndarray
) -> dict[str, np.ndarray]:
    """The model's outputs for an input, and the inner tensors that are named."""
    watched, outputs = deepcopy(model), [output.name for output in model.graph.output]
    inner = [name for name in names if name not in outputs]
    watched.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner)
    session = open_session(watched.SerializeToString(), "cpu")
    values = session.run(None, {model.graph.input[0].name: probe})
    return dict(zip(outputs + inner, values, strict=True))


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def _expand_before_adding(
    editor: _Editor, node: onnx.NodeProto, shapes: Sequence[tuple[int, ...]]
) -> None:
    """What is added to every pitch is copied to each first, so that the sum is one long run."""
    if len(shapes[0]) == len(shapes[1]) == 4 and shapes[0][2] != shapes[1][2]:
        inputs, pitches = list(node.input), max(shape[2] for shape in shapes)
        narrow = _TERMS[shapes[0][2] == pitches]
        inputs[narrow] = editor.add(node, "Expand", inputs[narrow], editor.constant([pitches, 1]))
        editor.add(node, node.op_type, *inputs, domain=node.domain)


def _slice_instead_of_gathering(
    editor: _Editor, node: onnx.NodeProto, chain: Sequence[onnx.NodeProto]
) -> None:
    """A 1 x 1 convolution of a harmonic stack, which a gather copies a few bytes at a time.

    Instead each harmonic is copied whole, to a row of its own, and the kernel runs down the rows.
    """
    _, gather, quantise, pad, dequantise, source = chain
    weights = editor.value(node.input[_WEIGHTS])
    channels = len(editor.value(source.input[_WEIGHTS]))
    rows = editor.value(gather.input[1]).reshape(-1, weights.shape[1] // channels)
    pitches, harmonics = rows.shape
    below, above = editor.value(pad.input[1])[[2, 6]] * channels

    def add(operator: str, data: str, *constants: np.ndarray | Sequence[int]) -> str:
        return editor.add(node, operator, data, *map(editor.constant, constants))

    flat = add("Reshape", dequantise.input[0], [0, 0, -1])
    flat = add("Pad", flat, [0, 0, below, 0, 0, above], editor.value(quantise.input[2]))
    firsts = rows[0].astype(np.int64) * channels
    slices = [add("Slice", flat, [first], [first + pitches * channels], [2]) for first in firsts]
    stacked = add(
        "Reshape", editor.add(node, "Concat", *slices, axis=2), [0, -1, pitches, channels]
    )
    kernel = weights.reshape(-1, harmonics, channels, 1).transpose(0, 2, 1, 3)
    _add_convolution(editor, node, stacked, {_WEIGHTS: kernel}, strides=(harmonics, 1))


def _convolve_pitches_in_pairs(editor: _Editor, node: onnx.NodeProto) -> None:
    """Half as many pixels, with twice the channels."""
    weights = editor.value(node.input[_WEIGHTS])
    outputs, inputs, height, width = weights.shape
    kernel = np.zeros((2, outputs, 2, inputs, height, width), weights.dtype)
    for half, tap in np.ndindex(2, width):
        pair, source = divmod(half + tap - width // 2, 2)
        kernel[half, :, source, :, :, pair + width // 2] = weights[..., tap]
    changed = {_WEIGHTS: kernel.reshape(2 * outputs, 2 * inputs, height, width)}
    for index in (_WEIGHT_SCALES, _WEIGHT_ZEROS, _BIAS):
        if index < len(node.input):  # a bias of zeros is left out
            changed[index] = np.tile(editor.value(node.input[index]), 2)
    paired = editor.add(node, "Reshape", node.input[0], editor.constant([0, 0, -1, 2 * inputs]))
    convolved = _add_convolution(editor, node, paired, changed)
    editor.add(node, "Reshape", convolved, editor.constant([0, 0, -1, outputs]))


def _add_convolution(
    editor: _Editor,
    node: onnx.NodeProto,
    data: str,
    changed: dict[int, np.ndarray],
    **attributes: Any,
) -> str:
    """`node` over other data, with some of its inputs and attributes changed."""
    inputs = [
        editor.constant(changed[index]) if index in changed else name
        for index, name in enumerate([data, *node.input[1:]])
    ]
    given = _attributes(node) | {"kernel_shape": changed[_WEIGHTS].shape[2:], **attributes}
    return editor.add(node, node.op_type, *inputs, domain=node.domain, **given)
