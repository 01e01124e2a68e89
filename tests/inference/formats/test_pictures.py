from collections import Counter
from dataclasses import replace
from io import BytesIO

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tabbot.inference.formats import Format, RenderOptions, export_score
from tabbot.inference.formats.engraving import sheet
from tabbot.inference.formats.engraving.chord_boxes import chord_rows
from tabbot.inference.formats.engraving.drawing import Box, Text, Tone, text_width
from tabbot.inference.formats.engraving.fretboard import fretboard_png
from tabbot.inference.formats.engraving.neck import neck_rows
from tabbot.inference.formats.engraving.raster import MARGIN
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.score import Shape
from tabbot.inference.notation import build_score
from tests.inference.formats.takes import lick, note, scores, struck_notes, strummed, take

STANDARD = build_score(strummed("G"))
F_MAJOR = Shape(Chord(5, "maj"), "F", (1, 3, 3, 2, 1, 1), (1, 3, 4, 2, 1, 1))


def texts(strips):
    return [mark for strip in strips for mark in strip.marks if isinstance(mark, Text)]


def extent(mark):
    if isinstance(mark, Text):
        width = text_width(mark.text, mark.size)
        left = mark.x - width * {"left": 0, "centre": 0.5, "right": 1}[mark.align]
        return (left, mark.baseline - 0.75 * mark.size), (left + width, mark.baseline)
    return (mark[:2], mark[2:4]) if isinstance(mark, Box) else mark.points


@pytest.fixture(scope="module")
def long_score():
    score = build_score(strummed("G D Em C"))
    drifting = (replace(score.bars[n % 4], number=n + 1, tempo=n + 60) for n in range(120))
    return replace(score, bars=tuple(drifting))  # so that no repeat is folded


@settings(max_examples=100)
@given(scores, st.sampled_from([470, 680]))
def test_the_sheet_shows_every_fret_apart_and_inside_its_strip(score, width):
    strips = [strip for _, strip in sheet.systems(score, width)]
    shown = Counter()
    for strip in strips:
        frets = [mark for mark in texts([strip]) if mark.bold and mark.text.strip("<>").isdigit()]
        shown.update(mark.text.strip("<>") for mark in frets)
        ends = {}
        for (left, _), (right, baseline) in sorted(map(extent, frets)):
            assert left > ends.get(baseline, 0) + 2
            ends[baseline] = right
    assert shown == Counter(str(one.fret) for _, one in struck_notes(score) if one.string)
    for strip in [*strips, *sheet.heading(score, "Title", width, RenderOptions(), None)]:
        for x, y in (point for mark in strip.marks for point in extent(mark)):
            assert -MARGIN <= x <= width + MARGIN
            assert 0 <= y <= strip.height


@pytest.mark.parametrize("left_handed", [False, True])
def test_a_chord_box_has_one_barre_and_mirrors(left_handed):
    (row,) = chord_rows([F_MAJOR], STANDARD, 264, most_across=2, left_handed=left_handed)
    grips = [mark for mark in row.marks if isinstance(mark, Box) and mark.tone == Tone.ACCENT]
    assert sorted(round(grip.right - grip.left) for grip in grips) == [15, 15, 15, 100]
    x = {mark.text: mark.x for mark in texts([row])}
    assert (x["3"] < x["4"] < x["2"]) == (x["E"] < x["e"]) != left_handed


def test_a_box_up_the_neck_names_its_fret():
    shape = Shape(Chord(5, "maj"), "C", (None, None, 10, 9, 8, 8), (None, None, 3, 2, 1, 1))
    rows = chord_rows([shape], STANDARD, 264, most_across=2, left_handed=False)
    assert "8" in {mark.text for mark in texts(rows)}


@pytest.mark.parametrize("left_handed", [False, True])
def test_the_neck_map_names_each_place_once_with_the_root_apart(left_handed):
    solo = take([note(n, 1, 1, fret) for n, fret in enumerate((0, 2, 3, 3, 22))])
    rows = neck_rows(build_score(solo), 440, left_handed=left_handed)
    names = [mark for mark in texts(rows) if mark.tone == Tone.PAPER]
    assert [mark.text for mark in names] == ["E", "F#", "G", "D"]
    assert "root (G)." in texts(rows)[-1].text
    assert (names[0].x > names[2].x) == left_handed
    roots = [m for row in rows for m in row.marks if isinstance(m, Box) and m.tone == Tone.ACCENT]
    assert [(root.left + root.right) / 2 for root in roots] == [pytest.approx(names[2].x)]


@pytest.mark.parametrize("transcription", [strummed("G"), strummed("G D Em C Bm"), lick()])
def test_the_fretboard_picture_is_opaque_and_fits_a_phone(transcription):
    score = build_score(transcription)
    data = fretboard_png(score)
    picture = Image.open(BytesIO(data))
    assert 500 < picture.width < 1200
    assert picture.height < 1.2 * picture.width
    colours = {colour for _, colour in picture.convert("RGBA").getcolors()}
    assert {(255, 255, 255, 255), (24, 27, 33, 255)} < colours
    assert all(alpha == 255 for *_, alpha in colours)
    assert export_score(score, Format.PNG, RenderOptions(fretboard_only=True)) == data
    assert fretboard_png(score, left_handed=True) != data


def test_a_long_take_gives_a_bounded_picture(long_score):
    assert 6000 < Image.open(BytesIO(export_score(long_score, Format.PNG))).height < 8000


def test_a_long_take_gives_a_pdf_with_every_bar(long_score):
    pages = pypdf.PdfReader(BytesIO(export_score(long_score, Format.PDF))).pages
    assert len(pages) > 3
    assert sum(page.extract_text().count("Em") for page in pages) == 30 + 30 + 1  # chart, tab, box
