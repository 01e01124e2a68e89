"""Each export is read back by a parser that is not ours."""

import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import av
import guitarpro as gp
import mido
import pypdf
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from tabbot.inference.corrections import retune
from tabbot.inference.formats import Format, export, export_score
from tabbot.inference.formats.options import SEPARATED
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.formats.values import VALUES
from tabbot.inference.music.score import TICKS_PER_QUARTER
from tabbot.inference.music.song import Metre
from tabbot.inference.notation import build_score
from tabbot.inference.notation.values import PLAIN, TRIPLET
from tests.inference.formats.takes import lick, note, scores, struck_notes, strummed, take, takes

STEPS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
TYPES = {"whole": 96, "half": 48, "quarter": 24, "eighth": 12, "16th": 6, "32nd": 3, "64th": 1.5}


def read_gp5(score):
    return gp.parse(BytesIO(export_score(score, Format.GP5)))


def read_midi(score):
    return mido.MidiFile(file=BytesIO(export_score(score, Format.MIDI)))


def read_musicxml(score):
    return ElementTree.fromstring(export_score(score, Format.MUSICXML))


def xml_pitch(element, prefix):
    step, alter, octave = (element.findtext(prefix + tag, 0) for tag in ("step", "alter", "octave"))
    return 12 * (int(octave) + 1) + STEPS[step] + int(alter)


def timed(track):
    tick = 0
    for message in track:
        tick += message.time
        yield tick, message


