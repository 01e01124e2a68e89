import json
from dataclasses import replace

import mir_eval
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabbot import Instrument, build_score, export, rename_chord, transpose
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.fingering.hand import playable
from tabbot.inference.arranging.fingering.standard_shapes import standard_shapes
from tabbot.inference.arranging.harmony import (
    chord_name,
    easy_shape,
    fingering_remarks,
    key_name,
    parse_chord,
)
from tabbot.inference.music.chord import QUALITIES, Chord
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.song import Key
from tabbot.inference.music.tuning import TUNINGS, with_capo
from tests.inference.arranging.fingering.guitar import (
    frets,
    line,
    note,
    performance,
    strum,
    strummed,
)


def played_shapes(take):
    return build_score(take).shapes


def boxes(heard):
    return [(shape.name, shape.frets) for shape in played_shapes(arrange(heard))]


def test_a_chord_gets_a_second_box_only_for_a_voicing_that_is_kept_to():
    heard = strummed("G=320003 C=x32010 G=355433 C=x32010")
    assert boxes(heard) == [("G", frets("320003")), ("C", frets("x32010")), ("G", frets("355433"))]
    assert played_shapes(arrange(heard))[2].fingers == (1, 3, 4, 2, 1, 1)
    half_heard = strummed("G=320003 C=x32010 G=xx0003 C=x320xx G=320033")
    assert [name for name, _ in boxes(half_heard)] == ["G", "C"]


@settings(max_examples=40)
@given(st.randoms(use_true_random=False))
def test_no_box_contradicts_its_name_or_shares_a_grip(random):
    instrument = random.choice([Instrument.GUITAR, Instrument.UKULELE])
    notes, names = [], []
    for bar in range(5):
        chord = Chord(random.randrange(12), random.choice(list(QUALITIES)))
        played = strum(0, random.choice(standard_shapes(STANDARD_TUNING)).frets, heard=False)
        for beat in range(4):
            kept = [n for n in played if random.random() < 0.8]
            notes += [note(2 * bar + beat / 2, n.midi + (random.random() < 0.05)) for n in kept]
        bass = random.choice([None, None, (chord.root + random.randrange(1, 12)) % 12])
        names.append((2 * bar, chord_name(replace(chord, bass=bass), Key(0, False))))
    heard = replace(performance(notes, names), ensemble=random.random() < 0.3)
    tuning = random.choice(list(instrument.tunings.values()))
    take = arrange(heard, instrument=instrument, tuning=tuning, capo=random.choice([0, 0, 3]))
    take = transpose(take, random.choice([0, 0, 2, -3]))
    for chord in json.loads(export(take, "json"))["chords"]:
        if chord["label"] != "N" and (chord["shape"] or instrument == Instrument.GUITAR):
            root, tones, _ = mir_eval.chord.encode(chord["label"], reduce_extended_chords=True)
            pairs = zip(take.tuning, chord["shape"], strict=True)
            held = {(p + take.capo + fret - root) % 12 for p, fret in pairs if fret is not None}
            tones = set(tones.nonzero()[0])
            assert (tones - {7} if len(tones) < 5 else tones & {3, 4, 10, 11}) <= held <= tones
            assert playable(tuple(chord["shape"]))
    shapes = played_shapes(take)
    assert len({shape.frets for shape in shapes}) == len(shapes)


@pytest.mark.parametrize(
    ("instrument", "tuning", "name", "shape", "fingers"),
    [
        ("ukulele", "Standard", "C", "0003", "xxx3"),
        ("ukulele", "Low G", "Am", "2000", "2xxx"),
        ("ukulele", "Standard", "Bb", "3211", "3211"),
        ("ukulele", "Standard", "C6", "0000", "xxxx"),
        ("ukulele", "Baritone", "G", "0003", "xxx3"),
        ("guitar", "Seven-string", "B5", "022xxxx", "x23xxxx"),
        ("guitar", "Seven-string", "C", "xx32010", "xx32x1x"),
        ("guitar", "Open D", "D", "000000", "xxxxxx"),
    ],
)
def test_other_instruments_have_their_own_boxes(instrument, tuning, name, shape, fingers):
    box = easy_shape(parse_chord(name), name, Instrument(instrument).tunings[tuning], 0)
    assert (box.frets, box.fingers) == (frets(shape), frets(fingers))


def test_partial_strums_and_arpeggios_add_up_to_the_shape():
    parts = ["x0xxxx", "xxx210", "xx2xxx", "xxxx10"]
    notes = [n for beat, part in enumerate(parts) for n in strum(beat / 2, part, seconds=2)]
    assert boxes(performance(notes, [(0, "Am")])) == [("Am", frets("x02210"))]
    picked = [replace(n, onset=i / 4, offset=2) for i, n in enumerate(strum(0, "x32010"))]
    assert boxes(performance(picked, [(0, "C")])) == [("C", frets("x32010"))]


