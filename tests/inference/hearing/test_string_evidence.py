import numpy as np
import pytest

from tabbot.inference.hearing.stiffness import measure
from tabbot.inference.hearing.string_evidence import with_string_evidence
from tabbot.inference.hearing.timbre import FEATURES, describe
from tabbot.inference.music.constants import HIGHEST_MIDI, LOWEST_MIDI, SAMPLE_RATE
from tabbot.inference.music.performance import Note
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

EVEN = (1 / 6,) * 6


@pytest.mark.parametrize("seed", range(12))
def test_any_notes_over_any_sound_get_chances_that_add_up(seed):
    rng = np.random.default_rng(seed)
    samples = rng.standard_normal(rng.integers(1, SAMPLE_RATE), np.float32) * (seed % 3)
    onsets = np.sort(rng.uniform(0, len(samples) / SAMPLE_RATE, rng.integers(1, 12))).tolist()
    pitches = [LOWEST_MIDI, HIGHEST_MIDI, *rng.integers(LOWEST_MIDI, HIGHEST_MIDI, 10).tolist()]
    notes = [
        Note(onset, onset + rng.uniform(0.01, 1), midi, 1, EVEN)
        for onset, midi in zip(onsets, rng.permutation(pitches).tolist(), strict=False)
    ]
    found = measure(notes, samples, SAMPLE_RATE)
    assert describe(notes, found, samples, SAMPLE_RATE).shape == (len(found.pools), FEATURES)
    evidence = [note.string_evidence for note in with_string_evidence(notes, samples, SAMPLE_RATE)]
    assert np.allclose(np.sum(evidence, axis=1), 1, atol=1e-3)


def test_a_wound_string_is_told_from_a_plain_one_that_is_as_stiff():
    rng, right = np.random.default_rng(0), []
    for _ in range(30):
        guitar = ModelledGuitar(rng, "steel")
        guitar.open_stiffness[2] *= guitar.stiffness(2, 62, 3) / guitar.stiffness(3, 62, 7)
        leanings = []
        for string, fret in ((2, 3), (3, 7)):
            sound = guitar.tone(62, string, fret, SAMPLE_RATE, 0)
            (note,) = with_string_evidence([Note(0, 1, 62, 1, EVEN)], sound, SAMPLE_RATE)
            leanings.append(
                np.log(note.string_evidence[2] + 1e-4) - np.log(note.string_evidence[1] + 1e-4)
            )
        right.append(leanings[1] > leanings[0])
    assert np.mean(right) > 0.8
