from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference import corrections
from tabbot.inference.formats.storage import dumps, loads
from tabbot.inference.music.instrument import Instrument, Setup
from tabbot.inference.music.performance import HeardPart, Note
from tabbot.inference.music.tuning import named_tunings, tuning_name
from tabbot.inference.notation import build_score
from tests.inference.arranging.fingering.guitar import columns, frets
from tests.inference.test_instruments import BASS_LINE, SHAPES, arranged, line, strums

GUITAR, BASS, UKULELE = Instrument
SONG = strums(GUITAR, GUITAR.usual_tuning, ["x32010", "x02210", "133211", "320003"])


def remarks(take):
    return " ".join(build_score(take).remarks)


def pitches(take):
    return [note.midi for note in take.notes]


def test_a_guitar_song_becomes_ukulele_chords_and_follows_a_renamed_one():
    take = arranged(SONG, instrument="ukulele")
    assert columns(take) == [frets(shape) for shape in SHAPES.values() for _ in range(4)]
    assert "ukulele chords" in remarks(take)
    assert build_score(take).chart_remarks == ("Arranged for ukulele from the guitar.",)
    assert take.part == corrections.set_instrument(loads(dumps(arranged(SONG))), "ukulele").part
    assert take.part == arranged(SONG, tuning="GCEA").part
    assert columns(corrections.rename_chord(take, 1, "C7"))[0] == frets("0001")


def test_a_bass_plays_the_roots_of_a_strummed_song():
    assert pitches(arranged(SONG, instrument="bass"))[::4] == [36, 33, 29, 31]


def test_a_run_between_strums_follows_the_bass_notes_down():
    run = [Note(8 + n / 2, 8.4 + n / 2, midi) for n, midi in enumerate([43, 45, 47, 50, 55])]
    take = arranged(replace(SONG, notes=(*SONG.notes, *run)), instrument="bass")
    assert pitches(take)[-5:] == [note.midi - 12 for note in run]
    assert "lower" not in remarks(arranged(SONG, instrument="bass"))


def test_a_line_moves_by_an_octave_only_if_it_must_and_says_so():
    moved = arranged(BASS_LINE, instrument="guitar")
    assert pitches(moved) == [note.midi + 12 for note in BASS_LINE.notes]
    assert "an octave higher" in remarks(moved)
    kept = arranged(line(GUITAR, [40, 43, 45, 47]), instrument="bass")
    assert (pitches(kept), remarks(kept)) == ([40, 43, 45, 47], "")


@settings(max_examples=30)
@given(st.permutations(Instrument), st.lists(st.integers(23, 88), min_size=1, max_size=12))
def test_every_note_of_a_line_is_played_on_any_other_instrument(instruments, midis):
    take = arranged(line(instruments[0], midis), instrument=instruments[1])
    assert all(note.string for note in take.notes)
    assert [midi % 12 for midi in pitches(take)] == [midi % 12 for midi in midis]
    assert ("octave" in remarks(take)) == (pitches(take) != midis)


def test_the_heard_part_is_picked_and_the_other_is_mentioned():
    take = arranged(SONG, BASS_LINE, instrument="bass", tuning="drop D")
    assert (pitches(take), take.tuning) == (pitches(arranged(BASS_LINE)), BASS.tunings["Drop D"])
    assert "guitar part too" in remarks(take)
    assert take.parts[0].tuning == GUITAR.usual_tuning
    assert columns(corrections.set_instrument(take, "ukulele"))[0] == frets("0003")


def test_the_usual_instrument_settles_doubt_and_nothing_else():
    sure, usual = line(GUITAR, [40, 43, 45, 47]), Setup(BASS, BASS.tunings["Five-string"])
    unsure = replace(sure, confidence=0.5)
    assert arranged(sure, usual=usual).part == arranged(sure).part
    settled = arranged(unsure, usual=usual)
    assert (settled.instrument, settled.tuning) == (BASS, usual.tuning)
    assert arranged(unsure, usual=usual, instrument="guitar").instrument == GUITAR
    assert arranged(unsure, usual=Setup(UKULELE)).instrument == GUITAR  # too low for one
    assert arranged(SONG, BASS_LINE, usual=usual).instrument == BASS
    assert "not sure" in remarks(arranged(unsure))
    assert "not sure" not in remarks(arranged(unsure, instrument="guitar"))


def test_the_usual_tuning_gives_way_to_notes_that_it_cannot_play():
    usual = Setup(GUITAR, GUITAR.tunings["Half step down"])
    take = arranged(line(GUITAR, [57, 60, 62, 64]), usual=usual)
    assert take.tuning == usual.tuning and "sounds like" not in remarks(take)
    assert arranged(line(GUITAR, [38, 38, 41, 43]), usual=usual).tuning[0] == 38


