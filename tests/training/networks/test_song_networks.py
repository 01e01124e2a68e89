import numpy as np
import onnx
import pytest

from benchmarks.environments import ROOT
from tabbot.inference.hearing.manifest import read_manifest
from tabbot.inference.hearing.runtime import FLOAT_GRAPH_KEY, open_session, unpacked
from tabbot.inference.hearing.separation.spectrum import BINS
from tabbot.inference.hearing.song_heads import EXCERPT, OUTPUTS
from tabbot.models import BASS_MODEL, PLAYERS_MODEL, SEPARATION_MODEL, SONG_MODEL
from tabbot.training.networks.bass import batches as bass_batches
from tabbot.training.networks.bass import network as bass
from tabbot.training.networks.separation import batches
from tabbot.training.networks.separation import network as separation
from tabbot.training.networks.separation.train import mask_loss
from tabbot.training.networks.song import network as song
from tabbot.training.synthesis.bands import stems

RNG = np.random.default_rng(0)


def test_the_shipped_song_weights_are_the_shipped_models():
    network, audio = song.build_network(48), RNG.standard_normal((1, EXCERPT), np.float32)
    network.load_weights(ROOT / "models/song.weights.h5")
    ours = song.with_front_end(network, OUTPUTS)(audio)
    served = open_session(SONG_MODEL, "cpu").run(OUTPUTS, {"audio": audio})
    served += open_session(PLAYERS_MODEL, "cpu").run(None, {"audio": audio})
    for mine, theirs in zip([*ours, ours[-1]], served, strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-2)


def test_the_shipped_separation_weights_are_the_shipped_model():
    session = open_session(SEPARATION_MODEL, "cpu")
    frames = read_manifest(session.metadata).front_end["frames"]
    network = separation.build_network(64, frames)
    network.load_weights(ROOT / "models/separation.weights.h5")
    spectrum = RNG.standard_normal((1, frames, 2, BINS), np.float32) / 40
    (served,) = session.run(None, {"spectrum": spectrum})
    np.testing.assert_allclose(network(spectrum), served, atol=2e-3)


def test_the_shipped_bass_weights_are_the_shipped_model():
    network, audio = bass.build_network(40), RNG.standard_normal((1, 64 * 512), np.float32)
    network.load_weights(ROOT / "models/bass.weights.h5")
    metadata = {entry.key: entry.value for entry in onnx.load(BASS_MODEL).metadata_props}
    exact = open_session(unpacked(metadata[FLOAT_GRAPH_KEY]), "cpu")
    served = exact.run(network.output_names, {"audio": audio})
    for mine, theirs in zip(network(audio), served, strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-2)


@pytest.fixture
def tones(tmp_path):
    """One song of sines, whose bass holds an E2."""
    times = np.arange(stems.SECONDS * 22_050) / 22_050
    sines = np.sin(2 * np.pi * np.outer([800, 82.4, 1600, 2000, 2400], times))
    np.save(tmp_path / "stems.npy", sines[None].astype(np.float16))
    np.save(tmp_path / "bass_notes.npy", np.array([[0, -1.0, 9.0, 40]]))
    return tmp_path


def test_a_remix_is_labelled_with_the_pitch_that_its_bass_is_played_at(tones):
    audio, targets = next(bass_batches.batches(tones, 12, 0))
    hertz = np.fft.rfftfreq(audio.shape[1], 1 / 22_050)
    peaks = hertz[np.abs(np.fft.rfft(audio))[:, hertz < 200].argmax(axis=1)]
    playing = targets["pitches"][:, 0] != bass_batches.SILENCE
    labels = targets["pitches"][playing, 0] + bass_batches.PITCHES.start
    assert len(set(labels)) > 2
    np.testing.assert_allclose(69 + 12 * np.log2(peaks[playing] / 440), labels, atol=0.3)


def test_the_loss_prefers_masks_that_keep_each_part(tones):
    _, targets = next(batches.batches(tones, 4, 0))
    hertz = np.arange(separation.ROWS) * 22_050 / 2 / BINS
    right = np.array([abs(hertz - 800) < 200, hertz < 200], np.float32)[None, :, None]
    losses = [np.mean(mask_loss(targets["masks"], masks)) for masks in (right, right[:, ::-1])]
    assert losses[0] == pytest.approx(0, abs=0.05)
    assert losses[1] > 1
