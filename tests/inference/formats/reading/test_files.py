import json
from io import BytesIO

import numpy as np
import pytest
from mido import Message, MidiFile, MidiTrack

import tabbot
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.formats.reading.repeats import add_direction, playing_order
from tabbot.inference.formats.reading.sheet import BarHeader
from tabbot.inference.music.performance import Technique
from tabbot.inference.notation import build_score
from tests.inference.formats.reading.files import gpif, musicxml, mxl, note, zipped
from tests.inference.formats.takes import lick, strummed


def test_the_public_guitar_pro_files_match(data):
    folder = data.parent / "tab-files"
    if not folder.is_dir():
        pytest.skip("docs/formats.md says where these files come from")
    for wanted in map(json.loads, (folder / "expected.jsonl").read_text().splitlines()):
        if wanted["file"].endswith(".gpx"):
            continue
        score = build_score(tabbot.transcribe(folder / wanted["file"]))
        assert [
            sorted([n.string, n.fret] for c in bar.columns if not c.tied for n in c.notes)
            for bar in score.bars
        ] == [
            sorted(place for bar, *place in wanted["notes"] if bar == number)
            for number in wanted["bars_as_played"]
        ], wanted["file"]
        assert [list(score.tuning), score.tempo] == [wanted["tuning"], wanted["tempo"]]


@pytest.mark.parametrize(
    ("written", "played"),
    [
        ("a b:| c", "ababc"),
        ("a |:b c:|3 d", "abcbcbcd"),
        ("|:a:| b:| c", "aabbc"),
        ("|:a 1b:| 2c d", "abacd"),
        ("|:a 1b c:| 2d e |:f:|", "abcadeff"),
        ("|:a 12b:| 3c", "ababac"),
        ("|:a 1b:| 2c:| 3d", "abacad"),
        ("|:a 1b:| 2c d:| 3e", "abacdae"),
        ("|:a 1b:| 2c |:d 1e:| 2f", "abacdedf"),
        ("|:a 13b 2c d:|4 e", "abacdabae"),
        ("a b,Fine c,DaCapoAlFine d", "abcab"),
        ("a b,Segno c,DaCoda d,DaSegnoAlCoda e,Coda |:f:|", "abcdbceff"),
        ("|:a 1b:| 2c,DaCapo d", "abacacd"),
        ("a,DaSegno b", "ab"),
    ],
)
def test_repeats_are_unrolled(written, played):
    headers, names = [], []
    for bar, *directions in (word.split(",") for word in written.split()):
        body, closed, times = bar.removeprefix("|:").partition(":|")
        header = BarHeader(
            opens_repeat=bar.startswith("|:"), endings=frozenset(map(int, body[:-1]))
        )
        header.times = int(times or 2) if closed else 0
        for direction in directions:
            add_direction(header, direction)
        headers.append(header)
        names.append(body[-1])
    assert "".join(names[index] for index in playing_order(headers)) == played


def test_a_guitar_pro_7_file():
    take = read_tab(zipped({"Content/score.gpif": gpif()}))
    assert (take.tuning[0], take.capo, str(take.rhythm.metre), take.rhythm.tempo) == (
        38,
        2,
        "6/8",
        60,
    )
    assert [(n.midi, n.string, n.fret, n.bend) for n in take.notes] == [
        (57, 3, 0, 0),
        (59, 3, 2, 2),
    ] * 2
    assert Technique.LEGATO in take.notes[1].techniques and take.notes[1].offset == pytest.approx(2)
    assert take.chords[0].chord.label == "B:min"  # the A minor shape, two frets up


BAND = musicxml(
    ("Voice", 53, note("C5"), note("C5")),
    ("Silent guitar", 26, "", ""),
    ("Low end", 34, note("E1"), note("A1")),
    ("Lead", 30, note("A3"), note("B3")),
    ("Rhythm", 30, note("E2"), note("E2")),
)


@pytest.mark.parametrize("content", [BAND, mxl(BAND), BAND.decode().encode("utf-16")])
def test_the_first_track_of_each_instrument_is_read_and_fingered(content):
    take = tabbot.transcribe(content)
    assert take.instruments == ("guitar", "bass")
    assert [take.tuning[-note.string] + note.fret for note in take.notes] == [57, 59]
    assert [note.midi for note in tabbot.transcribe(content, instrument="bass").notes] == [28, 33]


