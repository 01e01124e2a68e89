from dataclasses import replace

import numpy as np
import pytest

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import FaintOnset
from tabbot.inference.music.song import Metre, Rhythm
from tabbot.inference.notation import build_score
from tests.inference.arranging.rhythm.playing import note, steady, strum, transcription

FREE = Rhythm(90, (), (), free_time=True)


def line(beats, *, tempo=120, jitter=0.012, last=1.0, **kinds):
    """Joined notes on these beats, played a little unevenly."""
    slips = np.random.default_rng(0).uniform(-jitter, jitter, len(beats))
    onsets = np.maximum(np.array(beats) * 60 / tempo + slips, 0)
    lengths = np.diff(onsets, append=onsets[-1] + last * 60 / tempo)
    return [note(a, 3, 5, length=b, **kinds) for a, b in zip(onsets, lengths, strict=True)]


def written(score):
    """Ticks of each column, with r for a rest and ~ for a tie."""
    return " | ".join(
        " ".join(
            f"{'~' if c.tied else '' if c.notes else 'x' if c.dead_strings else 'r'}{c.ticks}"
            for c in bar.columns
        )
        for bar in score.bars
    )


@pytest.mark.parametrize(
    ("beats", "expected"),
    [
        ([0, 1, 1.5, 2.5, 3, 3.5], "24 12 12 ~12 12 12 12"),
        ([0, 1.5, 2, 3], "36 12 24 24"),
        ([0, 0.5, 1.5, 2], "12 24 12 24 r24"),
        ([0, 0.75, 1, 1.25, 1.5, 2, 3], "18 6 6 6 12 24 24"),
        ([0, 1 / 3, 2 / 3, 1, 2, 2.5, 3], "8 8 8 24 12 12 24"),
        ([0, 3.5, 5], "72 ~12 12 | ~24 24 r48"),
        ([3, 3.5, 4], "12 12 | 24 r72"),
        ([3.5, 4], "r12 12 | 24 r72"),
        ([1, 2, 3, 4], "r24 24 24 24 | 24 r72"),
    ],
)
def test_common_rhythms_are_written_plainly(beats, expected):
    assert written(build_score(transcription(line(beats)))) == expected


