"""Annotations as a perfect model would hear them, to train and test the later stages alone."""

from tabbot.inference.music.chord import ChordSpan, chord_from_label
from tabbot.inference.music.constants import STRINGS
from tabbot.inference.music.performance import Note, Performance
from tabbot.training.datasets.guitarset import Annotation


def as_performance(annotation: Annotation, *, string_certainty: float = 0.9) -> Performance:
    doubt = (1 - string_certainty) / (STRINGS - 1)
    notes = tuple(
        Note(
            note.onset,
            note.offset,
            note.midi,
            confidence=1.0,
            string_evidence=tuple(
                string_certainty if string == note.string else doubt
                for string in range(1, STRINGS + 1)
            ),
        )
        for note in annotation.notes
    )
    if annotation.comping:
        chords = tuple(
            ChordSpan(start, end, chord_from_label(label))
            for start, end, label in annotation.lead_sheet
        )
    else:
        chords = (ChordSpan(0.0, annotation.duration, None),)
    return Performance(0.0, annotation.duration, notes, chords)
