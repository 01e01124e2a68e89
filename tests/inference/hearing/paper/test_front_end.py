"""The paper's front end runs without librosa, and must still give librosa's results."""

import librosa
import numpy as np
import pytest

from tabbot.inference.audio.decoding import decode
from tabbot.inference.example import EXAMPLE
from tabbot.inference.hearing.paper.beats import track_beats
from tabbot.inference.hearing.paper.slices import cut_slices
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.networks.paper.network import build_front_end

MEL_EDGES = librosa.mel_frequencies(130, fmax=SAMPLE_RATE / 2)


@pytest.fixture(scope="module")
def samples():
    return decode(EXAMPLE).samples


def test_the_beats_are_librosas(samples):
    _, expected = librosa.beat.beat_track(y=samples, units="samples")
    assert len(expected) > 10
    assert track_beats(samples, MEL_EDGES) == pytest.approx(expected, abs=512)


@pytest.mark.parametrize("bpm", [80, 100, 140])
def test_the_beats_follow_a_click(bpm):
    times = np.arange(1, 15, 60 / bpm)
    beats = track_beats(librosa.clicks(times=times, length=17 * SAMPLE_RATE), MEL_EDGES)
    assert len(beats) >= len(times) - 1  # like librosa's, it may take the last for the fade
    assert beats / SAMPLE_RATE == pytest.approx(times[: len(beats)], abs=0.05)


@pytest.mark.filterwarnings("ignore:n_fft")
def test_the_spectrum_is_librosas_cqt_min_max_scaled(samples):
    slices = cut_slices(samples, SAMPLE_RATE * np.arange(2, 6))
    spectra = build_front_end().predict(slices, verbose=0)[..., 0]
    assert spectra.shape == (4, 96, 9)
    for piece, spectrum in zip(slices, spectra, strict=True):
        cqt = np.abs(librosa.cqt(piece, n_bins=96, sparsity=0))
        decibels = librosa.amplitude_to_db(cqt, top_db=60)
        assert np.abs(spectrum - (decibels - decibels.min()) / np.ptp(decibels)).mean() < 0.02
