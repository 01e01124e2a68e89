from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.score import Bar
from tabbot.training.evaluation.metrics import NoteScores, major_minor_seconds
from tabbot.training.evaluation.scoreboard import measures, pyin
from tabbot.training.evaluation.scoreboard.results import pool


def note(onset, midi, string=3, evidence=(), **more):
    return Note(onset, onset + 0.5, midi, 1.0, evidence, string=string, **more)


def values(shares):
    return {name: pool([share]).pooled for name, share in shares.items()}


TRUTH = [note(0, 60), note(1, 62), note(2, 64), note(3, 65), note(4, 67)]
# Right; right but for its string; 60 ms late
HEARD = [note(0.04, 60), note(1, 62, string=2), note(2.06, 64)]


def test_f1_is_neither_precision_nor_recall_and_with_string_needs_the_string():
    scores = NoteScores()
    scores.add(TRUTH, HEARD)
    assert (scores.onsets.precision, scores.onsets.recall) == (2 / 3, 2 / 5)
    assert scores.figures() == {"onset F1": 0.5, "with string": 0.25}
    board = values(measures.note_measures(TRUTH, HEARD))
    assert (board["onset precision"], board["onset recall"]) == (2 / 3, 2 / 5)
    assert (board["onset F1"], board["with string"], board["on its string"]) == (0.5, 0.25, 0.5)


notes = st.lists(st.builds(note, st.floats(0, 1), st.integers(60, 62), st.integers(1, 3)))


@given(notes, notes)
def test_a_note_is_matched_once_whichever_side_is_the_truth(first, second):
    hits, total = measures.f1(first, second)
    assert (hits, total) == measures.f1(second, first)
    assert measures.f1(first, second, by_string=True)[0] <= hits <= 2 * min(len(first), len(second))


def test_pooling_weighs_notes_and_the_median_weighs_takes():
    figure = pool([(90, 100), (1, 10), (2, 10), (0, 0)])
    assert (figure.pooled, figure.median, figure.out_of) == (93 / 120, 0.2, 120)
    assert pool([(0, 0)]).pooled is None


def test_overconfidence_is_confidence_less_accuracy():
    sure = note(0, 60, evidence=(0.0, 0.1, 0.9))
    scores = values(measures.string_measures([(note(0, 60, 3), sure), (note(0, 60, 2), sure)]))
    assert scores[measures.OVERCONFIDENCE] == pytest.approx(0.9 - 0.5)


@pytest.mark.parametrize(("heard", "exact"), [([60], 1), ([60, 72], 0), ([72], 0), ([], 0)])
def test_a_lone_note_is_right_only_without_company(heard, exact):
    scores = measures.lone_note_measures(note(0, 60), [note(0.3, midi) for midi in heard])
    assert scores[measures.EXACT_PITCH] == (exact, 1)
    assert scores[measures.ON_STRING] == (exact, exact)


def test_a_bend_counts_only_on_the_note_that_was_bent():
    def bent(*numbers):
        marks = frozenset({Technique.BEND})
        return [replace(n, techniques=marks) if i in numbers else n for i, n in enumerate(TRUTH)]

    scores = measures.bend_measures(bent(0, 1, 2), bent(2, 3))
    assert scores == {"bend precision": (1, 2), "bend recall": (1, 3)}


def test_errors_are_counted_in_their_own_bars_and_outside_the_bars_as_unmarked():
    bars = [Bar(1, 96, 0, 2, ()), Bar(2, 96, 2, 3.5, (), doubtful=True)]
    scores = measures.doubt_measures(TRUTH, HEARD, bars)
    assert (scores[measures.ERRORS_MARKED], scores[measures.ERRORS_UNMARKED]) == ((3, 3), (1, 3))


@pytest.mark.parametrize(
    ("chord", "pitches", "sounds"),
    [
        (Chord(0, "maj"), (48, 52, 55), True),
        (Chord(0, "7"), (48, 52, 58), True),
        (Chord(0, "maj", 11), (47, 52, 55, 60), True),
        (Chord(0, "maj"), (48, 55, 60), False),
        (Chord(0, "maj7"), (52, 55, 59), False),
        (Chord(0, "5"), (48, 52, 55), False),
    ],
)
def test_a_box_must_sound_its_name(chord, pitches, sounds):
    assert measures.sounds_as(chord, pitches) is sounds


def test_a_power_chord_counts_for_its_root_only_when_asked():
    truth = [(0, 1, "A:min"), (1, 2, "G:maj")]
    heard = [ChordSpan(0, 2, Chord(9, "5"))]
    assert major_minor_seconds(truth, heard) == pytest.approx([0, 2])
    assert major_minor_seconds(truth, heard, power_chords=True) == pytest.approx([1, 2])


def test_si_sdr_ignores_the_scale():
    source, noise = np.tile([1.0, 1.0], 50), np.tile([0.1, -0.1], 50)
    assert measures.si_sdr(source, 3 * (source + noise)) == pytest.approx(20)


def test_a_frame_agrees_with_pyin_only_on_one_note_of_its_pitch():
    frames = np.array([(0.1, 40.3), (0.4, 40), (1.1, 40), (2, 40)])
    assert pyin.agreement(frames, [note(0, 40), note(0.3, 47), note(1, 52)]) == (1, 4)
    assert pyin.agreement(frames, []) == (0, 4)
