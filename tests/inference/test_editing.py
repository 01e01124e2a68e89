import json
import re
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tabbot.inference import corrections
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.editing import bars_as_text, edit_bars
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import Format, export
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.formats.storage import dumps, loads
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Technique
from tabbot.inference.notation import build_score
from tests.inference.formats.takes import lick, note, strummed, take, takes

OFFERED = """\
 [2]       .       .       .
e|---------------------------------|
B|---------------------------------|
G|-5-------7-------5-------7-------|
D|---------------------------------|
A|---------------------------------|
E|---------------------------------|
"""
SAMPLED = settings(max_examples=30, phases=[Phase.generate])  # a take does not shrink
G_STRING = "G|-5-------7-------5-------7-------|"


@pytest.fixture(scope="module")
def tune():
    """Three bars of quarter notes, each a little off its beat."""
    return take(note(n + 0.03 * (n % 3), 0.9, 3, 5 + 2 * (n % 2)) for n in range(12))


def written(transcription, number=2):
    """The bar's frets by tick and string."""
    (bar,) = corrections.chosen_bars(build_score(transcription), number, number)
    struck = [column for column in bar.columns if not column.tied]
    return {(c.tick, n.string): n.fret for c in struck for n in c.notes if n.string}


def names(transcription):
    return [[(m.tick, m.name) for m in bar.chords] for bar in build_score(transcription).bars]


def whole_text(transcription):
    bars = build_score(transcription).bars
    return bars_as_text(transcription, bars[0].number, bars[-1].number)


def retyped(tune, line):
    return edit_bars(tune, OFFERED.replace(G_STRING, line))


def test_a_bar_is_offered_with_room_for_sixteenths(tune):
    assert bars_as_text(tune, 2) == OFFERED


@SAMPLED
@given(takes())
def test_text_that_comes_back_unchanged_changes_nothing(heard):
    assert edit_bars(heard, whole_text(heard).strip()) == heard


@pytest.mark.parametrize("heard", [lick(), strummed("G D Em C")])
def test_the_printed_tab_can_be_edited_too(heard):
    assert edit_bars(heard, export(heard, Format.TEXT).decode()) == heard


@SAMPLED
@given(takes(), st.data())
def test_a_fret_typed_over_another_changes_that_note_alone(heard, data):
    bars = [b.number for b in build_score(heard).bars if written(heard, b.number)]
    if not bars:
        return
    number = data.draw(st.sampled_from(bars))
    before = written(heard, number)
    (tick, string), fret = data.draw(st.sampled_from(sorted(before.items())))
    lines = bars_as_text(heard, number).splitlines()
    row = [n for n, line in enumerate(lines) if line.endswith("|")][string - 1]
    tokens = list(re.finditer(r"(?<![\dbr])\d+[>br\d]*", lines[row]))
    token = tokens[sum(t < tick and s == string for t, s in before)]
    new = data.draw(st.sampled_from([f for f in (1, 9, 12, 15) if f != fret]))
    start = token.start() - lines[row].startswith("<", token.start() - 1)
    lines[row] = f"{lines[row][:start]}{new}{lines[row][token.end() :]}"

    edited = edit_bars(heard, "\n".join(lines))

    assert written(edited, number) == before | {(tick, string): new}
    assert all(written(edited, other) == written(heard, other) for other in bars if other != number)
    assert sorted(n.onset for n in edited.notes) == sorted(n.onset for n in heard.notes)
    assert loads(dumps(edited)) == edited
    assert edit_bars(edited, whole_text(edited)) == edited


