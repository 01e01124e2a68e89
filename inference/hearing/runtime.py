"""ONNX Runtime sessions, on CUDA where it really loads."""

import base64
import logging
import re
import sys
import zlib
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from time import monotonic
from typing import Any, Literal

import numpy as np

from tabbot.inference.errors import ModelError

try:
    import onnxruntime
except ModuleNotFoundError as error:  # it is an extra, because its CPU and GPU builds clash
    raise ModelError(
        'tabbot needs ONNX Runtime: install it with pip install ".[cpu]" or ".[gpu]".'
    ) from error

Device = Literal["auto", "cpu"]
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
FLOAT_GRAPH_KEY = "tabbot.float"  # in the metadata of an int8 model, since CUDA runs int8 badly

_CUDA_OPTIONS = {
    "use_tf32": "0",  # full precision, as in training
    "cudnn_conv_algo_search": "HEURISTIC",
    "arena_extend_strategy": "kSameAsRequested",  # several workers share one card
}
_GPU_REST = 60.0  # seconds on the CPU after a failure, which is often another program's doing
# ONNX Runtime's errors share no base class, and tell a lack of memory only by their words.
_NO_MEMORY = re.compile("bad.alloc|failed to allocate|out of memory", re.IGNORECASE)

_log = logging.getLogger(__name__)


class Session:
    """A graph on the GPU, with the CPU standing in while that fails."""

    def __init__(self, source: Path | bytes, device: Device = "auto") -> None:
        self._cpu = _on_cpu(source)
        self.metadata: dict[str, str] = self._cpu.get_modelmeta().custom_metadata_map
        float_graph = self.metadata.pop(FLOAT_GRAPH_KEY, None)
        self._gpu = None
        if device == "auto" and CUDA in onnxruntime.get_available_providers():
            self._gpu = _on_gpu(unpacked(float_graph) if float_graph else source)
        self._gpu_rests_until = 0.0

    @property
    def provider(self) -> str:
        """The execution provider that the next run will try."""
        return CUDA if self._gpu and monotonic() >= self._gpu_rests_until else CPU

    def run(self, outputs: Sequence[str] | None, inputs: Mapping[str, np.ndarray]) -> list[Any]:
        if not self._gpu or self.provider == CPU:
            return self._run_on_cpu(outputs, inputs)
        try:
            return self._gpu.run(outputs, inputs)
        except Exception as error:
            results = self._run_on_cpu(outputs, inputs)  # a fault of ours fails here too
            _log.warning("The GPU failed, so the CPU stands in for %d s: %s", _GPU_REST, error)
            self._gpu_rests_until = monotonic() + _GPU_REST
            return results

    def _run_on_cpu(
        self, outputs: Sequence[str] | None, inputs: Mapping[str, np.ndarray]
    ) -> list[Any]:
        try:
            return self._cpu.run(outputs, inputs)
        except Exception as error:
            _raise_if_out_of_memory(error)
            raise


def open_session(source: Path | bytes, device: Device = "auto") -> Session:
    return Session(source, device)


def packed(graph: bytes) -> str:
    """As text, which is all that metadata can hold."""
    return base64.b64encode(zlib.compress(graph)).decode()


def unpacked(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))


def _on_cpu(source: Path | bytes) -> onnxruntime.InferenceSession:
    try:
        return _load(source, [CPU])
    except Exception as error:
        _raise_if_out_of_memory(error)
        raise ModelError("That file is not an ONNX model that can be loaded.") from error


def _on_gpu(source: Path | bytes) -> onnxruntime.InferenceSession | None:
    try:
        with redirect_stdout(sys.stderr):  # it prints what it could not load
            onnxruntime.preload_dlls()
        session = _load(source, [(CUDA, _CUDA_OPTIONS), CPU])
    except Exception as error:
        _log.warning("The model did not load on the GPU: %s", error)
        return None
    return session if session.get_providers()[0] == CUDA else None


def _load(source: Path | bytes, providers: Sequence[object]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # parallel jobs use the cores better than parallel operators
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it claims a second block of memory, and gains no time
    # ONNX Runtime's own fall-back is for good, and announces itself on standard output.
    return onnxruntime.InferenceSession(source, options, providers, enable_fallback=False)


def _raise_if_out_of_memory(error: Exception) -> None:
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        raise MemoryError from error
