import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot import retune
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import Format, RenderOptions, export_score
from tabbot.inference.formats.chart import chart_cells, strum_pattern
from tabbot.inference.formats.text import chord_sheet, legend, summary, tab_systems
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.notation import build_score
from tests.inference.formats.takes import (
    BEAT,
    lick,
    note,
    scores,
    struck_notes,
    strummed,
    take,
)

STRING_LINE = re.compile(r"^[A-Ga-g][b# ]?\|(.*)$", re.MULTILINE)
FRET = re.compile(r"<?(\d+)>?(?:b\d+(?:r\d+)?)?")


def read_back(systems):
    """The chords of a tab in order, as sets of (string, fret), read as a player reads them."""
    columns = []
    for system in systems:
        lines = STRING_LINE.findall(system)
        assert len(lines) == 6
        assert len({len(line) for line in lines}) == 1
        by_place = {}
        for string, line in enumerate(lines, start=1):
            for match in FRET.finditer(line):
                by_place.setdefault(match.start(), set()).add((string, int(match[1])))
        columns += [by_place[x] for x in sorted(by_place)]
    return columns


@settings(max_examples=150)
@given(scores, st.sampled_from([20, 27, 38, 80]))
def test_the_tab_holds_every_note_in_order_and_fits_the_width(score, width):
    systems = tab_systems(score, width, folded=False)
    expected = {}
    for tick, one in struck_notes(score):
        if one.string:
            expected.setdefault(tick, set()).add((one.string, one.fret))
    assert read_back(systems) == list(expected.values())
    text = "\n".join(systems)
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= width
    bar_lines = sum(STRING_LINE.findall(system)[0].count("|") for system in systems)
    assert bar_lines == (0 if score.free_time else len(score.bars))
    names = Counter(mark.name for bar in score.bars for mark in bar.chords)
    assert not names - Counter(text.split())


@settings(max_examples=60)
@given(scores, st.sampled_from([20, 38, 80]), st.booleans())
def test_a_whole_text_file_fits_the_width(score, width, as_sheet):
    options = RenderOptions(width=width, chord_sheet=as_sheet)
    assert max(map(len, export_score(score, Format.TEXT, options).decode().splitlines())) <= width


def test_two_bars_of_strumming_fit_a_phone():
    assert tab_systems(build_score(strummed("G D")), 38) == [
        " [1]   .   .   .   [2]   .   .   .\n"
        "   G                 D\n"
        "e|-3---3-3---3-3-3-|-2---2-2---2-2-2-|\n"
        "B|-0---0-0---0-0-0-|-3---3-3---3-3-3-|\n"
        "G|-0---0-0---0-0-0-|-2---2-2---2-2-2-|\n"
        "D|-0---0-0---0-0-0-|-0---0-0---0-0-0-|\n"
        "A|-2---2-2---2-2-2-|-----------------|\n"
        "E|-3---3-3---3-3-3-|-----------------|\n"
        "   D   D U   U D U   D   D U   U D U"
    ]


@pytest.mark.parametrize(
    "mark", [r"5-*h7-*p5-*/9-*\\7", "8~", "7b9", "10b11r10", "-x-", "PM-", r"\[4\?\]", "!"]
)
def test_techniques_use_the_usual_marks(mark):
    assert re.search(mark, "\n".join(tab_systems(build_score(lick()), 80)))


def test_the_legend_explains_only_the_marks_used():
    assert legend(build_score(strummed("G"))) == "D/U down/up strum"
    assert legend(build_score(take([note(0, 1, 1, 0)]))) == ""
    explained = legend(build_score(lick()))
    assert "unplayable note (D2)" in explained
    assert "hammer-on" in explained
    assert "strum" not in explained


def test_a_long_bar_is_split_on_a_beat():
    run = take([note(n / 4, 0.25, 1, 12 + n % 4) for n in range(16)])
    halves = tab_systems(build_score(run), 38)
    assert [len(read_back([half])) for half in halves] == [8, 8]


def test_an_arpeggio_is_marked_let_ring_once():
    arpeggio = take([note(n / 2, 2, 4 - n % 4, 0) for n in range(16)])
    (system,) = tab_systems(build_score(arpeggio), 80)
    assert system.count("let ring") == 1


def test_free_time_shows_the_clock_instead_of_bars():
    score = build_score(take([note(0, 1, 1, 0), note(5, 1, 1, 3)], free_time=True))
    assert "[0:00]" in tab_systems(score, 80)[0]
    assert "free time" in summary(score)


def test_the_summary_lists_the_chords_used():
    assert summary(build_score(strummed("G D Em C " * 3))).splitlines() == [
        "Key of G major, 120 bpm in 4/4",
        "Guitar: Standard tuning (E A D G B e)",
        "Chords: G D Em C",
        "Timing: very steady, 0 ms off the beat on average",
    ]


def test_the_chord_sheet_gives_pattern_repeats_and_shapes():
    strum, bars, shapes = chord_sheet(build_score(strummed("G D Em C G D Em C Bm")), 38)
    assert strum.splitlines() == ["Strum: D DU UDU", "1 & 2 & 3 & 4 &", "D   D U   U D U"]
    assert bars.splitlines() == ["1 |: G  | D  | Em | C  :| x2", "9 |  Bm |"]
    assert "C  x32010" in shapes
    assert "Bm 799777" in shapes


def test_a_box_also_has_its_other_name():
    capoed = build_score(retune(strummed("D D"), capo=2))
    assert chord_sheet(capoed, 38, easy_shapes=True)[-1] == "C x32010 sounds D"
    lowered = build_score(retune(strummed("D D"), "whole step down"))
    assert chord_sheet(lowered, 38, easy_shapes=True)[-1] == "D 022100 E shape"


def test_easy_shapes_replace_those_played():
    assert "799777" not in chord_sheet(build_score(strummed("Bm Bm")), 38, easy_shapes=True)[-1]


def test_an_uneven_change_shows_its_beat():
    chords = (
        ChordSpan(0, 3 * BEAT, Chord(7, "maj")),
        ChordSpan(3 * BEAT, 4 * BEAT, Chord(0, "maj")),
    )
    assert chart_cells(build_score(take(strummed("G").notes, chords))) == [("G", ".", ".", "C")]


def test_no_pattern_is_invented():
    assert strum_pattern(build_score(lick())) is None
    places = ((0, 1), (2, 3), (0.5, 3.5), (0, 2.5))
    scattered = [
        note(4 * bar + beat, 0.5, string, 0)
        for bar, beats in enumerate(places)
        for beat in beats
        for string in range(1, 7)
    ]
    assert strum_pattern(build_score(take(scattered))) is None


@pytest.mark.parametrize("fields", [{"width": 5}, {"speed": 0}, {"speed": float("nan")}])
def test_senseless_options_are_refused(fields):
    with pytest.raises(OptionError):
        RenderOptions(**fields)
