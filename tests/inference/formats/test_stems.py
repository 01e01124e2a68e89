import io
from dataclasses import replace

import av
import numpy as np
import pytest
import soundfile

import tabbot
from tabbot.inference.arranging.arrange import arrange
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


def test_an_arrangement_turns_up_the_instrument_that_was_recorded(take, guitar):
    stem = tabbot.export(tabbot.set_instrument(take, "bass"), "stem", recording=wav(guitar))
    assert si_sdr(guitar, decode(stem).samples[: len(guitar)]) > 5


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


@pytest.mark.parametrize("speed", [0.75, 0.9, 0.3])
def test_stereo_plays_at_any_speed(take, guitar, speed):
    options = tabbot.RenderOptions(speed=speed, bars=range(1, 2))
    ogg = tabbot.export(take, "stem", recording=wav(guitar, 0 * guitar), options=options)
    left, right = channels_of(ogg)
    assert right.std() < 0.05 * left.std()


def test_a_stem_lines_up_with_a_recording_that_opens_in_mid_bar(guitar):
    take = tabbot.transcribe(wav(guitar), start=0.5)
    assert tabbot.build_score(take).bars[0].start < 0.5
    stem = decode(tabbot.export(take, "stem", recording=wav(guitar))).samples
    played = guitar[round(0.5 * SAMPLE_RATE) :]
    assert si_sdr(played, stem[: len(played)]) > 5


@pytest.mark.parametrize("format", ["stem", "mp4"])
def test_the_track_that_was_heard_is_the_one_played_back(guitar, format):
    file, played = io.BytesIO(), guitar[: 3 * SAMPLE_RATE]
    hiss = np.random.default_rng(0).normal(0, 0.01, len(played)).astype(np.float32)
    with av.open(file, "w", format="matroska") as container:
        streams = [container.add_stream("pcm_f32le", SAMPLE_RATE, layout="mono") for _ in "ab"]
        for stream, samples in zip(streams, (hiss, played), strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
            frame.rate, frame.pts = SAMPLE_RATE, 0
            container.mux(stream.encode(frame))
    take = tabbot.loads(tabbot.dumps(tabbot.transcribe(file.getvalue())))
    sound = decode(tabbot.export(take, format, recording=file.getvalue())).samples
    assert si_sdr(played[:-2000], sound[: len(played) - 2000]) > 5


def test_chords_alone_and_a_click_are_refused(take):
    chords, click = arrange(replace(take.performance, parts=())), tabbot.RenderOptions(click=True)
    with pytest.raises(tabbot.OptionError, match="only chords"):
        tabbot.export(chords, "backing", recording=tabbot.EXAMPLE)
    with pytest.raises(tabbot.OptionError, match="no click"):
        tabbot.export(take, "stem", recording=tabbot.EXAMPLE, options=click)
