"""The validation takes as they were recorded."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.audio.decoding import Audio
from tabbot.inference.errors import NoGuitarError
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.performance import Note, Performance
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.datasets.take import Annotation
from tabbot.training.evaluation.metrics import (
    NoteScores,
    Tally,
    major_minor_seconds,
    sounding_cells,
)


def validation_takes(data: Path) -> Iterator[tuple[Annotation, Audio]]:
    return ((take.annotation, Audio(take.samples())) for take in takes_of("validation", data))


def heard_validation_takes(data: Path, model: Model) -> Iterator[tuple[Annotation, Performance]]:
    return ((annotation, model.hear(audio)) for annotation, audio in validation_takes(data))


def fingered_notes(model: Model, samples: np.ndarray) -> tuple[Note, ...]:
    try:
        return arrange(model.hear(Audio(samples))).notes
    except NoGuitarError:
        return ()


def report(data: Path, model: Model) -> dict[str, float]:
    notes, pitch_frames, tab_frames = NoteScores(), Tally(), Tally()
    lead_sheet, played = np.zeros(2), np.zeros(2)
    for annotation, performance in heard_validation_takes(data, model):
        result = arrange(performance)
        notes.add(annotation.notes, result.notes)
        for tally, by_string in ((pitch_frames, False), (tab_frames, True)):
            wanted = sounding_cells(annotation.notes, by_string=by_string)
            given = sounding_cells(result.notes, by_string=by_string)
            tally.add(len(wanted & given), len(wanted), len(given))
        if annotation.comping:
            lead_sheet += major_minor_seconds(annotation.lead_sheet, result.chords)
            played += major_minor_seconds(annotation.played_chords, result.chords)
    return {
        **notes.figures(),
        "onset precision": notes.onsets.precision,
        "onset recall": notes.onsets.recall,
        "frame multipitch F1": pitch_frames.f1,
        "frame tab F1": tab_frames.f1,
        "tablature disambiguation rate": tab_frames.hits / max(pitch_frames.hits, 1),
        "major/minor against the lead sheet": lead_sheet[0] / lead_sheet[1],
        "major/minor against the played chords": played[0] / played[1],
    }
