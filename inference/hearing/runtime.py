"""ONNX Runtime sessions, on CUDA where it really loads."""

from pathlib import Path
from typing import Literal

from tabbot.inference.errors import ModelError

try:
    import onnxruntime
except ImportError as error:  # it is an extra, because its CPU and GPU builds clash
    raise ModelError(
        'tabbot needs ONNX Runtime: install it with pip install ".[cpu]" or ".[gpu]".'
    ) from error

Device = Literal["auto", "cpu"]
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

_CUDA_OPTIONS = {
    "use_tf32": "0",  # full precision, so that the notes are the CPU's
    "cudnn_conv_algo_search": "HEURISTIC",
    "arena_extend_strategy": "kSameAsRequested",  # several workers share one card
}


def open_session(source: Path | bytes, device: Device = "auto") -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # parallel jobs use the cores better than parallel operators
    options.log_severity_level = 4
    providers: list[str | tuple[str, dict[str, str]]] = [CPU]
    if device == "auto" and CUDA in onnxruntime.get_available_providers():
        onnxruntime.preload_dlls()
        providers.insert(0, (CUDA, _CUDA_OPTIONS))
    try:
        return onnxruntime.InferenceSession(source, options, providers)
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ModelError("That file is not an ONNX model that can be loaded.") from error
