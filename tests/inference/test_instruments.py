"""Parts for other instruments, given as notes, from the fingering to every format."""

import json
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import guitarpro
import mido
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot.inference import corrections
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.fingering.hand import playable
from tabbot.inference.arranging.fingering.standard_shapes import standard_shapes
from tabbot.inference.arranging.harmony import easy_shape, parse_chord
from tabbot.inference.audio.decoding import decode
from tabbot.inference.formats import Format, export
from tabbot.inference.formats.options import SEPARATED
from tabbot.inference.formats.storage import dumps, loads
from tabbot.inference.music.chord import QUALITIES, Chord, ChordSpan
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.inference.music.song import Metre
from tabbot.inference.notation import build_score
from tests.inference.arranging.fingering.guitar import columns, evidence, frets, strum
from tests.inference.arranging.rhythm.playing import steady

GUITAR, BASS, UKULELE = Instrument
SETUPS = [(one, tuning) for one in Instrument for tuning in one.standards]
SHAPES = {"C": "0003", "Am": "2000", "F": "2010", "G": "0232"}
CHORDS = tuple(ChordSpan(2 * n, 2 * n + 2, parse_chord(name)) for n, name in enumerate(SHAPES))


def line(instrument, pitches, **fields):
    notes = (Note(n / 2, n / 2 + 0.45, midi, **fields) for n, midi in enumerate(pitches))
    return HeardPart(instrument, tuple(notes))


