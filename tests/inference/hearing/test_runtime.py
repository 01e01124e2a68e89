import numpy as np
import onnxruntime
import pytest

from tabbot.inference.hearing import runtime
from tabbot.inference.hearing.runtime import CPU, CUDA, open_session
from tabbot.models import DEFAULT_MODEL

SILENCE = {"audio": np.zeros((1, 1 << 16), np.float32)}


@pytest.fixture
def gpu(monkeypatch):
    """Stands in for a card beneath ONNX Runtime's Python layer, whose fall-back stays real."""

    class Card(onnxruntime.InferenceSession):
        loads, full, runs = True, False, 0

        def _create_inference_session(self, providers, *rest):
            self.on_gpu = providers != [CPU]
            self._fallback_providers = [CPU]
            if self.on_gpu and not Card.loads:
                raise RuntimeError("CUDA driver version is insufficient")
            super()._create_inference_session([CPU], *rest)

        def get_providers(self):
            return [CUDA, CPU] if self.on_gpu else [CPU]

        def run(self, *arguments):
            Card.runs += self.on_gpu
            if self.on_gpu and Card.full:
                raise RuntimeError("Failed to allocate memory")
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Card)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load libcudnn"))
    return Card


def test_a_gpu_that_does_not_load_is_logged_and_stdout_stays_clean(gpu, capsys, caplog):
    gpu.loads = False
    assert open_session(DEFAULT_MODEL).provider == CPU
    assert capsys.readouterr().out == ""
    assert "driver version" in caplog.text


def test_the_cpu_stands_in_for_a_full_gpu_only_for_a_while(gpu, monkeypatch, caplog):
    session = open_session(DEFAULT_MODEL)
    session.run(None, SILENCE)
    expected = open_session(DEFAULT_MODEL, "cpu").run(None, SILENCE)  # the two graphs may differ
    gpu.full = True
    for _ in range(2):
        assert np.array_equal(session.run(None, SILENCE)[0], expected[0])
    assert (session.provider, gpu.runs) == (CPU, 2)
    assert "Failed to allocate" in caplog.text
    gpu.full, later = False, runtime.monotonic() + 61
    monkeypatch.setattr(runtime, "monotonic", lambda: later)
    session.run(None, SILENCE)
    assert (session.provider, gpu.runs) == (CUDA, 3)


def test_a_fault_of_ours_is_raised_and_keeps_the_gpu(gpu):
    session = open_session(DEFAULT_MODEL)
    with pytest.raises(Exception, match="INVALID_ARGUMENT"):
        session.run(None, {"audio": np.zeros(3)})
    assert session.provider == CUDA


def test_a_cpu_out_of_memory_is_a_memory_error(monkeypatch):
    def run(*_):
        raise RuntimeError("Status Message: std::bad_alloc")

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", run)
    with pytest.raises(MemoryError):
        open_session(DEFAULT_MODEL, "cpu").run(None, SILENCE)
