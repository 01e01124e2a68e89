import shutil

import numpy as np
import pytest
import soundfile

from tabbot.inference.errors import TabbotError
from tabbot.inference.music.constants import FRAME_RATE, LOWEST_MIDI, SAMPLE_RATE
from tabbot.training.datasets import catalogue, mutopia
from tabbot.training.datasets.catalogue import unlabelled_to_train_on
from tabbot.training.networks.multitask import targets
from tabbot.training.synthesis.labelling import training_takes
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar
from tabbot.training.synthesis.self_labels import model_labelled


def test_a_detuned_lick_is_labelled_in_tune_and_noise_is_left_out(tmp_path):
    rng, pitches = np.random.default_rng(0), [57, 60, 62, 64, 62]
    notes = [PlayedNote(0.3 + i / 2, 0.7 + i / 2, midi, 3) for i, midi in enumerate(pitches)]
    lick = render(Piece(notes), ModelledGuitar(rng, "steel"), 3, rng, cents=-30)
    (tmp_path / "playing").mkdir()
    for name, samples in (("lick", lick), ("noise", rng.normal(size=SAMPLE_RATE))):
        soundfile.write(tmp_path / f"playing/{name}.wav", samples, SAMPLE_RATE, "FLOAT")
    ((name, piece, samples),) = model_labelled(unlabelled_to_train_on(tmp_path))
    assert name == "lick"
    assert [note.midi for note in piece.notes if note.sure] == pitches
    assert len(samples) / len(lick) == pytest.approx(2 ** (-30 / 1200), abs=0.006)


def test_an_unsure_note_is_neither_a_note_nor_silence():
    piece = Piece([PlayedNote(1, 2, 60, 1, sure=False), PlayedNote(1, 2, 64, 1)])
    frame = targets.draw_targets(targets.Labels(piece))["notes"][round(FRAME_RATE)]
    assert np.flatnonzero(frame[:, targets.ONSET]).tolist() == [64 - LOWEST_MIDI]
    unknown = frame[:, targets.MARKS] >= targets.NOTE_UNKNOWN
    assert np.flatnonzero(unknown).tolist() == [60 - LOWEST_MIDI]


def test_a_scored_recording_is_refused_as_playing(tmp_path):
    for folder in ("eval", "playing"):
        (tmp_path / folder).mkdir()
    soundfile.write(tmp_path / "eval/lick.wav", np.ones(100) / 2, SAMPLE_RATE)
    shutil.copy(tmp_path / "eval/lick.wav", tmp_path / "playing/mine.wav")
    with pytest.raises(TabbotError, match="kept for scoring"):
        unlabelled_to_train_on(tmp_path)


def test_a_score_that_goes_below_low_e_is_played_in_drop_d(data, monkeypatch):
    low = [take for take in mutopia.takes(data) if take.name == "saltarello"]
    monkeypatch.setitem(catalogue.DATA_SETS, "mutopia", lambda _: iter(low))
    (take,) = training_takes(data, ["mutopia"])
    assert take.piece.tuning[0] == 38
    assert min(map(take.piece.fret, take.piece.notes)) == 0
