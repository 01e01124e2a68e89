from io import BytesIO

import av
import numpy as np
import pytest

from tabbot.inference.formats import Format, RenderOptions, export
from tests.inference.formats.takes import BEAT, lick, note, strummed, take

RATE = 48_000  # Opus always decodes at this rate


def listen(transcription, **options):
    data = export(transcription, Format.OGG, options=RenderOptions(**options))
    with av.open(BytesIO(data)) as container:
        return np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])


def window(samples, start, seconds):
    return samples[round(start * RATE) : round((start + seconds) * RATE)]


def pitch(samples, start):
    """MIDI number of the lowest strong peak."""
    clip = window(samples, start, 0.2)
    spectrum = np.abs(np.fft.rfft(clip * np.hanning(len(clip)), RATE))
    rising = np.argmax(spectrum > spectrum.max() / 2)
    return 69 + 12 * np.log2((rising + np.argmax(spectrum[rising : rising + 15])) / 440)


def loud(samples, start):
    return np.abs(window(samples, start, 0.04)).max() > 0.05


@pytest.mark.parametrize("speed", [1, 0.5])
def test_every_note_sounds_at_its_pitch_and_time(speed):
    played = [note(n, 1, 6 - n % 6, n % 13) for n in range(24)]  # longer than one chunk
    samples = listen(take(played), speed=speed)
    assert len(samples) / RATE == pytest.approx(24 * BEAT / speed, abs=0.5)
    heard = [pitch(samples, one.onset / speed + 0.1) for one in played]
    assert heard == pytest.approx([one.midi for one in played], abs=0.2)


def test_a_bend_rises_and_is_released():
    samples = listen(take([note(0, 4, 3, 7, bend=2, bend_released=True)]))
    assert [pitch(samples, 0.5), pitch(samples, 1.8)] == pytest.approx([64, 62], abs=0.2)


def test_the_count_in_runs_up_to_a_pickup():
    samples = listen(take([note(3, 1, 6, 0), note(4, 4, 6, 3)]), count_in=True)
    assert all(loud(samples, n * BEAT) and not loud(samples, (n + 0.5) * BEAT) for n in range(7))
    assert pitch(samples, 7 * BEAT + 0.1) == pytest.approx(40, abs=0.2)


@pytest.mark.parametrize("click", [False, True])
def test_the_click_sounds_through_rests_on_request(click):
    assert loud(listen(take([note(0, 1, 1, 0)]), click=click), 3 * BEAT) == click


@pytest.mark.parametrize("transcription", [strummed("G Bm"), lick()])
def test_playback_is_loud_enough_and_does_not_clip(transcription):
    assert 0.2 < np.abs(listen(transcription)).max() < 1
