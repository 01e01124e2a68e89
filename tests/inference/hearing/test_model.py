import json

import numpy as np
import onnx
import pytest

from tabbot.inference.audio.decoding import Audio
from tabbot.inference.audio.intonation import cents_off
from tabbot.inference.errors import ModelError, NoGuitarError
from tabbot.inference.hearing.manifest import FORMAT_VERSION
from tabbot.inference.hearing.model import load_model
from tabbot.inference.hearing.string_evidence import with_string_evidence
from tabbot.inference.hearing.windows import LEAD_IN, windows
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE, STANDARD_TUNING
from tabbot.inference.music.performance import Note
from tabbot.models import DEFAULT_MODEL
from tabbot.training.evaluation import takes
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import effects, render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

LICK = [(6, 5), (5, 7), (4, 5), (4, 7), (3, 5), (3, 7), (2, 5), (2, 8), (1, 5)]


@pytest.fixture(scope="module")
def model():
    return load_model()


def plucked(onsets, seconds, *, family="steel", cents=0.0, seed=1):
    rng = np.random.default_rng(seed)
    notes = [
        PlayedNote(onset, onset + 0.4, STANDARD_TUNING[-string] + fret, string)
        for onset, (string, fret) in zip(onsets, LICK, strict=False)
    ]
    return notes, render(Piece(notes), ModelledGuitar(rng, family), seconds, rng, cents=cents)


def assert_same_notes(heard, played, delay=0.0):
    assert [note.midi for note in heard] == [note.midi for note in played]
    assert [n.onset - delay for n in heard] == pytest.approx([n.onset for n in played], abs=0.03)


@pytest.mark.parametrize("frames_off", [-1.5, -0.5, 0, 0.5, 1.5])
def test_no_note_is_lost_or_doubled_at_a_seam_or_an_end(model, frames_off):
    seams = [window.kept.start for window in windows(1100)][1:]
    onsets = [0.005, *((seam - LEAD_IN + frames_off) / FRAME_RATE for seam in seams), 24.85]
    played, samples = plucked(onsets, 25)
    assert_same_notes(model.hear(Audio(samples)).notes, played)


@pytest.mark.parametrize("cents", [-40, -20, 0, 35])
def test_a_detuned_guitar_is_measured_and_corrected(model, cents):
    played, samples = plucked(0.2 + 0.5 * np.arange(9), 5, cents=cents)
    heard = model.hear(Audio(samples))
    assert heard.cents == pytest.approx(cents, abs=7)
    assert_same_notes(heard.notes, played)


def test_noise_is_not_called_out_of_tune():
    assert cents_off(np.random.default_rng(0).standard_normal(5 * SAMPLE_RATE, np.float32)) == 0


def test_a_very_quiet_excerpt_keeps_the_times_of_its_file(model):
    played, samples = plucked(0.2 + 0.5 * np.arange(9), 5)
    heard = model.hear(Audio(samples * 1e-4, start=60))
    assert_same_notes(heard.notes, played, delay=60)
    assert (heard.chords[0].start, heard.chords[-1].end) == (heard.start, heard.end) == (60, 65)


@pytest.mark.parametrize("sound", [effects.hiss, effects.hum, effects.bang])
def test_other_sounds_are_not_a_guitar(model, sound):
    with pytest.raises(NoGuitarError, match="couldn't hear a guitar"):
        model.hear(Audio(sound(np.random.default_rng(0), 5 * SAMPLE_RATE)))


@pytest.mark.parametrize("family", ["steel", "electric", "nylon"])
def test_the_fine_spectrum_alone_finds_most_strings(family):
    """Guessing among the strings that can play each note would find three in ten."""
    right = []
    for seed in range(8):
        played, samples = plucked(0.2 + 0.5 * np.arange(9), 5, family=family, seed=seed)
        notes = []
        for note in played:
            can = np.array([0 <= note.midi - low <= 20 for low in STANDARD_TUNING[::-1]])
            notes.append(Note(note.onset, note.offset, note.midi, 1, tuple(can / can.sum())))
        measured = with_string_evidence(notes, samples, SAMPLE_RATE)
        found = np.argmax([note.string_evidence for note in measured], axis=1) + 1
        right.append(found == [note.string for note in played])
    assert np.mean(right) > 0.7


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({"format_version": FORMAT_VERSION + 1}, "newer tabbot"),
        ({"kind": "rhythm"}, "not one that hears audio"),
        ({"classes": {}}, "other pitches or chords"),
        ({"kind": None}, "not a tabbot model"),
        ({"thresholds": {}}, "does not run"),
    ],
)
def test_a_model_with_another_manifest_is_refused(change, sentence):
    graph = onnx.load(DEFAULT_MODEL)
    entry = graph.metadata_props[0]
    entry.value = json.dumps(json.loads(entry.value) | change)
    with pytest.raises(ModelError, match=sentence):
        load_model(graph.SerializeToString()).warm()


def test_a_missing_or_damaged_model_gets_a_sentence(tmp_path):
    with pytest.raises(ModelError, match="no model file"):
        load_model(tmp_path / "absent.onnx")
    with pytest.raises(ModelError, match="not an ONNX model"):
        load_model(DEFAULT_MODEL.read_bytes()[:9999])


def test_the_validation_takes_meet_the_goals(model, data):
    figures = takes.report(data, model)
    assert figures["onset F1"] >= 0.92
    assert figures["with string"] >= 0.85
    assert figures["major/minor against the lead sheet"] >= 0.86
