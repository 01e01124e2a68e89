import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.fingering.hand import frets_of, playable
from tabbot.inference.arranging.harmony import fingering_remarks
from tabbot.inference.music.constants import (
    HIGHEST_FRET,
    HIGHEST_MIDI,
    LOWEST_MIDI,
    STANDARD_TUNING,
)
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.tuning import TUNINGS
from tests.inference.arranging.fingering.guitar import (
    columns,
    evidence,
    frets,
    line,
    note,
    performance,
    strum,
    strummed,
)


@st.composite
def noise(draw):
    """Any notes at all, far denser and wider than a guitar could play."""
    notes, time = [], 0.0
    for _ in range(draw(st.integers(0, 30))):
        time += draw(st.sampled_from([0, 0, 0.01, 0.05, 0.12, 0.6]))
        midi = draw(st.integers(LOWEST_MIDI, HIGHEST_MIDI) | st.integers(45, 66))
        marks = draw(st.frozensets(st.sampled_from(Technique), max_size=1))
        heard = note(time, midi, seconds=draw(st.floats(0.03, 2)), marks=marks)
        heard = replace(heard, string_evidence=evidence(draw(st.integers(1, 6)), 1.0))
        if all((other.onset, other.midi) != (time, midi) for other in notes):
            notes.append(heard)
    return performance(notes)


@settings(max_examples=150)
@given(noise(), st.none() | st.sampled_from(list(TUNINGS.values())), st.integers(0, 12))
def test_whatever_is_heard_the_tab_can_be_played(heard, tuning, capo):
    result = arrange(heard, tuning=tuning, capo=capo)
    assert [(n.onset, n.midi) for n in result.notes] == [(n.onset, n.midi) for n in heard.notes]
    placed = [n for n in result.notes if n.string]
    for played in placed:
        assert 0 <= played.fret <= HIGHEST_FRET - capo
        harmonic = Technique.HARMONIC in played.techniques
        interval = {12: 12, 7: 19, 5: 24}[played.fret] if harmonic else played.fret
        assert result.tuning[-played.string] + capo + interval == played.midi
        assert played.offset > played.onset
        sounding = [n for n in placed if n.onset <= played.onset < n.offset]
        assert len({n.string for n in sounding}) == len(sounding)
        assert playable(frets_of(sounding))
    told = any(re.match(r"\d+ notes? (is|are) ", remark) for remark in fingering_remarks(result))
    assert told == (len(placed) < len(result.notes))


@pytest.mark.parametrize(
    "bars",
    [
        "G=320003 D=xx0232 Em=022000 C=x32010",
        "Am=x02210 Dm=xx0231 E=022100 A=x02220",
        "F=133211 Bb=x13331 Gm=355333 Bm=x24432",
    ],
)
def test_the_hand_model_alone_finds_a_learners_shapes(bars):
    expected = [frets(bar[-6:]) for bar in bars.split() for _ in range(4)]
    assert columns(arrange(strummed(bars, heard=False))) == expected


def test_the_strings_heard_choose_between_two_places_for_a_chord():
    for shape in ("x7999x", "xx2100", "xx9998", "x355xx", "8aaxxx"):
        assert set(columns(arrange(strummed(f"N.C.={shape}")))) == {frets(shape)}


def test_an_arpeggio_keeps_to_its_chord_shape():
    notes = [
        replace(played, onset=2 * bar + step / 4, offset=2 * bar + 2)
        for bar, shape in enumerate(("x02210", "x32010"))
        for step, played in enumerate(strum(0, shape, heard=False))
    ]
    result = arrange(performance(notes, [(0, "Am"), (2, "C")]))
    assert [n.fret for n in result.notes] == [0, 2, 2, 1, 0, 3, 2, 0, 1, 0]


def test_one_misheard_string_does_not_move_the_hand():
    box = [(57, 4), (60, 3), (62, 3), (64, 2), (67, 2), (64, 2), (62, 3), (60, 3)]
    notes = [note(i / 6, midi, seconds=0.16, string=s) for i, (midi, s) in enumerate(box)]
    notes[4] = replace(notes[4], string_evidence=evidence(4, 0.8))
    assert [n.string for n in arrange(performance(notes)).notes] == [s for _, s in box]


def test_a_riff_is_fingered_alike_each_time():
    riff = [(52, 5), (55, 4), (57, 4), (59, 4), (57, 4), (55, 4)]
    notes = [
        note(4 * time + i / 4, midi, seconds=0.25, string=string)
        for time in range(3)
        for i, (midi, string) in enumerate(riff)
    ]
    for index in range(6, 12):  # the second time sounds a little more like the next string up
        unsure = evidence(riff[index % 6][1] - 1, 0.3)
        notes[index] = replace(notes[index], string_evidence=unsure)
    assert [n.string for n in arrange(performance(notes)).notes] == [s for _, s in riff] * 3


def test_a_slur_stays_on_its_string():
    notes = [note(0, 62, seconds=0.2), note(0.2, 65, marks=[Technique.LEGATO])]
    first, second = arrange(performance(notes)).notes
    assert first.string == second.string
    assert second.techniques == {Technique.LEGATO}


def test_a_bend_is_fretted_where_it_can_be_and_unmarked_where_it_cannot():
    bends = [replace(note(t, m, marks=[Technique.BEND]), bend=2) for t, m in ((0, 64), (3, 40))]
    high, low = arrange(performance(bends)).notes
    assert high.fret > 0 and high.bend == 2
    assert (low.fret, low.bend, low.techniques) == (0, 0, frozenset())


def test_a_slide_from_nowhere_loses_its_mark():
    notes = [note(0, 60, seconds=0.2), note(2, 62, marks=[Technique.SLIDE])]
    assert not arrange(performance(notes)).notes[1].techniques


def test_the_least_sure_note_of_an_impossible_chord_is_kept_without_a_fret():
    result = arrange(performance([note(0, 41), note(0, 43, confidence=0.55), note(0, 48)]))
    assert [n.fret for n in result.notes] == [1, None, 3]
    assert "G2 at 0:00" in fingering_remarks(result)[-1]


def test_a_note_under_the_lowest_string_is_kept_and_reported():
    result = arrange(line([38, 45, 50]), tuning=STANDARD_TUNING)
    assert [(n.midi, n.string is None) for n in result.notes] == [(38, 1), (45, 0), (50, 0)]
    assert "too low" in fingering_remarks(result)[0]