def strums(instrument, tuning, shapes):
    notes = (
        note
        for beat in range(4 * len(shapes))
        for note in strum(beat / 2, shapes[beat // 4], tuning=tuning, heard=False)
    )
    return HeardPart(instrument, tuple(replace(note, string_evidence=()) for note in notes))


def arranged(*parts, **options):
    return arrange(Performance(0, 8, parts, CHORDS, rhythm=steady(beats=16)), **options)


BASS_LINE = line(BASS, [28, 28, 31, 33, 33, 33, 36, 40, 29, 29, 33, 36, 31, 38, 43, 31])
TAKES = {
    "bass": (arranged(BASS_LINE), "GDAE", 33, "pluck.bass.electric", 12),
    "ukulele": (
        arranged(strums(UKULELE, UKULELE.usual_tuning, list(SHAPES.values()))),
        *("AECG", 24, "pluck.ukulele", 0),
    ),
}


def test_a_re_entrant_ukulele_gets_its_usual_shapes():
    take = TAKES["ukulele"][0]
    assert columns(take)[::4] == [frets(shape) for shape in SHAPES.values()]
    assert {shape.name: shape.frets for shape in build_score(take).shapes} == {
        name: frets(shape) for name, shape in SHAPES.items()
    }


@pytest.mark.parametrize("name", TAKES)
def test_every_format_has_the_strings_clef_and_sound(name):
    take, labels, program, sound, clef = TAKES[name]
    files = {format: export(take, format) for format in Format if format not in SEPARATED}
    places = sorted((note.string, note.fret) for note in take.notes)
    assert all(take.tuning[-note.string] + note.fret == note.midi for note in take.notes)

    for format in (Format.TEXT, Format.CHORDPRO):
        lines = [row[0] for row in files[format].decode().splitlines() if row[1:3] == "|-"]
        assert "".join(lines) == labels * (len(lines) // 4) != ""
    record = json.loads(files[Format.JSON])
    assert (record["instrument"], record["instruments"]) == (name, [name])

    track = guitarpro.parse(BytesIO(files[Format.GP5])).tracks[0]
    assert [string.value for string in track.strings] == list(take.tuning[::-1])
    assert (track.channel.instrument, track.clefTranspose) == (program, clef)
    notes = [n for bar in track.measures for beat in bar.voices[0].beats for n in beat.notes]
    assert sorted((note.string, note.value) for note in notes) == places

    xml = ElementTree.fromstring(files[Format.MUSICXML])
    assert (xml.findtext(".//staff-lines"), xml.findtext(".//instrument-sound")) == ("4", sound)
    assert "".join(step.text for step in xml.iter("tuning-step")) == labels[::-1]
    written = zip(xml.iter("string"), xml.iter("fret"), strict=True)
    assert sorted((int(string.text), int(fret.text)) for string, fret in written) == places

    messages = list(mido.MidiFile(file=BytesIO(files[Format.MIDI])))
    assert {m.program for m in messages if m.type == "program_change"} == {program}
    struck = sorted(m.note for m in messages if m.type == "note_on")
    assert struck == sorted(note.midi for note in take.notes)

    opening = decode(files[Format.OGG], end=1).samples
    loudest = np.abs(np.fft.rfft(opening, SAMPLE_RATE)).argmax()
    partials = np.outer(hertz_of(np.array([n.midi for n in take.notes if n.onset < 0.1])), (1, 2))
    assert np.abs(partials - loudest).min() < 3


@settings(max_examples=40)
@given(
    st.sampled_from(SETUPS),
    st.integers(0, 5),
    st.lists(st.lists(st.integers(23, 88), min_size=1, max_size=8), min_size=1, max_size=8),
)
def test_any_notes_are_fingered_truly_on_any_neck(setup, capo, groups):
    instrument, tuning = setup
    notes = tuple(
        Note(n / 2, n / 2 + 0.4, midi) for n, group in enumerate(groups) for midi in sorted(group)
    )
    take = arranged(HeardPart(instrument, notes), tuning=tuning, capo=capo)
    for note in take.notes:
        if note.string:
            assert tuning[-note.string] + capo + note.fret == note.midi
            assert 0 <= note.fret <= instrument.frets - capo
    assert all(map(playable, columns(take)))
    assert export(take, Format.TEXT)


@pytest.mark.parametrize("tuning", [*UKULELE.tunings.values(), GUITAR.tunings["Seven-string"]])
def test_shapes_sound_their_chords(tuning):
    shapes = [(shape.chord, shape.frets) for shape in standard_shapes(tuning)]
    chords = [Chord(2, quality) for quality in QUALITIES]
    for chord, shape in shapes + [(c, easy_shape(c, "", tuning, 0).frets) for c in chords]:
        sounded = {(p + f) % 12 for p, f in zip(tuning, shape, strict=True) if f is not None}
        assert chord.is_sounded_by(sounded)


def test_a_seven_string_plays_all_seven_and_heeds_evidence_for_six():
    seven = GUITAR.tunings["Seven-string"]
    assert set(columns(arranged(strums(GUITAR, seven, ["0022000"]), tuning=seven))) == {
        frets("0022000")
    }
    for string in (2, 3, 4):
        part = line(GUITAR, [62] * 8, string_evidence=evidence(string, 0.99))
        assert {note.string for note in arranged(part, tuning=seven).notes} == {string}


def test_a_guitars_string_evidence_says_nothing_of_a_ukulele():
    plain, sure = (line(GUITAR, [69, 71] * 4, string_evidence=e) for e in ((), evidence(3, 0.99)))
    one, other = (corrections.set_instrument(arranged(part), "ukulele") for part in (plain, sure))
    assert columns(one) == columns(other)


def test_a_song_holds_several_parts_and_corrects_the_one_shown():
    guitar = arranged(strums(GUITAR, GUITAR.usual_tuning, ["x32010", "x02210"]), BASS_LINE)
    bass = corrections.retune(corrections.set_instrument(guitar, "bass"), "drop D")
    assert (bass.instrument, bass.instruments) == (BASS, (GUITAR, BASS))
    assert [note.midi for note in bass.notes] == [note.midi for note in BASS_LINE.notes]
    assert (bass.tuning, bass.song) == (BASS.tunings["Drop D"], guitar.song)
    assert corrections.set_instrument(loads(dumps(bass)), "guitar").part == guitar.part


def test_chords_alone_fill_their_bars_and_come_out_of_every_format():
    take = loads(dumps(arranged()))
    assert [[mark.name for mark in bar.chords] for bar in build_score(take).bars] == [
        [name] for name in SHAPES
    ]
    files = {format: export(take, format) for format in Format if format not in SEPARATED}
    assert json.loads(files[Format.JSON])["instrument"] is None
    boxes = build_score(corrections.set_instrument(take, "ukulele")).shapes
    assert [shape.frets for shape in boxes] == [frets(shape) for shape in SHAPES.values()]


def test_a_written_part_keeps_its_strings_and_bars_until_it_is_retuned():
    part = line(GUITAR, [64] * 9, string=5, fret=17)
    part = replace(part, tuning=GUITAR.usual_tuning, capo=2, written=True)
    waltz = steady(metre=Metre(3, 4), beats=10)
    take = arrange(Performance(0, 4.5, (part,), (ChordSpan(0, 4.5, None),), rhythm=waltz))
    assert (take.notes, take.rhythm, take.capo) == (part.notes, waltz, 2)
    assert [n.fret for n in corrections.play_near(take, 2, 2, 3).notes] == [17] * 3 + [3] * 3 + [
        17
    ] * 3
    assert all(note.fret < 12 for note in corrections.retune(take, capo=0).notes)
    assert corrections.set_tempo(take, 60).rhythm.metre == Metre(3, 4)
