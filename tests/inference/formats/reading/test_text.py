"""Text as people type and paste it."""

import pytest

from tabbot.inference.corrections import set_metre
from tabbot.inference.errors import TabFileError
from tabbot.inference.formats import export
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.formats.reading.text import read_bars
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.song import Key, Metre
from tabbot.inference.notation import build_score

STANDARD = Instrument.GUITAR.usual_tuning
BODIES = [
    "-----------|-----12---|",
    "-----------|-10-------|",
    "-------2---|--9-------|",
    "---0-2-----|----------|",
    "-3---------|----------|",
    "-----------|----------|",
]
FRETS = [[(5, 3)], [(4, 0)], [(4, 2)], [(3, 2)], [(3, 9), (2, 10)], [(1, 12)]]


def staff(labels="eBGDAE", bar="|", bodies=BODIES, end="\n"):
    return "".join(f"{name}{bar}{body}{end}" for name, body in zip(labels, bodies, strict=True))


def one_string(body):
    return staff(bodies=[body if n == 2 else "-" * len(body) for n in range(6)])


def read(text, **options):
    return read_tab(text if isinstance(text, bytes) else text.encode(), ReadOptions(**options))


def frets(take):
    columns = (column for bar in build_score(take).bars for column in bar.columns)
    return [[(n.string, n.fret) for n in c.notes] for c in columns if c.notes and not c.tied]


def chords(take):
    return " | ".join(" ".join(mark.name for mark in bar.chords) for bar in build_score(take).bars)


TYPED = {
    "plain": staff(),
    "no labels": staff([""] * 6),
    "nothing at the start": staff([""] * 6, ""),
    "small letters": staff("ebgdae"),
    "colons": staff(bar=":"),
    "a space": staff(bar=" |"),
    "double bars": staff(bar="||", end="|\n"),
    "numbers": staff("123456"),
    "octaves": staff(["E4", "B3", "G3", "D3", "A2", "E2"]),
    "German": staff("eHGDAE"),
    "upside down": staff("EADGBe", bodies=BODIES[::-1]),
    "only the strings used": staff("eBGDA", bodies=BODIES[:5]),
    "no closing bar": staff(bodies=[body[:-1] for body in BODIES]),
    "double spaced": staff(end="\r\n\r\n"),
    "code block": f"try this ```\n{staff()}``` thanks",
    "quoted": staff([f"> {name}" for name in "eBGDAE"]),
    "indented unevenly": staff(["e", " B", "G", "\tD", "A", "  E"]),
    "a dash too many": staff(bodies=["-" + BODIES[0], *BODIES[1:]]),
    "phone dashes": staff().replace("--", "\u2014"),
    "long dashes": staff().replace("-", "\u2014"),
    "box drawing": staff().replace("-", "\u2500").replace("|", "\u2502"),
    "letter O": staff().replace("-0-", "-O-"),
    "rules": f"My riff\n{'-' * 30}\n{staff()}{'-' * 30}\n",
    "words": f"A day - 12 bars\nIntro (0:15)\n{staff()}Am I blue - 2 of us\n\nh - hammer 5h7",
    "remarks": staff(end="  let it ring 4 beats\n"),
    "brackets": "  |--3--|   |---3---|\n" + staff([""] * 6) + "   |----|\n",
    "names below": staff() + "   C         A\n",
    "drums too": staff() + "\nHH|x-x-x-x-|\nSD|--o---o-|\nBD|o---o---|\nC |x-------|\n",
    "UTF-16": staff().encode("utf-16"),
    "a byte-order mark": staff().encode("utf-8-sig"),
    "Windows-1252": ("Canción\n" + staff().replace("-", "\u2013")).encode("cp1252"),
}


@pytest.mark.parametrize("form", TYPED)
def test_a_tab_is_read_however_it_is_typed(form):
    take = read(TYPED[form])
    assert frets(take) == FRETS
    assert (take.tuning, len(build_score(take).bars), take.has_rhythm) == (STANDARD, 2, False)


@pytest.mark.parametrize(
    ("text", "times"),
    [
        (staff() * 2, 2),
        (staff() + "\n" + staff([""] * 6), 2),
        (staff(bodies=[BODIES[0] + " x3", *BODIES[1:]]), 3),
        (staff(bodies=[*BODIES[:2], BODIES[2] + "(4x)", *BODIES[3:]]), 4),
        (staff() + "Repeat 3 times", 3),
        ("[Intro] x2\n" + staff(), 2),
        (staff(bar="|:", bodies=[body[:-1] + ":|" for body in BODIES]), 2),
    ],
)
def test_repeats_are_unrolled(text, times):
    assert frets(read(text)) == FRETS * times


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("5h7p5", "5 7:legato 5:legato"),
        ("5-h-7", "5 7:legato"),
        ("5/9\\7s12", "5 9:slide 7:slide 12:slide"),
        ("/9--7\\", "9 7"),
        ("7b9--7b8r7--7b(9)--7b--7b1/2", "7+2 7+1r 7+2 7+2 7+1"),
        ("7^--7br--7pb9r7--7b9--r7", "7+2 7+2r 7+2r 7+2r"),
        ("8~~--8v--7b9~", "8:vibrato 8:vibrato 7:vibrato+2"),
        ("<12>--[7]--(5)", "12:harmonic 7:harmonic 5"),
        ("1214-57-0-x", "12 14 5 7 0"),
    ],
)
def test_marks(typed, meant):
    def shown(note):
        marks = "".join(f":{mark}" for mark in note.techniques - {Technique.BEND})
        return f"{note.fret}{marks}" + f"+{note.bend}" * bool(note.bend) + "r" * note.bend_released

    assert " ".join(map(shown, read(one_string(f"-{typed}-")).notes)) == meant


