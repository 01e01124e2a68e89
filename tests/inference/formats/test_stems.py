import io

import av
import numpy as np
import pytest
import soundfile

import tabbot
from tabbot.inference.audio.decoding import decode
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.evaluation.scoreboard.measures import si_sdr

SECONDS = 6


@pytest.fixture(scope="module")
def guitar():
    return decode(tabbot.EXAMPLE, end=SECONDS).samples / 2


@pytest.fixture(scope="module")
def take():
    return tabbot.transcribe(tabbot.EXAMPLE, end=SECONDS)


def wav(*channels):
    file = io.BytesIO()
    soundfile.write(file, np.column_stack(channels), SAMPLE_RATE, format="WAV")
    return file.getvalue()


def channels_of(ogg):
    with av.open(io.BytesIO(ogg)) as container:
        return np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])


def test_the_stem_has_the_guitar_and_the_backing_has_the_drum(take, guitar):
    times = np.arange(len(guitar)) / SAMPLE_RATE
    noise = np.random.default_rng(0).standard_normal(len(guitar))
    drum = 0.25 * noise * np.exp(-(times % 0.6) * 25)
    stem, backing = (
        decode(tabbot.export(take, format, recording=wav(guitar + drum))).samples[: len(guitar)]
        for format in ("stem", "backing")
    )
    assert si_sdr(guitar, stem) > si_sdr(guitar, guitar + drum) + 2
    assert abs(backing @ guitar) < 0.4 * (guitar @ guitar)
    assert backing.std() > 0.5 * drum.std()


def test_stereo_is_kept_when_slowed_at_the_same_pitch(take, guitar):
    options = tabbot.RenderOptions(speed=0.5)
    left, right = channels_of(
        tabbot.export(take, "stem", recording=wav(guitar, 0 * guitar), options=options)
    )
    assert len(left) / 48_000 == pytest.approx(2 * SECONDS, abs=0.1)
    assert right.std() < 0.05 * left.std()
    slow, played = (
        np.abs(np.fft.rfft(x[:n], 2 * n)) for x, n in ((left, 96_000), (guitar, 44_100))
    )
    assert played[slow.argmax() - 4 : slow.argmax() + 5].max() > 0.5 * played.max()


def test_bars_loop_after_a_count_and_surround_sound_becomes_stereo(take, guitar):
    options = tabbot.RenderOptions(bars=range(2, 3), loops=2, count_in=True)
    sound = channels_of(
        tabbot.export(take, "backing", recording=wav(*[guitar] * 6), options=options)
    )
    assert sound.shape == (2, pytest.approx(3 * 2.4 * 48_000, rel=0.03))


def test_a_stem_needs_the_recording_in_its_own_key(take):
    for tab, recording in ((take, None), (tabbot.transpose(take, 2), tabbot.EXAMPLE)):
        with pytest.raises(tabbot.OptionError, match="needs the recording"):
            tabbot.export(tab, "stem", recording=recording)
