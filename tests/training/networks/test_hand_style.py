from tabbot.inference.arranging.fingering.decoder import evidence_scores
from tabbot.inference.arranging.fingering.groups import group_notes
from tabbot.inference.arranging.fingering.style import style_features
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.training.networks.hands.style import fit_examples
from tests.inference.arranging.fingering.guitar import strummed


def test_the_fit_tells_open_chords_from_barres_that_it_has_not_seen():
    examples = {"G=320003 C=x32010": True, "Em=022000 D=xx0232": True}
    examples |= {"Bb=688766 Eb=x68886": False, "A=577655 Dm=x57765": False}
    weights = fit_examples((strummed(bars).notes, label) for bars, label in examples.items())

    def odds(bars):
        notes = strummed(bars).notes
        grouped = group_notes(notes, group_strums(notes), (), STANDARD_TUNING, 0)
        return style_features(grouped, evidence_scores(notes)) @ weights

    assert odds("Am=x02210 E=022100") > 0 > odds("Bm=799777 E=x79997")
