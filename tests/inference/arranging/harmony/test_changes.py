from dataclasses import replace
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.harmony import chord_changes, chord_name
from tabbot.inference.music.song import Key, Rhythm
from tests.inference.arranging.fingering.guitar import performance, strum, strummed

STEADY = Rhythm(120, tuple(beat / 2 for beat in range(16)), (0.0, 2.0, 4.0, 6.0))
FREE = replace(STEADY, free_time=True, downbeats=())
STRUMS = strummed("C=x32010 " * 4).notes


def changes(notes, chords, rhythm=STEADY):
    spans = chord_changes(replace(performance(notes, chords), ensemble=True), rhythm)
    return [(span.start, chord_name(span.chord, Key(0, False))) for span in spans]


def test_changes_move_to_the_beat_and_flickers_go():
    heard = [(0, "C"), (1.9, "Am"), (2.05, "F"), (3.76, "G"), (5.2, "N.C."), (5.8, "G")]
    assert changes(STRUMS, heard) == [(0, "C"), (2, "F"), (4, "G")]


def test_free_time_changes_stay_where_they_were_heard():
    assert changes(STRUMS, [(0, "C"), (1.8, "F")], FREE) == [(0, "C"), (1.8, "F")]


def test_one_short_strum_keeps_its_chord():
    stab = strum(0.9, "x32010", seconds=0.2)
    assert "C" in dict(changes(stab, [(0.9, "C"), (1.1, "N.C.")])).values()


@given(st.dictionaries(st.floats(0, 8), st.sampled_from(["C", "G", "Am", "N.C."]), max_size=12))
def test_the_chords_always_cover_the_take_once(heard):
    played = performance(STRUMS, sorted(heard.items()))
    spans = chord_changes(played, STEADY)
    assert (spans[0].start, spans[-1].end) == (played.start, played.end)
    assert all(a.start < a.end == b.start and a.chord != b.chord for a, b in pairwise(spans))


def test_a_bands_chord_keeps_one_name_where_the_progression_repeats():
    heard = ["G", "Em7", "C", "G", "Em", "C", "G", "E5", "C", "G", "E", "C", "Em7", "A7"]
    named = changes(STRUMS, [(n / 2, name) for n, name in enumerate(heard)], FREE)
    assert [name for _, name in named if name[0] == "E"] == ["Em", "Em", "Em", "E", "Em7"]


def test_a_late_change_follows_its_returns_to_the_bar_line():
    assert changes(STRUMS, [(0, "C"), (2, "G"), (4, "C"), (6.5, "G"), (7, "C")])[3] == (6, "G")
    assert changes(STRUMS, [(0, "C"), (2, "F"), (4, "C"), (6.5, "G"), (7, "C")])[3] == (6.5, "G")
