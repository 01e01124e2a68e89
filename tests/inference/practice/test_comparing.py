from dataclasses import replace

import numpy as np
import pytest

from tabbot.inference.formats.feedback.text import summary
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.music.performance import FaintOnset, Note
from tabbot.inference.practice.comparing import compare_take
from tabbot.inference.practice.comparison import Stumble, Verdict
from tests.inference.practice.pupil import (
    BAR,
    bar_of,
    chord_chart,
    heard,
    in_order,
    melody,
    moved,
    strummed,
    strums,
    written,
)

TUNE = melody()
PIECE = written(TUNE)
G, C, D = (43, 47, 50, 55, 59, 67), (48, 52, 55, 60, 64), (50, 57, 62, 66)
SONG = ["G", "D", "Em", "C", "Am", "D", "G", "C"]


def against_piece(notes, **options):
    return compare_take(PIECE, heard(notes, **options))


def faults(result):
    return {(n.written, n.verdict) for n in result.judged if n.verdict != Verdict.RIGHT}


def blamed_bars(result):
    return [bar.number for bar in result.bars if bar.mistakes]


@pytest.mark.parametrize("pace", [0.5, 1, 1.4, 3])
def test_a_clean_take_at_any_tempo(pace):
    result = against_piece(moved(TUNE, 2, pace))
    assert (result.score, result.coverage, result.remarks, result.stumbles) == (1, 1, (), ())
    assert result.tempo == pytest.approx(120 / pace, rel=0.001)
    assert [note.onset for note in result.notes] == pytest.approx(
        [2 + pace * n.onset for n in TUNE]
    )
    assert result.spread < 0.001


@pytest.mark.parametrize("seed", range(12))
def test_each_kind_of_mistake_is_found_and_nothing_else(seed):
    rng = np.random.default_rng(seed)
    wrong, missed, before = rng.choice(np.arange(0, len(TUNE), 3), 3, replace=False)
    take = [replace(n, onset=n.onset + rng.normal(0, 0.015)) for n in TUNE]
    take[wrong] = replace(take[wrong], midi=take[wrong].midi + 1)
    added = Note(take[before].onset + 0.13, take[before].onset + 0.23, 75)
    del take[missed]
    result = against_piece(moved([*take, added], 1, 1.3))
    assert faults(result) == {(TUNE[wrong].onset, "wrong"), (TUNE[missed].onset, "missed")}
    assert result.notes[wrong].played == TUNE[wrong].midi + 1
    assert [(note.bar, note.midi) for note in result.extra] == [(bar_of(TUNE[before]), 75)]
    assert result.score == pytest.approx(1 - 3 / (len(TUNE) + 1))


@pytest.mark.parametrize("index", [0, -1])
def test_a_mistake_on_the_first_or_last_note(index):
    take = TUNE.copy()
    take[index] = replace(take[index], midi=take[index].midi + 2)
    assert faults(against_piece(moved(take, 1))) == {(TUNE[index].onset, "wrong")}
    del take[index]
    assert faults(against_piece(moved(take, 1))) == {(TUNE[index].onset, "missed")}


def test_a_note_that_the_network_faintly_heard_is_not_blamed():
    lost = TUNE[10]
    result = against_piece(TUNE[:10] + TUNE[11:], faint=[FaintOnset(lost.onset, lost.midi, 0.3)])
    assert faults(result) == {(lost.onset, "unsure")}
    assert result.score == 1


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("pause", [0, 1.3])
@pytest.mark.parametrize(
    ("bars", "blamed"),
    [
        ([1, 2, 1, 2, 3, 4, 5, 6, 7, 8], []),
        ([1, 2, 3, 4, 4, 5, 6, 7, 8], []),
        ([1, 2, 3, 5, 6, 7, 8], [4]),
        ([1, 2, 3, 4, 5, 3, 4, 5, 6, 8], [7]),
    ],
)
def test_jumps_blame_only_a_bar_that_was_left_out(bars, blamed, pause, seed):
    tune = melody(seed=seed)
    result = compare_take(written(tune), heard(moved(in_order(tune, bars, pause), 1, 1.2)))
    assert blamed_bars(result) == blamed
    assert [one.bar for one in result.stumbles if one.kind == Stumble.Kind.SKIP] == blamed
    assert result.tempo == pytest.approx(100, rel=0.01)
    assert max(abs(note.late or 0) for note in result.notes) < 0.015


def test_a_false_start_with_a_slip_in_it_is_forgotten():
    false_start = [*TUNE[:4], replace(TUNE[4], midi=70)]
    assert against_piece([*false_start, *moved(TUNE, 4)]).score == 1


def test_a_hesitation_is_named_and_makes_no_other_note_late():
    result = against_piece(TUNE[:20] + moved(TUNE[20:], 0.9))
    assert result.stumbles == (Stumble(Stumble.Kind.PAUSE, bar_of(TUNE[20])),)
    assert result.spread < 0.001
    assert f"hesitated in bar {bar_of(TUNE[20])}" in result.advice[0]


def test_an_ending_full_of_wrong_notes_is_not_passed_over():
    result = against_piece([*TUNE[:-8], *moved(TUNE[-8:], up=1)])
    assert faults(result) == {(note.onset, "wrong") for note in TUNE[-8:]}


@pytest.mark.parametrize("seed", range(4))
def test_a_beginner_who_hunts_for_every_note_is_followed(seed):
    onsets = np.random.default_rng(seed).uniform(0.3, 2, len(TUNE)).cumsum().tolist()
    result = against_piece(
        [Note(at, at + 0.25, n.midi) for at, n in zip(onsets, TUNE, strict=True)]
    )
    assert (result.score, result.coverage) == (1, 1)
    assert result.spread > 0.1


