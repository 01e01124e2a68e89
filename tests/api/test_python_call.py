import re
from pathlib import Path

import pytest

import tabbot


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "e|" in capsys.readouterr().out
    assert Path("riff.png").read_bytes().startswith(b"\x89PNG")
    assert tabbot.loads(Path("riff.tabbot").read_bytes()).capo == 2


def test_every_way_to_give_a_recording_and_a_tuning_agrees():
    by_name = tabbot.transcribe(str(tabbot.EXAMPLE), tuning="drop D", end=4)
    by_value = tabbot.transcribe(
        tabbot.EXAMPLE.read_bytes(),
        model=tabbot.load_model(),
        tuning=[38, 45, 50, 55, 59, 64],
        end=4,
    )
    assert by_name == by_value
    assert by_name.tuning == tabbot.TUNINGS["Drop D"]


def test_an_address_is_only_a_file_name():
    with pytest.raises(tabbot.AudioError, match="no such file"):
        tabbot.transcribe(f"file://{tabbot.EXAMPLE}")