@pytest.mark.parametrize(
    ("instrument", "name", "shapes"),
    [
        (BASS, "Standard", "0xxx 3xxx x0xx xx2x"),
        (BASS, "Drop D", "0xxx 3xxx x0xx xx2x"),
        (BASS, "Half step down", "0xxx 3xxx x0xx xx2x"),
        (BASS, "Five-string", "1xxxx 3xxxx x0xxx xx2xx"),
        (UKULELE, "Standard", "0003 2000 2010 0232"),
        (UKULELE, "Low G", "0003 2000 2010 0232"),
        (UKULELE, "Baritone", "0003 2000 2010 0232"),
        (GUITAR, "Seven-string", "0xxxxxx x022000 x320003 xx32010"),
        (GUITAR, "B standard", "022000 320003 x32010 xx0232"),
        (GUITAR, "Drop A", "000xxx 333xxx x32010 xx0232"),
        (GUITAR, "Drop F#", "000xxx 333xxx 555xxx 000xxx"),
    ],
)
def test_each_instruments_tunings_are_found(instrument, name, shapes):
    take = arranged(strums(instrument, named_tunings(instrument)[name], shapes.split()))
    assert tuning_name(take.tuning, instrument) == name


@settings(max_examples=30)
@given(st.sampled_from([(GUITAR, 30), (BASS, 23), (UKULELE, 50)]), st.data())
def test_no_sure_note_is_left_off_when_a_tuning_plays_it(setup, data):
    instrument, lowest = setup
    midis = data.draw(st.lists(st.integers(lowest, lowest + 28), min_size=1, max_size=12))
    assert all(note.string for note in arranged(line(instrument, midis)).notes)


def test_a_note_out_of_range_gets_a_remark():
    take = arranged(HeardPart(BASS, (Note(0, 1, 23), Note(1, 2, 80))), tuning="EADG")
    assert "too low" in remarks(take)
    assert "above the last fret" in remarks(take)


@pytest.mark.parametrize(("instrument", "caught"), [(UKULELE, {48, 52}), (BASS, {60})])
def test_a_strum_that_catches_few_strings_is_arranged_as_its_neighbours_are(instrument, caught):
    thinned = tuple(note for note in SONG.notes if not 1 <= note.onset < 1.5 or note.midi in caught)
    take = arranged(replace(SONG, notes=thinned), instrument=instrument)
    assert columns(take) == columns(arranged(SONG, instrument=instrument))


def test_an_arrangement_names_the_instrument_that_is_out_of_tune():
    take = arranged(BASS_LINE, instrument="ukulele")
    sharp = replace(take, performance=replace(take.performance, cents=30))
    assert "The bass is about 30 cents sharp" in remarks(sharp)


def test_a_ukuleles_box_mutes_no_inner_string():
    take = arranged(strums(UKULELE, UKULELE.usual_tuning, ["0003", "0232"]))
    skipping = tuple(
        Note(6, 6.4, UKULELE.usual_tuning[-string] + fret, string=string, fret=fret)
        for string, fret in ((4, 7), (2, 7), (1, 10))
    )
    played = replace(take, parts=(replace(take.part, notes=skipping),))
    shapes = {shape.name: shape.frets for shape in build_score(played).shapes}
    assert None not in shapes["G"]


@pytest.mark.parametrize(("instrument", "steps"), [(UKULELE, (24, 31)), (BASS, (-12,))])
def test_a_power_chord_riff_keeps_its_tune_and_its_strings(instrument, steps):
    riff = strums(GUITAR, GUITAR.usual_tuning, ["022xxx", "355xxx", "577xxx", "355xxx"])
    take = arranged(riff, instrument=instrument)
    roots = np.repeat([40, 43, 45, 43], 4)
    assert pitches(take) == [root + step for root in roots for step in steps]
    assert max(note.fret for note in take.notes) <= 7
    assert instrument == BASS or {note.string for note in take.notes} == {1, 2}
    assert "each power chord is its root" in remarks(take)


@pytest.mark.parametrize("instrument", [UKULELE, BASS])
def test_an_arpeggio_is_arranged_near_the_nut(instrument):
    picked = [48, 64, 67, 72, 45, 64, 69, 72, 41, 65, 69, 72, 43, 62, 67, 71]
    take = arranged(line(GUITAR, picked), instrument=instrument)
    assert [midi % 12 for midi in pitches(take)] == [midi % 12 for midi in picked]
    assert max(note.fret for note in take.notes) <= 7
