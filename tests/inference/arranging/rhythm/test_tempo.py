from itertools import product

import numpy as np
import pytest

from tabbot.inference.arranging.rhythm.paths import best_path, block_sums
from tabbot.inference.arranging.rhythm.tempo import candidate_tempos, steadiest_tempos


@pytest.mark.parametrize("seed", range(12))
def test_one_candidate_follows_the_tempo_played(seed):
    rng = np.random.default_rng(seed)
    parts, tempo = rng.choice((2, 3, 4)), rng.uniform(60, 130)
    played = tempo * np.linspace(1, rng.choice((1, 0.88, 1.12)), 48 * parts)
    times = np.cumsum(60 / played / parts) + rng.normal(0, 0.015, len(played))
    kept = rng.random(len(times)) < np.where(np.arange(len(times)) % parts, 0.6, 0.9)
    candidates = candidate_tempos(times[kept], None, in_eighths=False)
    assert np.abs(candidates / played[kept] - 1).mean(axis=1).min() < 0.02


@pytest.mark.parametrize(("rival", "seconds", "taken"), [(130, 20, 1), (130, 3, 0), (200, 20, 0)])
def test_a_new_tempo_must_last_and_double_time_is_none(rival, seconds, taken):
    times = np.arange(0, 60, 0.25)
    tempos = np.outer((100, rival), np.ones(len(times)))
    scores = np.array([times < 60 - seconds, times >= 60 - seconds]) * 4.0
    chosen = steadiest_tempos(times, tempos, scores)
    assert (chosen[0], chosen[-1]) == (0, taken)


def test_half_time_is_not_reached_by_way_of_another_tempo():
    times = np.arange(0, 60, 0.25)
    tempos = np.outer((136, 100, 68), np.ones(len(times)))
    scores = np.array([times < 40, times < 0, times >= 40]) * 8.0
    assert not steadiest_tempos(times, tempos, scores).any()


@pytest.mark.parametrize("seed", range(5))
def test_no_path_beats_the_best(seed):
    rng = np.random.default_rng(seed)
    scores, costs = rng.normal(size=(5, 3)), rng.random((5, 3, 3))

    def total(path):
        return scores[range(5), path].sum() - costs[range(1, 5), path[1:], path[:-1]].sum()

    assert tuple(best_path(scores, costs.__getitem__)) == max(
        product(range(3), repeat=5), key=total
    )


def test_empty_blocks_sum_to_nothing():
    sums = block_sums(np.array([1, 1, 3]), np.array([2.0, 3.0, 7.0]), 5)
    assert sums.tolist() == [0, 5, 0, 7, 0]
