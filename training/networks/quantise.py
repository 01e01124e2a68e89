"""The int8 form of an exported network, which is what a CPU runs."""

import logging
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from tabbot.inference.errors import ModelError
from tabbot.inference.hearing.runtime import open_session
from tabbot.training.networks.rewrites import with_faster_int8

# A range is the mean of the batches' extremes. Those of single clips would cut off loud notes.
_CALIBRATION_BATCHES, _BATCH_CLIPS = 8, 6
CLIPS = (_CALIBRATION_BATCHES + 1) * _BATCH_CLIPS
_TOLERANCE = 0.05  # mean change in the chances that are not near zero
_OPERATORS = ["Add", "Concat", "Conv", "Gather", "Mul", "Pad", "Relu", "Reshape", "Transpose"]


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, name: str, batches: Iterable[np.ndarray]) -> None:
        self._inputs = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def in_int8(
    graph: onnx.ModelProto,
    clips: np.ndarray,
    heads: Collection[str],
    output: str,
    chances: Callable[[np.ndarray], np.ndarray],
) -> onnx.ModelProto:
    """Calibrated on most of CLIPS clips, and checked against the float graph on the others.

    The check is of the `chances` that follow from one `output`.
    """
    *batches, others = np.split(clips, _CALIBRATION_BATCHES + 1)
    exact = open_session(graph.SerializeToString(), "cpu")
    int8 = with_faster_int8(_quantised(graph, batches, heads), clips[:1])
    before, after = (
        chances(session.run([output], {"audio": others})[0])
        for session in (exact, open_session(int8.SerializeToString(), "cpu"))
    )
    likely = np.maximum(before, after) > 0.1
    if (error := np.abs(after - before)[likely].sum() / max(likely.sum(), 1)) > _TOLERANCE:
        raise ModelError(f"The int8 model's {output} differ from the float one's by {error:.2g}.")
    return int8


def _quantised(
    model: onnx.ModelProto, examples: Iterable[np.ndarray], heads: Collection[str]
) -> onnx.ModelProto:
    """Quantises what lies between the spectrum's logarithm and the Keras layers named in `heads`.

    `examples` are batches of inputs. Each activation's range is the mean of their extremes.
    """
    nodes = model.graph.node
    spectrum = [node for node in nodes if node.op_type == "Log"]
    weighted = (node for node in nodes if node.op_type in ("Conv", "Gemm", "MatMul"))
    ends = [node for node in weighted if not set(heads).isdisjoint(node.name.split("/"))]
    convolved = [n for n in _downstream(nodes, spectrum) if n.op_type == "Conv"][:1]
    inside = [node.name for node in _downstream(nodes, convolved)]
    after = {node.name for node in _downstream(nodes, ends)}
    with tempfile.TemporaryDirectory() as folder:
        marked, fused = Path(folder, "marked.onnx"), Path(folder, "fused.onnx")
        logging.disable(logging.WARNING)  # it advises a step that cannot take a free time axis
        try:
            quantization.quantize_static(
                model,
                marked,
                _Examples(model.graph.input[0].name, examples),
                op_types_to_quantize=_OPERATORS,
                nodes_to_quantize=[name for name in inside if name not in after],
                per_channel=True,
                # Seven-bit weights: without VNNI, products of eight-bit ones overflow in pairs.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                extra_options={"CalibMovingAverage": True},
            )
        finally:
            logging.disable(logging.NOTSET)
        # Fused here, so that no start-up pays for it, but for the layout that suits one processor.
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = str(fused)
        options.log_severity_level = 3  # it warns of that layout even so
        onnxruntime.InferenceSession(
            _shapes_from_integers(onnx.load(marked)),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["NchwcTransformer"],
        )
        return onnx.load(fused)


def _shapes_from_integers(model: onnx.ModelProto) -> bytes:
    """As the quantiser leaves it, whole tensors are turned back to floats just to be measured."""
    nodes = list(model.graph.node)
    integers = {n.output[0]: n.input[0] for n in nodes if n.op_type == "DequantizeLinear"}
    for node in nodes:
        if node.op_type == "Shape":
            node.input[0] = integers.get(node.input[0], node.input[0])
    return bytes(model.SerializeToString())


def _downstream(
    nodes: Iterable[onnx.NodeProto], firsts: Collection[onnx.NodeProto]
) -> Iterator[onnx.NodeProto]:
    """`firsts`, and all the nodes that depend on their values."""
    tensors = {node.output[0] for node in firsts}
    for node in nodes:
        if node.op_type != "Shape" and not tensors.isdisjoint([*node.input, *node.output]):
            tensors.update(node.output)
            yield node
