import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.harmony import chord_name, key_fifths, key_name, parse_chord
from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import QUALITIES, Chord
from tabbot.inference.music.song import Key
from tests.inference.arranging.fingering.guitar import line, strummed

pitch_classes = st.integers(0, 11)


@given(pitch_classes, st.sampled_from(list(QUALITIES)), pitch_classes, pitch_classes, st.booleans())
def test_every_name_reads_back(root, quality, bass, tonic, minor):
    chord = Chord(root, quality, None if bass == root else bass)
    assert parse_chord(chord_name(chord, Key(tonic, minor))) == chord


@pytest.mark.parametrize(
    ("key", "name", "fifths", "chords"),
    [
        (Key(5, False), "F major", -1, "F Bb Gm C7 Eb Db Bbm Bb/D"),
        (Key(4, False), "E major", 4, "E F#m G#m C#m B7 D#dim B/D# Bb"),
        (Key(0, False), "C major", 0, "Bb Eb Ab C#dim F#m7b5 D/F# C7/Bb E/G#"),
        (Key(3, False), "Eb major", -3, "Eb Ab Bb7 Cm Db Abm"),
        (Key(1, True), "C# minor", 4, "C#m G#7 F#m"),
        (Key(10, True), "Bb minor", -5, "Bbm Gb Db Ebm B"),
        (Key(6, False), "F# major", 6, "F# C# D#m A#m"),
    ],
)
def test_spelling_follows_the_key(key, name, fifths, chords):
    assert (key_name(key), key_fifths(key)) == (name, fifths)
    assert " ".join(chord_name(parse_chord(chord), key) for chord in chords.split()) == chords


def test_other_ways_to_write_a_chord():
    assert parse_chord("b♭M7") == parse_chord("A# Maj7") == Chord(10, "maj7")
    assert parse_chord("Am7(b5)") == parse_chord("Aø") == Chord(9, "hdim7")
    assert parse_chord("n.c.") is None


@pytest.mark.parametrize("name", ["", "H", "C13#11", "C/", "@everyone"])
def test_unknown_chords_are_refused(name):
    with pytest.raises(OptionError):
        parse_chord(name)


@pytest.mark.parametrize(
    ("heard", "name"),
    [
        (strummed("G=320003 D=xx0232 Em=022000 C=x32010"), "G major"),
        (strummed("Am=x02210 F=133211 C=x32010 E=022100 Am=x02210"), "A minor"),
        (strummed("A7=x02020 D7=xx0212 A7=x02020 E7=020100"), "A major"),
        (strummed("Dm=xx0231"), "D minor"),
        (line([57, 60, 62, 64, 67, 69, 67, 64, 62, 60, 57]), "A minor"),
    ],
)
def test_the_key_is_found(heard, name):
    assert key_name(arrange(heard).key) == name
