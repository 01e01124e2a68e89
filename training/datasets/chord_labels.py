"""Harte's chord labels, as chords that the network can name."""

from collections.abc import Iterable

import mir_eval
import numpy as np

from tabbot.inference.hearing.heads import CHORD_QUALITIES
from tabbot.inference.music.chord import QUALITIES, Chord, ChordSpan
from tabbot.training.datasets.take import LabelledSpan


def read_chord(label: str) -> Chord | None:
    """The fullest quality among the label's tones. None for no chord, or where none fits."""
    root, tones, bass = mir_eval.chord.encode(label, reduce_extended_chords=True)
    if root < 0:
        return None
    if bass:  # mir_eval counts the bass as a tone, which would turn C/B into Cmaj7
        _, tones, _ = mir_eval.chord.encode(label.partition("/")[0], reduce_extended_chords=True)
    steps = {0, *np.flatnonzero(tones).tolist()}
    if steps.isdisjoint((6, 8)):
        steps.add(7)  # players leave the fifth out
    fitting = [name for name in CHORD_QUALITIES if steps.issuperset(QUALITIES[name])]
    if not fitting:
        return None
    quality = max(fitting, key=lambda name: len(QUALITIES[name]))
    return Chord(root, quality, (root + bass) % 12 if bass else None)


def chord_spans(spans: Iterable[LabelledSpan]) -> list[ChordSpan]:
    return [ChordSpan(start, end, read_chord(label)) for start, end, label in spans]
