import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.audio.level import playing_level
from tabbot.inference.hearing.heads import CHORD_STRIDE
from tabbot.inference.hearing.windows import LEAD_IN, WINDOW_LENGTHS, activate, windows
from tabbot.inference.music.constants import HOP, SAMPLE_RATE


@given(st.integers(1, 3000))
def test_kept_parts_tile_the_take(steps):
    frames = steps * CHORD_STRIDE
    plan = list(windows(frames))
    assert [w.kept.start for w in plan] == [0, *(w.kept.stop for w in plan[:-1])]
    assert plan[-1].kept.stop == frames
    for window in plan:
        assert window.whole.stop - window.whole.start in WINDOW_LENGTHS
        assert window.whole.start <= window.kept.start < window.kept.stop <= window.whole.stop
        assert window.whole.start % CHORD_STRIDE == 0


@given(st.integers(10, 1600))
def test_every_frame_lands_in_its_own_place(frames):
    signs = np.random.default_rng(frames).choice(np.float32([-1, 1]), frames)

    def echo(audio):
        by_frame = np.sign(audio[:, ::HOP, None])
        return (
            by_frame[..., None].repeat(2, axis=3),
            by_frame,
            by_frame[:, ::CHORD_STRIDE],
            by_frame[:, ::CHORD_STRIDE],
        )

    heard = activate(echo, np.repeat(signs, HOP))
    assert np.array_equal(heard.events[LEAD_IN : LEAD_IN + frames, 0], signs)
    assert not heard.events[:LEAD_IN].any()
    assert np.array_equal(heard.notes.onset, heard.events)
    assert np.array_equal(heard.chords, heard.events[::CHORD_STRIDE])


def test_silence_and_a_bang_do_not_move_the_level():
    playing = np.random.default_rng(0).standard_normal(3 * SAMPLE_RATE, np.float32) * 0.01
    take = np.concatenate([playing, np.zeros(60 * SAMPLE_RATE, np.float32)])
    take[-5000:-3000] = 0.2
    assert abs(playing_level(take) / playing_level(playing) - 1) < 0.05
