"""Finds a song's sections, A, B, C, from the phrases that come back in it."""

from collections.abc import Hashable, Sequence
from string import ascii_uppercase

import numpy as np

from tabbot.inference.music.score import Bar, Score

_PHRASES = (4, 8, 12, 6)  # bars
_SQUARE = (4, 8)  # the others must come twice running, or they may be a verse and half a chorus
_SHORTEST = 4  # bars; fewer belong to the section before them
_VARIED = 0.25  # of a phrase's bars may differ when it comes back
_CANDIDATES = 12  # of each length, tried in each round
_BREAK_COST, _DIFFERENCE_COST, _OFF_GRID_COST = 1.0, 1.5, 0.5  # in bars saved
_MOST_BARS = 1000
_MOST_SECTIONS = 8  # more are no help in finding one's way


def section_labels(score: Score) -> dict[int, str]:
    """The letter of each section, by the index of its first bar. Empty if all is of a piece."""
    if score.free_time or not 2 * _SHORTEST < len(score.bars) <= _MOST_BARS:
        return {}
    pickup = int(score.bars[0].number == 0)
    kinds = _kinds(numbered([_outline(bar) for bar in score.bars[pickup:]]))
    starts = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist()]
    letters = dict(zip(dict.fromkeys(kinds.tolist()), ascii_uppercase, strict=False))
    if not 1 < len(letters) <= _MOST_SECTIONS:
        return {}
    return {start + pickup: letters[kinds[start]] for start in starts}


def numbered(things: Sequence[Hashable]) -> list[int]:
    """Equal things get equal numbers."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(thing, len(numbers)) for thing in things]


def _outline(bar: Bar) -> Hashable:
    """What stays when a bar is played again: the roots of its chords, or else its pitches."""
    if roots := tuple(dict.fromkeys(mark.chord.root for mark in bar.chords if mark.chord)):
        return roots
    return frozenset(note.midi for column in bar.columns for note in column.notes)


def _kinds(bars: list[int]) -> np.ndarray:
    """A number for each bar's section. The phrase that explains most bars is taken first."""
    same = np.equal.outer(bars, bars)
    along = np.zeros((len(bars) + 1,) * 2, np.int16)  # running sums down the diagonals
    for row in range(len(bars)):
        along[row + 1, 1:] = along[row, :-1] + same[row]
    differences = {n: n - (along[n:, n:] - along[:-n, :-n]) for n in _PHRASES if 2 * n <= len(bars)}
    kinds = np.full(len(bars), -1)
    for kind in range(_MOST_SECTIONS):
        found = (_best_phrase(table, length, kinds < 0) for length, table in differences.items())
        saved, length, starts = max(found, key=lambda phrase: phrase[0])
        if saved <= 0:
            break
        for start in starts:
            kinds[start : start + length] = kind
    edges = np.flatnonzero(np.diff(kinds < 0, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in edges.tolist():
        if stop - start >= _SHORTEST:
            kinds[start:stop] = _MOST_SECTIONS + start
        else:
            kinds[start:stop] = kinds[start - 1 if start else stop]
    return kinds


def _best_phrase(
    differences: np.ndarray, length: int, free: np.ndarray
) -> tuple[float, int, list[int]]:
    """Bars saved, length and starts. `differences` is (start, start): bars that are not alike."""
    fits = np.convolve(free, np.ones(length), "valid") == length
    alike = (differences <= _VARIED * length) & fits & fits[:, None]
    first_of_its_kind = (alike & (differences == 0)).argmax(axis=1) == np.arange(len(fits))
    counts = alike.sum(axis=1) * first_of_its_kind
    best: tuple[float, int, list[int]] = (0.0, length, [])
    for model in np.argsort(-counts, kind="stable")[:_CANDIDATES].tolist():
        starts = _apart(np.flatnonzero(alike[model]).tolist(), differences[model], length)
        breaks = np.count_nonzero(np.diff(starts) != length)
        if length not in _SQUARE and breaks == len(starts) - 1:
            continue
        saved = (len(starts) - 1) * length - _BREAK_COST * breaks
        saved -= _DIFFERENCE_COST * differences[model, starts].sum()
        saved -= _OFF_GRID_COST * sum(start % 2 + (start % 4 > 0) for start in starts[:1])
        if saved > max(best[0], _SHORTEST - 2):
            best = (saved, length, starts)
    return best


def _apart(starts: list[int], differences: np.ndarray, length: int) -> list[int]:
    """Those that do not overlap, the closest matches first."""
    kept: list[int] = []
    covered: set[int] = set()
    for start in sorted(starts, key=differences.__getitem__):
        if start not in covered and start + length - 1 not in covered:
            kept.append(start)
            covered.update(range(start, start + length))
    return sorted(kept)
