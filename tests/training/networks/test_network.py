import keras
import librosa
import numpy as np
import onnx
import pytest

from benchmarks.environments import ROOT
from tabbot.inference.hearing import heads
from tabbot.inference.hearing.model import load_model
from tabbot.inference.hearing.runtime import FLOAT_GRAPH_KEY, unpacked
from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.models import DEFAULT_MODEL
from tabbot.training.networks.multitask import frontend
from tabbot.training.networks.multitask.blend import blend
from tabbot.training.networks.multitask.fast_gradients import speed_up_gradients
from tabbot.training.networks.multitask.frozen_norms import freeze_norms
from tabbot.training.networks.multitask.network import build_network
from tabbot.training.networks.multitask.run import WEIGHTS, Recipe, Run

AUDIO = np.random.default_rng(0).standard_normal((1, 32 * HOP), np.float32)


def test_the_front_end_is_librosas_wavelets_as_a_matrix_product():
    signal = keras.Input(AUDIO.shape[1:])
    ours = np.array(keras.Model(signal, frontend.log_cqt(signal))(AUDIO))[0, 16, :, :3].ravel()
    lowest = librosa.midi_to_hz(frontend.LOWEST_SEMITONE - 1 / 3)
    hertz = librosa.cqt_frequencies(len(ours), fmin=lowest, bins_per_octave=36)
    kernels, lengths = librosa.filters.wavelet(freqs=hertz, sr=SAMPLE_RATE, gamma=frontend.GAMMA)
    frame = AUDIO[0, 16 * HOP - kernels.shape[1] // 2 :][: kernels.shape[1]]
    theirs = np.abs(kernels @ frame) * np.sqrt(lengths)
    assert np.exp((ours - 0.4) * 2.5) - 0.01 == pytest.approx(theirs, abs=0.06)


def test_the_shipped_weights_are_the_shipped_model_in_the_form_that_trains():
    network = build_network(samples=AUDIO.shape[1])
    network.load_weights(ROOT / "models/default.weights.h5")
    speed_up_gradients(network)
    metadata = {entry.key: entry.value for entry in onnx.load(DEFAULT_MODEL).metadata_props}
    served = load_model(unpacked(metadata[FLOAT_GRAPH_KEY])).session.run(
        heads.OUTPUTS, {"audio": AUDIO}
    )
    for ours, theirs in zip(network(AUDIO), served, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_frozen_norms_change_no_output():
    network = build_network(4, AUDIO.shape[1])
    rng = np.random.default_rng(0)
    for norm in network.layers:
        if isinstance(norm, keras.layers.BatchNormalization):
            norm.set_weights([rng.uniform(0.5, 1.5, weight.shape) for weight in norm.weights])
    before = network(AUDIO)
    freeze_norms(network)
    for ours, theirs in zip(network(AUDIO), before, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-2)


def test_a_blend_lies_between_its_two_runs(tmp_path):
    network = build_network(width=4)
    for name, value in (("start.weights.h5", 1.0), (WEIGHTS, 3.0)):
        network.set_weights([np.full_like(weight, value) for weight in network.get_weights()])
        network.save_weights(tmp_path / name)
    Run(Recipe(width=4)).save(tmp_path)
    blend(tmp_path, tmp_path / "start.weights.h5", tmp_path / "blend", share=0.75)
    network.load_weights(tmp_path / "blend" / WEIGHTS)
    assert all(np.all(weight == 2.5) for weight in network.get_weights())
