from dataclasses import replace

import numpy as np
import pytest

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.formats import Format, export
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.notation import build_score
from tests.inference.practice.pupil import heard, melody, moved


def played(time_of):
    notes = [moved([note], 1 + time_of(note.onset) - note.onset)[0] for note in melody()]
    return arrange(replace(heard(notes).performance, rhythm=None))


@pytest.mark.parametrize(("error", "word"), [(0.005, "Timing: very steady"), (0.08, "loose")])
def test_a_take_in_time_and_one_that_is_not_get_different_lines(error, word):
    rng = np.random.default_rng(0)
    take = played(lambda onset: onset + rng.uniform(-error, error))
    assert word in build_score(take).steadiness
    assert build_score(take).steadiness in export(take, Format.TEXT).decode()


def test_swing_is_no_fault():
    take = played(lambda onset: onset + 0.07 * (onset % 0.5 > 0))
    assert build_score(take).steadiness.startswith("Timing: very steady")


def test_rushing_is_said():
    assert "speeding up" in build_score(played(lambda at: at - 0.003 * at**2)).steadiness


def test_a_tab_file_has_no_timing_to_judge():
    assert not build_score(read_tab(export(played(float), Format.GP5))).steadiness


def test_free_time_is_told_once_that_it_has_no_pulse():
    steady = heard(melody()).performance
    take = arrange(replace(steady, rhythm=replace(steady.rhythm, downbeats=(), free_time=True)))
    assert build_score(take).steadiness == "Timing: I heard no steady pulse"
    assert export(take, Format.TEXT).decode().count("steady") == 1


@pytest.mark.parametrize(("count", "line"), [(1, ""), (4, "Timing: too few picked notes to judge")])
def test_a_few_notes_are_not_judged(count, line):
    take = arrange(replace(heard(melody()[:count]).performance, rhythm=None))
    assert build_score(take).steadiness == line
