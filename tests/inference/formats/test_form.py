"""Sections, repeats written once, and the chart as a handout."""

import io
import random
from dataclasses import replace

import pytest
from PIL import Image

from tabbot.bot.work.pages import Layout, page_of
from tabbot.inference.formats import RenderOptions, export, export_score
from tabbot.inference.formats.chart import opens_on_chart
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.formats.sections import section_labels
from tabbot.inference.formats.text import chord_sheet, tab_systems
from tabbot.inference.notation import build_score
from tests.inference.formats.takes import OPEN_CHORDS, lick, struck_notes, strummed, take

VERSE, CHORUS, BRIDGE = "G D Em C " * 2, "C C G G D D Em D ", "Bm Em Bm Bm "
SONG = VERSE + CHORUS + VERSE + CHORUS + BRIDGE + CHORUS
HANDOUT = RenderOptions(chord_sheet=True)


@pytest.fixture(scope="module")
def song():
    return build_score(strummed(SONG))


def test_sections_are_lettered_and_written_once(song):
    assert chord_sheet(song, 38)[1:-1] == [
        "[Section A]\n 1 |: G  | D  | Em | C  :| x2",
        "[Section B]\n 9 |  C  | C  | G  | G  |\n13 |  D  | D  | Em | D  |",
        "[Section A]\nBars 17-24: as 1-8",
        "[Section B]\nBars 25-32: as 9-16",
        "[Section C]\n33 |  Bm | Em | Bm | Bm |",
        "[Section B]\nBars 37-44: as 9-16",
    ]
    tab = tab_systems(song, 80)
    assert tab[1] == "Bars 5-8: as 1-4" and tab[-1] == "[Section B]\nBars 37-44: as 9-16"


def test_a_varied_chorus_keeps_its_letter_and_is_written_out():
    score = build_score(strummed(VERSE + CHORUS + VERSE + CHORUS.replace("Em", "Bm")))
    assert section_labels(score) == {0: "A", 8: "B", 16: "A", 24: "B"}
    assert "Bm" in chord_sheet(score, 38)[-2]


def test_one_loop_needs_no_letters():
    assert not section_labels(build_score(strummed(VERSE * 2)))


@pytest.mark.parametrize("seed", range(6))
def test_folding_hides_nothing_and_reads_back(seed):
    rng = random.Random(seed)
    phrases = [rng.choices(list(OPEN_CHORDS), k=rng.choice([1, 2, 4, 4])) for _ in range(3)]
    names = [name for _ in range(5) for name in rng.choice(phrases) * rng.randint(1, 3)]
    played = strummed(" ".join(names))
    notes = [n for n in played.notes if n.string < 3 and (n.string == 1 or rng.random() > 0.02)]
    played = take(notes, played.chords)
    width, format = rng.choice([20, 38, 80]), rng.choice(["text", "chordpro"])

    def frets(one):
        return sorted((tick, n.string, n.fret) for tick, n in struck_notes(build_score(one)))

    back = read_tab(export(played, format, options=RenderOptions(width=width)))
    assert frets(back) == frets(played)
    chart = read_tab(export(played, format, options=replace(HANDOUT, width=width)))
    assert [bar.chords[0].name for bar in build_score(chart).bars] == names


def test_no_repeat_hides_a_change_of_tempo():
    score = build_score(strummed(VERSE * 2))
    faster = [replace(bar, tempo=140, new_tempo=bar.number == 9) for bar in score.bars[8:]]
    score = replace(score, bars=(*score.bars[:8], *faster))
    for blocks in (chord_sheet(score, 38), tab_systems(score, 38)):
        assert "140 bpm" in "".join(blocks)


def test_a_strummed_song_opens_on_its_chart(song):
    assert opens_on_chart(song)
    assert not opens_on_chart(build_score(lick()))
    text = export_score(song, "text").decode()
    assert text.index("|: G ") < text.index("e|-")


def test_a_song_keeps_its_chords_where_the_guitar_rests():
    played = strummed(VERSE)
    late = take([n for n in played.notes if n.onset >= 12 and n.string == 1], played.chords)
    score = build_score(replace(late, performance=replace(late.performance, ensemble=True)))
    assert [bar.chords[0].name for bar in score.bars] == VERSE.split()
    assert opens_on_chart(score)


def test_three_minutes_with_no_repeat_fit_one_message_and_one_page():
    names = random.Random(1).choices(list(OPEN_CHORDS), k=90)
    score = build_score(strummed(" ".join(names)), title="song.ogg")
    assert page_of(score, Layout(chord_sheet=True)).count == 1
    assert export_score(score, "pdf", HANDOUT).count(b"/Type /Page\n") == 1


def test_the_handout_picture_has_no_tab(song):
    chart, both = (
        Image.open(io.BytesIO(export_score(song, "png", options))).height
        for options in (HANDOUT, RenderOptions())
    )
    assert chart < 0.7 * both


def test_a_held_chord_keeps_the_rows_of_a_chart_in_fours_and_is_never_recalled():
    score = build_score(strummed("Em " * 10 + "D D " + "C G D C " * 2 + "Em " * 4))
    chart = "\n".join(chord_sheet(score, 38))
    assert "x8" in chart and " 9 |  Em | Em | D  | D  |" in chart and "as 1," not in chart


def test_the_tab_does_not_say_that_its_last_chord_dies_away():
    song = strummed("G C")
    first, last = song.chords
    middle = (last.start + last.end) / 2
    chords = [first, replace(last, end=middle), replace(last, start=middle, chord=None)]
    bars = build_score(take([note for note in song.notes if note.onset < middle], chords)).bars
    assert [mark.name for bar in bars for mark in bar.chords] == ["G", "C"]