def test_a_riff_played_fewer_times_than_written_is_its_start():
    riff = in_order(TUNE, [1, 1, 1, 1])
    result = compare_take(written(riff), heard(in_order(TUNE, [1, 1, 1])))
    assert ([bar.number for bar in result.bars], result.score) == ([1, 2, 3], 1)


def test_against_typed_tab_no_timing_is_judged():
    strings = ["-0-3-5-7-|-8-7-5-3-|", *["-" * 9 + "|" + "-" * 9 + "|"] * 5]
    tab = read_tab("\n".join(f"{n}|{s}" for n, s in zip("eBGDAE", strings, strict=True)).encode())
    played = zip((0, 0.2, 1.5, 1.7, 2, 4, 4.4, 4.6), (64, 67, 69, 71, 73, 71, 69, 67), strict=True)
    result = compare_take(tab, heard([Note(at, at + 0.15, midi) for at, midi in played]))
    assert result.advice == ("Bar 2: you played C#5 for C5, a fret too high.",)
    assert {result.tempo, result.spread, *(note.late for note in result.notes)} == {None}


def test_part_of_the_piece_is_judged_by_itself():
    result = against_piece(in_order(TUNE, [4, 5, 6]))
    assert [bar.number for bar in result.bars] == [4, 5, 6]
    assert result.score == 1
    assert result.coverage == pytest.approx(3 / 8, abs=0.1)
    assert result.remarks == ("You played bars 4 to 6, so the rest is not judged.",)


@pytest.mark.parametrize(
    ("up", "cents", "said"),
    [
        (2, 0, "2 semitones higher"),
        (-12, 0, "an octave lower"),
        (0, -30, "30 cents flat"),
        (-1, 40, "60 cents flat"),
    ],
)
def test_another_key_or_tuning_is_said_once(up, cents, said):
    result = against_piece(moved(TUNE, up=up), cents=cents)
    assert (result.score, result.transposed) == (1, up)
    assert len(result.remarks) == 1
    assert said in result.remarks[0]


@pytest.mark.parametrize("seed", range(1, 7))
def test_another_tune_on_the_same_scale_is_not_taken_for_the_piece(seed):
    result = against_piece(melody(seed=seed))
    assert (result.recognised, result.score) == (False, 0)


def test_early_and_late_notes_are_measured_against_a_pulse_that_speeds_up():
    errors = {5: 0.08, 17: -0.06, 30: 0.1, 31: 0.1}
    take = [
        replace(n, onset=1 + n.onset * (1.2 - 0.002 * n.onset) + errors.get(index, 0))
        for index, n in enumerate(TUNE)
    ]
    take = [replace(n, offset=n.onset + 0.1) for n in take]
    lates = [note.late for note in against_piece(take).notes]
    assert lates == pytest.approx([errors.get(index, 0) for index in range(len(TUNE))], abs=0.015)


def test_a_bar_that_drags_is_named():
    result = against_piece([moved([n], 0.09 * (bar_of(n) == 5))[0] for n in TUNE])
    assert result.advice == ("Bar 5 drags, by about 90 ms.",)


def test_time_tells_which_of_equal_strums_was_missed():
    piece = strums([G, G, C, D], a_bar=8)
    take = [note for note in piece if note.onset != 2.75]
    result = compare_take(written(piece), heard(moved(take, 1, 1.25)))
    assert faults(result) == {(2.75, "missed")}


def test_a_long_piece_is_followed_through_a_distant_jump():
    tune = melody(120)
    bars = [*range(1, 100), *range(3, 110), *range(111, 121)]
    result = compare_take(written(tune), heard(in_order(tune, bars, 1)))
    assert blamed_bars(result) == [110]
    assert result.coverage == 1


def test_chords_are_judged_by_name_and_by_how_promptly_they_change():
    played = ["G", "D7", "E", "C", "Am", "D", "G", "C"]
    result = compare_take(chord_chart(SONG), strummed(played, pace=1.25, wait_before=5))
    assert faults(result) == {(2 * BAR, "wrong")}
    assert [chord.late for chord in result.chords][1:] == pytest.approx([0, 0, 0, 0, 1, 0, 0])
    assert result.tempo == pytest.approx(96)
    assert result.advice[0] == "Bar 3: I heard E for Em."
    assert "the change to D came 1.0 s late" in " ".join(result.advice)


def test_chords_played_round_twice_with_a_capo():
    result = compare_take(chord_chart(SONG[:4]), strummed(["A", "E", "F#m", "D"] * 2))
    assert (result.score, result.transposed, result.stumbles) == (1, 2, ())


@pytest.mark.parametrize(
    ("heading", "given", "named"), [("", None, None), ("Tempo 140", None, 140), ("", 130, 130)]
)
def test_a_take_is_held_to_a_tempo_only_if_the_reference_names_one(heading, given, named):
    reference = read_tab(f"{heading}\n| {' | '.join(SONG)} |".encode(), ReadOptions(tempo=given))
    result = compare_take(reference, strummed(SONG, pace=1.25))
    assert result.written_tempo == named
    assert ("written" in summary(result), "faster" in summary(result)) == (bool(named),) * 2


def test_a_single_note_can_be_compared():
    assert compare_take(written(TUNE[:1]), heard(TUNE[:1])).score == 1
