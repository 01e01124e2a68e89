"""From GuitarSet as it is downloaded to an ONNX file that serves, through `tabbot-train`."""

import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from tabbot.inference.hearing.model import load_model
from tabbot.inference.hearing.runtime import open_session
from tabbot.inference.hearing.timbre import FEATURES
from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING
from tabbot.training.datasets.guitarset import VALIDATION_TAKES
from tabbot.training.networks.multitask.clips import make_clip
from tabbot.training.networks.multitask.run import read_run
from tabbot.training.networks.multitask.targets import CLIP_FRAMES, CLIP_SAMPLES
from tabbot.training.networks.strings import train_strings
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.corpus import Kind, load_corpus
from tabbot.training.synthesis.rendering import render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

TRAINING_TAKES = ("00_Own1-100-C_comp", "00_Own1-100-C_solo")


def jams(piece, seconds):
    def track(namespace, rows, source=""):
        data = [{"time": time, "duration": length, "value": value} for time, length, value in rows]
        return {
            "namespace": namespace,
            "data": data,
            "annotation_metadata": {"data_source": source},
        }

    strings = [
        [(n.onset, n.offset - n.onset, n.midi) for n in piece.notes if n.string == 6 - low]
        for low in range(6)
    ]
    beats = [(time, 0, {"position": index % 4 + 1}) for index, time in enumerate(piece.beats)]
    tracks = [track("note_midi", rows, str(low)) for low, rows in enumerate(strings)]
    tracks += [track("chord", [(0, seconds, "C:maj")])] * 2
    tracks += [track("beat_position", beats), track("key_mode", [(0, seconds, "C:major")])]
    return {"annotations": tracks, "file_metadata": {"duration": seconds}}


def tabbot_train(*arguments):
    command = [sys.executable, "-m", "tabbot.cli.train", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def corpus_file(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    annotations, audio = folder / "guitarset/annotation", folder / "guitarset/audio_mono-mic"
    annotations.mkdir(parents=True)
    audio.mkdir()
    for name in (*TRAINING_TAKES, VALIDATION_TAKES[0]):
        style = "strumming" if name.endswith("comp") else "lick"
        piece = compose(rng, 10, style=style, tuning=STANDARD_TUNING)
        (annotations / f"{name}.jams").write_text(json.dumps(jams(piece, 10)))
        sound = render(piece, ModelledGuitar(rng), 10, rng)
        soundfile.write(audio / f"{name}_mic.wav", sound / np.abs(sound).max(), SAMPLE_RATE)
    done = tabbot_train("prepare", "--data", folder, "--corpus", folder / "corpus.zip")
    assert done.returncode == 0, done.stderr
    return folder / "corpus.zip"


def test_the_corpus_holds_nothing_of_a_validation_take(corpus_file):
    corpus = load_corpus(corpus_file)
    assert tuple(corpus.pieces) == TRAINING_TAKES
    assert tuple(take.entry.group for (take,) in corpus.groups[Kind.TAKE]) == TRAINING_TAKES


def test_guitarset_alone_gives_sound_seeded_clips(corpus_file):
    corpus = load_corpus(corpus_file)
    clips = [make_clip(corpus, np.random.default_rng(seed)) for seed in [*range(150), 0]]
    for clip in clips:
        assert clip.audio.shape == (CLIP_SAMPLES,)
        assert np.isfinite(clip.audio).all()
        assert len(clip.targets["notes"]) == CLIP_FRAMES
    assert np.array_equal(clips[0].audio, clips[-1].audio)
    assert not np.array_equal(clips[0].audio, clips[1].audio)


def test_the_string_network_trains_and_exports(corpus_file, tmp_path):
    output = tmp_path / "strings.onnx"
    train_strings(load_corpus(corpus_file), output, clips=12)
    (scores,) = open_session(output).run(None, {"features": np.zeros((3, FEATURES), np.float32)})
    assert scores.shape == (3, 6) and np.isfinite(scores).all()


def test_a_run_resumes_and_exports_a_model_that_serves(corpus_file, tmp_path):
    train = ("train", "--corpus", corpus_file, "--run", tmp_path, "--width", 4, "--batch", 1)
    for steps in (2, 3):
        done = tabbot_train(*train, "--steps", steps)
        assert done.returncode == 0, done.stderr
    assert [row["step"] for row in read_run(tmp_path).history] == [2, 3]
    assert (tmp_path / "curves.png").stat().st_size > 0
    assert "is finished" in tabbot_train(*train, "--steps", 3).stderr

    done = tabbot_train("export", "--run", tmp_path)
    assert done.returncode == 0, done.stderr
    model = load_model(tmp_path / "model.onnx")
    model.warm()
    assert model.manifest.training["steps"] == 3


@pytest.mark.parametrize(
    ("step", "sentence"),
    [
        (("prepare", "--data"), "There is no GuitarSet"),
        (("train", "--steps", 1, "--corpus"), "There is no corpus"),
        (("evaluate",), "There is no model file"),
    ],
)
def test_a_missing_input_gets_one_sentence(tmp_path, step, sentence):
    done = tabbot_train(*step, tmp_path / "absent")
    assert done.returncode == 1
    assert done.stderr.startswith(sentence)
    assert len(done.stderr.splitlines()) == 1
