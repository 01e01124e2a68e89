import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.errors import OptionError
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.tuning import (
    TUNINGS,
    checked_tuning,
    choose_setup,
    parse_tuning,
    string_names,
    tuning_name,
)

SPELLINGS = {
    "Standard": ["standard", "E standard", "EADGBE", "eadgbe", "e B G D A E", "40 45 50 55 59 64"],
    "Drop D": ["drop d", "Drop-D", "dropd", "dropped D tuning", "DADGBE", "D2,A2,D3,G3,B3,E4"],
    "Half step down": [
        *("half step down", "half-step", "1/2 step down", "down a half step", "Eb", "E flat"),
        *("E♭ standard", "EbAbDbGbBbEb", "ebabdbgbbbeb", "D# G# C# F# A# D#", "EB AB DB GB BB EB"),
    ],
    "Whole step down": ["whole step down", "full step down", "1 step down", "D standard", "DGCFAD"],
    "Drop C": ["drop c", "C-G-C-F-A-D"],
    "Drop C#": ["drop db", "drop C sharp"],
    "DADGAD": ["dadgad", "D A D G A D"],
    "Open G": ["open_g", "DGDGBD"],
    "Open D": ["Open D", "DADF#AD"],
    "Open E": ["OPEN E", "E B E G♯ B E"],
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_usual_spellings(name):
    assert {text: parse_tuning(text) for text in SPELLINGS[name]} == dict.fromkeys(
        SPELLINGS[name], TUNINGS[name]
    )


def test_notes_without_octaves_lie_nearest_to_standard():
    assert parse_tuning("CGDGBD") == (36, 43, 50, 55, 59, 62)
    assert parse_tuning("DADDAD") == (38, 45, 50, 50, 57, 62)


@pytest.mark.parametrize("text", ["", "banjo", "EADG", "BBEADGBE", "E7 A7 D8 G8 B8 E9", "open x"])
def test_nonsense_is_refused(text):
    with pytest.raises(OptionError):
        parse_tuning(text)


@given(st.tuples(*(st.integers(pitch - 7, pitch + 4) for pitch in STANDARD_TUNING)))
def test_every_name_reads_back(tuning):
    assert parse_tuning(tuning_name(tuning)) == tuning


@given(st.text("abcdefgABDEG#♭ 234-/dropstn", max_size=24) | st.text(max_size=12))
def test_any_text_is_a_tuning_or_a_sentence(text):
    try:
        tuning = parse_tuning(text)
    except OptionError as error:
        assert str(error).endswith(".")
    else:
        assert checked_tuning(tuning) == tuning


def test_string_names():
    assert string_names(STANDARD_TUNING) == ("E", "A", "D", "G", "B", "e")
    assert string_names(TUNINGS["Half step down"])[:5] == ("Eb", "Ab", "Db", "Gb", "Bb")
    assert string_names(TUNINGS["Open D"])[3] == "F#"


@pytest.mark.parametrize(
    ("instrument", "text", "name"),
    [
        ("guitar", "BEADGBE", "Seven-string"),
        ("bass", "EADG", "Standard"),
        ("bass", "B E A D G", "Five-string"),
        ("bass", "Eb", "Half step down"),
        ("ukulele", "GCEA", "Standard"),
        ("ukulele", "G3 C4 E4 A4", "Low G"),
        ("ukulele", "DGBE", "Baritone"),
    ],
)
def test_other_instruments_have_their_own_tunings(instrument, text, name):
    instrument = Instrument(instrument)
    assert tuning_name(parse_tuning(text, instrument), instrument) == name


@pytest.mark.parametrize(
    ("given", "heard", "instrument", "name"),
    [
        ("drop D", "ukulele", "guitar", "Drop D"),
        ("drop D", "bass", "bass", "Drop D"),
        ("bass drop d", "guitar", "bass", "Drop D"),
        ("EADG", "guitar", "bass", "Standard"),
        ("CGCF", "guitar", "bass", "Drop C"),
        ("5-string", "guitar", "bass", "Five-string"),
        ("B E A D G", "guitar", "bass", "Five-string"),
        ((28, 33, 38, 43), "guitar", "bass", "Standard"),
        ("gCEA", "bass", "ukulele", "Standard"),
        ("low G", "guitar", "ukulele", "Low G"),
        ("ADF#B", "guitar", "ukulele", "Whole step up"),
        ("DGBE", "guitar", "ukulele", "Baritone"),
        ("baritone uke", "guitar", "ukulele", "Baritone"),
        ("baritone", "guitar", "guitar", "B standard"),
        ("7 string", "bass", "guitar", "Seven-string"),
        ("eadgbe", "bass", "guitar", "Standard"),
        ("dgdgbd", "bass", "guitar", "Open G"),
        ("AEADF#B", "bass", "guitar", "Drop A"),
        ("G D G C E A", "guitar", "guitar", "Drop G"),
        ("drop F#", "guitar", "guitar", "Drop F#"),
    ],
)
def test_a_tuning_implies_its_instrument_or_is_for_the_one_heard(given, heard, instrument, name):
    setup = choose_setup(None, given, [Instrument(heard)])
    assert (setup.instrument, tuning_name(setup.tuning, setup.instrument)) == (instrument, name)


@pytest.mark.parametrize(
    ("instrument", "tuning"),
    [("banjo", None), (None, "EAD"), (None, [40] * 8), ("bass", "DADGAD"), (None, [90] * 4)],
)
def test_an_impossible_setup_is_refused(instrument, tuning):
    with pytest.raises(OptionError):
        choose_setup(instrument, tuning)