def test_an_unheard_inner_string_is_not_drawn_muted_unless_the_shape_mutes_it():
    assert boxes(strummed("G=320x03")) == [("G", frets("320003"))]
    assert boxes(strummed("Am7=5x555x")) == [("Am7", frets("5x555x"))]


def test_a_solo_has_no_boxes():
    assert boxes(line([57, 60, 62, 64])) == []


@pytest.mark.parametrize(
    ("name", "tuning", "capo", "shape"),
    [
        ("G", "Standard", 0, "320003"),
        ("F", "Standard", 0, "xx3211"),
        ("D/F#", "Standard", 0, "200232"),
        ("Bb", "Standard", 3, "320003"),
        ("Eb", "Half step down", 0, "022100"),
        ("D5", "Drop D", 0, "000xxx"),
        ("C", "Open G", 0, "x55555"),
    ],
)
def test_easy_shapes(name, tuning, capo, shape):
    assert easy_shape(parse_chord(name), name, TUNINGS[tuning], capo).frets == frets(shape)


@given(
    st.builds(Chord, st.integers(0, 11), st.sampled_from(list(QUALITIES))),
    st.none() | st.integers(0, 11),
    st.sampled_from(list(TUNINGS.values())),
    st.integers(0, 7),
)
def test_every_chord_has_an_easy_shape_that_sounds_it(chord, bass, tuning, capo):
    shape = easy_shape(replace(chord, bass=bass), "", tuning, capo).frets
    pitches = zip(with_capo(tuning, capo), shape, strict=True)
    sounded = [pitch + fret for pitch, fret in pitches if fret is not None]
    assert playable(shape)
    assert replace(chord, bass=bass).is_sounded_by(sounded) or (bass is not None and not sounded)


def capo_remarks(heard, **options):
    return [remark for remark in fingering_remarks(arrange(heard, **options)) if "capo" in remark]


def test_a_capo_is_suggested_for_barre_chords():
    (remark,) = capo_remarks(strummed("Bb=688766 Eb=x68886 F=133211 Gm=355333"))
    assert "fret 3" in remark and "Bb as G" in remark


def test_the_capo_on_the_recording_is_noticed_and_the_chart_reads_as_the_hand_plays():
    heard = strummed("B=320003 E=x32010 F#=xx0232", tuning=with_capo(STANDARD_TUNING, 4))
    assert "capo on fret 4" in capo_remarks(heard)[0]
    assert not capo_remarks(heard, capo=4)
    assert boxes(heard) == [("G", frets("320003")), ("C", frets("x32010")), ("D", frets("xx0232"))]
    take = arrange(heard)
    assert b"shapes of G major; they sound in B major" in export(take, "text")
    assert [c["name"] for c in json.loads(export(take, "json"))["chords"]][:3] == ["B", "E", "F#"]
    assert build_score(rename_chord(take, 2, "Am", as_shape=True)).bars[1].chords[0].name == "Am"
    assert arrange(heard, capo=0).capo == 0
    lower = transpose(take, -2)
    assert (lower.capo, played_shapes(lower)[0].name) == (2, "G")


def test_barre_chords_are_not_taken_for_a_capo():
    assert arrange(strummed("A=577655 D=x57775 Am=577555 Dm=x57765")).capo == 0


def test_chords_without_a_part_get_shapes_a_key_and_a_capo():
    heard = replace(strummed("Eb=x68886 Cm=x35543 Ab=466544 Bb=688766 Eb=x68886"), parts=())
    assert key_name(arrange(heard).key) == "Eb major"
    assert "fret 1 gives open chords: play Eb as D" in capo_remarks(heard)[0]
    assert played_shapes(arrange(heard, capo=3))[0].frets == frets("x32010")


def test_a_capo_that_undoes_a_lowered_tuning_renames_no_chord():
    heard = replace(strummed("G=320003 Em=022000 C=x32010 D=xx0232"), parts=())
    remarks = capo_remarks(heard, tuning="half step down")
    assert remarks[0] == "A capo on fret 1 gives open chords."


def test_no_capo_is_suggested_for_open_or_power_chords():
    assert not capo_remarks(strummed("C=x32010 G=320003 Am=x02210 F=133211"))
    assert not capo_remarks(strummed("F5=133xxx Bb5=x133xx"))
    riff = performance(line([46, 46, 49, 51] * 8).notes, [(0, "Bb"), (2, "Eb"), (4, "F")])
    assert not capo_remarks(riff) and not capo_remarks(replace(riff, ensemble=True))
