"""`tabbot-train evaluate`, on a data folder made from the bundled example."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

import tabbot
from tabbot.cli.train import app
from tabbot.inference.errors import TabbotError
from tabbot.training.evaluation.scoreboard.sets import scoreboard_of


@pytest.fixture
def folder(tmp_path):
    """The example, labelled as it is heard, and a click that is labelled with as many notes."""
    electric = tmp_path / "eval/electric"
    electric.mkdir(parents=True)
    shutil.copy(tabbot.EXAMPLE, electric / "heard.ogg")
    soundfile.write(electric / "click.wav", np.eye(1, 22_050, 9000)[0] / 2, 22_050)
    labels = tabbot.export(tabbot.transcribe(tabbot.EXAMPLE), "json")
    for name in ("heard", "click"):
        (electric / f"{name}.json").write_bytes(labels)
    return tmp_path


def evaluate(*arguments):
    done = CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_the_sets_that_are_there_are_scored_saved_and_compared(folder):
    before = folder / "before.json"
    lines = evaluate("--data", folder, "--json", before)
    assert lines[3].startswith("electric 2 - 0.667 (0.500) 0.667 (0.500) 1.000 (1.000)")
    assert lines[3].endswith("1/2 1/2")
    assert list(json.loads(before.read_text())["sets"]) == ["electric"]
    assert evaluate(before) == lines

    shutil.copy(tabbot.EXAMPLE, folder / "eval/electric/click.wav")
    change = evaluate("--data", folder, "--set", "electric", "--against", before)[4]
    assert change.startswith("change +0.333 (+0.500) +0.333 (+0.500) +0.000")
    assert change.endswith("-1 +1")


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        ((), "nothing to score"),
        (("--set", "amped"), "amped is not in"),
        (("--set", "ampd"), "no set ampd"),
        (("--against", "absent.json"), "not a scoreboard"),
        (("--suite", "takes", "--set", "amped"), "not a suite"),
    ],
)
def test_a_mistake_gets_a_sentence(tmp_path, arguments, sentence):
    with pytest.raises(TabbotError, match=sentence):
        evaluate("--data", tmp_path, *arguments)


def test_the_bundled_model_hears_real_electric_guitars_and_songs(data):
    sets = scoreboard_of(None, data, ["electric", "multitracks"]).sets
    assert sets["electric"].figures["onset F1"].pooled > 0.93
    assert sets["electric"].figures["with string"].pooled > 0.75
    assert sets["multitracks"].figures["beat F"].pooled > 0.55
