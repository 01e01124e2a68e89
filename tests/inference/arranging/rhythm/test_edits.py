from dataclasses import replace

import pytest

from tabbot.inference.arranging.rhythm import counted
from tabbot.inference.errors import OptionError
from tabbot.inference.music.song import Metre
from tabbot.inference.music.transcription import Counting
from tests.inference.arranging.rhythm.playing import steady


def scaled(rhythm, factor):
    return counted(rhythm, Counting(factor=factor))


def shifted(rhythm, beats):
    return counted(rhythm, Counting(shift=beats))


def with_metre(rhythm, metre):
    return counted(rhythm, Counting(metre=metre))


WITH_PICKUP = shifted(steady(beats=18), 1)


def test_moving_beat_one_moves_every_bar_line():
    assert WITH_PICKUP.downbeats == (0.5, 2.5, 4.5, 6.5, 8.5)
    assert shifted(WITH_PICKUP, -1) == steady(beats=18)


def test_halving_and_doubling_keep_the_first_downbeat():
    halved, doubled = scaled(WITH_PICKUP, 0.5), scaled(WITH_PICKUP, 2)
    assert (halved.tempo, halved.downbeats) == (60, (0.5, 4.5, 8.5))
    assert (doubled.tempo, doubled.downbeats[:3]) == (240, (0.5, 1.5, 2.5))
    assert scaled(doubled, 0.5) == WITH_PICKUP


def test_a_new_metre_keeps_the_beat():
    waltz = with_metre(WITH_PICKUP, Metre(3, 4))
    assert (waltz.beats, waltz.downbeats[:3]) == (WITH_PICKUP.beats, (0.5, 2.0, 3.5))


def test_three_four_becomes_six_eight_in_the_same_bars():
    waltz = steady(120, Metre(3, 4), beats=13)
    jig = with_metre(waltz, Metre(6, 8))
    assert jig.tempo == pytest.approx(80)
    assert jig.downbeats == pytest.approx(waltz.downbeats)
    assert with_metre(jig, Metre(3, 4)).beats == pytest.approx(waltz.beats)


def test_setting_a_metre_gives_free_time_bars():
    free = replace(steady(beats=9), downbeats=(), free_time=True)
    assert with_metre(free, Metre()) == steady(beats=9)


@pytest.mark.parametrize("factor", [0.1, 4, float("nan")])
def test_an_impossible_tempo_is_refused(factor):
    with pytest.raises(OptionError, match="between 20 and 400"):
        scaled(steady(), factor)