@pytest.mark.parametrize(
    ("line", "frets"),
    [
        ("G|-5-------9-------5-------7-------|", {0: 5, 24: 9, 48: 5, 72: 7}),
        ("G|-12-------7-------5-------14-------|", {0: 12, 24: 7, 48: 5, 72: 14}),
        ("G|-5--------------5-------7-------|", {0: 5, 48: 5, 72: 7}),
        ("G|-5---4----7-------5-------7-------|", {0: 5, 12: 4, 24: 7, 48: 5, 72: 7}),
        ("G|-5-----4-7-------5-------7-------|", {0: 5, 18: 4, 24: 7, 48: 5, 72: 7}),
        ("G|-5--4-2--7-------5-------7-------|", {0: 5, 8: 4, 16: 2, 24: 7, 48: 5, 72: 7}),
        ("G|-5-----------7---5-------7-------|", {0: 5, 36: 7, 48: 5, 72: 7}),
        ("G|-5———-9———-5———-7———-|", {0: 5, 24: 9, 48: 5, 72: 7}),
        ("G|---------------------------------|", {}),
    ],
)
def test_notes_are_written_where_they_were_typed(tune, line, frets):
    edited = retyped(tune, line)

    assert written(edited) == {(tick, 3): fret for tick, fret in frets.items()}
    assert edited.notes[:4] + edited.notes[-4:] == tune.notes[:4] + tune.notes[-4:]
    played = {tune.notes[4 + tick // 24].onset for tick in frets if tick % 24 == 0}
    on_time = {2 + tick / 48 for tick in frets if tick % 24}
    assert [n.onset for n in edited.notes[4:-4]] == pytest.approx(sorted(played | on_time))


def test_marks_come_and_go(tune):
    text = OFFERED.replace(G_STRING, "G|-5------h7~------5b7r5---<7>-x---|") + "   PM\n"

    edited = edit_bars(tune, text)

    marks = [n.techniques for n in edited.notes[4:8]]
    slur, bend = {Technique.LEGATO, Technique.VIBRATO}, {Technique.BEND}
    assert marks == [{Technique.PALM_MUTE}, slur, bend, {Technique.HARMONIC}]
    assert (edited.notes[7].midi, edited.part.dead_notes) == (74, (3.75,))
    assert "G|-5-h7~-5b7r5-<7>-x-|" in re.sub("-+", "-", bars_as_text(edited, 2))
    assert written(edit_bars(edited, OFFERED)) == written(tune)
    assert not any(n.techniques for n in edit_bars(edited, OFFERED).notes)


def test_an_unplayable_note_stays_until_its_mark_is_deleted():
    text = bars_as_text(lick(), 4)
    changed = edit_bars(lick(), text.replace("5", "3", 1))
    cleared = edit_bars(lick(), text.replace("!", ""))
    assert [sum(not n.string for n in one.notes) for one in (changed, cleared)] == [1, 0]


def test_a_staff_typed_from_scratch_keeps_the_rhythm_of_the_same_notes(tune):
    staff = "e|-----------|\nB|-----8-----|\nG|-5-7---5-7-|\n" + "|-----------|\n" * 3
    edited = edit_bars(tune, staff, first_bar=2)
    assert written(edited) == written(tune) | {(36, 2): 8}


@pytest.mark.parametrize("typed", ["   C G", "   c                G", "C, G"])
def test_a_bar_gets_two_chords(typed):
    song = corrections.retune(strummed("G D Em"), capo=2)
    if "," in typed:
        edited = corrections.rename_chord(song, 2, typed, as_shape=True)
    else:
        ruler, _, *staff = bars_as_text(song, 2).splitlines()
        edited = edit_bars(song, "\n".join([ruler, typed, *staff]))
    assert names(edited) == [[(0, "F")], [(0, "C"), (48, "G")], [(0, "Dm")]]
    assert edited.parts == song.parts


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-7--", "-57-", "no fret 57"),
        ("-7--", "-7q-", "only dashes"),
        ("[2]", "[9]", "no bar 9"),
        ("[2]", "", "bar's number"),
        (G_STRING + "\n", "", "each string"),
        ("E|", "D|", "each string"),
        ("e|", "Hm7\ne|", "know that chord"),
        ("-5--", "-5-" + "1-" * 20, "don't fit"),
    ],
)
def test_text_that_would_be_misread_is_refused(tune, old, new, cause):
    with pytest.raises(OptionError, match=cause):
        edit_bars(tune, OFFERED.replace(old, new, 1))


@pytest.mark.parametrize("format", ["text", "json", "gp5", "musicxml", "midi"])
def test_an_edit_reaches_the_exports(tune, format):
    edited = retyped(tune, "G|-5---4---9---------------7-------|")
    back = read_tab(export(loads(dumps(edited)), format))
    assert [n.midi for n in back.notes[4:8]] == [60, 59, 64, 62]
    assert len(json.loads(export(edited, "json"))["notes"]) == len(back.notes) == 12


def test_a_tab_file_is_edited_in_its_own_bars(tune):
    tab = read_tab(export(tune, Format.GP5))
    edited = retyped(tab, "G|-5--4-2--9---------------7-------|")
    frets = {(0, 3): 5, (8, 3): 4, (16, 3): 2, (24, 3): 9, (72, 3): 7}
    assert written(edited) == written(corrections.set_tempo(edited, 77)) == frets
    assert written(read_tab(export(edited, Format.GP5))) == frets


def test_typed_strings_return_with_their_tuning_and_yield_to_a_position(tune):
    edited = edit_bars(tune, OFFERED.replace("A|-----", "A|-12--"))
    away = corrections.transpose(corrections.retune(edited, capo=2), 3)
    back = corrections.transpose(corrections.retune(away, capo=0), -3)
    assert [n.midi for n in away.notes] == [n.midi + 3 for n in edited.notes]
    assert written(back) == written(edited)
    assert max(written(corrections.play_near(edited, 2, 2, 1)).values()) <= 5


