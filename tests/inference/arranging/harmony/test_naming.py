from dataclasses import replace

import pytest

from tabbot import OptionError, dumps, loads, rename_chord, set_metre, transpose
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.harmony import chord_name, key_name
from tests.inference.arranging.fingering.guitar import note, performance, strum, strummed


def names(take):
    return " ".join(chord_name(span.chord, take.key) for span in take.chords if span.chord)


@pytest.mark.parametrize(
    ("heard", "named"),
    [
        ("Am7=x02030 D7=xx0213", "A7sus4 D7sus4"),
        ("Cmaj7=x32000 C7=x4535x Dm7=x57565", "Cmaj7 C#dim7 Dm7"),
        ("G7=3x345x C7=x3233x E7=x7678x", "G13 C9 E7#9"),
        ("Em=x799xx G=355xxx Asus4=577xxx", "E5 G5 A5"),
        ("G=320003 G=x20003 C=x32010", "G G/B C"),
        ("G=320003 D=200232 Em=022000", "G D/F# Em"),
        ("Am=x02210 Am=3x2210 F=133211", "Am Am/G F"),
        ("C=x32010 C=x22010 Am=x02210", "C C/B Am"),
        ("Em=022000 G=x20003 D=xx0232", "Em G D"),  # the low G may only have gone unheard
        ("A=002220 Bm=224432 D=x00232", "A Bm D"),  # a string below the root is often caught
    ],
)
def test_names_follow_the_notes(heard, named):
    assert names(arrange(strummed(heard), tempo=120)) == named


def test_upstrokes_that_miss_a_ringing_bass_do_not_hide_it():
    heard = strummed("G=320003 G=x20003 C=x32010")
    bass = [n for n in heard.notes if n.midi == 47 and heard.chords[1].start <= n.onset + 0.1]
    held = [replace(bass[0], offset=bass[-1].offset)]
    notes = sorted([n for n in heard.notes if n not in bass] + held, key=lambda n: n.onset)
    heard = replace(heard, parts=(replace(heard.parts[0], notes=tuple(notes)),))
    assert len(bass) > 1
    assert names(arrange(heard, tempo=120)) == "G G/B C"


def test_in_a_band_the_guitar_is_only_part_of_the_chord():
    assert names(arrange(replace(strummed("Em=x799xx G=355xxx"), ensemble=True))) == "Em G"


def test_two_chords_in_a_bar_survive_but_brushed_open_strings_are_no_chord():
    grips = ["x32010"] * 4 + ["320003"] * 4 + ["x02210"] * 7 + ["x0000x"] + ["133211"] * 8
    notes = [n for at, grip in enumerate(grips) for n in strum(at / 4, grip, seconds=0.24)]
    take = arrange(performance(notes, [(0, "C"), (2, "Am"), (4, "F")]), tempo=120)
    assert names(take) == "C G Am F"
    assert take.chords[1].start == pytest.approx(1, abs=0.05)


def test_a_passing_melody_note_renames_nothing():
    heard = strummed("C=x32010 G=320003")
    notes = [*heard.notes, note(0.75, 74, seconds=0.2), note(2.75, 69, seconds=0.2)]
    assert names(arrange(performance(notes, [(0, "C"), (2, "G")]))) == "C G"


@pytest.mark.parametrize("with_notes", [True, False])
def test_the_key_of_a_twelve_bar(with_notes):
    one, four, five = "E7=020100 ", "A7=x02020 ", "B7=x21202 "
    heard = strummed(4 * one + 2 * four + 2 * one + five + four + one + five)
    assert key_name(arrange(heard if with_notes else replace(heard, parts=())).key) == "E major"


def test_transposing_is_a_stored_choice_that_outlives_others():
    take = arrange(strummed("G=320003 Em=022000 C=x32010 D=xx0232"), tempo=120)
    up = loads(dumps(transpose(take, 2)))
    assert (names(up), key_name(up.key)) == ("A F#m D E", "A major")
    assert [n.midi for n in up.notes] == [n.midi + 2 for n in take.notes]
    assert transpose(up, -2) == take
    assert names(set_metre(rename_chord(up, 2, "Bm"), "4/4")) == "A Bm D E"
    assert names(transpose(rename_chord(up, 2, "Bm"), -2)) == "G Am C D"
    assert min(n.midi for n in transpose(take, -2).notes) >= 40
    with pytest.raises(OptionError, match="at most 12"):
        transpose(up, 11)
