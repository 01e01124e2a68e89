from dataclasses import replace

import pytest

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.music.performance import Technique
from tests.inference.arranging.fingering.guitar import note, performance

MUTE, SLUR = Technique.PALM_MUTE, Technique.LEGATO


def marked(notes, mark):
    return [mark in one.techniques for one in arrange(performance(notes)).notes]


def riff(pitches, mark, heard_on):
    return [
        note(index / 5, midi, seconds=0.18, marks=[mark] * (index in heard_on))
        for index, midi in enumerate(pitches)
    ]


def test_a_pedal_note_heard_muted_now_and_then_is_muted_throughout_and_the_tune_is_not():
    pitches = [40, 40, 40, 52] * 6
    assert marked(riff(pitches, MUTE, {0, 5, 9, 10, 17, 22}), MUTE) == [p == 40 for p in pitches]


def test_one_muted_note_in_a_long_open_run_was_misheard():
    assert not any(marked(riff([45] * 24, MUTE, {11}), MUTE))


def test_a_note_that_rings_among_muted_ones_stays_open():
    notes = [*riff([40] * 6, MUTE, range(6)), note(1.2, 40, seconds=0.6)]
    assert marked(notes, MUTE) == [True] * 6 + [False]


@pytest.mark.parametrize(("heard_on", "slurred"), [({1, 7}, {1, 4, 7, 10}), ({1}, {1})])
def test_a_figure_is_slurred_every_time_if_it_was_heard_so_half_the_time(heard_on, slurred):
    found = marked(riff([45, 47, 55] * 4, SLUR, heard_on), SLUR)
    assert {index for index, slur in enumerate(found) if slur} == slurred


@pytest.mark.parametrize(
    ("midi", "string", "released", "written"),
    [
        (41, 6, False, [(41, 0), (43, 0)]),
        (48, 5, False, [(48, 0), (50, 0)]),
        (57, 3, False, [(57, 2)]),
        (43, 6, True, [(43, 2)]),
    ],
)
def test_a_whole_step_that_no_finger_could_bend_is_a_slide(midi, string, released, written):
    bent = note(0, midi, string=string, marks=[Technique.BEND])
    played = arrange(performance([replace(bent, bend=2, bend_released=released)])).notes
    assert [(one.midi, one.bend) for one in played] == written
    assert all(Technique.SLIDE in one.techniques for one in played[1:])
