import json
from dataclasses import replace
from io import BytesIO
from itertools import accumulate
from xml.etree import ElementTree

import av
import guitarpro
import mido
import numpy as np
import pytest

from tabbot.inference.arranging.rhythm import counted
from tabbot.inference.arranging.rhythm.changes import tempo_marks
from tabbot.inference.formats import export
from tabbot.inference.formats.text import chord_sheet
from tabbot.inference.music.song import Change, Metre, Rhythm
from tabbot.inference.music.transcription import Choices, Counting
from tabbot.inference.notation import build_score
from tests.inference.arranging.rhythm.playing import note, transcription
from tests.inference.formats.takes import strummed


def beats_at(tempos):
    return np.array([*accumulate((60 / tempo for tempo in tempos), initial=1.0)])


def on_every_beat(*sections):
    """Sections of tempo, metre and number of bars."""
    bars = [(tempo, metre) for tempo, metre, count in sections for _ in range(count)]
    beats = beats_at(tempo for tempo, metre in bars for _ in range(metre.beats_per_bar)).tolist()
    lines = [beats[i] for i in accumulate((m.beats_per_bar for _, m in bars), initial=0)]
    firsts = accumulate((count for *_, count in sections), initial=0)
    opening, *changes = (
        Change(lines[i], *one[:2]) for i, one in zip(firsts, sections, strict=False)
    )
    rhythm = Rhythm(
        opening.tempo, tuple(beats), tuple(lines), opening.metre, changes=tuple(changes)
    )
    return transcription([note(beat, length=0.2) for beat in beats[:-1]], rhythm)


CHANGING = on_every_beat(
    (90, Metre(), 2), (140, Metre(), 1), (280, Metre(7, 8), 1), (60, Metre(6, 8), 2)
)


def midi_onsets(take):
    messages = list(mido.MidiFile(file=BytesIO(export(take, "midi"))))
    clock = accumulate(message.time for message in messages)
    return [1 + time for time, one in zip(clock, messages, strict=True) if one.type == "note_on"]


def marked(tempos):
    beats = beats_at(tempos)
    marks = tempo_marks(beats, np.arange(0, len(beats), 4), beats[:-1] + 0.01, Metre())
    return [(int(np.searchsorted(beats, mark.time)), round(mark.tempo)) for mark in marks]


def test_a_step_is_marked_but_not_drift_or_a_hesitation():
    assert marked([84] * 16 + [126] * 16 + [84] * 16) == [(0, 84), (16, 126), (32, 84)]
    assert marked([120] * 32 + [132] * 32) == [(0, 120), (32, 132)]
    assert len(marked(np.linspace(95, 108, 160))) == 1
    assert marked([100] * 15 + [40] + [100] * 16) == [(0, 100)]


def test_each_bar_has_its_own_metre_and_every_note_its_beat():
    bars = build_score(CHANGING).bars
    assert [[column.ticks for column in bar.columns] for bar in bars] == [
        *[[24] * 4] * 3,
        [12] * 7,
        *[[36] * 2] * 2,
    ]


def test_midi_keeps_time_through_changes():
    assert midi_onsets(CHANGING) == pytest.approx([n.onset for n in CHANGING.notes], abs=0.002)


def test_midi_follows_drift_unless_the_tempo_was_given():
    beats = beats_at(np.linspace(95, 108, 64)).tolist()
    take = transcription([note(b) for b in beats], Rhythm(100, (*beats,), (*beats[::4],)))
    assert midi_onsets(take) == pytest.approx(beats, abs=0.01)
    told = replace(take, choices=Choices(Counting(tempo=100)))
    assert np.diff(midi_onsets(told)) == pytest.approx(0.6)


def test_every_export_holds_the_changes():
    text = export(CHANGING, "text").decode()
    assert all(
        f"{change}\n" in text or f"{change} " in text for change in ("140 bpm", "60 bpm 6/8")
    )
    assert "{comment: Bar 4: 280 bpm 7/8}" in export(CHANGING, "chordpro").decode()
    changes = json.loads(export(CHANGING, "json"))["changes"]
    assert [(one["bar"], one["tempo"]) for one in changes] == [(3, 140), (4, 280), (5, 60)]

    xml = ElementTree.fromstring(export(CHANGING, "musicxml"))
    assert [float(sound.get("tempo")) for sound in xml.iter("sound")] == [90, 140, 140, 90]
    assert [beats.text for beats in xml.iter("beats")] == ["4", "7", "6"]

    measures = guitarpro.parse(BytesIO(export(CHANGING, "gp5"))).tracks[0].measures
    mixes = [measure.voices[0].beats[0].effect.mixTableChange for measure in measures]
    assert [mix and mix.tempo.value for mix in mixes] == [None, None, 140, 140, 90, None]
    assert [measure.timeSignature.numerator for measure in measures] == [4, 4, 4, 7, 6, 6]

    with av.open(BytesIO(export(CHANGING, "ogg"))) as playback:
        assert playback.duration / 1e6 == pytest.approx(CHANGING.rhythm.beats[-1] - 0.6, abs=0.1)


def test_doubling_the_tempo_doubles_its_changes():
    rhythm = on_every_beat((60, Metre(), 2), (80, Metre(), 2)).rhythm
    assert [one.tempo for one in counted(rhythm, Counting(factor=2)).changes] == [160]


def test_a_charts_tempo_mark_stays_with_its_bars():
    score = build_score(strummed("G D Em C " * 3))
    bars = [replace(bar, tempo=60 + 9 * n, new_tempo=n > 0) for n, bar in enumerate(score.bars)]
    for skipped in (0, 1):
        blocks = chord_sheet(replace(score, bars=tuple(bars[skipped:])), 38)
        assert "bpm" in "".join(blocks) and not any(block.endswith("bpm") for block in blocks)
