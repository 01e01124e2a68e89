"""Lets every repeat of a riff or a chord vote on one fingering for all of them."""

from collections.abc import Hashable, Iterable

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.take import Take
from tabbot.inference.music.constants import STRINGS

_RIFF = 4  # groups in a row
_CHORD = 3  # notes that make a group recognisable alone


def agreed_strings(take: Take, beliefs: np.ndarray) -> np.ndarray:
    """The mean of `beliefs`, (notes, strings), over the places where each note's music recurs."""
    played = take.members != SILENT
    own = beliefs[take.members] * played[..., None]  # (groups, members, strings)
    sounds = _numbered(map(tuple, take.pitches.tolist()))
    votes = own + _totals(own, sounds) * (take.sizes >= _CHORD)[:, None, None]
    riffs = _numbered(zip(*(sounds[step:].tolist() for step in range(_RIFF)), strict=False))
    for step in range(_RIFF):
        inside = slice(step, step + len(riffs))
        votes[inside] += _totals(own[inside], riffs)
    agreed = np.zeros_like(beliefs)
    agreed[take.members[played]] = votes[played] / votes[played].sum(axis=1, keepdims=True)
    return agreed


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _totals(values: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For each row, the sum of the rows of its kind."""
    cells = kinds[:, None] * STRINGS**2 + np.arange(STRINGS**2)
    return np.bincount(cells.ravel(), values.ravel())[cells].reshape(values.shape)
