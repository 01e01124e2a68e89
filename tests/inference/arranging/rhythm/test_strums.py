import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.rhythm import group_strums
from tests.inference.arranging.rhythm.playing import C_MAJOR, D_MAJOR, E_MAJOR, note, strum


def sizes(notes):
    return [len(group) for group in group_strums(notes)]


@pytest.mark.parametrize("up", [False, True])
@pytest.mark.parametrize("sweep", [0.0, 0.04, 0.2])
def test_each_strum_of_a_bar_is_one_group(sweep, up):
    notes = [n for beat in range(4) for n in strum(0.5 * beat, sweep=sweep, up=up)]
    assert sizes(notes) == [6] * 4


@pytest.mark.parametrize("frets", [E_MAJOR, C_MAJOR, D_MAJOR])
def test_a_lone_strum_may_be_slower_still(frets):
    assert len(group_strums(strum(1, frets, sweep=0.32, length=2))) == 1


def test_a_slow_strum_survives_an_unheard_string():
    notes = strum(1, sweep=0.25, length=1) + strum(2, sweep=0.25, length=1)
    del notes[2]
    assert sizes(notes) == [5, 6]


def test_a_lone_roll_is_a_strum_but_a_lone_arpeggio_is_not():
    roll = [note(0, 5, 0, length=2), note(0.15, 2, 2, length=2), note(0.19, 1, 0, length=2)]
    assert sizes(roll) == [3]
    assert sizes(strum(0, C_MAJOR, sweep=0.5, length=2)) == [1] * 5


@pytest.mark.parametrize("gap", [0.05, 0.08])
def test_a_fast_run_stays_separate(gap):
    frets = [(3, 5), (3, 7), (2, 5), (2, 8), (1, 5), (1, 8)]
    run = [note(gap * i, *place, length=gap + 0.01) for i, place in enumerate(frets)]
    assert sizes(run) == [1] * 6


@pytest.mark.parametrize("gap", [0.09, 0.125, 0.25])
def test_a_ringing_arpeggio_stays_separate(gap):
    notes = [n for turn in range(3) for n in strum(6 * gap * turn, sweep=5 * gap, length=6 * gap)]
    assert sizes(notes) == [1] * 18


def test_a_bass_note_stays_apart_from_the_chord_after_it():
    chord = (None, None, 2, 0, 1, 0)
    notes = [n for t in (0, 0.48) for n in (note(t, 5, 3), *strum(t + 0.12, chord, sweep=0.015))]
    assert sizes(notes) == [1, 4, 1, 4]


def test_a_seventh_faint_note_does_not_cut_the_strum_in_two():
    notes = [*strum(0, sweep=0.05), note(0.025, 1, 7, confidence=0.5)]
    assert group_strums(notes) == [[0, 1, 2, 3, 4, 5], [6]]


@given(st.lists(st.builds(note, st.floats(0, 0.6), st.integers(1, 6), st.integers(0, 9))))
def test_every_note_is_in_one_group_of_six_at_most(notes):
    groups = group_strums(notes)
    assert sorted(index for group in groups for index in group) == list(range(len(notes)))
    assert all(1 <= len(group) <= 6 for group in groups)
    onsets = [notes[group[0]].onset for group in groups]
    assert onsets == sorted(onsets)
