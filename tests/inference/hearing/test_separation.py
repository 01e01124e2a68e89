import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference.audio.decoding import decode
from tabbot.inference.hearing.separation.repetition import with_repeats
from tabbot.inference.hearing.separation.separator import _windows
from tabbot.inference.hearing.separation.spectrum import BINS, OVERLAP, ROWS, istft, stft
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
    windows = list(_windows(blocks, 17, 4))
    assert all(4 + kept + 4 <= window.shape[1] <= 25 + 8 for window, kept in windows)
    assert [x for window, kept in windows for x in window[0, 4 : 4 + kept]] == list(samples[0])


@pytest.mark.parametrize("length", [1, HOP, 480 * HOP - 1, 1917 * HOP, 1936 * HOP, 2000 * HOP + 7])
def test_a_stem_is_as_long_as_its_mix_and_silence_stays_silent(length):
    mix = np.random.default_rng(0).standard_normal(length, np.float32)
    mix[: length // 2] = 0
    stem = sound_of(mix, "guitar")
    assert stem.shape == mix.shape and np.isfinite(stem).all()
    assert not stem[: max(length // 2 - OVERLAP * HOP, 0)].any()


@pytest.mark.parametrize("seed", range(3))
def test_repeats_take_a_passing_sound_out_of_a_mask(seed):
    rng = np.random.default_rng(seed)
    riff = np.tile(rng.random((20, ROWS), np.float32) ** 4, (30, 1))
    singer = 3 * (rng.random(riff.shape, np.float32) < 0.05)
    mix, mask = riff + singer, np.where(singer, 0.6, 0.95).astype(np.float32)
    before, after = (np.abs(m * mix - riff).mean() for m in (mask, with_repeats(mask, mix)))
    assert after < 0.6 * before


def test_a_real_guitar_and_bass_come_out_clearer(data):
    stems = {p.stem: decode(p).samples for p in data.glob("eval/multitracks/rock/*.ogg")}
    mix = sum(stems.values())
    for part in ("guitar", "bass"):
        assert si_sdr(stems[part], sound_of(mix, part)) > si_sdr(stems[part], mix) + 4
