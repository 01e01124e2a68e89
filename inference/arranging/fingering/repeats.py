"""Lets every repeat of a riff or a chord vote on one fingering for all of them."""

from collections.abc import Hashable, Iterable

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.groups import NoteGroups

_RIFF = 4  # groups in a row
_CHORD = 3  # notes that make a group recognisable alone


def agreed_strings(grouped: NoteGroups, beliefs: np.ndarray) -> np.ndarray:
    """The mean of `beliefs`, (notes, strings), over the places where each note's music recurs."""
    played = grouped.members != SILENT
    own = beliefs[grouped.members] * played[..., None]  # (groups, members, strings)
    sounds = _numbered(map(tuple, grouped.pitches.tolist()))
    votes = own + _totals(own, sounds) * (grouped.sizes >= _CHORD)[:, None, None]
    riffs = _numbered(zip(*(sounds[step:].tolist() for step in range(_RIFF)), strict=False))
    for step in range(_RIFF):
        inside = slice(step, step + len(riffs))
        votes[inside] += _totals(own[inside], riffs)
    agreed = np.zeros_like(beliefs)
    agreed[grouped.members[played]] = votes[played] / votes[played].sum(axis=1, keepdims=True)
    return agreed


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _totals(values: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For each row, the sum of the rows of its kind."""
    size = values.shape[1] * values.shape[2]
    cells = kinds[:, None] * size + np.arange(size)
    return np.bincount(cells.ravel(), values.ravel())[cells].reshape(values.shape)
