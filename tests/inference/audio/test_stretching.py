import numpy as np
import pytest

from tabbot.inference.audio.stretching import stretched

RATE = 22_050


@pytest.mark.parametrize("speed", [0.25, 0.5, 0.8, 1, 2])
def test_the_pitch_stays_and_the_attack_moves_with_the_speed(speed):
    seconds = np.arange(3 * RATE) / RATE
    tone = np.sin(2 * np.pi * 220 * seconds) * (seconds >= 1)
    samples = np.concatenate(list(stretched(np.array_split(tone, 4), RATE, speed)))
    assert len(samples) / RATE == pytest.approx(3 / speed, rel=0.03)
    assert np.argmax(np.abs(samples) > 0.3) / RATE * speed == pytest.approx(1, abs=0.05)
    assert np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples) == pytest.approx(220, abs=1)
