import subprocess
import sys

import numpy as np
import pytest

import tabbot
from tabbot.inference.hearing.manifest import Manifest
from tabbot.inference.hearing.paper.slices import CLASSES, hear
from tabbot.inference.music.constants import SAMPLE_RATE, STRINGS
from tabbot.inference.music.performance import Note
from tabbot.inference.pipeline import model_path
from tabbot.training.datasets.guitarset import VALIDATION_TAKES, audio_path
from tabbot.training.evaluation.paper import report
from tabbot.training.networks.paper import export_paper, train_paper
from tabbot.training.networks.paper.slices import Piece, Slices, label_slices

MANIFEST = Manifest(1, "paper", {"mel_edges": np.linspace(0, 11_025, 40).tolist()})


class OneShape:
    """Stands in for the network, answering the same frets (high e first) to every slice."""

    def __init__(self, *frets):
        self.classes = [0 if fret is None else fret + 1 for fret in frets]

    def run(self, _, inputs):
        return [np.eye(CLASSES)[[index] * len(inputs["slices"])] for index in self.classes]


def knocks(times, seconds):
    samples = np.zeros(seconds * SAMPLE_RATE, np.float32)
    for time in times:
        first = int(time * SAMPLE_RATE)
        samples[first : first + 300] = np.random.default_rng(0).normal(size=300)
    return samples


def test_each_beat_gets_the_notes_and_the_name_of_its_shape():
    beats = np.arange(1, 7, 0.5)
    heard = hear(OneShape(0, 1, 2, 2, 0, None), MANIFEST, knocks(beats, 8))
    assert sorted({note.onset for note in heard.notes}) == pytest.approx(beats, abs=0.05)
    assert [note.midi for note in heard.notes[:5]] == [45, 52, 57, 60, 64]
    assert [np.argmax(note.string_evidence) + 1 for note in heard.notes[:5]] == [5, 4, 3, 2, 1]
    assert [span.chord and span.chord.label for span in heard.chords] == [None, "A:min"]
    assert (heard.chords[0].start, heard.chords[-1].end) == (0, 8)


def test_a_lone_note_is_heard_and_gets_no_chord():
    heard = hear(OneShape(None, 5, None, None, None, None), MANIFEST, knocks([0.3], 1))
    assert [(note.midi, round(note.onset, 1)) for note in heard.notes] == [(64, 0.3)]
    assert not any(span.chord for span in heard.chords)


def test_a_slice_is_labelled_by_its_middle():
    note = Note(0.15, 0.55, 47, 1.0, (), string=5, fret=2)
    assert label_slices([note], 4)[:, 4].tolist() == [0, 3, 3, 0]


def test_the_split_is_seeded_and_its_parts_share_no_slice():
    slices = Slices("take", np.arange(1000), np.zeros((1000, STRINGS)))
    fit, stop, test = (slices.part(part, seed=0).audio.tolist() for part in Piece)
    assert sorted(fit + stop + test) == list(range(1000))
    assert 150 < len(test) < 250
    assert slices.part(Piece.TEST, seed=1).audio.tolist() != test


def test_the_shipped_model_transcribes_without_librosa_or_montefiore():
    script = (
        "import sys, tabbot\n"
        "assert len(tabbot.transcribe(tabbot.EXAMPLE, model='paper').notes) > 10\n"
        "assert not {'librosa', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert tabbot.load_model(model_path("paper")).manifest.training["montefiore"] is False


def test_training_draws_curves_and_exports_a_model_that_serves(data, tmp_path):
    for name in ("00_BN1-129-Eb_comp", VALIDATION_TAKES[0]):
        for source in (audio_path(data, name), *data.glob(f"guitarset/annotation/{name}.*")):
            link = tmp_path / source.relative_to(data)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source)
    train_paper(tmp_path, tmp_path / "run", epochs=2)
    assert (tmp_path / "run/curves.png").read_bytes().startswith(b"\x89PNG")
    assert export_paper(tmp_path / "run", tmp_path / "paper.onnx") < 1e-3
    manifest = tabbot.load_model(tmp_path / "paper.onnx").manifest
    assert (manifest.kind, manifest.front_end["slice_on"]) == ("paper", "beats")
    assert 50 < manifest.training["slices"] < 111  # part of the one take that is not for validation


def test_the_shipped_model_reaches_the_papers_accuracy_and_the_default_beats_it(data):
    figures = report(data, tabbot.load_model())
    assert figures["random split, paper's model on each slice: mean"] >= 0.887
    ranked = ("always silent", "paper's model on each slice", "default model")
    means = [figures[f"validation, {answer}: mean"] for answer in ranked]
    assert means == sorted(means)
