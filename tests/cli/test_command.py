import gc
import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import av
import numpy as np
import pytest

import tabbot
from tabbot.cli.main import main
from tabbot.inference.audio.decoding import decode
from tabbot.inference.formats.options import SEPARATED
from tabbot.inference.music.constants import SAMPLE_RATE
from tests.inference.audio.media import encode


@pytest.fixture(scope="module")
def take():
    return tabbot.transcribe(tabbot.EXAMPLE)


@pytest.fixture
def run(tmp_path, monkeypatch, capfdbinary, take):
    """Runs `tabbot transcribe` in a folder that holds take.ogg and take.tabbot."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(tabbot.EXAMPLE, "take.ogg")
    Path("take.tabbot").write_bytes(tabbot.dumps(take))

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["tabbot", "transcribe", *arguments])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capfdbinary.readouterr()
        assert exit.value.code == status, err
        return out.decode(errors="replace"), err.decode()

    return run


@pytest.fixture
def record(run):
    return lambda *arguments: json.loads(run(*arguments, "--format", "json")[0])


def test_the_command_says_its_version(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["tabbot", "--version"])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().out == version("tabbot") + "\n"


def test_a_batch_does_not_keep_the_decoders_of_earlier_files(run):
    Path("take.wav").write_bytes(
        encode(decode(tabbot.EXAMPLE, end=1).samples, SAMPLE_RATE, "wav", "pcm_s16le")
    )
    gc.collect()
    run(*["take.wav"] * 5, "--format", "json")
    assert sum(isinstance(one, av.filter.Graph) for one in gc.get_objects()) <= 1


def test_the_example_prints_a_tab_and_the_provider(run):
    out, err = run("--example", "--device", "cpu", "--width", "40")
    tab = [line for line in out.splitlines() if "|-" in line]
    assert len(tab) >= 6 and max(map(len, tab)) <= 40
    assert err == "Ran on CPUExecutionProvider.\n"


def test_json_has_the_fixed_keys_and_every_fret_sounds_its_pitch(record):
    result = record("./take.ogg", "--tuning", "drop d", "--capo", "1", "--tempo", "90")
    assert result.keys() >= {"duration", "beats", "downbeats", "chords"}
    assert (result["file"], result["capo"]) == ("./take.ogg", 1)
    assert result["tempo"] == pytest.approx(90, rel=0.1)
    assert result["tuning"] == [38, 45, 50, 55, 59, 64]
    fingered = [note for note in result["notes"] if note["string"]]
    assert len(fingered) > 10
    for note in fingered:
        assert result["tuning"][-note["string"]] + 1 + note["fret"] == note["midi"]


def test_a_part_keeps_the_times_of_the_file(record, take):
    notes = record("take.ogg", "--start", "0:03", "--end", "7s")["notes"]
    assert notes and all(3 <= note["onset"] <= 7 for note in notes)
    assert share_found(notes, take) > 0.8


def share_found(notes, take):
    return np.mean(
        [
            any(n.midi == note["midi"] and abs(n.onset - note["onset"]) < 0.03 for n in take.notes)
            for note in notes
        ]
    )


@pytest.mark.parametrize(
    ("gains", "container", "codec"),
    [((1, -1), "mp3", "libmp3lame"), ((0, 1), "mp4", "aac"), ((0.01, 0.01), "flac", "flac")],
)
def test_other_forms_of_a_recording_give_the_same_notes(record, take, gains, container, codec):
    samples = np.outer(gains, decode(tabbot.EXAMPLE).samples)
    Path("upload").write_bytes(encode(samples, SAMPLE_RATE, container, codec))
    notes = record("upload")["notes"]
    assert len(notes) == pytest.approx(len(take.notes), rel=0.1)
    assert share_found(notes, take) > 0.9


def test_a_bad_file_gets_one_sentence_and_the_others_go_on(run):
    Path("empty.wav").touch()
    out, err = run("empty.wav", "take.ogg", "gone.wav", "take.tabbot", "-f", "json", status=1)
    assert [json.loads(line)["file"] for line in out.splitlines()] == ["take.ogg", "take.tabbot"]
    assert [line.split(":")[0] for line in err.splitlines()] == ["empty.wav", "gone.wav"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "Name a recording"),
        ("take.ogg --tuning banjo", "tuning"),
        ("take.ogg --capo 13", "capo"),
        ("take.ogg --tempo nan", "tempo"),
        ("take.ogg --start soon", "time"),
        ("take.ogg --start 5 --end 2", "end"),
        ("take.ogg --chord Am", "3=Am7"),
        ("take.ogg --near 1-2=high", "5-8=7"),
        ("take.ogg --speed 9", "speed"),
        ("take.ogg -o slow.mp3", "formats are"),
        ("take.ogg -o kept.tabbot", "--save"),
        ("take.ogg take.ogg --model take.ogg", "model"),
        ("take.ogg take.tabbot -f png -o -", "stdout"),
    ],
)
def test_a_bad_option_gets_one_sentence(run, arguments, cause):
    out, err = run(*arguments.split(), status=2)
    assert not out and cause in err and err.count("\n") == 1


@pytest.mark.parametrize("format", [f for f in tabbot.Format if f not in SEPARATED])
def test_the_output_name_chooses_the_format(run, take, format):
    run("take.tabbot", "--output", f"out/song{format.suffix}")
    written = Path(f"out/song{format.suffix}").read_bytes()
    assert written[:4] == tabbot.export(take, format, title="take")[:4]


def test_made_up_names_replace_nothing(run):
    Path("take.mid").write_text("mine")
    run("take.ogg", "take.tabbot", "--format", "midi")
    run("take.ogg", "--format", "ogg")
    assert Path("take.mid").read_text() == "mine"
    assert Path("take.ogg").read_bytes() == tabbot.EXAMPLE.read_bytes()
    assert {"take-2.mid", "take-3.mid", "take-2.ogg"} <= {path.name for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("output", "written"),
    [
        ("out", {"out/take.mid", "out/take-2.mid"}),
        ("out/set.mid", {"out/set-take.mid", "out/set-take-2.mid"}),
    ],
)
def test_several_files_never_share_one_name(run, output, written):
    run("take.ogg", "take.tabbot", "--format", "midi", "--output", output)
    assert {str(path) for path in Path("out").iterdir()} == written


def test_several_json_lines_share_one_named_file(run):
    run("take.tabbot", "--output", "all.json")
    run("take.tabbot", "take.tabbot", "--output", "all.json")
    assert len([json.loads(line) for line in Path("all.json").read_text().splitlines()]) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "take.ogg -o ./take.ogg",
        "take.ogg -o link.ogg",
        "--save take.ogg take.tabbot",
        "take.tabbot -f text -o take.tabbot",
    ],
)
def test_a_recording_or_an_input_is_never_written_over(run, arguments):
    Path("link.ogg").symlink_to("take.ogg")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "won't write over" in run(*arguments.split(), status=2)[1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_saved_transcription_exports_like_its_recording(record):
    first = record("take.ogg", "--save", "kept.tabbot")
    Path("take.ogg").unlink()
    assert record("kept.tabbot") == {**first, "file": "kept.tabbot"}


def test_corrections_apply_and_can_be_saved_in_place(record):
    before = record("take.tabbot")
    assert record("take.tabbot", "--double-tempo")["tempo"] == pytest.approx(
        2 * before["tempo"], 0.01
    )
    assert record("take.tabbot", "--halve-tempo")["tempo"] == pytest.approx(
        before["tempo"] / 2, 0.01
    )
    assert record("take.tabbot", "--move-beat-one", "-1")["downbeats"] != before["downbeats"]
    assert record("take.tabbot", "--near", "1-3=12")["notes"] != before["notes"]
    record(
        "take.tabbot",
        "--metre",
        "3/4",
        "--chord",
        "1-2=F#m7",
        "--chord",
        "3=Bb Eb",
        "--capo",
        "2",
        "--save",
        "take.tabbot",
    )
    after = record("take.tabbot")
    assert (after["metre"], after["capo"]) == ("3/4", 2)
    assert {"F#:min7", "A#:maj", "D#:maj"} <= {chord["label"] for chord in after["chords"]}


def test_a_saved_transcription_cannot_be_trimmed(run):
    assert "need the recording" in run("take.tabbot", "--start", "2", status=1)[1]


@pytest.mark.parametrize("arguments", ["transcribe --example", "run", "doctor"])
def test_without_onnx_runtime_the_command_says_what_to_install(arguments):
    script = (
        "import sys; sys.modules['onnxruntime'] = None; from tabbot.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, *arguments.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode and result.stderr.count("\n") == 1 and "[cpu]" in result.stderr


def test_a_piped_recording_is_read_and_nothing_heavy_is_imported():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "tabbot.cli.main",
        "transcribe",
        "-",
        "-f",
        "json",
    ]
    result = subprocess.run(command, input=tabbot.EXAMPLE.read_bytes(), capture_output=True)
    assert json.loads(result.stdout)["notes"]
    imported = {line.split("|")[-1].strip() for line in result.stderr.decode().splitlines()}
    assert "av" in imported
    assert not imported & {"PIL", "discord", "librosa", "numba", "pydantic", "rich", "scipy"}


def test_bars_are_written_out_edited_and_saved(run, record):
    run("take.tabbot", "--to-edit", "2", "-o", "bars.txt")
    text = Path("bars.txt").read_text()
    Path("bars.txt").write_text(text.replace("e|-0", "e|-19"), encoding="utf-16")

    run("take.tabbot", "--edit", "bars.txt", "--save", "take.tabbot")

    assert [note["midi"] for note in record("take.tabbot")["notes"]].count(83) == 1
    assert "can't read" in run("take.tabbot", "--edit", "missing.txt", status=2)[1]