def test_an_edit_belongs_to_its_part(tune):
    bass = HeardPart(Instrument.BASS, tuple(Note(n / 2, n / 2 + 0.4, 33) for n in range(12)))
    parts = (*tune.performance.parts, bass)
    band = arrange(replace(tune.performance, parts=parts, rhythm=tune.rhythm))
    low = corrections.set_instrument(band, "bass")

    low = edit_bars(low, re.sub(r"(?<=-)\d", "9", bars_as_text(low, 2), count=1))

    assert sum(n.midi != 33 for n in corrections.retune(low, "drop D").notes) == 1
    assert corrections.set_instrument(low, "guitar").notes == band.notes


def test_an_edit_carries_into_an_arrangement_but_not_back(tune):
    guitar = retyped(tune, "G|-5-------9-------5-------7-------|")
    ukulele = corrections.set_instrument(guitar, "ukulele")
    assert [n.midi for n in ukulele.notes] == [n.midi for n in guitar.notes]

    emptied = edit_bars(ukulele, re.sub(r"(?<=-)\d", "-", bars_as_text(ukulele, 2)))

    assert len(corrections.retune(emptied, "low G").notes) == 8
    assert written(corrections.set_instrument(emptied, "guitar")) == written(guitar)


def test_a_bar_after_a_change_of_metre_is_edited_in_its_own_metre():
    staff = "".join(f"{name}|---------|-------|\n" for name in "BGDAE")
    tab = f"           3/4\n [1] . . . [2] . .\ne|-0-0-0-0-|-1-1-1-|\n{staff}"
    piece = read_tab(tab.encode())
    assert [str(bar.metre) for bar in build_score(piece).bars] == ["4/4", "3/4"]
    text = whole_text(piece).replace("-1-------1-------1---", "-1-------1-------1-5-")
    assert written(edit_bars(piece, text)) == {(0, 1): 1, (24, 1): 1, (48, 1): 1, (54, 1): 5}


def test_an_edit_leaves_a_strum_and_the_stray_note_inside_it_as_they_were():
    strum = [note(1 + 0.012 * index, 0.9, 6 - index, 0) for index in range(6)]
    stray = Note(0.505, 0.9, 80, confidence=0.3)
    heard = take([*strum, stray, *(note(n, 0.9, 3, 5 + 2 * (n % 2)) for n in range(4, 12))])
    edited = edit_bars(heard, OFFERED.replace("G|-5", "G|-9"))
    assert written(edited, 1) == written(heard, 1) != {}


def pitches(transcription):
    return sorted((round(n.onset, 3), n.midi) for n in transcription.notes if n.string)


@pytest.mark.parametrize("fret", [0, 7, 15])
@pytest.mark.parametrize("as_file", [False, True])
def test_a_position_loses_no_note_of_a_chord_that_our_hand_cannot_reach(tune, as_file, fret):
    wide = edit_bars(tune, OFFERED.replace("E|--", "E|-1").replace("e|---", "e|-20"))
    wide = read_tab(export(wide, Format.GP5)) if as_file else wide
    assert len(pitches(wide)) == 14
    assert pitches(corrections.play_near(wide, 2, 2, fret)) == pitches(wide)
    assert written(corrections.play_near(wide, 1, 1, fret)) == written(wide)


@pytest.mark.parametrize("instrument", ["guitar", "bass", "ukulele"])
def test_a_position_keeps_the_pitches_typed_into_a_transposed_take(instrument):
    heard = strummed("G D Em C")
    part = HeardPart(Instrument(instrument), heard.performance.parts[0].notes[:1])
    heard = arrange(replace(heard.performance, parts=(part,), rhythm=heard.rhythm))
    moved = corrections.transpose(heard, 2)
    text = re.sub(r"(?m)^(\w\|-{9})--", r"\g<1>17", bars_as_text(moved, 1))
    edited = edit_bars(moved, text)
    assert len(pitches(edited)) >= 4
    assert pitches(corrections.play_near(edited, 1, 1, 5)) == pitches(edited)


def test_a_position_moves_no_bend_to_an_open_string(tune):
    edited = retyped(tune, "G|-9b11----7-------5-------7-------|")
    assert [n.bend for n in corrections.play_near(edited, 2, 2, 0).notes if n.bend] == [2]


@SAMPLED
@given(takes(), st.integers(0, 15), st.sampled_from([0, 2]), st.booleans())
def test_a_position_never_loses_a_note(heard, fret, up, as_file):
    before = read_tab(export(heard, Format.GP5)) if as_file else heard
    before = corrections.transpose(before, up)
    before = corrections.retune(before, capo=1) if not as_file else before
    bars = build_score(before).bars
    if any(column.notes for bar in bars for column in bar.columns):
        after = corrections.play_near(before, bars[0].number, bars[-1].number, fret)
        assert set(pitches(after)) >= set(pitches(before))
