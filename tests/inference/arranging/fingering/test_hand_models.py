from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.fingering.groups import group_notes
from tabbot.inference.arranging.fingering.ringing import ringing_pitches
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Technique
from tests.inference import test_instruments as parts
from tests.inference.arranging.fingering.guitar import (
    columns,
    evidence,
    line,
    note,
    performance,
    strum,
    strummed,
)
from tests.inference.arranging.fingering.guitar import frets as shape

MINOR_PENTATONIC = (0, 3, 5, 7, 10, 12, 15, 17, 19, 22, 24, 27)


def frets(take):
    return [played.fret for played in take.notes]


@pytest.mark.parametrize("root", [45, 47, 50, 52])
@pytest.mark.parametrize("bright", [False, True])
def test_a_pentatonic_lick_keeps_to_one_box_even_if_a_bright_tone_suggests_thin_strings(
    root, bright
):
    pitches = [root + MINOR_PENTATONIC[step] for step in (10, 11, 10, 9, 8, 9, 8, 7, 6, 7, 6, 5)]
    notes = [note(i / 5, midi, seconds=0.2) for i, midi in enumerate(pitches)]
    if bright:
        thinnest = (sum(pitch > n.midi for pitch in STANDARD_TUNING) + 1 for n in notes)
        pairs = zip(notes, thinnest, strict=True)
        notes = [replace(n, string_evidence=evidence(string, 0.4)) for n, string in pairs]
    assert np.ptp(frets(arrange(performance(notes)))) <= 4


@pytest.mark.parametrize("midi", [57, 60, 62, 65, 66])
def test_a_whole_step_bend_is_on_a_string_and_fret_that_bend(midi):
    (bent,) = arrange(performance([replace(note(0, midi, marks=[Technique.BEND]), bend=2)])).notes
    assert bent.fret >= 5 and bent.string <= 4


def test_a_tune_with_no_sound_to_go_by_is_in_first_position():
    assert frets(arrange(line([48, 50, 52, 53, 55, 57, 59, 60, 62, 64, 65, 67]))) == [
        *(3, 0, 2, 3, 0, 2, 0, 1, 3, 0, 1, 3)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_riff_keeps_its_fingering_whatever_surrounds_it(seed):
    rng, riff, pitches = np.random.default_rng(seed), [52, 55, 57, 59, 57], []
    for lowest in (40, 72, 60, 41, 75):
        pitches += [*riff, *rng.integers(lowest, lowest + 6, 3).tolist()]
    notes = [
        replace(note(i / 4, midi, seconds=0.25), string_evidence=evidence(rng.integers(2, 7), 0.5))
        for i, midi in enumerate(pitches)
    ]
    played = frets(arrange(performance(notes)))
    assert len({tuple(played[start : start + 5]) for start in range(0, len(played), 8)}) == 1


def test_a_riff_that_clearly_moves_to_other_strings_is_written_so():
    strings = [3, 3, 2, 2] * 2 + [5, 5, 4, 4]
    notes = [
        replace(note(i / 2, midi), string_evidence=evidence(string, 0.999))
        for i, (midi, string) in enumerate(zip([57, 59, 62, 64] * 3, strings, strict=True))
    ]
    assert [played.string for played in arrange(performance(notes)).notes] == strings


def test_a_bass_plays_root_fifth_and_octave_as_one_shape():
    take = parts.arranged(parts.line(Instrument.BASS, [31, 38, 43, 38, 36, 43, 48, 43]))
    assert frets(take) == [3, 5, 5, 5, 3, 5, 5, 5]


def test_a_ukulele_scale_is_at_the_nut_and_leaves_the_high_g_alone():
    take = parts.arranged(parts.line(Instrument.UKULELE, [60, 62, 64, 65, 67, 69, 71, 72]))
    assert frets(take) == [0, 2, 0, 1, 3, 0, 2, 3]


def test_among_open_chords_one_that_sounds_higher_up_is_written_open():
    heard = strummed("G=320003 Em=022000 C=87555x G=320003 Em=022000 D=x5777x G=320003")
    assert set(columns(arrange(heard))) == set(map(shape, ("320003", "022000", "x32010", "xx0232")))


def test_barre_chords_in_a_key_of_open_chords_stay_where_they_are_heard():
    shapes = ("57765x", "x5777x", "79987x")
    heard = strummed("A={} D={} B={} ".format(*shapes) * 3)
    assert set(columns(arrange(heard))) == set(map(shape, shapes))


def test_a_seventh_note_that_no_hand_reaches_costs_the_chord_no_other():
    notes = [replace(one, confidence=0.6) for one in strum(0, "022000")] + [note(0.01, 83)]
    assert [fret for fret in frets(arrange(performance(notes))) if fret is not None] == [
        0,
        2,
        2,
        0,
        0,
        0,
    ]


def test_a_broken_chord_written_in_short_notes_gets_a_string_for_each():
    take = arrange(line([57, 60, 64, 69, 64, 60] * 4, step=0.3))
    assert len({(played.midi, played.string) for played in take.notes}) == 4
    assert len({played.string for played in take.notes}) == 4


@given(st.lists(st.integers(40, 88), min_size=1, max_size=12))
def test_what_rings_around_a_note_is_near_in_time_and_not_its_own_voice(pitches):
    notes = line(pitches).notes
    grouped = group_notes(notes, [[i] for i in range(len(notes))], (), STANDARD_TUNING, 0)
    for side, masks in zip((-1, 1), ringing_pitches(grouped), strict=True):
        for here, mask in enumerate(masks.tolist()):
            near = pitches[here::side][:4]
            apart = (m for n, m in enumerate(near) if all(abs(m - o) > 2 for o in near[:n]) and n)
            assert mask == sum(1 << (midi - 40) for midi in apart)
