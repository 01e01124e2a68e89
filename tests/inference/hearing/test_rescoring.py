import numpy as np
import pytest

from tabbot.inference.hearing.rescoring import rescored

GRIP = (17, 24, 29, 33, 36)


def strummed(*strokes):
    """Each stroke maps pitches to log odds."""
    rows = [(20 * n + 5, p, odds) for n, stroke in enumerate(strokes) for p, odds in stroke.items()]
    frames, pitches, odds = np.array(rows).T
    return rescored(frames.astype(int), pitches.astype(int), odds)


def test_a_buried_note_is_restored_only_if_like_strokes_hold_it():
    full, thin = dict.fromkeys(GRIP, 2.0), dict.fromkeys(GRIP[:-1], 2.0)
    doubtful = thin | {GRIP[-1]: -0.8}
    assert strummed(full, full, full, doubtful)[-1] > 0.4
    assert strummed(thin, thin, thin, doubtful)[-1] < 0


def test_another_chord_has_no_vote():
    other = {pitch + 1: 2.0 for pitch in GRIP[:-1]}
    doubtful = dict.fromkeys(GRIP[:-1], 2.0) | {GRIP[-1]: -0.8}
    held, lacking = strummed(other | {GRIP[-1]: 2.0}, doubtful), strummed(other, doubtful)
    assert held[-1] == pytest.approx(lacking[-1], abs=0.05)


def test_a_doubtful_note_is_a_stray_among_sure_ones_but_stands_alone():
    assert strummed({30: 5}, {32: 5}, {45: 1.0}, {34: 5})[2] < 0
    assert strummed({45: 1.0})[0] > 0.5
    assert (strummed({45: 1.0}, {47: 1.0}) > 0.5).all()


def test_a_doubtful_stroke_of_a_tremolo_is_no_stray():
    odds = np.array([5, 5, 1, 5, 5.0])
    assert rescored(np.arange(4, 24, 4), np.full(5, 30), odds)[2] >= 1


@pytest.mark.parametrize("seed", range(5))
def test_odds_do_not_depend_on_the_key_or_the_start(seed):
    rng, count = np.random.default_rng(seed), 4 ** (seed + 1)
    frames = np.sort(rng.integers(2, 6 * count, count))
    pitches, odds = rng.integers(0, 50, count), rng.uniform(-2, 6, count)
    result = rescored(frames, pitches, odds)
    assert np.isfinite(result).all()
    np.testing.assert_allclose(rescored(frames + 100, pitches + 7, odds), result, atol=1e-4)
