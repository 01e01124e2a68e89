from functools import partial, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference import corrections
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.editing import bars_as_text, edit_bars
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import export
from tabbot.inference.formats.storage import dumps, loads
from tabbot.inference.music.song import Metre
from tabbot.inference.music.tuning import TUNINGS
from tabbot.inference.notation import build_score
from tests.inference.arranging.fingering.guitar import columns, frets, line, strummed


@pytest.fixture(scope="module")
def song():
    return arrange(strummed("G=355433 C=x35553 G=355433 C=x35553"), tempo=120)


@pytest.fixture(scope="module")
def melody():
    return arrange(line([64, 62, 60, 62, 64, 67, 64, 62] * 4), tempo=120)


def names(transcription):
    return [[mark.name for mark in bar.chords] for bar in build_score(transcription).bars]


def bar_frets(transcription):
    return {
        bar.number: [note.fret for column in bar.columns for note in column.notes]
        for bar in build_score(transcription).bars
    }


def test_a_capo_refingers_and_can_be_taken_off(song):
    clamped = corrections.retune(song, capo=3)
    assert set(columns(clamped)) == {frets("022100"), frets("x02220")}
    assert corrections.retune(clamped, capo=0).parts == song.parts


def test_a_new_tuning_keeps_the_capo_and_the_pitches(melody):
    lowered = corrections.retune(corrections.retune(melody, capo=2), "whole step down")
    assert (lowered.tuning, lowered.capo) == (TUNINGS["Whole step down"], 2)
    assert not lowered.part.tuning_detected
    assert [lowered.tuning[-n.string] + 2 + n.fret for n in lowered.notes] == [
        n.midi for n in melody.notes
    ]


def test_tempo_metre_and_beat_one(song):
    assert corrections.scale_tempo(song, 0.5).rhythm.tempo == pytest.approx(song.rhythm.tempo / 2)
    assert corrections.set_tempo(song, 60).rhythm.tempo == pytest.approx(60, rel=0.05)
    assert corrections.set_metre(song, " 3 / 4").rhythm.metre == Metre(3, 4)
    moved = corrections.move_beat_one(song, 1)
    assert moved.rhythm.downbeats[1] - song.rhythm.downbeats[1] == pytest.approx(0.5, abs=0.05)
    assert moved.notes == song.notes


def test_a_renamed_chord_changes_one_bar_and_outlives_other_corrections(song):
    renamed = corrections.rename_chord(corrections.rename_chord(song, 2, "Dm"), 2, "Am7")
    assert names(renamed)[:4] == [["G"], ["Am7"], ["G"], ["C"]]
    assert len(renamed.choices.renamed_chords) == 1
    later = corrections.retune(corrections.scale_tempo(renamed, 2), capo=3)
    assert names(later)[:5] == [["E"], ["E"], ["F#m7"], ["F#m7"], ["E"]]


@pytest.mark.parametrize("fret", [0, 5, 9, 14])
def test_bars_move_to_a_fret_and_the_others_stay(melody, fret):
    before, after = bar_frets(melody), bar_frets(corrections.play_near(melody, 2, 3, fret))
    assert all(fret - 2 <= f <= fret + 4 for f in after[2] + after[3])
    assert all(after[bar] == before[bar] for bar in before if bar not in (2, 3))


def test_the_later_of_two_positions_wins(melody):
    moved = corrections.play_near(corrections.play_near(melody, 1, 3, 14), 2, 2, 0)
    assert max(bar_frets(moved)[2]) <= 3 and min(bar_frets(moved)[3]) >= 12


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("retune", (None, 13)),
        ("retune", (None, 2.5)),
        ("scale_tempo", (0,)),
        ("set_tempo", ("fast",)),
        ("move_beat_one", (0.5,)),
        ("set_instrument", ("banjo",)),
        ("retune", ((40, 45),)),
        ("scale_tempo", (float("nan"),)),
        ("set_tempo", (0,)),
        ("set_metre", ("waltz",)),
        ("set_metre", ("4/0",)),
        ("rename_chord", (99, "C")),
        ("rename_chord", (1, "H13")),
        ("play_near", (3, 2, 5)),
        ("play_near", (1, 2, 30)),
    ],
)
def test_senseless_corrections_are_refused(song, name, arguments):
    with pytest.raises(OptionError):
        getattr(corrections, name)(song, *arguments)


def test_numpy_numbers_are_stored_and_unknown_formats_refused(song):
    take = arrange(song.performance, tempo=np.float32(120), capo=np.int64(1))
    take = corrections.retune(take, np.array(TUNINGS["Drop D"]))
    take = corrections.scale_tempo(corrections.set_tempo(take, np.float64(118)), np.float32(2))
    take = corrections.play_near(corrections.move_beat_one(take, np.int8(1)), 1, 2, np.int64(5))
    assert loads(dumps(take)) == take
    with pytest.raises(OptionError, match="gp5"):
        export(take, "gp")


@settings(max_examples=25)
@given(st.data(), st.integers(100, 140), st.sampled_from(["3/4", "6/8", "5/4"]), st.integers(-3, 3))
def test_no_correction_undoes_another_in_any_order(song, data, bpm, metre, beats):
    steps = [
        partial(corrections.set_tempo, bpm=bpm),
        partial(corrections.set_metre, text=metre),
        partial(corrections.move_beat_one, beats=beats),
        partial(corrections.retune, tuning="drop D"),
        partial(corrections.retune, capo=2),
    ]
    start = corrections.play_near(corrections.rename_chord(song, 2, "Am7"), 3, 3, 7)
    start = edit_bars(start, bars_as_text(start, 1).replace("e|-3", "e|-10"))
    one, other = (
        reduce(lambda take, step: loads(dumps(step(take))), order, start)
        for order in (steps, data.draw(st.permutations(steps)))
    )
    assert one == other
    assert (one.rhythm.tempo, str(one.rhythm.metre)) == (bpm, metre)
    assert (one.tuning, one.capo) == (TUNINGS["Drop D"], 2)
    assert any("Gm7" in bar for bar in names(one))  # Am7 under the capo
    assert one.choices.for_part(0).position_hints == start.choices.for_part(0).position_hints
    assert [note.midi for note in one.notes if note.onset < 0.25][-1] == 74  # the edit
    assert len(one.notes) == len(song.notes)
    found = one.found_rhythm
    moved = one.rhythm.beats.index(one.rhythm.downbeats[0]) - found.beats.index(found.downbeats[0])
    assert (moved - beats) % one.rhythm.metre.beats_per_bar == 0


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_moved_bar_line_stays_put_when_the_tempo_is_halved_or_doubled(song, factor):
    moved = corrections.move_beat_one(song, 1)
    scaled = corrections.scale_tempo(moved, factor)
    assert moved.rhythm.downbeats[0] in scaled.rhythm.downbeats
    assert corrections.scale_tempo(scaled, 1 / factor).song == moved.song


def test_a_visit_to_another_instrument_loses_nothing(song):
    mine = corrections.retune(song, "drop D", 3)
    ukulele = corrections.retune(corrections.set_instrument(mine, "ukulele"), "low G")
    back = corrections.set_instrument(ukulele, "guitar")
    assert back.parts == mine.parts
    assert corrections.set_instrument(back, "ukulele").parts == ukulele.parts
