import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference.audio.decoding import decode
from tabbot.inference.hearing.separation.separator import _windows
from tabbot.inference.hearing.separation.spectrum import BINS, OVERLAP, istft, stft
from tabbot.inference.music.constants import HOP
from tabbot.training.evaluation.scoreboard.measures import si_sdr
from tabbot.training.evaluation.scoreboard.serving import sound_of


def test_the_transform_inverts_and_is_the_same_at_double_the_rate():
    noise, edge = np.random.default_rng(0).standard_normal(20 * HOP), (OVERLAP - 1) * HOP
    assert np.allclose(istft(stft(noise)), noise[edge:-edge], atol=1e-5)
    tone = np.sin(np.arange(40 * HOP) * 0.1)
    assert np.allclose(stft(tone, 2 * HOP)[:, :BINS], stft(tone[::2])[:, :BINS], atol=1e-5)


@given(st.lists(st.integers(1, 60), max_size=8))
@settings(max_examples=50)
def test_windows_keep_each_sample_once(sizes):
    samples = np.arange(1, sum(sizes) + 1, dtype=np.float32)[None]
    blocks = np.split(samples, np.cumsum(sizes, dtype=int)[:-1], axis=1)
    windows = list(_windows(blocks, 25, 4))
    assert all(window.shape == (1, 25) for window, _ in windows)
    assert [x for window, kept in windows for x in window[0, 4 : 4 + kept]] == list(samples[0])


def test_a_real_guitar_and_bass_come_out_clearer(data):
    stems = {p.stem: decode(p).samples for p in data.glob("eval/multitracks/rock/*.ogg")}
    mix = sum(stems.values())
    for part in ("guitar", "bass"):
        assert si_sdr(stems[part], sound_of(mix, part)) > si_sdr(stems[part], mix) + 4
