"""Fits the logistic regression that says whether a guitar part is in open position."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from tabbot.inference.arranging.fingering.decoder import evidence_scores
from tabbot.inference.arranging.fingering.groups import group_notes
from tabbot.inference.arranging.fingering.style import FIRST_POSITION, style_features
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.performance import Note
from tabbot.training.datasets import mutopia
from tabbot.training.networks.hands.examples import composed_pieces, heard_noisily
from tabbot.training.synthesis.chance import Rng, between, pick
from tabbot.training.synthesis.piece import Piece, PlayedNote

Example = tuple[Sequence[Note], bool]  # and whether it is in open position

_STYLES = ("plain_strumming", "strumming", "arpeggio", "melody", "lick", "riff", "scattered_notes")
_PIECES_A_STYLE = 100
_LENGTHS = (1, 4, 12, 40, 100, 250, 250, 250)  # notes
_NEARLY_ALL = 0.85  # of the notes lie in first position
_MISLED = 0.35  # of the takes sound as if played a string higher or lower
_SHRINK = 0.02


def fit_style(played: Sequence[Piece], data: Path, *, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    pieces = [*played, *composed_pieces(rng, _STYLES, _PIECES_A_STYLE)]
    return fit_examples([*_from_pieces(pieces, rng), *_from_scores(data, rng)])


def fit_examples(examples: Iterable[Example]) -> np.ndarray:
    """Newton's method on the likelihood."""
    rows = []
    for notes, in_open_position in examples:
        grouped = group_notes(notes, group_strums(notes), (), STANDARD_TUNING, 0)
        if len(grouped.members):
            rows.append(
                np.append(style_features(grouped, evidence_scores(notes)), in_open_position)
            )
    features, labels = np.array(rows)[:, :-1], np.array(rows)[:, -1]
    weights, shrink = np.zeros(features.shape[1]), _SHRINK * np.eye(features.shape[1])
    for _ in range(20):
        chances = expit(features @ weights)
        curvature = features.T * (chances * (1 - chances)) @ features + shrink
        weights += np.linalg.solve(curvature, features.T @ (labels - chances) - shrink @ weights)
    return weights


def _from_pieces(pieces: Iterable[Piece], rng: Rng) -> Iterator[Example]:
    """Each without evidence of its strings, and twice with evidence that may mislead."""
    for whole in pieces:
        for quality in (0.0, *rng.uniform(0.8, 2.5, 2)):
            piece = replace(whole, notes=whole.notes[_excerpt(len(whole.notes), rng)])
            low = np.mean([piece.fret(note) <= FIRST_POSITION for note in piece.notes])
            if rng.random() < _MISLED:
                piece = _on_other_strings(piece, pick(rng, (-1, 1)))
            yield heard_noisily(piece, quality, rng).notes, bool(low >= _NEARLY_ALL)


def _on_other_strings(piece: Piece, count: int) -> Piece:
    def moved(note: PlayedNote) -> PlayedNote:
        string = min(max(note.string + count, 1), len(piece.tuning))
        return replace(note, string=string) if note.midi >= piece.tuning[-string] else note

    return replace(piece, notes=list(map(moved, piece.notes)))


def _from_scores(data: Path, rng: Rng) -> Iterator[Example]:
    """Classical guitarists leave first position only as far as they must."""
    for take in mutopia.takes(data):
        notes = take.annotation.notes
        for _ in range(10):
            yield notes[_excerpt(len(notes), rng)], True


def _excerpt(count: int, rng: Rng) -> slice:
    length = pick(rng, _LENGTHS)
    start = between(rng, 0, max(count - length, 0))
    return slice(start, start + length)
