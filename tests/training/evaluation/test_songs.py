import pytest

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.training.evaluation.songs import chord_figures


def test_sevenths_and_basses_are_scored_by_time():
    def song(*chords):
        return [ChordSpan(n, n + 1, chord) for n, chord in enumerate(chords)]

    truth = song(Chord(0, "7"), Chord(5, "maj7"), Chord(7, "maj", 11), None)
    given = song(Chord(0, "7"), Chord(5, "maj"), Chord(4, "min7", 11), Chord(2, "7"))
    figures = chord_figures([(truth, given)])
    assert figures["roots right"] == pytest.approx(2 / 3, abs=0.02)
    assert figures["sevenths, precision"] == pytest.approx(0.5, abs=0.02)
    assert figures["sevenths, recall"] == pytest.approx(0.5, abs=0.02)
    assert figures["slash basses, recall"] == 1
