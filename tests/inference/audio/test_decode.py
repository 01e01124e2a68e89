import io
import os
import socket
import tracemalloc
import wave
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import correlate

from tabbot.inference.audio.decoding import decode
from tabbot.inference.errors import AudioError, OptionError, TooLongError
from tabbot.inference.music.constants import SAMPLE_RATE
from tests.inference.audio.media import encode, plucks

EXPECTED = plucks(SAMPLE_RATE)
FORMS = {
    "wav16": (44_100, "wav", "pcm_s16le", {}),
    "wav24": (96_000, "wav", "pcm_s24le", {}),
    "wav8": (8_000, "wav", "pcm_u8", {}),
    "float": (48_000, "wav", "pcm_f32le", {}),
    "aiff": (44_100, "aiff", "pcm_s16be", {}),
    "flac": (44_100, "flac", "flac", {}),
    "mp3": (44_100, "mp3", "libmp3lame", {"video": "png", "cover": True}),
    "m4a": (44_100, "ipod", "aac", {}),
    "alac": (44_100, "ipod", "alac", {}),
    "ogg": (44_100, "ogg", "vorbis", {}),
    "opus": (48_000, "ogg", "libopus", {}),
    "mp4": (48_000, "mp4", "aac", {"video": "mpeg4"}),
    "mov": (44_100, "mov", "aac", {"video": "mpeg4"}),
    "webm": (48_000, "webm", "libopus", {"video": "libvpx"}),
}


@cache
def upload(form):
    rate, container, codec, extras = FORMS[form]
    return encode(np.stack([plucks(rate)] * 2), rate, container, codec, **extras)


def wav(samples, rate=SAMPLE_RATE):
    file = io.BytesIO()
    soundfile.write(file, np.transpose(samples), rate, "FLOAT", format="WAV")
    return file.getvalue()


def assert_same_sound(audio, tolerance=0.002):
    """The same waveform, within `tolerance` seconds of the same place in the file."""
    first = round(audio.start * SAMPLE_RATE)
    expected = EXPECTED[first : first + len(audio.samples)]
    match = np.abs(correlate(audio.samples, expected))
    assert abs(match.argmax() - len(expected) + 1) <= tolerance * SAMPLE_RATE
    assert match.max() > 0.97 * np.linalg.norm(audio.samples) * np.linalg.norm(expected)


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_same_sound_at_the_same_time(form):
    audio = decode(upload(form))
    assert audio.samples.dtype == np.float32
    assert (audio.start, audio.end) == pytest.approx((0, 3), abs=0.03)
    assert_same_sound(audio)


@pytest.mark.parametrize("form", FORMS)
def test_a_part_keeps_its_place_in_the_file(form):
    audio = decode(upload(form), start=1.4, end=2.6)
    assert (audio.start, audio.end) == pytest.approx((1.4, 2.6), abs=0.001)
    assert_same_sound(audio, tolerance=0.005)


@pytest.mark.parametrize(
    "name", ["take.m3u8", "take.txt", "take.wav", "take", "concat:a|b", "%d.png"]
)
def test_the_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(upload("mp3"))
    assert_same_sound(decode(tmp_path / name))


def test_tags_need_not_be_unicode():
    assert b"Lavf" in upload("wav16")
    assert_same_sound(decode(upload("wav16").replace(b"Lavf", "José".encode("latin-1"))))


def test_a_pipe_is_read():
    reader, writer = os.pipe()
    os.write(writer, upload("opus"))
    os.close(writer)
    assert_same_sound(decode(Path(f"/dev/fd/{reader}")))
    os.close(reader)


@pytest.mark.parametrize(
    "gains", [(1, 0), (0, 1), (1, -1), (-0.9, 1), (0, 0, 1, 0, 0, 0), (1, -1) * 6, (0,) * 31 + (1,)]
)
def test_the_guitar_survives_any_wiring_of_channels(gains):
    hiss = np.random.default_rng(0).normal(0, 1e-4, (len(gains), len(EXPECTED)))
    assert_same_sound(decode(wav(np.outer(gains, EXPECTED) + hiss)))


def test_the_rate_may_change_in_mid_file():
    halves = [
        encode(np.tile(plucks(rate), (channels, 1)), rate, "adts", "aac")
        for rate, channels in ((44_100, 2), (32_000, 1))
    ]
    assert decode(b"".join(halves)).end == pytest.approx(6, abs=0.15)


