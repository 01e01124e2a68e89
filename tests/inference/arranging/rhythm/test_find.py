from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference.arranging.rhythm import find_rhythm
from tabbot.inference.errors import OptionError
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.performance import Pulse
from tabbot.inference.music.song import Metre
from tests.inference.arranging.rhythm.playing import (
    C_MAJOR,
    D_MAJOR,
    E_MAJOR,
    G_MAJOR,
    note,
    performance,
    strum,
)

FOLK = (0, 1, 1.5, 2.5, 3, 3.5)
CHORDS = (G_MAJOR, C_MAJOR, D_MAJOR, E_MAJOR)


def strummed(beats, pattern=FOLK, length=4):
    """A chord a bar, with up-strokes on the top strings between the beats."""
    places = [bar * length + at for bar in range((len(beats) - 1) // length) for at in pattern]
    times = np.interp([*places, len(beats) - 1], np.arange(len(beats)), beats)
    notes = []
    for place, (onset, end) in zip(places, pairwise(times), strict=True):
        frets, up = CHORDS[int(place // length) % 4], place % 1 > 0
        frets = (None, None, None, *frets[3:]) if up else frets
        notes += strum(onset, frets, sweep=0.02, up=up, length=end - onset)
    return notes


def click(tempo, count, start=1.0):
    return start + np.arange(count + 1) * 60 / tempo


def share_found(truth, found):
    return np.mean(distance_to_nearest(truth[:-1], np.array(found)) < 0.07)


@pytest.mark.parametrize(
    ("tempo", "pattern", "metre", "swing"),
    [
        (104, FOLK, Metre(4, 4), False),
        (120, (0, 1, 1.5, 2, 2.5), Metre(3, 4), False),
        (60, (0, 2 / 3, 1, 4 / 3, 5 / 3), Metre(6, 8), False),
        (110, (0, 0.66, 1, 1.66, 2, 2.66, 3, 3.66), Metre(4, 4), True),
    ],
)
def test_tempo_metre_and_bars_of_plain_strumming(tempo, pattern, metre, swing):
    length = metre.beats_per_bar
    beats = click(tempo, 12 * length)
    rhythm = find_rhythm(performance(strummed(beats, pattern, length)))
    assert rhythm.tempo == pytest.approx(tempo, rel=0.02)
    assert (rhythm.metre, rhythm.swing, rhythm.free_time) == (metre, swing, False)
    assert share_found(beats, rhythm.beats) == share_found(beats[::length], rhythm.downbeats) == 1


def test_the_beats_follow_a_player_who_speeds_up():
    beats = np.cumsum(60 / np.linspace(90, 118, 49))
    assert share_found(beats, find_rhythm(performance(strummed(beats))).beats) == 1


def test_a_second_song_after_a_pause_has_its_own_tempo_and_bars():
    first, second = click(92, 48), click(132, 48, start=41.3)
    rhythm = find_rhythm(performance(strummed(first) + strummed(second)))
    for beats in (first, second):
        assert share_found(beats[::4], rhythm.downbeats) == 1


def test_a_take_that_starts_on_beat_four_has_its_downbeat_after_that():
    beats = click(104, 40)
    notes = [n for n in strummed(beats) if n.onset >= beats[3]]
    assert share_found(beats[4::4], find_rhythm(performance(notes)).downbeats) == 1


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_given_tempo_overrides_the_one_heard(factor):
    rhythm = find_rhythm(performance(strummed(click(104, 48))), tempo=104 * factor)
    assert rhythm.tempo == 104 * factor
    assert 60 / np.median(np.diff(rhythm.beats)) == pytest.approx(104 * factor, rel=0.02)


def test_a_metronome_settles_where_the_beat_is_in_even_notes():
    notes = [note(1 + index * 0.25, 3, 5, length=0.25) for index in range(80)]
    for clicks in (click(120, 38), click(120, 38, start=1.25)):
        pulses = tuple(Pulse(time, 0.95, 0.2) for time in clicks)
        rhythm = find_rhythm(replace(performance(notes), pulses=pulses))
        assert share_found(clicks, rhythm.beats) > 0.9


def test_one_strum_is_free_time_unless_a_tempo_is_given():
    heard = performance(strum(1, length=3))
    assert (find_rhythm(heard).free_time, find_rhythm(heard).downbeats) == (True, ())
    assert not find_rhythm(heard, tempo=80).free_time


def test_chords_tried_at_leisure_are_free_time():
    gaps = [1.3, 2.9, 0.8, 1.9, 3.4, 1.1, 2.3, 1.55, 2.7]
    strums = zip(accumulate(gaps), CHORDS * 3, strict=False)
    notes = [n for time, frets in strums for n in strum(time, frets, sweep=0.12, length=0.8)]
    assert find_rhythm(performance(notes)).free_time


@pytest.mark.parametrize("tempo", [0, -60, 1000, float("nan")])
def test_an_impossible_tempo_is_refused(tempo):
    with pytest.raises(OptionError, match="tempo"):
        find_rhythm(performance(strum(0)), tempo=tempo)


@settings(max_examples=80)
@given(
    st.lists(st.floats(0, 1) | st.sampled_from([0.06, 0.25, 9]), max_size=30),
    st.none() | st.floats(20, 400),
)
def test_any_notes_give_rising_beats_inside_the_take(gaps, tempo):
    notes = [note(time, 3, i % 7, length=0.05) for i, time in enumerate(accumulate(gaps))]
    heard = performance(notes)
    rhythm = find_rhythm(heard, tempo=tempo)
    assert 20 <= rhythm.tempo <= 400
    assert all(a < b for a, b in pairwise(rhythm.beats))
    assert heard.start <= rhythm.beats[0] <= rhythm.beats[-1] <= heard.end
    assert set(rhythm.downbeats) <= set(rhythm.beats)
