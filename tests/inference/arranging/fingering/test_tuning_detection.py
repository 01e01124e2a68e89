from dataclasses import replace

import pytest

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.harmony import fingering_remarks
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.tuning import TUNINGS, with_capo
from tests.inference.arranging.fingering.guitar import line, note, performance, strummed

CAMPFIRE = "G=320003 D=xx0232 Em=022000 C=x32010"
DROP_RIFF = "N.C.=000xxx N.C.=333xxx N.C.=555xxx N.C.=000xxx"
SLIDE_RIFF = "N.C.=000000 N.C.=555555 N.C.=777777 N.C.=000000"


@pytest.mark.parametrize(
    ("name", "bars"),
    [
        ("Standard", CAMPFIRE),
        ("Standard", "Eb=x68886 Ab=466544 Bb=688766 Cm=x35543"),
        ("Half step down", CAMPFIRE),
        ("Half step down", "G=320003 C=x32010 D=xx0232 Am=x02210"),  # nothing below E
        ("Whole step down", CAMPFIRE),
        ("Drop D", DROP_RIFF),
        ("Drop D", "D=000232 G=5x0003 A=x02220 D=000232"),
        ("Drop C", DROP_RIFF),
        ("Drop B", DROP_RIFF),
        ("DADGAD", "N.C.=000200 N.C.=550000 N.C.=x02200 N.C.=000000"),
        ("DADGAD", "N.C.=000200 N.C.=550000 N.C.=x02020 N.C.=x22000"),
        ("Open G", SLIDE_RIFF),
        ("Open D", "N.C.=000000 N.C.=020100 N.C.=002100 N.C.=000000"),
    ],
)
def test_the_tuning_is_found_and_announced(name, bars):
    result = arrange(strummed(bars, tuning=TUNINGS[name]))
    assert result.tuning == TUNINGS[name]
    assert any(name in remark for remark in fingering_remarks(result)) == (name != "Standard")


@pytest.mark.parametrize("midi", [35, 36, 37, 38, 39])
def test_one_stray_low_note_does_not_change_the_tuning(midi):
    for heard in (strummed(CAMPFIRE), line([57, 60, 62, 63, 62, 60, 57, 55])):
        stray = performance([*heard.notes, note(1.13, midi, string=6, confidence=0.9)])
        assert arrange(replace(stray, chords=heard.chords)).tuning == STANDARD_TUNING


@pytest.mark.parametrize("capo", [1, 2, 3, 4, 5])
def test_a_capo_is_not_taken_for_a_tuning(capo):
    heard = strummed(CAMPFIRE, tuning=with_capo(STANDARD_TUNING, capo))
    assert arrange(heard).tuning == arrange(heard, capo=capo).tuning == STANDARD_TUNING
    assert arrange(strummed(CAMPFIRE), capo=capo).tuning == STANDARD_TUNING


def test_a_given_tuning_is_kept():
    result = arrange(strummed(DROP_RIFF, tuning=TUNINGS["Drop D"]), tuning=TUNINGS["Drop C"])
    assert (result.tuning, result.part.tuning_detected) == (TUNINGS["Drop C"], False)


def test_a_fifth_vouches_for_a_doubtful_low_root():
    root, fifth, octave = (note(0, midi, confidence=0.8) for midi in (38, 45, 50))
    assert arrange(performance([root, fifth, octave])).tuning == TUNINGS["Drop D"]
    assert arrange(performance([root, octave, note(0, 57)])).tuning == STANDARD_TUNING