def test_musicxml_voices_ties_endings_and_transposition():
    octave = "<attributes><transpose><octave-change>-1</octave-change></transpose></attributes>"
    back = "<backup><duration>4</duration></backup>"
    ending = '<barline><ending number="{}" type="{}"/>{}</barline>'.format
    take = read_tab(
        musicxml(
            (
                "Guitar",
                25,
                octave + note("E5", 2) + note("G5", 2, '<tie type="start"/>') + back + note("E3"),
                ending(1, "start", "")
                + note("G5", 4, '<tie type="stop"/>')
                + ending(1, "stop", '<repeat direction="backward"/>'),
                ending(2, "start", "") + note("A5") + ending(2, "discontinue", ""),
            )
        )
    )
    assert [(n.onset, n.offset, n.midi) for n in take.notes] == [
        *[(0, 2, 40), (0, 1, 64), (1, 4, 67)],
        *[(4, 6, 40), (4, 5, 64), (5, 6, 67), (6, 8, 69)],
    ]


@pytest.mark.parametrize(("period", "spread"), [(240, 0), (240, 12), (301, 8)])
def test_midi_is_barred_whether_written_played_to_a_click_or_played_freely(period, spread):
    onsets = np.arange(32) * period + np.random.default_rng(0).normal(0, spread, 32).round()
    track = MidiTrack([Message("note_on", channel=9, note=36)])
    for index, gap in enumerate(np.diff(onsets.clip(0), prepend=-200).astype(int).tolist()):
        pitch = 52 + index % 4 * 3
        track += [
            Message("note_on", note=pitch, time=max(gap - 200, 0)),
            Message("note_on", note=pitch, velocity=0, time=200),
        ]
    file = BytesIO()
    MidiFile(tracks=[track]).save(file=file)
    take = read_tab(file.getvalue())
    lengths = [c.ticks for bar in build_score(take).bars for c in bar.columns if c.notes]
    assert len(take.notes) == 32 and len(set(lengths[:31])) == 1


@pytest.fixture(scope="module")
def song():
    return tabbot.export(strummed("G D Em C"), "gp5")


def test_a_tab_is_played_at_a_given_tempo_in_the_same_bars(song):
    take = tabbot.transcribe(song)
    renamed = tabbot.rename_chord(take, 2, "Bm")
    for slow in (tabbot.set_tempo(renamed, 60), tabbot.transcribe(song, tempo=np.float32(60))):
        slow = tabbot.rename_chord(slow, 2, "Bm")
        assert [n.onset for n in slow.notes] == [2 * n.onset for n in take.notes]
        page = tabbot.export(renamed, "text").replace(b"120 bpm", b"60 bpm")
        assert tabbot.export(tabbot.loads(tabbot.dumps(slow)), "text") == page


def test_a_tab_takes_the_corrections_that_a_recording_does():
    take = tabbot.transcribe(tabbot.export(lick(), "gp5"))
    pitches = [note.midi for note in take.notes]
    for changed in (
        tabbot.play_near(take, 1, 2, 12),
        tabbot.retune(take, "drop D"),
        tabbot.set_metre(take, "3/4"),
        tabbot.move_beat_one(take, 1),
        tabbot.scale_tempo(take, 0.5),
    ):
        bars = build_score(changed).bars
        assert bars != build_score(take).bars
        assert [n.midi for b in bars for c in b.columns if not c.tied for n in c.notes] == pitches


def test_dead_notes_move_to_the_strings_of_a_smaller_instrument():
    take = tabbot.transcribe(tabbot.export(lick(), "gp5"), instrument="ukulele")
    columns = [column for bar in build_score(take).bars for column in bar.columns]
    assert [column.dead_strings for column in columns if column.dead_strings] == [(4,)]


def test_a_start_and_an_end_choose_whole_bars(song):
    part = tabbot.transcribe(song, start=2, end=4.5)
    assert [span.chord.label for span in part.chords] == ["D:maj", "E:min"]
    assert (part.notes[0].onset, part.performance.end) == (2, 6)
    with pytest.raises(tabbot.TabbotError, match="longer than 0:05"):
        tabbot.transcribe(song, max_seconds=5)
