import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.hearing.heads import SOURCES
from tabbot.inference.hearing.model import load_model
from tabbot.inference.hearing.onsets import Onsets
from tabbot.inference.hearing.parts import split_parts
from tabbot.inference.music.performance import FaintOnset, Note

THRESHOLDS = load_model().manifest.thresholds
EVIDENCE = (1 / 6,) * 6


def parts(*players, faint=()):
    """Each player is a count of notes, their pitch, and the chance of each source."""
    rows = [(midi, chances) for count, midi, chances in players for _ in range(count)]
    rows = [rows[i] for i in np.random.default_rng(0).permutation(len(rows))]
    notes = [Note(i / 4, i / 4 + 1, midi, 0.9, EVIDENCE) for i, (midi, _) in enumerate(rows)]
    onsets = [FaintOnset(0.5, midi, 0.2) for midi, _ in faint]
    chances = [[given.get(source, 0.001) for source in SOURCES] for _, given in (*rows, *faint)]
    return list(split_parts(Onsets(tuple(notes), tuple(onsets), np.array(chances)), THRESHOLDS))


def counts(*players):
    return [(part.instrument, len(part.notes)) for part in parts(*players)]


def test_a_band_is_split_and_its_keys_stay_out_of_the_bass():
    guitar, bass, keys = {"guitar": 0.97}, {"bass": 0.97}, {"other": 0.97}
    assert counts((20, 33, bass), (20, 70, keys)) == [("bass", 20)]
    first, second = parts((20, 33, bass), (30, 60, guitar), faint=[(35, bass), (72, guitar)])
    assert (len(first.notes), len(second.notes)) == (30, 20)
    assert [onset.midi for onset in (*first.faint_onsets, *second.faint_onsets)] == [72, 35]
    assert len(second.faint_onsets) == 1
    assert first.notes[0].string_evidence == EVIDENCE
    assert second.notes[0].string_evidence == ()


def test_a_lone_guitar_keeps_the_notes_that_sound_like_something_else():
    odd = (3, 40, {"bass": 0.95}), (3, 80, {"other": 0.95})
    assert counts((40, 60, {"guitar": 0.95}), *odd) == [("guitar", 46)]


def test_a_low_riff_is_one_guitar_and_a_bass_must_show_itself():
    assert counts((15, 38, {"bass": 0.9}), (15, 43, {"guitar": 0.9})) == [("guitar", 30)]
    assert counts((1, 45, {"bass": 0.95})) == [("guitar", 1)]
    assert counts((1, 31, {"bass": 0.95})) == counts((1, 31, {"bass": 0.85})) == [("bass", 1)]
    assert counts((20, 45, {"bass": 0.97})) == [("bass", 20)]


def test_only_a_long_and_sure_piano_is_refused():
    assert counts((30, 60, {"other": 0.98})) == []
    assert counts((2, 60, {"other": 0.98})) == [("guitar", 2)]
    (unsure,) = parts((30, 60, {"other": 0.7, "guitar": 0.3}))
    assert unsure.instrument == "guitar"
    assert not unsure.sure


def test_a_ukulele_needs_its_sound_and_its_range():
    assert counts((20, 64, {"ukulele": 0.97})) == [("ukulele", 20)]
    assert counts((20, 64, {"ukulele": 0.97}), (4, 45, {"ukulele": 0.97})) == [("guitar", 24)]
    assert counts((20, 64, {"ukulele": 0.3, "guitar": 0.7})) == [("guitar", 20)]


@given(st.integers(0, 2**32 - 1), st.integers(1, 60))
def test_no_note_is_in_two_parts_and_no_part_is_empty(seed, count):
    rows = np.random.default_rng(seed).dirichlet([0.2] * len(SOURCES), count) + 1e-4
    found = parts(*((1, 60, dict(zip(SOURCES, row, strict=True))) for row in rows))
    onsets = [note.onset for part in found for note in part.notes]
    assert len(onsets) == len(set(onsets))
    assert all(part.notes and 0 <= part.confidence <= 1.001 for part in found)


def test_low_power_chords_are_not_a_guitar_over_a_bass():
    bass, guitar = np.eye(4)[[1, 0]] * 0.96 + 0.01
    for root, players in ((36, 1), (28, 2)):
        notes = [Note(n, n + 0.5, root + up, 0.9) for n in range(12) for up in (0, 12)]
        onsets = Onsets(tuple(notes), (), np.array([bass, guitar] * 12))
        assert len(list(split_parts(onsets, THRESHOLDS))) == players
