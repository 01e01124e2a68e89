"""Rendered takes with notes early and late, a restart, or a skipped bar."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.performance import Note
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.practice.comparing import compare_take
from tabbot.inference.practice.comparison import Comparison
from tabbot.training.evaluation.compare.mistakes import written
from tabbot.training.evaluation.scoreboard.serving import serve
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

_PIECES, _BARS, _BAR = 12, 6, 2.4  # seconds, at 100 bpm
_BOX = ((4, 5), (4, 7), (3, 5), (3, 7), (2, 5), (2, 8), (1, 5), (1, 8))  # string and fret
_SHAPES = ("x32010", "320003", "xx0232", "x02210", "022000", "xx0231")
_ORDERS = {"restart": (1, 2, 3, 2, 3, 4, 5, 6), "skipped bar": (1, 2, 3, 5, 6)}


def figures(model: Model) -> dict[str, float]:
    errors, clean = [], {name: [] for name in _ORDERS}  # type: ignore[var-annotated]
    for seed in range(_PIECES):
        rng = np.random.default_rng(seed)
        notes = list(_strums(rng) if seed % 3 == 2 else _lick(rng))
        reference = written([Note(n.onset, n.offset, n.midi) for n in notes], 240 / _BAR)
        pace = rng.uniform(0.85, 1.4)
        errors += _timing_errors(model, reference, notes, pace, rng)
        for name, order in _ORDERS.items():
            result = _compared(model, reference, list(_in_order(notes, order, pace, rng)), rng)
            blamed = {bar.number for bar in result.bars if bar.mistakes}
            clean[name].append(result.recognised and blamed == {*range(1, _BARS + 1)} - {*order})
    return {
        "timing errors planted": len(errors),
        "measured within 15 ms": float(np.mean(np.array(errors) <= 0.015)),
        "median error of the measure, in ms": 1000 * float(np.median(errors)),
        **{f"{name}: no other bar blamed": float(np.mean(clean[name])) for name in _ORDERS},
    }


def _lick(rng: np.random.Generator) -> Iterator[PlayedNote]:
    for beat in range(4 * _BARS):
        for part in range(count := int(rng.integers(1, 3))):
            string, fret = _BOX[rng.integers(len(_BOX))]
            onset, midi = (beat + part / count) * _BAR / 4, STANDARD_TUNING[-string] + fret
            yield PlayedNote(onset, onset + 0.22 * _BAR / count, midi, string)


def _strums(rng: np.random.Generator) -> Iterator[PlayedNote]:
    for bar, shape in enumerate(rng.permutation(_SHAPES)):
        for onset in (bar * _BAR + eighth * _BAR / 8 for eighth in (0, 2, 3, 5, 6)):
            for index, fret in enumerate(shape):
                if fret != "x":
                    midi = STANDARD_TUNING[index] + int(fret)
                    yield PlayedNote(onset + 0.006 * index, onset + _BAR / 9, midi, 6 - index)


def _moved(note: PlayedNote, by: float, pace: float) -> PlayedNote:
    return replace(note, onset=by + pace * note.onset, offset=by + pace * note.offset)


def _in_order(
    notes: list[PlayedNote], order: tuple[int, ...], pace: float, rng: np.random.Generator
) -> Iterator[PlayedNote]:
    time = 0.5
    for before, bar in zip((0, *order), order, strict=False):
        time += rng.uniform(0, 1.5) * (bar <= before)
        for note in notes:
            if int(note.onset / _BAR + 1e-6) + 1 == bar:
                yield _moved(note, time - pace * _BAR * (bar - 1), pace)
        time += pace * _BAR


def _timing_errors(
    model: Model,
    reference: Transcription,
    notes: list[PlayedNote],
    pace: float,
    rng: np.random.Generator,
) -> list[float]:
    """One stroke in five is 40 to 110 ms out. One that gets no timing counts as a second out."""
    strokes = group_strums([Note(note.onset, note.offset, note.midi) for note in notes])
    sizes = rng.uniform(0.04, 0.11, len(strokes)) * rng.choice([-1, 1], len(strokes))
    planted = list(zip(strokes, sizes * (rng.random(len(strokes)) < 0.2), strict=True))
    take = [_moved(notes[index], 0.5 + late, pace) for stroke, late in planted for index in stroke]
    judged = _compared(model, reference, take, rng).notes
    measured = {note.written: note.late for note in judged if note.late is not None}
    return [
        min(abs(measured.get(notes[index].onset, 1) - late) for index in stroke)
        for stroke, late in planted
        if late
    ]


def _compared(
    model: Model, reference: Transcription, take: list[PlayedNote], rng: np.random.Generator
) -> Comparison:
    sound = render(Piece(take), ModelledGuitar(rng), take[-1].offset + 0.5, rng)
    heard = serve(model, sound)
    assert heard, "a rendered guitar was refused"
    return compare_take(reference, heard)
