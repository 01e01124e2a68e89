"""Strings and shapes, on the validation takes and on the Montefiore strums."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.fingering.hand import Frets, contains, frets_of, playable, size
from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.errors import NoGuitarError
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.constants import STANDARD_TUNING, STRINGS
from tabbot.inference.music.performance import Note, Performance
from tabbot.inference.pipeline import transcribe
from tabbot.training.datasets.take import Annotation
from tabbot.training.evaluation.metrics import ONSET_TOLERANCE, NoteScores, match
from tabbot.training.evaluation.strums import montefiore_strums
from tabbot.training.evaluation.takes import heard_validation_takes

_STRUM = 3  # notes
_ONE_SWEEP = 0.5  # seconds

Columns = list[tuple[float, Frets]]  # when each is struck, and its frets


def report(data: Path, model: Model) -> dict[str, float]:
    return _validation(data, model) | _montefiore(data, model)


def _validation(data: Path, model: Model) -> dict[str, float]:
    scores, unplayable, without_fret = NoteScores(), 0, 0
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for annotation, performance in heard_validation_takes(data, model):
        notes = arrange(performance).notes
        scores.add(annotation.notes, notes)
        for name, given in (
            ("network alone", [_likeliest_string(note) for note in performance.notes]),
            (
                "hand model alone",
                arrange(_without_evidence(performance), tuning=STANDARD_TUNING).notes,
            ),
            ("both", notes),
        ):
            verdicts[f"right string, {name}"] += [
                annotation.notes[i].string == given[j].string
                for i, j in match(annotation.notes, given)
            ]
        columns = _columns(notes)
        for time, wanted in _played_strums(annotation):
            near = [frets for onset, frets in columns if abs(onset - time) <= 2 * ONSET_TOLERANCE]
            verdicts["strums in exactly the right shape"].append(wanted in near)
            verdicts["strums right but for missing or extra strings"].append(
                any(size(f) > 1 and (contains(f, wanted) or contains(wanted, f)) for f in near)
            )
        unplayable += sum(not playable(frets) for _, frets in columns)
        without_fret += sum(note.fret is None for note in notes)
    return {
        **scores.figures(),
        **{name: fmean(found) for name, found in verdicts.items()},
        "unplayable shapes": unplayable,
        "notes left without a fret": without_fret,
    }


def _montefiore(data: Path, model: Model) -> dict[str, float]:
    """Many clips hold two or three strokes, so the fullest one is judged."""
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for chord, path in montefiore_strums(data):
        try:
            columns = _columns(transcribe(path, model=model).notes)
        except NoGuitarError:
            columns = [(0.0, (None,) * STRINGS)]
        time, frets = max(columns, key=lambda column: size(column[1]))
        # A neighbour on other strings is the rest of this stroke; one on the same strings is not.
        split = any(
            0 < abs(onset - time) < _ONE_SWEEP and size(other) and not _share_a_string(frets, other)
            for onset, other in columns
        )
        part, whole = _standard(frets, chord)
        verdicts["one column"].append(not split)
        verdicts["one column in a standard shape"].append(part and not split)
        verdicts["one column with every string of the shape"].append(whole and not split)
    return {f"Montefiore: {name}": fmean(found) for name, found in verdicts.items()}


def _standard(frets: Frets, chord: Chord) -> tuple[bool, bool]:
    """Whether three strings or more lie in a standard shape, and whether they fill it.

    Bass strings that the shape leaves out may ring if they are in the chord, as under a full barre.
    """
    part = whole = False
    for shape in shapes_of(chord, STANDARD_TUNING):
        bass = next(string for string, fret in enumerate(shape.frets) if fret is not None)
        extra = [
            p + f for p, f in zip(STANDARD_TUNING, frets[:bass], strict=False) if f is not None
        ]
        if {pitch % 12 for pitch in extra} <= chord.pitch_classes:
            part |= size(frets[bass:]) >= _STRUM and contains(shape.frets[bass:], frets[bass:])
            whole |= shape.frets[bass:] == frets[bass:]
    return part, whole


def _columns(notes: Sequence[Note]) -> Columns:
    return [(notes[g[0]].onset, frets_of(notes[i] for i in g)) for g in group_strums(notes)]


def _played_strums(annotation: Annotation) -> Columns:
    return [column for column in _columns(annotation.notes) if size(column[1]) >= _STRUM]


def _share_a_string(first: Frets, second: Frets) -> bool:
    return any(None not in pair for pair in zip(first, second, strict=True))


def _likeliest_string(note: Note) -> Note:
    return replace(note, string=note.string_evidence.index(max(note.string_evidence)) + 1)


def _without_evidence(performance: Performance) -> Performance:
    notes = tuple(replace(note, string_evidence=()) for note in performance.notes)
    return replace(performance, parts=(replace(performance.parts[0], notes=notes),))
