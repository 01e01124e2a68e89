"""The hand model's gradient against finite differences of the likelihood."""

import numpy as np
import pytest

from tabbot.inference.arranging.fingering.decoder import evidence_scores
from tabbot.inference.arranging.fingering.features import TABLES
from tabbot.inference.arranging.fingering.groups import group_notes
from tabbot.inference.arranging.fingering.lattice import build_lattice
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.training.networks.hands.examples import heard_noisily
from tabbot.training.networks.hands.fit import _gradient
from tabbot.training.synthesis.piece import Piece, PlayedNote

# Two chords, then a run up the neck at changing speed: onset, then each string and fret
EVENTS = [
    (0.0, [(5, 3), (4, 2), (3, 0), (2, 1)]),
    (0.6, [(5, 3), (4, 5), (3, 5)]),
    (1.2, [(3, 5)]),
    (1.35, [(3, 7)]),
    (1.5, [(2, 5)]),
    (2.4, [(2, 10), (1, 8)]),
    (2.7, [(1, 0)]),
]
PIECE = Piece(chords=[ChordSpan(0, 3, Chord(0, "maj"))])
PIECE.notes = [
    PlayedNote(onset, onset + 0.14, PIECE.tuning[-string] + fret, string)
    for onset, places in EVENTS
    for string, fret in places
]


def log_likelihood(performance, weights):
    """Of the true strings, by a plain forward pass that shares nothing with the gradient's."""
    notes = performance.notes
    grouped = group_notes(notes, group_strums(notes), performance.chords, PIECE.tuning, 0)
    scores = evidence_scores(notes)
    truth = np.eye(6)[[6 - note.string for note in PIECE.notes]]
    lattice = build_lattice(grouped, scores + 50 * truth, weights)

    def log_total(scores):
        with_silence = np.vstack([scores, np.zeros(6)])
        heard = sum(with_silence[lattice.notes[string], string] for string in range(6))
        states = np.exp(lattice.ease + heard)[..., None] * lattice.placing
        paths = states[0]
        for state, change, shift in zip(states[1:], lattice.change, lattice.shift, strict=True):
            paths = state * np.einsum("ap,ab,pq->bq", paths, change, shift)
        return np.log(paths.sum())

    return log_total(scores - 100 * (1 - truth)) - log_total(scores)


@pytest.mark.parametrize("table", TABLES)
def test_the_gradient_is_the_slope_of_the_likelihood(table):
    rng, step = np.random.default_rng(0), 1e-3
    weights = {name: rng.normal(0, 0.3, shape) for name, shape in TABLES.items()}
    performance = heard_noisily(PIECE, 0.7, rng)
    direction = rng.normal(size=TABLES[table])
    up, down = (
        log_likelihood(performance, weights | {table: weights[table] + sign * step * direction})
        for sign in (1, -1)
    )
    slope = np.sum(_gradient(performance, PIECE, weights)[table] * direction)
    assert abs(slope) > 1e-3
    assert slope == pytest.approx((up - down) / (2 * step), rel=1e-3)
