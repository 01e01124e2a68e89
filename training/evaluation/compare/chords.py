"""Wrong chords planted in the lead sheets of real strummed takes."""

from collections import Counter
from dataclasses import replace

import numpy as np

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.song import Rhythm
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.practice.chords import changes_of
from tabbot.inference.practice.comparing import compare_take
from tabbot.training.datasets.chord_labels import chord_spans
from tabbot.training.datasets.take import Annotation

_SHEETS = 6  # a take


def tally(annotation: Annotation, heard: Transcription) -> Counter[str]:
    spans, beats = changes_of(chord_spans(annotation.lead_sheet)), annotation.beats
    rhythm = Rhythm(60 / float(np.median(np.diff(beats))), beats, annotation.downbeats)
    count: Counter[str] = Counter()
    for seed in range(_SHEETS):
        rng, sheet = np.random.default_rng(seed), spans.copy()
        wrong = sheet[place := rng.integers(len(sheet))]
        assert wrong.chord
        root = int(wrong.chord.root + rng.choice([1, 2, 3, 9, 10])) % 12
        sheet[place] = replace(wrong, chord=replace(wrong.chord, root=root))
        reference = arrange(Performance(0.0, sheet[-1].end, (), tuple(sheet), rhythm=rhythm))
        count.update(planted=1, right=len(sheet) - 1)
        for one in compare_take(reference, heard).chords:
            planted = abs(one.written - wrong.start) < 0.1
            count["found" if planted else "blamed"] += one.verdict.is_mistake
    return count


def figures(count: Counter[str]) -> dict[str, float]:
    return {
        "lead sheets: wrong chords found": count["found"] / count["planted"],
        "lead sheets: other chords blamed": count["blamed"] / count["right"],
    }
