from io import BytesIO

import av
import numpy as np
import pytest

from tabbot.inference.audio.decoding import decode
from tabbot.inference.corrections import set_instrument
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import Format, RenderOptions, export
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.performance import Note
from tests.inference.audio.media import encode
from tests.inference.practice.pupil import chord_chart, heard, moved

ONSETS = [0.0, 0.52, 1.25, 2.0, 2.47, 3.0, 3.5]  # a little off the beat, as played
TAKE = heard([Note(at, at + 0.5, 57 + 2 * index) for index, at in enumerate(ONSETS)])


def recording():
    seconds = np.arange(5 * SAMPLE_RATE) / SAMPLE_RATE
    ringing = sum((seconds >= at) & (seconds < at + 0.15) for at in ONSETS)
    tone = 0.5 * ringing * np.sin(2 * np.pi * 330 * seconds)
    return encode(tone.astype(np.float32), SAMPLE_RATE, "wav", "pcm_s16le")


def frames_of(video):
    with av.open(BytesIO(video)) as container:
        return [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]


def orange(picture):
    return picture[..., 0].astype(np.int16) - picture[..., 2] > 70


def attacks(video):
    samples = decode(video).samples
    loud = np.flatnonzero(np.abs(samples) > 0.3 * np.abs(samples).max()) / SAMPLE_RATE
    return loud[np.diff(loud, prepend=-1) > 0.1]


def staff_of(frames):
    """The rows that the cursor covers, and the middle of each fret number in them."""
    rows = np.flatnonzero(orange(frames[0][1][:200]).any(axis=1))[16:-16]
    ink = np.median([picture[rows].max(axis=2) for _, picture in frames[::15]], axis=0) < 90
    written = np.flatnonzero((ink.sum(axis=0) > 0) & (ink.sum(axis=0) < 20))
    groups = np.split(written, np.flatnonzero(np.diff(written) > 8) + 1)
    return rows, [(group[0] + group[-1]) / 2 for group in groups if group[0] > 45]


@pytest.mark.parametrize(
    ("own", "options", "expected"),
    [
        (True, RenderOptions(), ONSETS),
        (True, RenderOptions(speed=0.5), [2 * at for at in ONSETS]),
        (
            True,
            RenderOptions(bars=range(2, 3), loops=2),
            [at + 2 * n - 1.96 for n in range(2) for at in ONSETS[3:]],
        ),
        (False, RenderOptions(speed=0.8), None),
    ],
)
def test_the_cursor_reaches_each_fret_as_it_sounds(own, options, expected):
    video = export(TAKE, Format.MP4, options=options, recording=recording() if own else None)
    frames, sounded = frames_of(video), attacks(video)
    if expected:
        assert sounded == pytest.approx(expected, abs=0.05)
    rows, frets = staff_of(frames)
    times = np.array([time for time, _ in frames]) + 0.025
    cursor = [
        np.flatnonzero(orange(picture[rows]).mean(axis=0) > 0.6).mean() for _, picture in frames
    ]
    assert len(sounded) == len(frets) * options.loops
    for time, x in zip(sounded, frets * options.loops, strict=True):
        near = np.interp(time + np.linspace(-0.05, 0.05, 21), times, cursor)
        assert np.abs(near - x).min() < 4  # pixels: half a digit
        neck = frames[np.searchsorted(times, time + 0.06)][1][-220:]
        assert orange(neck).sum() > 200


def test_it_plays_on_a_phone_and_keeps_the_pitch_when_slowed():
    options, title = RenderOptions(speed=0.75), "Привет \x00\udcff" + "W" * 500
    video = export(TAKE, Format.MP4, title=title, options=options, recording=recording())
    assert video.index(b"moov") < video.index(b"mdat")
    with av.open(BytesIO(video)) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
        assert container.streams.video[0].format.name == "yuv420p"
        assert container.metadata["title"].startswith("Привет W")
    samples = decode(video).samples
    peak = np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE / len(samples)
    assert peak == pytest.approx(330, abs=4)


def test_a_count_in_leads_to_the_first_beat_of_the_recording():
    options = RenderOptions(count_in=True, bars=range(2, 3))
    sounded = attacks(export(TAKE, Format.MP4, options=options, recording=recording()))
    assert sounded[-4] == pytest.approx(2, abs=0.02)


def test_it_fits_the_size_given_or_says_why_not():
    assert len(export(TAKE, Format.MP4, options=RenderOptions(max_bytes=45_000))) <= 45_000
    with pytest.raises(OptionError, match="fewer bars"):
        export(TAKE, Format.MP4, options=RenderOptions(max_bytes=45_000, loops=8))
    with pytest.raises(OptionError, match="bars 1 to 2"):
        export(TAKE, Format.MP4, options=RenderOptions(bars=range(2, 4)))


@pytest.mark.parametrize(
    "take",
    [chord_chart(["G", "C"]), set_instrument(heard(moved(TAKE.notes[:3], up=-12)), "bass")],
    ids=["chords", "bass"],
)
def test_the_neck_lights_up_for_other_parts(take):
    assert orange(frames_of(export(take, Format.MP4))[2][1][-160:]).sum() > 200


def test_chords_alone_are_a_slash_a_beat_and_not_rests():
    _, marks = staff_of(frames_of(export(chord_chart(["G", "C"]), Format.MP4)))
    assert np.diff(marks[:4]) == pytest.approx(3 * [marks[1] - marks[0]], abs=2)
    assert len(marks) >= 8  # and the bar lines


@pytest.mark.parametrize("options", [{"loops": 1.5}, {"width": 40.5}])
def test_a_fraction_of_a_loop_or_a_column_is_refused(options):
    with pytest.raises(OptionError):
        RenderOptions(**options)
