import json
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import guitarpro
import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference import corrections
from tabbot.inference.formats import Format, export
from tabbot.inference.music.performance import HeardPart, Note, Technique
from tabbot.inference.notation import build_tracks
from tabbot.inference.pipeline import transcribe
from tests.inference.test_instruments import BASS, BASS_LINE, GUITAR, UKULELE, arranged, line

HARMONIC = frozenset({Technique.HARMONIC})
CHIMES = [52, 67, 76, 59, 69, 83, 88]
NODES = [(6, 12), (3, 12), (1, 12), (6, 7), (4, 7), (1, 7), (1, 5)]


def places(take):
    return [(note.string, note.fret) for note in take.notes]


def test_harmonics_are_at_their_nodes_in_every_format():
    take = arranged(line(GUITAR, CHIMES, techniques=HARMONIC))
    assert places(take) == places(corrections.play_near(take, 1, 2, 1)) == NODES
    text = export(take, Format.TEXT).decode()
    assert (text.count("<12>"), text.count("<7>"), "natural harmonic" in text) == (3, 3, True)
    notes = json.loads(export(take, Format.JSON))["notes"]
    assert [(n["midi"], n["techniques"]) for n in notes] == [(m, ["harmonic"]) for m in CHIMES]
    track = guitarpro.parse(BytesIO(export(take, Format.GP5))).tracks[0]
    notes = [n for bar in track.measures for beat in bar.voices[0].beats for n in beat.notes]
    assert [(n.string, n.value) for n in notes if n.effect.isHarmonic] == NODES
    xml = ElementTree.fromstring(export(take, Format.MUSICXML))
    assert len(xml.findall(".//harmonic/natural")) == len(NODES)
    midi = mido.MidiFile(file=BytesIO(export(take, Format.MIDI)))
    assert [message.note for message in midi if message.type == "note_on"] == CHIMES


def test_a_pitch_that_no_node_gives_is_stopped():
    take = arranged(line(GUITAR, [67, 68], techniques=HARMONIC))
    assert [note.techniques for note in take.notes] == [HARMONIC, frozenset()]
    moved = corrections.retune(take, capo=1)
    assert [note.techniques for note in moved.notes] == [frozenset(), HARMONIC]


@settings(max_examples=40)
@given(st.lists(st.dictionaries(st.integers(50, 80), st.booleans(), max_size=4), max_size=4))
def test_every_note_sounds_its_pitch_however_harmonics_mix_with_others(strokes):
    notes = tuple(
        Note(n / 2, n / 2 + 0.4, midi, techniques=HARMONIC if marked else frozenset())
        for n, stroke in enumerate(strokes)
        for midi, marked in sorted(stroke.items())
    )
    take = arranged(HeardPart(GUITAR, notes), tuning="standard")
    assert [note.midi for note in take.notes] == [note.midi for note in notes]
    for note in filter(lambda note: note.string, take.notes):
        above = {12: 12, 7: 19, 5: 24}[note.fret] if note.techniques else note.fret
        assert take.tuning[-note.string] + above == note.midi


def test_both_parts_are_tracks_the_one_shown_first():
    late = HeardPart(GUITAR, tuple(Note(3.5 + n / 2, 3.9 + n / 2, 64 + n) for n in range(4)))
    take = corrections.set_instrument(arranged(late, BASS_LINE), "bass")
    tracks = guitarpro.parse(BytesIO(export(take, Format.GP5))).tracks
    assert [(t.name, len(t.strings), t.channel.instrument) for t in tracks] == [
        ("Bass", 4, BASS.program),
        ("Guitar", 6, GUITAR.program),
    ]
    parts = ElementTree.fromstring(export(take, Format.MUSICXML)).findall("part")
    assert [(len(part), len(part.findall(".//fret"))) for part in parts] == [(4, 16), (4, 4)]
    now, struck, programs = 0, {BASS.program: [], GUITAR.program: []}, {}
    for message in mido.MidiFile(file=BytesIO(export(take, Format.MIDI))):
        now += message.time
        if message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type == "note_on":
            struck[programs[message.channel]].append((round(now, 2), message.note))
    for part in (late, BASS_LINE):
        assert struck[part.instrument.program] == [(n.onset, n.midi) for n in part.notes]


@settings(max_examples=30)
@given(*[st.sets(st.integers(0, 60), min_size=1, max_size=5)] * 2)
def test_tracks_share_their_bars(guitar, bass):
    parts = (
        replace(
            BASS_LINE, instrument=one, notes=tuple(Note(n / 4, n / 4 + 0.2, 45) for n in sorted(at))
        )
        for one, at in ((GUITAR, guitar), (BASS, bass))
    )
    first, second = build_tracks(arranged(*parts))
    for one, other in zip(first.bars, second.bars, strict=True):
        assert (one.number, one.ticks, one.start) == (other.number, other.ticks, other.start)
        assert {sum(column.ticks for column in bar.columns) for bar in (one, other)} == {one.ticks}


@pytest.mark.parametrize("format", [Format.GP5, Format.MUSICXML, Format.MIDI])
def test_a_ukulele_over_a_bass_reopens_on_the_ukulele(format):
    take = arranged(line(UKULELE, [60, 64, 67, 69]), BASS_LINE)
    assert transcribe(export(take, format)).instruments == (UKULELE, BASS)
