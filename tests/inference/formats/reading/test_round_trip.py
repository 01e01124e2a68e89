"""Each of our exports reads back with the same notes."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tabbot
from tabbot.inference.formats import Format, RenderOptions, export
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.music.performance import Technique
from tabbot.inference.notation import build_score
from tests.inference.formats.takes import lick, note, struck_notes, strummed, takes
from tests.inference.formats.takes import take as take_of

WITH_STRINGS = [Format.GP5, Format.MUSICXML, Format.TEXT, Format.CHORDPRO, Format.JSON]


def read_back(take, format, **options):
    return read_tab(export(take, format, title="Am capo 5", options=RenderOptions(**options)))


def strikes(take, describe):
    """What is struck together, by tick."""
    found = {}
    for tick, one in struck_notes(build_score(take)):
        found.setdefault(tick, []).append(describe(one))
    return {tick: sorted(filter(None, notes)) for tick, notes in found.items() if any(notes)}


def plain(take):
    """The takes have harmonics at pitches that no string gives, and unplayable notes."""
    notes = [
        replace(note, techniques=note.techniques - {Technique.HARMONIC})
        for note in take.notes
        if note.string
    ]
    return replace(take, parts=(replace(take.part, notes=tuple(notes)),))


def place(note):
    return note.string, note.fret, note.midi, note.bend, note.bend_released


playable = takes().map(plain).filter(lambda take: take.notes)


@settings(max_examples=25)
@given(playable)
def test_guitar_pro_and_musicxml_keep_every_note_and_its_tick(take):
    for format in (Format.GP5, Format.MUSICXML):
        back = read_back(take, format)
        assert strikes(back, place) == strikes(take, place)
        assert (back.tuning, back.capo) == (take.tuning, take.capo)
        assert [(bar.number, bar.ticks) for bar in build_score(back).bars] == [
            (bar.number, bar.ticks) for bar in build_score(take).bars
        ]


@settings(max_examples=40)
@given(playable, st.sampled_from([20, 38, 80]), st.sampled_from([Format.TEXT, Format.CHORDPRO]))
def test_text_keeps_every_note_in_order(take, width, format):
    back = read_back(take, format, width=width)
    assert list(strikes(back, place).values()) == list(strikes(take, place).values())
    assert (back.tuning, back.capo) == (take.tuning, take.capo)
    assert back.has_rhythm != take.rhythm.free_time


@settings(max_examples=20)
@given(playable)
def test_midi_keeps_every_pitch_and_json_every_note(take):
    def pitch(note):
        return note.midi

    back = read_back(take, Format.MIDI)
    assert list(strikes(back, pitch).values()) == list(strikes(take, pitch).values())
    assert list(map(place, read_back(take, Format.JSON).notes)) == list(map(place, take.notes))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("format", [Format.JSON, Format.TEXT, Format.MUSICXML])
def test_what_a_windows_shell_saved_reads_the_same(format, encoding):
    content = export(lick(), format)
    saved = content.decode().replace("\n", "\r\n").encode(encoding)
    assert read_tab(saved) == read_tab(content)


@pytest.mark.parametrize("format", WITH_STRINGS)
def test_marks_and_rhythm_come_back(format):
    def marks(note):
        return place(note), sorted(note.techniques)

    take = plain(lick())
    back = read_back(take, format)
    assert strikes(back, marks) == strikes(take, marks)
    assert back.part.dead_notes == pytest.approx(take.part.dead_notes)


@pytest.mark.parametrize("instrument", ["guitar", "bass", "ukulele"])
def test_the_json_of_chords_alone_keeps_its_instrument(instrument):
    take = read_tab(b"| G | D |", ReadOptions(instrument))
    assert read_back(take, Format.JSON).part == take.part


def test_a_bass_plays_the_bass_notes_of_chords_alone():
    back = read_back(read_tab(b"| G | D/F# |", ReadOptions("bass")), Format.MIDI)
    assert [note.midi for note in back.notes] == [31] * 4 + [30] * 4


def test_triplets_come_back_from_text():
    beats = [beat + third / 3 for beat in range(4) for third in ((0, 2), (0, 1, 2))[beat % 2]]
    take = take_of([note(beat, 0.3, 3, 5) for beat in beats])
    assert strikes(read_back(take, Format.TEXT), place) == strikes(take, place)


def test_an_unplayable_note_in_musicxml_takes_no_string_from_another():
    take = take_of([note(0, 1, 6, 0), replace(note(0, 1, 6, 3), string=None, fret=None)])
    assert list(map(place, read_back(take, Format.MUSICXML).notes)) == list(map(place, take.notes))


def test_bends_come_back_from_midi():
    def bend(note):
        return note.midi, note.bend, note.bend_released, Technique.VIBRATO in note.techniques

    take = plain(lick())
    assert strikes(read_back(take, Format.MIDI), bend) == strikes(take, bend)


@pytest.mark.parametrize("format", WITH_STRINGS)
@pytest.mark.parametrize("capo", [0, 2])
def test_a_strummed_take_comes_back_as_the_same_page(format, capo):
    take = tabbot.retune(strummed("G D Em C G", swing=True), "drop D", capo)
    take = plain(take)
    page = [line for line in export(take, "text").splitlines() if b"|-" in line]
    back = read_back(take, format)
    assert [line for line in export(back, "text").splitlines() if b"|-" in line] == page
    assert [s.chord for s in back.chords if s.chord] == [s.chord for s in take.chords if s.chord]
    assert back.rhythm.swing or format == Format.CHORDPRO


@pytest.mark.parametrize("format", [Format.TEXT, Format.CHORDPRO])
def test_a_chord_sheet_comes_back_with_its_repeats_unrolled(format):
    names = "G D Em C G D Em C Bm"
    back = read_back(strummed(names), format, chord_sheet=True)
    assert not back.parts and back.has_rhythm
    assert " ".join(bar.chords[0].name for bar in build_score(back).bars) == names


@pytest.mark.parametrize("format", [*WITH_STRINGS, Format.MIDI])
@pytest.mark.parametrize(
    "setup", ["B0 E1 A1 D2 G2", "GCEA", "G3 C4 E4 A4", "D3 G3 B3 E4", "BEADGBE"]
)
def test_other_instruments_come_back_as_themselves(format, setup):
    take = plain(tabbot.retune(plain(lick()), setup))
    back = read_back(take, format)
    assert back.instrument == take.instrument
    assert [note.midi for note in back.notes] == [note.midi for note in take.notes]
    assert back.tuning == take.tuning or format == Format.MIDI
