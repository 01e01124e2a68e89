import numpy as np
import pytest

from tabbot.inference.audio.level import playing_level
from tabbot.inference.music.constants import SAMPLE_RATE


@pytest.mark.parametrize("seed", range(10))
def test_the_silence_around_a_short_note_does_not_set_the_level(seed):
    rng = np.random.default_rng(seed)
    take = rng.normal(0, 10 ** rng.uniform(-6, -2), 2 * SAMPLE_RATE).astype(np.float32)
    start, length = rng.integers(SAMPLE_RATE), int(rng.uniform(0.2, 0.35) * SAMPLE_RATE)
    take[start : start + length] += rng.normal(0, 1, length)
    assert 0.2 < playing_level(take) < 1.1
