import io

import av
import numpy as np
import pytest

import tabbot
from tabbot.inference.audio.decoding import decode
from tabbot.inference.errors import AudioError, TooLongError
from tabbot.inference.music.constants import SAMPLE_RATE
from tests.inference.audio.media import encode, plucks

LINKS = {
    "alike": [("libopus", 48_000, 1)] * 3,
    "channels": [("libopus", 48_000, 1), ("libopus", 48_000, 2), ("libopus", 48_000, 1)],
    "rate": [("vorbis", 44_100, 2), ("vorbis", 22_050, 2), ("vorbis", 32_000, 2)],
    "codec": [("vorbis", 44_100, 2), ("libopus", 48_000, 1), ("flac", 44_100, 1)],
}


def chained(links):
    return b"".join(
        encode(np.tile(plucks(rate), (channels, 1)), rate, "ogg", codec)
        for codec, rate, channels in links
    )


@pytest.mark.parametrize("change", LINKS)
def test_a_chained_ogg_is_read_to_its_end_from_any_start(change):
    content = chained(LINKS[change])
    for start in (0, 3.5, 4.7, 7.2):
        audio = decode(content, start=start)
        assert (audio.start, audio.end) == pytest.approx((start, 9), abs=0.01)
        last_pluck = audio.samples[round((8.2 - start) * SAMPLE_RATE) :]
        rise = np.argmax(np.abs(last_pluck) > 0.08) / SAMPLE_RATE
        assert 8.2 + rise == pytest.approx(8.3, abs=0.015)


def test_the_limit_counts_every_link():
    with pytest.raises(TooLongError):
        decode(chained(LINKS["alike"]), max_seconds=8)


def test_a_chain_cut_off_in_a_header_keeps_its_whole_links():
    link = chained(LINKS["alike"][:1])
    assert decode(2 * link + link[:40]).end == pytest.approx(6, abs=0.01)


def test_a_chain_of_countless_links_is_refused():
    with pytest.raises(AudioError, match="joins more than"):
        decode(chained(LINKS["alike"][:1])[:200] * 2000)


def with_tracks(*tracks):
    buffer = io.BytesIO()
    with av.open(buffer, "w", "matroska") as file:
        streams = [file.add_stream("flac", SAMPLE_RATE, layout="mono") for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = SAMPLE_RATE, 0
            file.mux([*stream.encode(frame), *stream.encode()])
    return buffer.getvalue()


@pytest.mark.parametrize("hiss", [0, 0.05])
def test_a_guitar_on_a_later_track_is_found(hiss):
    guitar = decode(tabbot.EXAMPLE, end=3).samples
    other = np.random.default_rng(0).normal(0, hiss, len(guitar))
    alone = tabbot.transcribe(with_tracks(guitar))
    assert tabbot.transcribe(with_tracks(other, other, guitar)).notes == alone.notes


def test_a_file_of_silent_tracks_is_silent():
    with pytest.raises(AudioError, match="silent"):
        decode(with_tracks(np.zeros(SAMPLE_RATE), np.zeros(SAMPLE_RATE)))


def test_running_out_of_memory_is_not_blamed_on_the_file(monkeypatch):
    def fail(*_, **__):
        raise av.error.MemoryError(12, "Cannot allocate memory")

    monkeypatch.setattr(av, "AudioFifo", fail)
    with pytest.raises(tabbot.TabbotError, match="out of memory"):
        tabbot.transcribe(tabbot.EXAMPLE)
