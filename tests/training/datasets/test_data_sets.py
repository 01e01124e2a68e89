import json
import shutil

import mido
import numpy as np
import pytest
import soundfile

import tabbot
from tabbot.inference.errors import TabbotError
from tabbot.inference.hearing.heads import CHORD_QUALITIES
from tabbot.inference.music.chord import Chord
from tabbot.training.datasets.catalogue import DATA_SETS, takes_of
from tabbot.training.datasets.chord_labels import read_chord
from tabbot.training.datasets.guitarset import VALIDATION_TAKES, read_annotation
from tabbot.training.datasets.take import Label, Split
from tabbot.training.synthesis.labelling import training_takes

ONE_NOTE = {"notes": [[0.1, 0.4, 57, 4]]}


def record(path, labels=ONE_NOTE, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.random.default_rng(seed).uniform(-0.5, 0.5, (22_050, 2)), 44_100)
    if labels:
        path.with_suffix(".json").write_text(json.dumps(labels))
    return path


def write_midi(path, pitches, program):
    """A beat a note at 60 beats a minute, beside a drum."""
    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=1_000_000)])
    track.append(mido.Message("program_change", program=program))
    for pitch in pitches:
        track.append(mido.Message("note_on", note=36, channel=9))
        track.append(mido.Message("note_on", note=pitch))
        track.append(mido.Message("note_on", note=pitch, velocity=0, time=480))
    mido.MidiFile(tracks=[track]).save(path)


def test_a_folder_gives_pieces_with_their_sound_and_labels(tmp_path):
    labels = {
        "notes": [[0.3, 0.5, 45, 5], [0.1, 0.3, 38, 6]],
        "techniques": [["bend"], ["palm-mute"]],
        "tuning": [38, 45, 50, 55, 59, 64],
        "chords": [[0, 0.5, "D:5"]],
    }
    record(tmp_path / "day 1/riff.v2.WAV", labels)
    record(tmp_path / "no labels.wav", None)
    (tmp_path / "day 1/._riff.v2.WAV").write_text("left by macOS")
    (take,) = training_takes(tmp_path / "data", [tmp_path])
    low, bent = take.piece.notes
    assert (low.midi, take.piece.fret(low), low.marks) == (38, 0, {"palm_mute"})
    assert bent.bend and not bent.marks
    assert take.piece.chords[0].chord == Chord(2, "5")
    assert take.labels == {Label.NOTES, Label.STRINGS, Label.TECHNIQUES, Label.CHORDS}
    assert take.string_trust == 1
    assert take.audio().shape == (11_025,)


@pytest.mark.parametrize(
    ("pitches", "program", "instrument"),
    [
        ((52, 55, 57), 27, "guitar"),
        ((38, 45, 50), 0, "guitar"),
        ((28, 33, 38), 0, "bass"),
        ((40, 43, 45), 33, "bass"),
    ],
)
def test_midi_gets_playable_strings_that_are_not_trusted(tmp_path, pitches, program, instrument):
    write_midi(record(tmp_path / "lick.flac", None).with_suffix(".mid"), pitches, program)
    (take,) = training_takes(tmp_path / "data", [str(tmp_path)])
    assert [(n.onset, n.offset, n.midi) for n in take.piece.notes] == [
        pytest.approx((beat, beat + 1, pitch)) for beat, pitch in enumerate(pitches)
    ]
    assert all(0 <= take.piece.fret(note) <= 12 for note in take.piece.notes)
    assert (take.instrument, take.string_trust, take.labels) == (instrument, 0, {Label.NOTES})


