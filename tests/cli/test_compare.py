import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import tabbot
from tabbot.cli.main import main
from tests.inference.practice.pupil import chord_chart, heard, melody, moved, strummed, written

TUNE = melody(4)


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    take = moved(TUNE, 1, 1.25)
    take[3] = replace(take[3], midi=take[3].midi - 1)
    take[12] = replace(take[12], onset=take[12].onset + 0.09)
    del take[8]
    Path("tune.gp5").write_bytes(tabbot.export(written(TUNE), "gp5"))
    Path("take.tabbot").write_bytes(tabbot.dumps(heard(take)))

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["tabbot", "compare", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == status
        return capfd.readouterr()

    return run


def test_json_is_a_line_a_take_and_a_bad_take_stops_no_other(run):
    out, err = run("tune.gp5", "nothing.ogg", "take.tabbot", "--format", "json", status=1)
    record = json.loads(out)
    assert err.startswith("nothing.ogg: ")
    assert (record["file"], record["extra"], round(record["tempo"])) == ("take.tabbot", [], 96)
    assert record["score"] == pytest.approx(1 - 2 / len(TUNE), abs=1e-4)
    assert record["notes"][8] == {
        "bar": 2,
        "written": TUNE[8].onset,
        "midi": TUNE[8].midi,
        "verdict": "missed",
        "onset": None,
        "late": None,
        "played": None,
    }


def test_text_marks_each_mistake_under_its_fret_at_phone_width(run):
    lines = run("tune.gp5", "take.tabbot", "--width", "38").out.splitlines()
    assert max(map(len, lines)) <= 38
    for mark in "WM>":
        row = next(row for row, line in enumerate(lines) if mark in line and set(line) <= {*" WM>"})
        above = [line[lines[row].index(mark) :][:1] for line in lines[row - 7 : row] if "|" in line]
        assert any(map(str.isdigit, above))


@pytest.mark.parametrize("name", ["out.txt", "out.json", "out.png"])
def test_its_own_output_can_be_written_again_but_not_the_reference(run, name):
    for _ in range(2):
        run("tune.gp5", "take.tabbot", "-o", name)
    assert Path(name).stat().st_size > 500
    Path("chords.txt").write_text("G D Em C")
    assert "also uses" in run("chords.txt", "take.tabbot", "-o", "chords.txt", status=2).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("nothing.gp5 take.tabbot", "nothing.gp5: "), ("tune.gp5 take.tabbot -o a.pdf", "text, json")],
)
def test_a_bad_reference_or_format_gets_one_sentence(run, arguments, cause):
    out, err = run(*arguments.split(), status=2)
    assert not out and cause in err and err.count("\n") == 1


def test_a_recording_against_itself_from_python():
    result = tabbot.compare(tabbot.EXAMPLE, tabbot.EXAMPLE.read_bytes())
    assert (result.score, result.coverage) == (1, 1)
    assert result.spread < 0.001


def test_chords_and_another_piece_are_shown_too(tmp_path):
    chords = tabbot.compare(chord_chart(["G", "D", "Em", "C"]), strummed(["G", "D", "E", "C"]))
    other = tabbot.compare(written(TUNE), heard(melody(4, seed=3)))
    assert "[3] Em wrong (E)" in tabbot.export_comparison(chords, "text").decode()
    assert "doesn't sound like" in tabbot.export_comparison(other, "text").decode()
    for result, height in ((chords, 300), (other, 100)):
        (tmp_path / "a.png").write_bytes(tabbot.export_comparison(result, "png"))
        assert Image.open(tmp_path / "a.png").height > height
