import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from mido import Message, MidiFile, MidiTrack
from PIL import Image

import tabbot
from tabbot.cli.destinations import Destination
from tabbot.cli.file_names import expanded, format_named_by
from tabbot.inference.errors import OptionError
from tabbot.inference.formats.options import SEPARATED
from tests.inference.audio.media import encode

RELEASED = sorted((Path(__file__).parent / "released").iterdir())  # written by 0.1.0


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def take():
    return tabbot.transcribe(tabbot.EXAMPLE, end=3)


def to(target, suffix=None, names=("take.wav",), joined=False):
    return Destination(target, suffix or Path(target).suffix, names, kept=names, joined=joined)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("target", ["kept.tabbot", "new.tabbot", "out/"])
def test_a_write_that_runs_out_of_room_changes_nothing(take, target):
    Path("kept.tabbot").write_bytes(tabbot.dumps(take))
    before = files()
    with room_for(100), pytest.raises(OptionError, match="too large"):
        to(target, ".tabbot").write("take.wav", tabbot.dumps(take))
    assert files() == before


def test_a_shared_file_never_holds_half_a_result():
    lines = to("all.json", names=["a", "b"], joined=True)
    lines.write("a", b"{}\n")
    with room_for(100), pytest.raises(OptionError):
        lines.write("b", bytes(200))
    assert Path("all.json").read_bytes() == b"{}\n"


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.suffix)
def test_an_export_of_the_first_release_is_replaced(released):
    shutil.copy(released, ".")
    to(released.name).write("take.wav", b"new")
    assert files() == {Path(released.name): b"new"}


@pytest.mark.parametrize("format", [f for f in tabbot.Format if f not in SEPARATED])
@pytest.mark.parametrize("title", ["", "Привет {1} " * 20])
def test_each_export_of_today_is_replaced(take, format, title):
    path = Path(f"riff{format.suffix}")
    options = tabbot.RenderOptions(width=20, speed=2)
    path.write_bytes(tabbot.export(take, format, title=title, options=options))
    to(path.name).write("take.wav", b"new")
    assert path.read_bytes() == b"new"


def test_nobody_elses_file_is_replaced_whatever_its_suffix():
    Path("a.ogg").write_bytes(encode(np.zeros(4800), 24_000, "ogg", "libopus"))
    shutil.copy(tabbot.EXAMPLE, "b.ogg")
    Image.new("P", (4, 4)).save("a.png")
    Image.new("L", (4, 4)).save("a.pdf")
    MidiFile(tracks=[MidiTrack([Message("note_on")])]).save("a.mid")
    Path("a.txt").write_text("Riff, written by tabbot's biggest fan\nKey of G\ne|-3-|")
    Path("a.cho").write_text("{title: Mine}\n{key: G}\n[G]La")
    for name in ("a.json", "a.tabbot", "a.wma", "a.avi", "a.take", "a"):
        Path(name).write_text('{"file": "mine"}')
    for path in files():
        for suffix in (path.suffix, ".txt", ".tabbot"):
            with pytest.raises(OptionError, match="won't write over"):
                to(path.name, suffix)


def test_a_link_and_its_permissions_survive_and_a_device_is_written(take):
    Path("real.tabbot").write_bytes(tabbot.dumps(take))
    Path("real.tabbot").chmod(0o600)
    Path("link.tabbot").symlink_to("real.tabbot")
    to("link.tabbot").write("take.wav", b"new")
    assert Path("real.tabbot").read_bytes() == b"new" and Path("link.tabbot").is_symlink()
    assert Path("real.tabbot").stat().st_mode & 0o777 == 0o600
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    to("pipe", ".txt").write("take.wav", b"tab")
    assert os.read(reader, 9) == b"tab"
    os.close(reader)


@pytest.mark.parametrize(
    ("target", "suffix"),
    [("a.docx", ".txt"), ("a.PDF", ".png"), ("a.txt", ".mid"), ("a.wma", ".tabbot")],
)
def test_a_suffix_that_means_another_format_is_refused(target, suffix):
    for names in (["a"], ["a", "b"]):
        with pytest.raises(OptionError, match="write"):
            to(target, suffix, names)


@pytest.mark.parametrize("target", ["a.tab", "a.v2", "a", "a.TXT", "a.midi", "a.xml", "a.jsonl"])
def test_any_other_name_is_taken(target):
    to(target, format_named_by(target).suffix).write("take.wav", b"tab")
    assert files() == {Path(target): b"tab"}


def test_wildcards_are_matched_where_the_shell_did_not():
    for name in ("b.wav", "a [live].wav", "what?.ogg", "whats.ogg"):
        Path(name).touch()
    assert expanded(["*.wav", "-", "*.mp3"]) == ["a [live].wav", "b.wav", "-", "*.mp3"]
    assert expanded(["a [live].*", "what?.ogg"]) == ["a [live].wav", "what?.ogg"]


@pytest.mark.parametrize("arguments", ["--help", "transcribe take.tabbot take.tabbot"])
def test_a_full_standard_output_gets_one_sentence(take, arguments):
    Path("take.tabbot").write_bytes(tabbot.dumps(take))
    command = [sys.executable, "-E", "-m", "tabbot.cli.main", *arguments.split()]
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr == "I can't write the output: no space left on device.\n"