def test_tabbots_own_json_is_a_label_file(tmp_path):
    result = tabbot.transcribe(tabbot.EXAMPLE)
    shutil.copy(tabbot.EXAMPLE, tmp_path / "take.ogg")
    (tmp_path / "take.json").write_bytes(tabbot.export(result, "json"))
    (take,) = training_takes(tmp_path / "data", [tmp_path])
    places = [(note.string, take.piece.fret(note)) for note in take.piece.notes]
    assert places == [(note.string, note.fret) for note in result.notes]
    assert [span.chord for span in take.piece.chords] == [span.chord for span in result.chords]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("take.json", "{"),
        ("take.json", '{"notes": [[0, 1]]}'),
        ("take.json", '{"notes": [[0, 1, 40, 1]]}'),
        ("take.json", '{"notes": [[0, 1, 40, 7]]}'),
        ("take.json", '{"notes": [[1, 0.5, 40, 6]]}'),
        ("take.json", '{"notes": [[0, 1, 40, 6]], "techniques": []}'),
        ("take.json", '{"notes": [[0, 1, 40, 6]], "chords": [[0, 1, "H:maj"]]}'),
        ("take.json", '{"notes": [[0, 1, 10]]}'),
        ("take.mid", "MThd"),
    ],
)
def test_bad_labels_are_named(tmp_path, name, content):
    record(tmp_path / "take.wav", None)
    (tmp_path / name).write_text(content)
    with pytest.raises(TabbotError, match=f"labels in .*{name}"):
        list(training_takes(tmp_path / "data", [tmp_path]))


def test_a_source_with_nothing_to_learn_is_refused(tmp_path):
    record(tmp_path / "take.wav", None)
    for source, sentence in ((tmp_path, "No recording"), ("guitarste", "neither a folder")):
        with pytest.raises(TabbotError, match=sentence):
            list(training_takes(tmp_path / "data", [source]))


def test_held_out_recordings_cannot_be_trained_on_from_any_folder(tmp_path):
    data = tmp_path / "data"
    scored = record(data / "eval/electric/lick.wav")
    validation = record(data / f"guitarset/audio_mono-mic/{VALIDATION_TAKES[0]}_mic.wav", None, 1)
    shutil.copy(scored, record(tmp_path / "copied/mine.wav"))
    shutil.copy(validation, record(tmp_path / "renamed/mine.wav"))
    record(tmp_path / f"cut/{VALIDATION_TAKES[1]} start.wav", seed=2)
    (tmp_path / "linked").symlink_to(scored.parent)
    folders = [tmp_path / name for name in ("copied", "renamed", "cut", "linked")]
    for source in ("electric", data, scored.parent, *folders):
        with pytest.raises(TabbotError, match="cannot be trained on"):
            next(training_takes(data, [source]))
    assert next(training_takes(data, [record(tmp_path / "own/mine.wav", seed=3).parent]))


@pytest.mark.parametrize("name", sorted(DATA_SETS.keys() - {"guitarset", "mutopia"}))
def test_no_other_named_set_can_be_trained_on(data, name):
    assert next(takes_of(name, data)).licence
    with pytest.raises(TabbotError, match="cannot be trained on"):
        next(training_takes(data, [name]))


def test_guitarset_keeps_the_validation_takes_apart(data):
    training = list(takes_of("guitarset", data))
    assert {take.split for take in training} == {Split.TRAINING}
    assert not {take.name for take in training} & set(VALIDATION_TAKES)
    assert tuple(take.name for take in takes_of("validation", data)) == VALIDATION_TAKES


@pytest.mark.parametrize("name", ["04_BN3-154-E_comp", "04_Jazz1-200-B_comp"])
def test_the_late_annotations_start_on_their_first_beat(data, name):
    annotation = read_annotation(data, name)
    assert annotation.notes[0].onset == pytest.approx(annotation.beats[0], abs=0.01)
    assert annotation.contours[0][0, 0] < 0.02


def test_chord_labels_are_read_in_any_spelling():
    for quality in CHORD_QUALITIES:
        assert read_chord(Chord(3, quality).label) == Chord(3, quality)
    assert read_chord("Eb") == Chord(3, "maj")
    assert read_chord("C:maj/7") == Chord(0, "maj", 11)
    assert read_chord("B:7(*5)/1") == Chord(11, "7")
    assert read_chord("A:(1,b3,5)/5") == Chord(9, "min", 4)
    assert read_chord("N") is None
