from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.rhythm import find_rhythm
from tabbot.inference.corrections import move_beat_one, set_metre
from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.performance import Note, Pulse
from tabbot.inference.music.song import Metre
from tabbot.inference.notation import build_score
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


def tune(text, tempo):
    """Notes as MIDI pitch and length in beats, from one second on."""
    pitches, lengths = np.array([one.split(":") for one in text.split()], float).T
    onsets = 1 + (lengths.cumsum() - lengths) * 60 / tempo
    rows = zip(onsets, lengths * 60 / tempo, pitches, strict=True)
    return performance([Note(on, on + length, int(midi)) for on, length, midi in rows])


def test_a_waltz_tune_starts_on_its_pickup():
    phrase = "55:1 60:1.5 62:.5 64:1 65:2 64:1 62:1 60:1 59:1 60:2 "
    answer = "64:1 67:1.5 65:.5 64:1 62:2 60:1 59:1 57:1 59:1 55:2 "
    rhythm = find_rhythm(tune(phrase + answer + phrase, 112))
    assert rhythm.metre == Metre(3, 4)
    assert share_found(click(112, 36)[1::3], rhythm.downbeats) == 1


def test_running_notes_in_groups_of_three_are_triplets():
    scale = [57, 59, 60, 62, 64, 65, 67, 69, 71, 72]
    text = " ".join(f"{scale[first + step]}:{1 / 3}" for first in range(8) for step in range(3))
    assert find_rhythm(tune(f"{text} {text} {text}", 84)).tempo == pytest.approx(84, rel=0.02)


def test_a_new_tempo_without_a_pause_is_marked_on_its_bar():
    beats = np.append(click(92, 20), click(128, 24, start=1 + 20 * 60 / 92)[1:])
    rhythm = find_rhythm(performance(strummed(beats)))
    (change,) = rhythm.changes
    assert (rhythm.tempo, change.tempo) == pytest.approx((92, 128), rel=0.02)
    assert change.time == pytest.approx(beats[20], abs=0.07)


@pytest.mark.parametrize(
    ("metre", "tempo", "pattern"),
    [
        ("5/4", 126, (0, 1, 1.5, 2.5, 3, 4)),
        ("7/8", 250, (0, 2, 4, 5, 6)),
        ("2/4", 100, (0, 1, 1.5)),
    ],
)
def test_a_given_metre_has_its_bar_lines_found_and_they_can_still_be_moved(metre, tempo, pattern):
    length = int(metre[0])
    beats = click(tempo, 13 * length)
    late_start = [n for n in strummed(beats, pattern, length) if n.onset >= beats[length - 1]]
    take = set_metre(arrange(performance(late_start)), metre)
    assert take.rhythm.tempo == pytest.approx(tempo, rel=0.02)
    assert share_found(beats[length::length], take.rhythm.downbeats) == 1
    moved = move_beat_one(take, 1).rhythm
    assert share_found(beats[length + 1 :: length], moved.downbeats) == 1


def test_bars_that_are_a_guess_say_so_until_beat_one_is_moved():
    def says_so(take):
        return any("guess" in remark for remark in build_score(take).remarks)

    even = arrange(tune("60:1 " * 40, 110))
    assert says_so(even)
    assert not says_so(move_beat_one(even, 1))
    assert not says_so(arrange(performance(strummed(click(104, 32)))))


@pytest.mark.parametrize(("off_beat", "swing"), [(0.65, True), (0.745, False)])
def test_dotted_eighths_are_not_swing(off_beat, swing):
    pattern = (0, 1, 1 + off_beat, 2, 3, 3 + off_beat)
    heard = performance(strummed(np.arange(33) * 0.6 + 0.5, pattern))
    assert find_rhythm(heard, tempo=100).swing == swing


def test_a_few_slow_notes_are_not_in_an_odd_metre():
    notes = [note(0.5 + index * 0.6, 3, 5 * (index % 5 > 0), length=0.55) for index in range(15)]
    assert find_rhythm(performance(notes)).metre.numerator not in (5, 7)


@pytest.mark.parametrize("tempo", [60, 72, 84])
def test_one_strum_a_bar_is_in_time(tempo):
    rhythm = find_rhythm(performance(strummed(np.arange(33) * 60 / tempo + 0.5, (0,))))
    assert not rhythm.free_time
    assert distance_to_nearest(np.arange(8) * 240 / tempo + 0.5, np.array(rhythm.beats)).max() < 0.1


@pytest.mark.parametrize(
    ("held", "metre"), [((16, 8, 8, 4, 4, 8), Metre(4, 4)), ((2,) * 24, Metre(6, 8))]
)
def test_a_slow_blues_is_in_four_where_a_quickly_changing_song_is_in_two(held, metre):
    beats = click(60, 48)
    lines = np.cumsum([0, *held])
    spans = [
        ChordSpan(beats[a], beats[b], Chord((4, 9)[number % 2], "7"))
        for number, (a, b) in enumerate(pairwise(lines))
    ]
    notes = strummed(beats, (0, 2 / 3, 1, 4 / 3, 5 / 3), 2)
    assert find_rhythm(performance(notes, chords=spans)).metre == metre


def test_a_long_take_keeps_its_bars_across_the_network_s_windows():
    beats = click(104, 400)
    assert share_found(beats[::4], find_rhythm(performance(strummed(beats))).downbeats) == 1


@pytest.mark.parametrize(("first", "second"), [(84, 126), (90, 140), (132, 100)])
def test_no_beat_is_lost_at_a_new_tempo(first, second):
    beats = np.append(click(first, 24), click(second, 32, start=1 + 24 * 60 / first)[1:])
    assert share_found(beats, find_rhythm(performance(strummed(beats))).beats) == 1
