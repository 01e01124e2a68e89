from dataclasses import replace

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.corrections import retune
from tabbot.inference.music.performance import FaintOnset
from tabbot.inference.music.tuning import TUNINGS
from tests.inference.arranging.fingering.guitar import columns, frets, note, performance, strum


def lone(shape, name, seconds):
    return performance(strum(0.1, shape, seconds=seconds), [(0, name)])


def test_a_ringing_strum_gets_its_hidden_octaves_with_low_confidence():
    result = arrange(lone("1x321x", "F", seconds=2))
    assert columns(result) == [frets("133211")]
    assert [note.midi for note in result.notes if note.confidence < 0.5] == [48, 65]


def test_nothing_is_added_to_a_short_strum_a_whole_shape_or_the_bass():
    for shape, name, seconds in (("1x321x", "F", 0.4), ("5x555x", "Am7", 2), ("xx2210", "Am", 2)):
        assert columns(arrange(lone(shape, name, seconds))) == [frets(shape)]


def test_a_ringing_strums_bass_is_added_only_if_faintly_heard():
    heard = lone("xx2210", "Am", 2)
    for midi, shape in ((45, "x02210"), (47, "xx2210")):
        part = replace(heard.parts[0], faint_onsets=(FaintOnset(0.1, midi, 0.2),))
        assert columns(arrange(replace(heard, parts=(part,)))) == [frets(shape)]


def test_the_notes_do_not_depend_on_the_tuning_asked_for():
    heard = lone("3x000x", "G", 2)
    plain = arrange(heard)
    for other in (arrange(heard, tuning=TUNINGS["Open G"]), retune(plain, capo=5)):
        assert [note.midi for note in other.notes] == [note.midi for note in plain.notes]


def test_a_doubtful_note_that_drags_a_strum_up_the_neck_is_dropped():
    def with_singer(midi, confidence):
        notes = [*strum(0.1, "xx0232"), note(0.11, midi, confidence=confidence)]
        return arrange(performance(notes, [(0, "D")]))

    assert columns(with_singer(72, 0.7)) == [frets("xx0232")]
    assert len(with_singer(72, 0.7).notes) == 4
    assert len(with_singer(72, 0.95).notes) == 5
    assert columns(with_singer(42, 0.7)) == [frets("2x0232")]