@settings(max_examples=60)
@given(scores)
def test_guitar_pro_holds_every_playable_note_in_bars_that_add_up(score):
    (track,) = read_gp5(score).tracks
    found, tick, texts = Counter(), 0, ""
    for measure, bar in zip(track.measures, score.bars, strict=True):
        beats = measure.voices[0].beats
        assert sum(beat.duration.time for beat in beats) == measure.length == bar.ticks * 40
        for beat in beats:
            found.update(
                (tick // 40, one.realValue + track.offset, one.string, one.value)
                for one in beat.notes
                if one.type == gp.NoteType.normal
            )
            tick += beat.duration.time
            texts += beat.text or ""
    notes = struck_notes(score)
    assert found == Counter((at, n.midi, n.string, n.fret) for at, n in notes if n.string)
    assert texts.count("unplayable") == len({at for at, one in notes if not one.string})


def test_every_length_that_a_score_uses_has_a_written_value():
    assert VALUES.keys() >= {*PLAIN, *TRIPLET}


def test_guitar_pro_holds_techniques_and_chords():
    measures = read_gp5(build_score(lick())).tracks[0].measures
    notes = [one for bar in measures for beat in bar.voices[0].beats for one in beat.notes]
    assert [one.effect.hammer for one in notes[:3]] == [True, True, False]
    assert [bool(one.effect.slides) for one in notes[:5]] == [False, False, True, True, False]
    bends = [one.effect.bend for one in notes if one.effect.bend]
    assert [(bend.value, bend.points[-1].value) for bend in bends] == [(100, 4), (50, 0)]
    assert sum(one.effect.palmMute for one in notes) == 5
    assert sum(one.type == gp.NoteType.dead for one in notes) == 1
    assert notes[5].effect.vibrato
    first = read_gp5(build_score(strummed("C"))).tracks[0].measures[0].voices[0].beats[0].effect
    assert (first.chord.name, first.chord.strings[:6]) == ("C", [0, 1, 0, 2, 3, -1])
    assert first.pickStroke == gp.BeatStrokeDirection.down


@settings(max_examples=60)
@given(scores)
def test_musicxml_holds_every_note_in_bars_that_add_up(score):
    root = read_musicxml(score)
    tuning = [xml_pitch(string, "tuning-") for string in root.iter("staff-tuning")]
    found, tick, tied = Counter(), 0, Counter()
    for measure, bar in zip(root.iter("measure"), score.bars, strict=True):
        bar_start = tick
        for one in measure.iter("note"):
            ticks = int(one.findtext("duration"))
            dot, triplet = (one.find(tag) is not None for tag in ("dot", "time-modification"))
            assert ticks * (2 + triplet) == TYPES[one.findtext("type")] * (2 + dot)
            if one.find("chord") is None:
                start, tick = tick, tick + ticks
            if one.find("pitch") is None or one.findtext("notehead") == "x":
                continue
            midi = xml_pitch(one, "pitch/")
            place = [one.findtext(f".//{tag}") for tag in ("string", "fret")]
            assert not place[0] or tuning[-int(place[0])] + int(place[1]) == midi
            ties = {tie.get("type") for tie in one.findall("tie")}
            tied[midi] += ("start" in ties) - ("stop" in ties)
            if "stop" not in ties:
                found[start, midi, *(text and int(text) for text in place)] += 1
        assert tick - bar_start == bar.ticks
    assert found == Counter((at, n.midi, n.string, n.fret) for at, n in struck_notes(score))
    assert not any(tied.values())
    assert len(root.findall(".//harmony")) == sum(len(bar.chords) for bar in score.bars)
    for tag in ("tuplet", "slide", "slur", "hammer-on", "pull-off"):
        kinds = Counter(element.get("type") for element in root.iter(tag))
        assert kinds["start"] == kinds["stop"]


@settings(max_examples=60)
@given(scores)
def test_midi_holds_every_note_and_ends_each_one(score):
    file = read_midi(replace(score, swing=False))
    scale = file.ticks_per_beat // TICKS_PER_QUARTER
    found, sounding, wheel = Counter(), set(), {}
    for tick, message in timed(file.tracks[1]):
        if message.type == "note_on":
            assert (message.channel, message.note) not in sounding or message.channel == 7
            assert not wheel.get(message.channel)
            sounding.add((message.channel, message.note))
            found[tick / scale, message.note] += 1
        elif message.type == "note_off":
            sounding.discard((message.channel, message.note))
        elif message.type == "pitchwheel":
            wheel[message.channel] = message.pitch
    assert found == Counter((at, one.midi) for at, one in struck_notes(score))
    assert not sounding
    assert tick == scale * sum(bar.ticks for bar in score.bars)


@pytest.mark.parametrize("metre", [Metre(4, 4), Metre(6, 8)])
def test_midi_plays_a_guitar_at_the_real_tempo(metre):
    file = read_midi(build_score(take([note(n, 1, 1, n) for n in range(8)], metre=metre)))
    assert file.length == pytest.approx(4, abs=0.01)
    assert {message.program for message in file if message.type == "program_change"} == {25}


def test_under_a_capo_midi_has_the_key_that_sounds_and_chordpro_that_of_its_names():
    score = build_score(retune(strummed("G D Em C"), capo=5))
    assert [one.key for one in read_midi(score) if one.type == "key_signature"] == ["G"]
    assert b"{key: D}" in export_score(score, Format.CHORDPRO)


def test_guitar_pro_holds_a_remark_on_chords_that_were_written_with_signs():
    chart = read_tab("CΔ13 F G Am\nC F G C\n".encode())
    assert "Cmaj13" in " ".join(gp.parse(BytesIO(export(chart, Format.GP5))).notice)


def test_midi_swings_and_bends():
    swung = replace(build_score(take([note(n / 2, 0.5, 1, n) for n in range(4)])), swing=True)
    track = read_midi(swung).tracks[1]
    assert [tick for tick, one in timed(track) if one.type == "note_on"] == [0, 320, 480, 800]
    bent = read_midi(build_score(take([note(0, 2, 3, 7, bend=2)])))
    top = max(message.pitch for message in bent if message.type == "pitchwheel")
    assert top / 8192 * 12 == pytest.approx(2, abs=0.01)


@settings(max_examples=30)
@given(takes())
def test_json_is_one_line_with_every_note_as_played(transcription):
    line = export(transcription, Format.JSON, title="a\nb.wav")
    record = json.loads(line)
    assert line.count(b"\n") == 1
    assert record["file"] == "a\nb.wav"
    assert record.keys() >= {"duration", "tempo", "tuning", "capo", "beats", "downbeats"}
    assert [(n["onset"], n["midi"], n["string"], n["fret"]) for n in record["notes"]] == [
        (round(n.onset, 4), n.midi, n.string, n.fret) for n in transcription.notes
    ]
    assert len(record["dead_notes"]) == len(transcription.performance.dead_notes)
    assert [chord["label"] for chord in record["chords"]] == [
        span.chord.label if span.chord else "N" for span in transcription.chords
    ]


def test_chordpro_defines_shapes_and_folds_bars():
    lines = export(strummed("G D Bm C " * 2), Format.CHORDPRO, title="Song").decode().splitlines()
    assert lines[:4] == ["{title: Song}", "{key: G}", "{time: 4/4}", "{tempo: 120}"]
    assert "{define: Bm base-fret 7 frets 1 3 3 1 1 1 fingers 1 3 4 1 1 1}" in lines
    assert "|: [G] | [D] | [Bm] | [C] :| x2" in lines
    assert lines.count("{start_of_tab}") == lines.count("{end_of_tab}") > 0


@settings(max_examples=20)
@given(st.text(st.characters(), max_size=300))
@example("Привет 練習 مرحبا 🎸 Café")
@example("a}\n{title: b} [G] %{x} <b>&amp;</b> \x00\x1b[2J\u202e\udcff\ufffe \\")
@example("W" * 5000)
def test_any_title_stays_text_in_every_format(title):
    score = replace(build_score(take([note(0, 1, 1, 0)])), title=title)
    files = {
        kind: export_score(score, kind)
        for kind in set(Format) - {Format.JSON, Format.MP4, *SEPARATED}
    }
    kept = ElementTree.fromstring(files[Format.MUSICXML]).findtext("work/work-title")
    assert not re.search(
        "[\x00-\x1f\x7f-\x9f\u202e]", kept + files[Format.TEXT].decode().replace("\n", "")
    )
    assert (pypdf.PdfReader(BytesIO(files[Format.PDF])).metadata.title or "") == kept
    assert re.match(r"\{title: [^{}\[\]<>\\\n]+\}\n\{key:", files[Format.CHORDPRO].decode())
    assert len(gp.parse(BytesIO(files[Format.GP5])).tracks[0].measures) == 1
    assert mido.MidiFile(file=BytesIO(files[Format.MIDI])).length == pytest.approx(2)
    assert Image.open(BytesIO(files[Format.PNG])).height < 1600
    with av.open(BytesIO(files[Format.OGG])) as container:
        assert container.streams.audio[0].metadata.get("title", "") == kept


def test_titles_keep_their_script_or_are_transliterated():
    score = replace(build_score(lick()), title="Café Привет")
    assert read_musicxml(score).findtext("work/work-title") == "Café Привет"
    assert read_gp5(score).title == "Café Privet"


def test_text_and_json_load_no_export_library():
    libraries = {"PIL", "av", "guitarpro", "mido", "reportlab"}
    code = "import sys, tabbot.inference.formats.text\n"
    code += f"print(sorted({libraries} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_musicxml_swings_and_never_shows_a_dead_note_as_an_open_string():
    swung = take([note(0, 0.5, 6, 3), note(1, 1, 6, 5)], dead=(0.64,), swing=True)
    root = ElementTree.fromstring(export(swung, Format.MUSICXML))
    assert root.get("version") == "4.0"
    assert [one.text for one in root.find("part/measure/sound/swing")] == ["2", "1", "eighth"]
    (dead,) = root.findall(".//note[notehead='x']")
    assert (dead.get("print-object"), dead.get("dynamics")) == ("no", "2")
    assert "x" in [words.text for words in root.iter("words")]
