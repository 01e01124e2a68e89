import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.rhythm import find_rhythm
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import Performance, Pulse


def band(pulses, end):
    chords = (ChordSpan(0, end, Chord(0, "maj")),)
    pulses = tuple(sorted(pulses, key=lambda pulse: pulse.time))
    return Performance(0, end, (), chords, pulses, ensemble=True)


def steady(beats, per_bar=4, first=0):
    return [Pulse(t, 0.8, 0.6 if n % per_bar == first else 0.03) for n, t in enumerate(beats)]


@given(st.floats(60, 190), st.sampled_from([3, 4]), st.integers(0, 2), st.integers(0, 99))
def test_beats_and_bars_survive_missing_and_stray_pulses(tempo, per_bar, first, seed):
    rng = np.random.default_rng(seed)
    beats = 0.1 + np.arange(60) * 60 / tempo + rng.normal(0, 0.005, 60)
    heard = [pulse for pulse in steady(beats, per_bar, first) if rng.random() < 0.9]
    strays = [Pulse(time + 30 / tempo, 0.25, 0.02) for time in beats if rng.random() < 0.4]
    rhythm = find_rhythm(band(heard + strays, beats[-1] + 0.1))
    assert rhythm.beats == pytest.approx(beats, abs=0.06)
    assert rhythm.downbeats == pytest.approx(beats[first::per_bar], abs=0.06)
    assert (rhythm.tempo, rhythm.metre.numerator) == (pytest.approx(tempo, rel=0.01), per_bar)


def test_the_count_goes_on_through_a_break_and_follows_a_new_tempo():
    beats = np.append(np.arange(0, 32, 0.5), np.arange(32, 64, 0.8))
    rhythm = find_rhythm(band([p for p in steady(beats) if not 10 < p.time < 14], 64))
    assert rhythm.downbeats == pytest.approx(beats[::4], abs=0.03)
    assert [rhythm.tempo, *(change.tempo for change in rhythm.changes)] == [120, 75]


def test_a_given_tempo_is_counted():
    rhythm = find_rhythm(band(steady(np.arange(0, 20, 0.5)), 20), tempo=60)
    assert np.diff(rhythm.beats) == pytest.approx(1)


@given(st.lists(st.tuples(st.floats(0, 40), st.floats(0.01, 1), st.floats(0, 1)), max_size=40))
def test_any_pulses_give_rising_beats(rows):
    rhythm = find_rhythm(band([Pulse(*row) for row in rows], 40))
    assert np.all(np.diff(rhythm.beats) > 0)
    assert set(rhythm.downbeats) <= set(rhythm.beats)
