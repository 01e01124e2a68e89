"""Beats, bars and let ring on the validation takes; metre and written rhythm on rendered ones."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import mir_eval
import numpy as np

from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.arranging.rhythm import find_rhythm
from tabbot.inference.audio.decoding import Audio
from tabbot.inference.corrections import set_metre
from tabbot.inference.hearing.model import Model
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.score import Column, Score, Stroke, beat_ticks
from tabbot.inference.music.song import Rhythm
from tabbot.inference.notation import build_score
from tabbot.inference.notation.strikes import AUDIBLE_SWEEP
from tabbot.training.datasets.guitarset import read_annotation, take_names
from tabbot.training.datasets.symbolic import as_performance
from tabbot.training.datasets.take import Annotation
from tabbot.training.evaluation.takes import heard_validation_takes
from tabbot.training.networks.rhythm.pieces import TimedNotes, annotated_piece, timed_notes
from tabbot.training.networks.rhythm.train import is_for_tuning
from tabbot.training.synthesis.chance import Rng, pick
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.composing.timing import Timing
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

CASES: dict[str, tuple[str, Timing]] = {
    "4/4": ("4/4", Timing()),
    "4/4 in sixteenths": ("sixteenths", Timing()),
    "3/4": ("3/4", Timing()),
    "6/8": ("6/8", Timing()),
    "shuffle": ("shuffle", Timing()),
    "drifting": ("4/4", Timing(drift=0.1)),
    "beginner": ("4/4", Timing(beginner=True)),
    "5/4": ("5/4", Timing()),
    "7/8": ("7/8", Timing()),
    "rubato": ("4/4", Timing(free_time=True)),
}
STYLES = ("plain_strumming", "arpeggio", "strumming", "ostinato", "melody") * 4
CONFUSED = ("3/4", "6/8")  # with each other, so that 20 pieces would say little
SECONDS = 28
RINGS_ON = 0.2  # seconds past the next stroke, for a note to be truly let ring
SEED = 2024  # training draws its pieces from another


def report(data: Path, model: Model) -> dict[str, float]:
    figures: dict[str, list[float]] = defaultdict(list)
    for annotation, performance in heard_validation_takes(data, model):
        for name, value in real_take_figures(annotation, performance):
            figures[name].append(value)
    for name, value in unseen_tune_figures(data):
        figures[name].append(value)
    rng = np.random.default_rng(SEED)
    for case, (feel, timing) in CASES.items():
        for style in STYLES * (4 if case in CONFUSED else 1):
            piece = composed(feel, style, timing, rng)
            for name, value in piece_figures(timed_notes(piece), model.hear(rendered(piece, rng))):
                figures[f"{case}: {name}"].append(value)
    return {name: float(np.mean(values)) for name, values in figures.items()}


def real_take_figures(
    annotation: Annotation, performance: Performance
) -> Iterator[tuple[str, float]]:
    transcription = arrange(performance)
    piece = annotated_piece(annotation)
    for name, value in _beat_figures(piece, transcription.rhythm):
        yield name, value
        yield f"{name}, {'comping' if annotation.comping else 'solos'}", value
    score = build_score(transcription)
    for right in _strokes_right(piece, score):
        yield "strum direction right", right
    for marked, rings in _let_ring(piece, score):
        if marked:
            yield "let ring precision", rings
        if rings:
            yield "let ring recall", marked


def unseen_tune_figures(data: Path) -> Iterator[tuple[str, float]]:
    """The validation takes share their lead sheets with training, and these takes do not.

    Their annotated notes stand in for heard ones, since few of them have audio.
    """
    for take in filter(is_for_tuning, take_names(data, validation=False)):
        annotation = read_annotation(data, take)
        rhythm = find_rhythm(as_performance(annotation))
        figures = dict(_beat_figures(annotated_piece(annotation), rhythm))
        for name, value in figures.items():
            yield f"unseen tunes, {'comping' if annotation.comping else 'solos'}: {name}", value
        bars = "wrong" if figures["downbeat F"] < 0.6 else "right"
        yield f"unseen tunes, bars {bars}: called a guess", rhythm.doubtful


def piece_figures(piece: TimedNotes, performance: Performance) -> Iterator[tuple[str, float]]:
    transcription = arrange(performance)
    rhythm = transcription.rhythm
    yield "called free time", rhythm.free_time
    if piece.free_time:
        return
    yield from _beat_figures(piece, rhythm)
    yield "metre and swing right", (rhythm.metre, rhythm.swing) == (piece.metre, piece.swing)
    yield "written rhythm right", written_right(piece, build_score(transcription))
    in_metre = dict(_beat_figures(piece, set_metre(transcription, str(piece.metre)).rhythm))
    yield "downbeat F, told the metre", in_metre["downbeat F"]
    told = arrange(performance, tempo=piece.tempo)
    yield "written rhythm right, told the tempo", written_right(piece, build_score(told))


def composed(feel: str, style: str, timing: Timing, rng: Rng) -> Piece:
    piece = compose(rng, SECONDS, style=style, tuning=STANDARD_TUNING, feel=feel, timing=timing)
    return piece.cropped(-0.5, max(note.offset for note in piece.notes) + 0.5)


def rendered(piece: Piece, rng: Rng) -> Audio:
    guitar = ModelledGuitar(rng, pick(rng, ("steel", "electric", "nylon")))
    return Audio(render(piece, guitar, max(note.offset for note in piece.notes) + 0.2, rng))


def written_right(piece: TimedNotes, score: Score) -> float:
    """The share of the notes heard that are written on the right part of a beat, and at the right
    distance from the stroke before."""
    assert piece.written is not None
    placed = [
        (piece.written[row], beat)
        for beat, column in _struck(score)
        for row in _rows(column, piece)
    ]
    meant, written = np.array(placed).T
    earlier = np.maximum(np.searchsorted(np.sort(meant), meant) - 1, 0)
    error = written - meant
    in_step = np.isclose(error, error[np.argsort(meant, kind="stable")][earlier])
    return float(np.mean(in_step & np.isclose(error, error.round())))


def _beat_figures(piece: TimedNotes, rhythm: Rhythm) -> Iterator[tuple[str, float]]:
    downbeats = piece.beats[:: piece.metre.beats_per_bar]
    yield "beat F", mir_eval.beat.f_measure(piece.beats, np.array(rhythm.beats))
    found = np.array(rhythm.downbeats)
    yield "downbeat F", mir_eval.beat.f_measure(downbeats, found) if len(found) else 0.0
    yield "tempo within 4%", abs(60 / np.diff(rhythm.beats).mean() / piece.tempo - 1) < 0.04


def _let_ring(piece: TimedNotes, score: Score) -> Iterator[tuple[bool, bool]]:
    """For each picked column: whether it is marked, and whether a note of it truly rings on."""
    for column, following in pairwise(column for _, column in _struck(score)):
        if len(column.notes) < 3 or len(following.notes) < 2:
            offsets = piece.notes[_rows(column, piece), 1]
            yield column.let_ring, bool(np.any(offsets > following.time + RINGS_ON))


def _strokes_right(piece: TimedNotes, score: Score) -> Iterator[bool]:
    """For the strums whose annotated onsets show a direction."""
    for _, column in _struck(score):
        onsets, _, _, strings = piece.notes[_rows(column, piece)].T
        if column.stroke and len(set(strings)) >= 3:
            sweep = np.polyfit(-strings, onsets, 1)[0] * np.ptp(strings)
            if abs(sweep) > AUDIBLE_SWEEP:
                yield (sweep > 0) == (column.stroke is Stroke.DOWN)


def _struck(score: Score) -> Iterator[tuple[float, Column]]:
    """The columns that strike notes, each with its place in beats from the start."""
    place = 0
    for bar in score.bars:
        for column in bar.columns:
            if column.notes and not column.tied:
                yield (place + column.tick) / beat_ticks(score.metre), column
        place += bar.ticks


def _rows(column: Column, piece: TimedNotes) -> list[int]:
    """The notes of the piece that were heard as this column's."""
    onsets, _, pitches, _ = piece.notes.T
    misses = (np.abs(onsets - note.onset) + (pitches != note.midi) for note in column.notes)
    return [int(miss.argmin()) for miss in misses if miss.min() < 0.05]