@pytest.mark.parametrize("parts", [6, 8])
def test_one_fast_beat_among_slow_ones_keeps_its_place(parts):
    beats = [*range(8), *(8 + i / parts for i in range(parts)), *range(9, 12)]
    score = build_score(transcription(line(beats, tempo=90, jitter=0.008), steady(90)))
    assert written(score).split(" | ")[2] == " ".join([str(24 // parts)] * parts + ["24"] * 3)


def test_a_late_eighth_among_eighths_is_not_a_sixteenth():
    beats = np.arange(32) / 2
    beats[13] += 0.15
    assert set(written(build_score(transcription(line(beats, last=0.5)))).split()) == {"12", "|"}


def test_swung_eighths_are_written_straight_beside_triplets():
    beats = [0, 0.66, 1, 1.66, 2, 2 + 1 / 3, 2 + 2 / 3, 3]
    score = build_score(transcription(line(beats), steady(swing=True)))
    assert (written(score), score.swing) == ("12 12 12 12 8 8 8 24", True)


def test_six_eight_is_written_in_dotted_beats():
    notes = line([0, 2 / 3, 1, 4 / 3, 5 / 3, 2], tempo=60, last=2)
    assert written(build_score(transcription(notes, steady(60, Metre(6, 8))))) == (
        "24 12 12 12 12 | 72"
    )


def test_a_pickup_is_bar_zero():
    bars = build_score(transcription(line([3, 4, 5]))).bars
    assert [(bar.number, bar.ticks, bar.start) for bar in bars] == [(0, 24, 1.5), (1, 96, 2.0)]


def test_a_bar_cut_short_is_filled_so_that_the_next_starts_on_one():
    rhythm = replace(steady(), downbeats=(0.0, 1.5, 3.5))
    score = build_score(transcription(line(range(7)), rhythm))
    assert written(score) == "24 24 48 | 24 24 24 24"


def test_a_long_silence_is_one_bar():
    score = build_score(transcription([note(0), note(120)]))
    assert written(score) == "24 r72 | r96 | 24 r72"
    assert (score.bars[1].start, score.bars[1].end) == (2, 120)
    assert any("silence" in remark for remark in score.remarks)


def test_free_time_is_spaced_by_the_clock_and_says_so():
    notes = [note(time, length=0.9) for time in (5.0, 5.37, 6.25)]
    score = build_score(transcription(notes, FREE))
    assert [c.tick for c in score.bars[0].columns if c.notes and not c.tied] == [0, 18, 60]
    assert score.free_time
    assert any("Free time" in remark for remark in score.remarks)


def strokes(notes):
    columns = build_score(transcription(notes)).bars[0].columns
    return "".join(c.stroke or "-" for c in columns if c.notes and not c.tied)


def test_a_strum_goes_the_way_it_was_heard():
    assert strokes(strum(0, sweep=0.2, up=True) + strum(0.65, sweep=0.2)) == "UD"


def test_strums_too_quick_to_hear_follow_the_swing_of_the_hand():
    notes = [n for beat in (0, 1, 1.5, 2.5, 3, 3.5) for n in strum(beat / 2, sweep=0, length=0.2)]
    assert strokes(notes) == "DDUUDU"


def test_a_pinch_has_no_direction():
    assert strokes(strum(0, (3, None, None, None, 0, 3))) == "-"


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (note(0.5, 3, length=1.5), [True, True, False]),
        (note(0.5, 3, length=0.5), [True, False, False]),
        (note(0.5, 3, length=1.5, confidence=0.6), [True, False, False]),
    ],
)
def test_sure_notes_that_sound_through_later_ones_let_ring(second, expected):
    notes = [note(0, 5, 3, length=2), second, note(1, 2, length=1)]
    columns = build_score(transcription(notes)).bars[0].columns
    assert [column.let_ring for column in columns] == expected


def test_a_dead_hit_takes_the_strings_beside_it_unless_it_is_pick_noise():
    score = build_score(transcription(strum(0, (None, 5, 7, 7)), dead_notes=[0.02, 0.5]))
    assert written(score) == "24 x24 r48"
    assert score.bars[0].columns[1].dead_strings == (3, 4, 5)


def test_each_bar_names_its_chord_and_the_changes():
    g, c = Chord(7, "maj"), Chord(0, "maj")
    chords = [ChordSpan(0, 3, g), ChordSpan(3, 4, c), ChordSpan(4, 8, None)]
    score = build_score(transcription(line(range(16)), chords=chords))
    assert [[(mark.tick, mark.name) for mark in bar.chords] for bar in score.bars] == [
        [(0, "G")],
        [(0, "G"), (48, "C")],
        [(0, "N.C.")],
        [],
    ]


def test_a_bar_is_flagged_when_its_sure_notes_stand_among_faint_onsets():
    take = transcription(line(range(16)))
    third = build_score(take).bars[2]
    faint = tuple(FaintOnset(third.start + 0.2 * step, 50, 0.45) for step in range(6))
    heard = replace(take.performance.parts[0], faint_onsets=faint)
    take = replace(take, performance=replace(take.performance, parts=(heard,)))
    assert [bar.doubtful for bar in build_score(take).bars] == [False, False, True, False]


def test_faint_notes_flag_their_bar_or_the_whole_take():
    sure, faint = line(range(12)), line(range(12, 16), confidence=0.55)
    score = build_score(transcription(sure + faint))
    assert [bar.doubtful for bar in score.bars] == [False, False, False, True]
    assert not any("by ear" in remark for remark in score.remarks)
    assert any("by ear" in remark for remark in build_score(transcription(faint)).remarks)


@pytest.mark.parametrize(("cents", "said"), [(-34, ["35 cents flat"]), (8, [])])
def test_the_player_is_told_of_a_guitar_out_of_tune(cents, said):
    remarks = build_score(transcription(line([0, 1]), cents=cents)).remarks
    about_tuning = [remark for remark in remarks if "cents" in remark]
    assert all(words in remark for words, remark in zip(said, about_tuning, strict=True))
