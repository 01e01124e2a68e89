"""Lets every repeat of a riff or a chord vote on one fingering for all of them."""

from collections.abc import Hashable, Iterable

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.groups import NoteGroups, padded

_RIFF = 4  # groups in a row
_CHORD = 3  # notes that make a group recognisable alone
_SETTLED = 6.0  # log odds for a string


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


def unified(grouped: NoteGroups, chosen: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each note's string, with every return of a phrase fingered as most of its returns are.

    A stroke keeps its own fingering where the sound settles it: `scores` is (notes, strings).
    """
    played = grouped.members != SILENT
    grips = padded(chosen, grouped.members)  # (groups, members): the string of each
    kinds = _numbered(map(tuple, grips.tolist()))
    returns = _returns(grouped)
    pairs, first, counts = np.unique(
        returns * len(kinds) + kinds, return_index=True, return_counts=True
    )
    commonest = np.zeros(len(kinds), int)
    order = np.lexsort((-first, counts))  # the last to be written wins: most often, then earliest
    commonest[pairs[order] // len(kinds)] = first[order]
    wanted = grips[commonest[returns]]
    loss = (scores[grouped.members, grips] - scores[grouped.members, wanted]) * played
    changed = played & (loss.max(axis=1, keepdims=True) < _SETTLED)
    strings = chosen.copy()
    strings[grouped.members[changed]] = wanted[changed]
    return strings


def _returns(grouped: NoteGroups) -> np.ndarray:
    """(groups,): one number for all the strokes that stand in the same place of a phrase."""
    sounds = _numbered(map(tuple, grouped.pitches.tolist())).tolist()
    parents = list(range(len(sounds)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    seen: dict[tuple[int, ...], int] = {}
    for start, size in enumerate(grouped.sizes.tolist()):
        length = 1 if size >= _CHORD else _RIFF
        earlier = seen.setdefault(tuple(sounds[start : start + length]), start)
        for step in range(length if earlier < start else 0):
            parents[root(start + step)] = root(earlier + step)
    return np.array([root(index) for index in range(len(sounds))])


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _totals(values: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For each row, the sum of the rows of its kind."""
    size = values.shape[1] * values.shape[2]
    cells = kinds[:, None] * size + np.arange(size)
    return np.bincount(cells.ravel(), values.ravel())[cells].reshape(values.shape)
