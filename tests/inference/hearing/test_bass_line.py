import numpy as np
import pytest

from tabbot.inference.hearing.bass_line import SILENCE, decode_bass_line, hear_bass_line
from tabbot.inference.hearing.retuning import Retuning
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE
from tabbot.training.networks.bass.batches import draw_targets
from tabbot.training.networks.bass.train import THRESHOLDS
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar


def outputs_for(notes):
    classes, attacks = draw_targets(np.array(notes, float))
    pitches = 12.0 * np.eye(SILENCE + 1)[np.where(classes < 0, SILENCE, classes)]
    return pitches, 12.0 * attacks - 7


def decoded(pitches, attacks):
    return decode_bass_line(pitches, attacks, THRESHOLDS, lambda frames: frames / FRAME_RATE)


@pytest.mark.parametrize("seed", range(8))
def test_the_targets_decode_to_their_notes(seed):
    rng = np.random.default_rng(seed)
    edges = 0.2 + np.cumsum(rng.uniform(0.2, 0.4, 8))
    holds, midi = rng.choice([0.6, 1], 7), rng.choice([28, 28, 33, 45], 7)
    notes = np.c_[edges[:-1], edges[:-1] + holds * np.diff(edges), midi]
    heard = decoded(*outputs_for(notes))
    assert [note.midi for note in heard] == midi.tolist()
    np.testing.assert_allclose([note.onset for note in heard], notes[:, 0], atol=0.015)
    for note, end, following in zip(heard, notes[:, 1], edges[1:], strict=True):
        joined = following - end < 0.12 and abs(note.offset - following) < 0.015  # too short a rest
        assert joined or abs(note.offset - end) < 0.05


def test_a_new_pitch_needs_no_attack_but_a_flicker_is_no_note():
    pitches, attacks = outputs_for([(0.5, 1.5, 33), (1.5, 2.5, 35)])
    attacks[50:] = -7
    pitches[40:42] = np.roll(pitches[40], 12)
    assert [note.midi for note in decoded(pitches, attacks)] == [33, 35]


def test_silence_has_no_notes():
    assert hear_bass_line(np.zeros(SAMPLE_RATE, np.float32), Retuning(0, 1).clock) == ()


def test_a_bass_is_heard_under_a_louder_guitar_that_holds_its_partials():
    rng, roots = np.random.default_rng(0), [28, 28, 33, 31] * 3
    times = 0.3 + 0.5 * np.arange(len(roots))
    strokes = list(zip(times, roots, strict=True))
    line = [PlayedNote(t, t + 0.5, midi, 4) for t, midi in strokes]
    chords = [
        PlayedNote(t, t + 0.5, m + up, 6 - n)
        for t, m in strokes
        for n, up in enumerate((12, 19, 24))
    ]
    bass = render(Piece(line, tuning=(28, 33, 38, 43)), ModelledGuitar(rng, "bass"), 7, rng)
    guitar = render(Piece(chords), ModelledGuitar(rng, "electric"), 7, rng)
    heard = hear_bass_line(bass / bass.std() + 1.5 * guitar / guitar.std(), Retuning(0, 7).clock)
    assert [note.midi for note in heard] == roots
