from tabbot.inference.hearing.solos import without_solos
from tabbot.inference.music.chord import Chord, ChordSpan
from tests.inference.arranging.fingering.guitar import note, strummed

SPANS = [ChordSpan(0, 4, Chord(0, "maj"))]


def test_a_single_note_line_gets_no_chords():
    melody = [note(i / 4, midi, seconds=0.3) for i, midi in enumerate([60, 64, 67, 72] * 4)]
    assert without_solos(SPANS, melody) == [ChordSpan(0, 4, None)]


def test_ringing_arpeggios_and_power_chords_are_chords():
    arpeggio = [note(i / 4, midi, seconds=1) for i, midi in enumerate([48, 52, 55, 60] * 4)]
    assert without_solos(SPANS, arpeggio) == SPANS
    assert without_solos(SPANS, strummed("C5=x35xxx").notes) == SPANS
