"""Fits the hand models, conditional random fields, to the strings of the training annotations."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tabbot.inference.arranging.fingering import features
from tabbot.inference.arranging.fingering.decoder import evidence_scores
from tabbot.inference.arranging.fingering.features import TABLES, Features, Weights
from tabbot.inference.arranging.fingering.groups import NoteGroups, group_notes
from tabbot.inference.arranging.fingering.hand_models import position_weights
from tabbot.inference.arranging.fingering.lattice import Lattice, build_lattice, state_probabilities
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.constants import HIGHEST_FRET, STRINGS
from tabbot.inference.music.performance import Performance
from tabbot.training.datasets.guitarset import read_annotation, take_names
from tabbot.training.networks.hands.examples import composed_pieces, heard_noisily
from tabbot.training.networks.hands.style import fit_style
from tabbot.training.synthesis.chance import Rng, between
from tabbot.training.synthesis.labelling import piece_from
from tabbot.training.synthesis.piece import Piece

EPOCHS = 6
_RATE = 0.25
_CERTAIN = 50.0


@dataclass(frozen=True, slots=True)
class Recipe:
    takes: tuple[str, ...]  # how the names of its GuitarSet takes end
    styles: tuple[str, ...]  # of generated pieces, for what GuitarSet lacks
    composed_share: float  # generated pieces in each style, for each played one
    # GuitarSet's players keep to the middle of the neck. Learners stay at the nut; leads go high.
    nut_share: float
    high_share: float
    flat_share: float  # of the takes are shown without evidence, so that the model stands alone
    shift_cost: float  # of one fret, in the starting weights
    shrink: float  # pull toward the starting weights, for each take


RECIPES = {
    "accompaniment": Recipe(
        takes=("comp", "solo"),
        styles=("strumming", "fingerpicking", "lone_strums", "lick", "riff"),
        composed_share=0.1,
        nut_share=0.3,
        high_share=0.1,
        flat_share=0.4,
        shift_cost=2.0,
        shrink=0.02,
    ),
    # A reader is better served by one position than by a guess at each shift.
    "lead": Recipe(
        takes=("solo",),
        styles=("lick", "legato_run", "bends", "scale_pattern"),
        composed_share=0.2,
        nut_share=0.1,
        high_share=0.3,
        flat_share=0.2,
        shift_cost=5.0,
        shrink=0.01,
    ),
}


def fit_hand_model(data: Path, output: Path) -> None:
    pieces = {
        name: piece_from(read_annotation(data, name)) for name in take_names(data, validation=False)
    }
    fitted = {
        model: fit([piece for name, piece in pieces.items() if name.endswith(recipe.takes)], recipe)
        for model, recipe in RECIPES.items()
    }
    fitted["style"] = {"open": fit_style(list(pieces.values()), data)}
    models = []
    for model, weights in fitted.items():
        lines = [f'"{name}": {json.dumps(w.round(2).tolist())}' for name, w in weights.items()]
        models.append(f'"{model}": {{\n' + ",\n".join(lines) + "\n}")
    output.write_text("{\n" + ",\n".join(models) + "\n}\n")


def fit(played: Sequence[Piece], recipe: Recipe, *, epochs: int = EPOCHS, seed: int = 0) -> Weights:
    """AdaGrad on the likelihood of the true strings; the hand's position is never given."""
    rng = np.random.default_rng(seed)
    start, weights = _starting_weights(recipe), _starting_weights(recipe)
    squares = {name: np.ones(shape) for name, shape in TABLES.items()}
    for _ in range(epochs):
        pieces = [_moved(piece, recipe, rng) for piece in played]
        pieces += composed_pieces(rng, recipe.styles, round(recipe.composed_share * len(played)))
        for index in rng.permutation(len(pieces)):
            quality = 0.0 if rng.random() < recipe.flat_share else rng.uniform(0.5, 2.5)
            performance = heard_noisily(pieces[index], quality, rng)
            for name, slope in _gradient(performance, pieces[index], weights).items():
                slope -= recipe.shrink * (weights[name] - start[name])
                squares[name] += slope**2
                weights[name] += _RATE * slope / np.sqrt(squares[name])
    return weights


def _moved(piece: Piece, recipe: Recipe, rng: Rng) -> Piece:
    """Sometimes slides a piece without open strings down to the nut, or a solo up the neck."""
    frets = [piece.fret(note) for note in piece.notes]
    moved = piece.cropped(0.0, math.inf)
    draw = rng.random()
    if draw < recipe.nut_share:
        moved.transpose(-min(frets))
    elif draw < recipe.nut_share + recipe.high_share and min(frets) > 0 and not piece.chords:
        moved.transpose(min(between(rng, 3, 8), HIGHEST_FRET - 2 - max(frets)))
    return moved


def _starting_weights(recipe: Recipe) -> Weights:
    weights = position_weights()
    weights["shift"] -= np.sqrt(np.arange(TABLES["shift"][1])) * recipe.shift_cost
    return weights


def _gradient(performance: Performance, piece: Piece, weights: Weights) -> Weights:
    """Feature counts with the true strings less those expected."""
    notes = performance.notes
    grouped = group_notes(notes, group_strums(notes), performance.chords, piece.tuning, 0)
    scores = evidence_scores(notes)
    truth = np.eye(STRINGS)[[STRINGS - note.string for note in piece.notes]]
    lattice = build_lattice(grouped, scores + _CERTAIN * truth, weights)

    true = _expectations(grouped, lattice, _CERTAIN * truth)
    expected = _expectations(grouped, lattice, scores)
    states, changes, shifts = map(np.subtract, true, expected)

    gradient = {name: np.zeros(shape) for name, shape in TABLES.items()}

    def count(found: Features, amounts: np.ndarray) -> None:
        for name, index in found.items():
            cells, shares = np.broadcast_arrays(np.ravel_multi_index(index, TABLES[name]), amounts)
            counts = np.bincount(cells.ravel(), shares.ravel(), gradient[name].size)
            gradient[name] += counts.reshape(TABLES[name])

    fingerings = np.bincount(
        lattice.kept.ravel(), states.sum(axis=2).ravel(), len(grouped.candidates.group)
    )
    for found in features.fingering_features(grouped):
        count(found, fingerings)
    count(features.position_features(grouped, lattice.kept), states)
    count(features.change_features(grouped, lattice.kept), changes)
    count(features.shift_features(), shifts)
    return gradient


def _expectations(
    grouped: NoteGroups, lattice: Lattice, scores: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Probabilities of each state and change of fingering, and counts of each shift."""
    emission = lattice.emission(scores)
    forward, backward = lattice.forward(emission), lattice.backward(emission)
    before, after, shift = forward[:-1], backward[1:], np.array(lattice.shift)
    changes = lattice.change * (before @ shift @ after.transpose(0, 2, 1))
    moves = shift * (before.transpose(0, 2, 1) @ lattice.change @ after)
    totals = changes.sum(axis=(1, 2), keepdims=True)
    shifts = np.zeros((features.PACES, *shift.shape[1:]))
    np.add.at(shifts, features.paces(grouped), moves / totals)
    return state_probabilities(forward, backward, emission), changes / totals, shifts