def test_a_harmonic_has_the_pitch_that_it_sounds():
    assert [note.midi for note in read(one_string("-<12>-<7>-<5>-")).notes] == [67, 74, 79]


@pytest.mark.parametrize(
    ("text", "instrument", "tuning", "capo"),
    [
        (staff("eBGDAD"), "guitar", (38, 45, 50, 55, 59, 64), 0),
        (staff("DAGDAD"), "guitar", (38, 45, 50, 55, 57, 62), 0),
        (staff(["eb", "Bb", "Gb", "Db", "Ab", "Eb"]), "guitar", (39, 44, 49, 54, 58, 63), 0),
        ("Tune down half a step\n" + staff(), "guitar", (39, 44, 49, 54, 58, 63), 0),
        ("Tuning: Drop D, capo 3\n" + staff([""] * 6), "guitar", (38, 45, 50, 55, 59, 64), 3),
        ("Tuning: standard\nCapo on the 2nd fret\n" + staff(), "guitar", STANDARD, 2),
        ("Capo IV\n" + staff(), "guitar", STANDARD, 4),
        ("No capo 2 guitars\n" + staff(), "guitar", STANDARD, 0),
        (staff("GDAE", bodies=BODIES[:4]), "bass", (28, 33, 38, 43), 0),
        (staff([""] * 4, bodies=BODIES[:4]), "bass", (28, 33, 38, 43), 0),
        (staff("AECG", bodies=BODIES[:4]), "ukulele", (67, 60, 64, 69), 0),
        ("For uke\n" + staff([""] * 4, bodies=BODIES[:4]), "ukulele", (67, 60, 64, 69), 0),
        (staff("eBGD", bodies=BODIES[:4]), "guitar", STANDARD, 0),
        (staff("eBGDAEB", bodies=[*BODIES, BODIES[5]]), "guitar", (35, *STANDARD), 0),
    ],
)
def test_the_instrument_tuning_and_capo_are_the_files(text, instrument, tuning, capo):
    take = read(text)
    assert (take.instrument, take.tuning, take.capo) == (instrument, tuning, capo)
    assert frets(take)[-1] == [(1, 12)] and take.notes[-1].midi == tuning[-1] + capo + 12


@pytest.mark.parametrize(
    ("words", "tuning", "capo"),
    [
        ("Capo is on 2", "Standard", 2),
        ("Capo on fret #3", "Standard", 3),
        ("Capo (3rd fret)", "Standard", 3),
        ("2nd capo", "Standard", 2),
        ("Verse 2 capo off", "Standard", 0),
        ("Use a capo on the eleventh fret", "Standard", 11),
        ("No capo 4/4", "Standard", 0),
        ("D standard", "Whole step down", 0),
        ("A standard blues", "Standard", 0),
        ("Standard tuning, 1 step down", "Whole step down", 0),
        ("Tuning: E A D G B E (half step down)", "Half step down", 0),
        ("Drop A tuning", "Drop A", 0),
        ("Drop a comment if you like it", "Standard", 0),
        ("A nice tune in G", "Standard", 0),
        ("Tabbed in 12/8/04", "Standard", 0),
    ],
)
def test_a_heading_is_read_as_people_mean_it(words, tuning, capo):
    take = read(f"{words}\n\n{staff()}")
    assert (build_score(take).tuning_name, take.capo) == (tuning, capo)
    assert take.rhythm.metre == Metre()


def test_a_given_tuning_is_that_of_an_unlabelled_tab_but_refingers_a_labelled_one():
    assert frets(read(staff([""] * 6), tuning="Eb standard")) == FRETS
    moved = read(staff(), tuning="Eb standard")
    assert [note.midi for note in moved.notes] == [note.midi for note in read(staff()).notes]


def test_the_staves_of_the_instrument_asked_for_are_read():
    text = staff() + "\n" + staff("GDAE", bodies=BODIES[:4])
    assert frets(read(text)) == FRETS
    assert len(read(text, instrument="bass").notes) == 6


def test_a_long_line_without_bars_is_cut_into_bars():
    take = read(one_string("-5-7-9-7" * 5))
    assert len(take.notes) == 20 and len(build_score(take).bars) == 3


def test_names_above_a_staff_are_its_chords_and_a_span_below_marks_its_notes():
    take = read(f"   C     D     A\nsome words here\n{staff()}   PM--|\n")
    assert chords(take) == "C D | A"
    assert [Technique.PALM_MUTE in note.techniques for note in take.notes[:4]] == [1, 1, 1, 0]


