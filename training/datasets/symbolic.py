"""Annotations as a perfect model would hear them, to train and test the later stages alone."""

from dataclasses import replace

from tabbot.inference.arranging.fingering.decoder import finger
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.inference.music.transcription import Part
from tabbot.training.datasets.chord_labels import chord_spans
from tabbot.training.datasets.take import Annotation


def as_performance(annotation: Annotation, *, string_certainty: float = 0.9) -> Performance:
    """A note without a string gets no evidence of one."""
    strings = range(1, len(annotation.tuning) + 1)
    doubt = (1 - string_certainty) / (len(strings) - 1)

    def heard(note: Note) -> Note:
        evidence = tuple(string_certainty if s == note.string else doubt for s in strings)
        return replace(
            note, string_evidence=evidence if note.string else (), string=None, fret=None
        )

    end = max(note.offset for note in annotation.notes)
    if annotation.lead_sheet:
        end = max(end, annotation.lead_sheet[-1][1])
    chords = chord_spans(annotation.lead_sheet) if annotation.comping else []
    part = HeardPart(annotation.instrument, tuple(map(heard, annotation.notes)))
    return Performance(0.0, end, (part,), tuple(chords) or (ChordSpan(0.0, end, None),))


def fingered(annotation: Annotation) -> tuple[Note, ...]:
    """The notes as the hand model plays them. Strings that are given are kept."""
    instrument, tuning = annotation.instrument, annotation.tuning
    written = HeardPart(instrument, annotation.notes, tuning=tuning, written=True)
    silence = ChordSpan(0.0, max(note.offset for note in annotation.notes), None)
    return finger(written, Part(instrument, tuning), (silence,))


def with_likely_strings(annotation: Annotation) -> Annotation:
    """A note that no hand can reach still sounded, so it goes to the nearest string below it."""
    tuning = annotation.tuning

    def nearest(midi: int) -> int:
        return len(tuning) - tuning.index(
            max((p for p in tuning if p <= midi), default=min(tuning))
        )

    pairs = zip(annotation.notes, fingered(annotation), strict=True)
    notes = (replace(n, string=n.string or guess.string or nearest(n.midi)) for n, guess in pairs)
    return replace(annotation, notes=tuple(notes))
