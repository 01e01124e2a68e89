from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.fingering.hand import playable
from tabbot.inference.arranging.harmony import (
    easy_shape,
    fingering_remarks,
    parse_chord,
    played_shapes,
)
from tabbot.inference.music.chord import QUALITIES, Chord
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.tuning import TUNINGS, with_capo
from tests.inference.arranging.fingering.guitar import frets, line, performance, strum, strummed


def boxes(heard):
    return [(shape.name, shape.frets) for shape in played_shapes(arrange(heard))]


def test_each_shape_played_gets_one_box_in_order():
    heard = strummed("G=320003 C=x32010 G=355433 C=x32010")
    assert boxes(heard) == [("G", frets("320003")), ("C", frets("x32010")), ("G", frets("355433"))]
    assert played_shapes(arrange(heard))[2].fingers == (1, 3, 4, 2, 1, 1)


def test_partial_strums_and_arpeggios_add_up_to_the_shape():
    parts = ["x0xxxx", "xxx210", "xx2xxx", "xxxx10"]
    notes = [n for beat, part in enumerate(parts) for n in strum(beat / 2, part, seconds=2)]
    assert boxes(performance(notes, [(0, "Am")])) == [("Am", frets("x02210"))]
    picked = [replace(n, onset=i / 4, offset=2) for i, n in enumerate(strum(0, "x32010"))]
    assert boxes(performance(picked, [(0, "C")])) == [("C", frets("x32010"))]


def test_an_unheard_inner_string_is_not_drawn_muted_unless_the_shape_mutes_it():
    assert boxes(strummed("G=320x03")) == [("G", frets("320003"))]
    assert boxes(strummed("Am7=5x555x")) == [("Am7", frets("5x555x"))]


def test_a_solo_has_no_boxes():
    assert boxes(line([57, 60, 62, 64])) == []


@pytest.mark.parametrize(
    ("name", "tuning", "capo", "shape"),
    [
        ("G", "Standard", 0, "320003"),
        ("F", "Standard", 0, "xx3211"),
        ("D/F#", "Standard", 0, "200232"),
        ("Bb", "Standard", 3, "320003"),
        ("Eb", "Half step down", 0, "022100"),
        ("D5", "Drop D", 0, "000xxx"),
        ("C", "Open G", 0, "x55555"),
    ],
)
def test_easy_shapes(name, tuning, capo, shape):
    assert easy_shape(parse_chord(name), name, TUNINGS[tuning], capo).frets == frets(shape)


@given(
    st.builds(Chord, st.integers(0, 11), st.sampled_from(list(QUALITIES))),
    st.none() | st.integers(0, 11),
    st.sampled_from(list(TUNINGS.values())),
    st.integers(0, 7),
)
def test_every_chord_has_an_easy_shape_that_sounds_it(chord, bass, tuning, capo):
    shape = easy_shape(replace(chord, bass=bass), "", tuning, capo).frets
    pitches = zip(with_capo(tuning, capo), shape, strict=True)
    sounded = {(pitch + fret) % 12 for pitch, fret in pitches if fret is not None}
    assert playable(shape)
    assert sounded <= {*chord.pitch_classes, bass}
    assert chord.pitch_classes - sounded <= {(chord.root + 7) % 12}


def capo_remarks(heard, **options):
    return [remark for remark in fingering_remarks(arrange(heard, **options)) if "capo" in remark]


def test_a_capo_is_suggested_for_barre_chords():
    (remark,) = capo_remarks(strummed("Bb=688766 Eb=x68886 F=133211 Gm=355333"))
    assert "fret 3" in remark and "Bb as G" in remark


def test_the_capo_on_the_recording_is_the_one_suggested():
    heard = strummed("B=320003 E=x32010 F#=xx0232", tuning=with_capo(STANDARD_TUNING, 4))
    assert "fret 4" in capo_remarks(heard)[0]
    assert not capo_remarks(heard, capo=4)


def test_no_capo_is_suggested_for_open_or_power_chords():
    assert not capo_remarks(strummed("C=x32010 G=320003 Am=x02210 F=133211"))
    assert not capo_remarks(strummed("F5=133xxx Bb5=x133xx"))