def test_a_tab_without_rhythm_still_has_none_after_an_export():
    take = read(staff())
    for format in ("text", "chordpro", "gp5", "musicxml", "json"):
        assert not read(export(take, format)).has_rhythm


@pytest.mark.parametrize(
    ("text", "bars", "has_rhythm"),
    [
        ("G D Em C", "G | D | Em | C", False),
        ("A2 E7M", "Asus2 | Emaj7", False),
        ("am, f, c, g", "Am | F | C | G", False),
        ("Chords: G - D/F# - Em7", "G | D/F# | Em7", False),
        ("Am-F-C-G x2", "Am | F | C | G | Am | F | C | G", False),
        ("| G | D Em | % | C . . D |", "G | D Em | D Em | C D", True),
        ("|: A | E :| x3 ", "A | E | A | E | A | E", True),
        ("[Verse]\nG        D\nA day in the life\n Em\nAm I", "G | D | Em", False),
        ("Chords: G D C\nIntro: G D\nE A D G B E", "G | D", False),
        ("Capo 2\nG D", "G | D", False),
        ("Intro G D\nRiff A\nVerse 2 Em - C", "G | D | Em | C", False),
        ("1. G D/F#\n2) Em C", "G | D/F# | Em | C", False),
        ("G  D  (let ring)\nEm (Cmaj) (Hold)", "G | D | Em | C", False),
        ("| G/// | D/F#/ Em/ |", "G | D/F# Em", True),
        (
            "{title: A}\n# C\n[G]One [D]two\n{soc}\n[C]La\n{eoc}\n[G]\n{chorus}",
            "G | D | C | G | C",
            False,
        ),
        ("{capo: 1}\n{start_of_grid}\n| Am . . . | E . . . |\n{end_of_grid}", "Am | E", True),
    ],
)
def test_chords_alone(text, bars, has_rhythm):
    take = read(text)
    assert (chords(take), take.has_rhythm, take.instrument) == (bars, has_rhythm, None)


def test_one_line_may_give_the_metre_tempo_and_capo_too():
    take = read("3/4, 90 bpm, capo 2: | G | D6/9 |")
    assert (str(take.rhythm.metre), take.rhythm.tempo, take.capo) == ("3/4", 90, 2)
    assert len(build_score(take).bars) == 2


@pytest.mark.parametrize("metres", [["3/4"], ["6/8"], ["3/4", "6/8"], ["5/4", "12/8", "4/4"]])
def test_chords_alone_keep_their_bars_and_tempo_in_another_metre(metres):
    take = read("| G | D Em | C | G |")
    for metre in metres:
        take = set_metre(take, metre)
    assert (chords(take), str(take.rhythm.metre)) == ("G | D Em | C | G", metres[-1])
    assert take.rhythm.tempo == pytest.approx(120)


def test_a_chord_that_we_do_not_have_is_simplified_and_said():
    take = read("C7#9b13 F")
    assert take.chords[0].chord.pitch_classes >= {0, 4, 10}
    assert any("C7#9b13" in remark for remark in build_score(take).remarks)


@pytest.mark.parametrize("format", ["text", "chordpro", "gp5", "musicxml", "json"])
def test_names_under_a_capo_are_shapes_and_keep_their_sound_through_an_export(format):
    take = read("Key: G\nCapo 2\n| G | D |")
    for one in (take, read(export(take, format))):
        assert [span.chord.label for span in one.chords] == ["A:maj", "E:maj"]
        assert (one.capo, one.key) == (2, Key(9, False))


def test_chords_alone_are_strummed_in_the_playback():
    played = read(export(read("| G | Am . . N.C. |"), "midi")).notes
    beats = [{note.midi % 12 for note in played if note.onset == n / 2} for n in range(8)]
    assert beats == [{7, 11, 2}] * 4 + [{9, 0, 4}] * 3 + [set()]


def test_the_heading_gives_tempo_metre_and_key():
    take = read("{key: Em}\n{tempo: 90}\n{time: 3/4}\n| [G] | [D] |")
    assert (take.rhythm.tempo, take.rhythm.metre, take.key) == (90, Metre(3, 4), Key(4, True))
    assert take.performance.end == pytest.approx(4)


@pytest.mark.parametrize(
    "text", ["Hello there", "A\nshopping list", "a,b\n1,2", "----\n" * 6, "<p>"]
)
def test_other_text_is_no_tab(text):
    assert read(text) is None


def test_a_staff_of_nine_strings_is_told_why():
    with pytest.raises(TabFileError, match="9 strings"):
        read(staff([""] * 9, bodies=BODIES + BODIES[:3]))


def test_edited_bars_stay_one_for_one():
    text = "   Am\n" + staff(bodies=["-5h7-5-7-5-7-5-7-5-7-|---|", *["-" * 21 + "|---|"] * 5])
    first, second = read_bars(text, Instrument.GUITAR, STANDARD, Metre()).tracks[0].bars
    assert (len(first.notes), first.chords, second.notes) == (10, [(0, "Am")], [])
    assert first.notes[1].marks == {Technique.LEGATO}
