"""Adds what a fine spectrum says of each note's string to what the note network heard."""

from collections.abc import Sequence

import numpy as np

from tabbot.inference.hearing.companions import bundled_network
from tabbot.inference.hearing.note_decoder import softmax
from tabbot.inference.hearing.stiffness import measure
from tabbot.inference.hearing.timbre import describe
from tabbot.inference.music.performance import Note
from tabbot.models import STRINGS_MODEL

# Weights of the string network and of the comb: for a lone pitch, and for one among many. Timbre
# misleads alike on note after note, while the comb learns the set of strings from the others.
_ALONE, _AMONG_MANY = np.array([1.3, 0]), np.array([0.6, 1.25])
_HALFWAY = 3  # other pools


def with_string_evidence(
    notes: Sequence[Note], samples: np.ndarray, rate: float, network_trust: float = 1.0
) -> tuple[Note, ...]:
    """The notes are in order of onset.

    `samples` are in tune at SAMPLE_RATE, and `rate` of them pass in a second of the notes' time.
    `network_trust` is the power that the evidence so far is raised to.
    """
    logits = network_trust * np.log(np.array([note.string_evidence for note in notes]) + 1e-4)
    if found := measure(notes, samples, rate):
        session, _ = bundled_network(STRINGS_MODEL)
        (scores,) = session.run(None, {"features": describe(notes, found, samples, rate)})
        others = len(found.pools) - 1
        weights = _ALONE + others / (others + _HALFWAY) * (_AMONG_MANY - _ALONE)
        scores = weights[0] * scores + weights[1] * np.log(found.fits)
        for pool, row in zip(found.pools, scores, strict=True):
            logits[pool] += row
    rows = softmax(logits).round(4).tolist()
    return tuple(n.with_evidence(tuple(r)) for n, r in zip(notes, rows, strict=True))