def test_lost_packets_do_not_move_later_notes():
    damaged = bytearray(upload("flac"))
    damaged[len(damaged) // 3 : len(damaged) // 2] = b""
    audio = decode(bytes(damaged))
    assert audio.end == pytest.approx(3, abs=0.01)
    last_note = slice(int(2.3 * SAMPLE_RATE), int(2.8 * SAMPLE_RATE))
    assert audio.samples[last_note] == pytest.approx(EXPECTED[last_note], abs=0.01)


def test_samples_that_are_not_numbers_become_silence():
    samples = EXPECTED.copy()
    samples[[100, 9_000, 30_000, 40_000]] = np.nan, np.inf, -np.inf, 1e30
    assert_same_sound(decode(wav(samples)))


def test_a_very_quiet_take_is_not_silent():
    assert_same_sound(decode(wav(EXPECTED * 1e-4)))


def test_a_dc_offset_is_removed():
    assert_same_sound(decode(wav(EXPECTED + 0.3)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"not a recording\n" * 100, "not an audio or video file"),
        (np.random.default_rng(0).bytes(50_000), "damaged"),
        (wav(EXPECTED[:0]), "no sound"),
        (wav(EXPECTED * 0), "silent"),
        (wav(EXPECTED * 0 + 0.3), "silent"),
        (wav(EXPECTED * np.nan), "silent"),
        (encode(np.zeros(48_000), 48_000, "ogg", "libopus"), "silent"),
        (wav(EXPECTED[6_000:7_102]), "too short.*0.05 seconds"),
        (encode(None, 0, "mp4", None, video="mpeg4"), "video has no sound"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_told_why(content, cause):
    with pytest.raises(AudioError, match=cause):
        decode(content)


def test_a_path_that_is_no_file_is_told_why(tmp_path):
    with pytest.raises(AudioError, match="no such file"):
        decode(tmp_path / "missing.wav")
    with pytest.raises(AudioError, match="directory"):
        decode(tmp_path)


@pytest.mark.parametrize(
    ("start", "end"), [(-1, None), (2, 1), (1, 1), (np.nan, None), (0, np.nan)]
)
def test_a_span_must_run_forward(start, end):
    with pytest.raises(OptionError):
        decode(upload("wav16"), start=start, end=end)


def test_a_start_past_the_end_says_so():
    with pytest.raises(AudioError, match="no sound after 1:05"):
        decode(upload("mp3"), start=65)


@pytest.mark.parametrize(
    "template",
    [
        "ffconcat version 1.0\nfile other.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{path}\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{url}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file_or_address(tmp_path, monkeypatch, template):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(upload("wav16"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/other.wav"
        playlist = tmp_path / "take.m3u8"
        playlist.write_text(template.format(path=tmp_path / "other.wav", url=url))
        for source in (playlist, playlist.read_bytes()):
            with pytest.raises(AudioError, match="not an audio or video file"):
                decode(source)
        with pytest.raises(BlockingIOError):
            server.accept()


def flac_claiming(content, samples):
    """The length is the low 36 bits of bytes 18 to 25."""
    field = int.from_bytes(content[18:26]) >> 36 << 36 | samples
    return content[:18] + field.to_bytes(8) + content[26:]


@pytest.fixture(scope="module")
def two_hours():
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", 8_000, 1, format="FLAC") as flac:
        for _ in range(120):
            flac.write(np.zeros(60 * 8_000, np.int16))
    return file.getvalue()


@pytest.mark.parametrize(
    ("claimed", "megabytes"),
    [(7_200 * 8_000, 5), (0, 5), (8_000, 100)],
    ids=["true", "none", "short"],
)
def test_a_tiny_file_of_hours_is_refused_whatever_its_header_says(two_hours, claimed, megabytes):
    assert len(two_hours) < 250_000
    tracemalloc.start()
    try:
        with pytest.raises(TooLongError, match="longer than"):
            decode(flac_claiming(two_hours, claimed))
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def test_a_false_long_header_does_not_refuse_a_short_file():
    assert_same_sound(decode(flac_claiming(upload("flac"), 7_200 * 44_100)))


def test_a_rate_of_one_hertz_is_not_stretched_into_hours():
    file = io.BytesIO()
    with wave.open(file, "wb") as slow:
        slow.setparams((1, 2, 1, 0, "NONE", ""))
        slow.writeframes(bytes(range(256)) * 200)
    with pytest.raises(AudioError):
        decode(file.getvalue())


def test_the_limit_applies_to_the_part_chosen():
    with pytest.raises(TooLongError):
        decode(upload("mp3"), max_seconds=2)
    assert decode(upload("mp3"), max_seconds=3).end == pytest.approx(3)
    assert decode(upload("mp3"), start=1, max_seconds=2).end == pytest.approx(3)
    assert decode(upload("mp3"), end=2, max_seconds=2).end == pytest.approx(2)


@pytest.mark.parametrize("form", ["wav16", "flac", "mp3", "opus", "webm"])
def test_a_cut_off_file_keeps_what_it_has(form):
    audio = decode(upload(form)[: len(upload(form)) * 3 // 4])
    assert 0.9 < audio.end < 2.9
    assert_same_sound(audio)


@settings(max_examples=300)
@given(
    form=st.sampled_from(list(FORMS)),
    kept=st.just(1.0) | st.floats(0, 1),
    damage=st.lists(
        st.tuples(
            st.integers(-1500, 300) | st.integers(0, 10**6), st.binary(min_size=1, max_size=8)
        ),
        max_size=12,
    ),
)
def test_damage_gives_usable_sound_or_a_sentence(form, kept, damage):
    content = bytearray(upload(form))
    for place, junk in damage:
        place %= len(content)
        content[place : place + len(junk)] = junk
    try:
        audio = decode(bytes(content[: int(kept * len(content))]), max_seconds=20)
    except AudioError as error:
        assert str(error).endswith(".") and "\n" not in str(error)
    else:
        assert np.isfinite(audio.samples).all()
        assert 0 <= audio.start < audio.end < 21
