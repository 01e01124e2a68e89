import pytest

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance, Technique

BEND, VIBRATO = Technique.BEND, Technique.VIBRATO


def after_a_bend(midi, marks, *, length=0.5, released=False, gap=0.0):
    bent = Note(1, 1 + length, 62, techniques=frozenset({BEND}), bend=2, bend_released=released)
    then = Note(bent.offset + gap, 3, midi, techniques=frozenset(marks))
    return arrange(Performance(0, 4, (HeardPart(Instrument.GUITAR, (bent, then)),), ())).notes


@pytest.mark.parametrize("slur", [Technique.LEGATO, Technique.SLIDE])
@pytest.mark.parametrize("bend", [{}, {"length": 0.1, "released": True}])
def test_a_slur_onto_the_pitch_of_a_bend_is_the_bend_held(slur, bend):
    (held,) = after_a_bend(64, {slur, VIBRATO}, **bend)
    assert (held.onset, held.offset, held.midi, held.bend) == (1, 3, 62, 2)
    assert held.techniques == {BEND, VIBRATO}
    assert not held.bend_released


def test_a_pick_another_pitch_a_release_or_a_rest_makes_a_new_note():
    assert len(after_a_bend(64, ())) == 2
    assert len(after_a_bend(65, {Technique.LEGATO})) == 2
    assert len(after_a_bend(64, {Technique.LEGATO}, released=True)) == 2
    assert len(after_a_bend(64, {Technique.LEGATO}, gap=1)) == 2
