"""Judges each doubtful onset again, against the rest of the take.

The network hears a few seconds at a time. A player strikes the same grip again and again, so
what the other strokes hold says much about a note that an amp has buried in this one.
`tabbot-train rescoring` fits the weights.
"""

import json
from functools import cache

import numpy as np

from tabbot.models import MODEL_FOLDER

CUES = ("constant", "own", "repeats")

_STROKE_SHAPE = (0.3, 0.7, 1, 0.7, 0.3)  # how far onsets in nearby frames count towards a stroke
_STROKE_REACH = 3  # frames either way in which there is no other
_STROKES_AT_ONCE = 192  # bounds the time and memory of a long take
_SURE = 4.0  # log odds over which no other stroke is asked
_DOUBTFUL = 0.5
_FAINT_STROKE = 0.3  # added to a stroke's norm, so that faint ones resemble nothing
_LIKENESS_POWER = 6
_OWN_VOTE = 0.03  # against 1 for an identical stroke
_NEIGHBOUR_FRAMES = 130
_NEIGHBOUR_ODDS = (-0.4, 5.8)  # the least that make an onset a neighbour, and the most that count
_TREMOLO_FRAMES = 8
# Company is log(1 + the other notes of a stroke). Real strays come alone, and real chords hide
# notes, more than rendered ones do, so these are thresholds that were chosen on recordings.
_COMPANY_WEIGHT, _USUAL_COMPANY, _NEIGHBOUR_WEIGHT = 1.35, 0.9, 0.45


def rescored(frames: np.ndarray, pitches: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """New log odds for onsets that are in order of frame."""
    if len(odds) < 2:
        return odds
    cues, offsets = cues_of(frames, pitches, odds)
    judged = cues @ _weights() + offsets
    return np.where(_in_tremolo(frames, pitches), np.maximum(judged, odds), judged)


def cues_of(
    frames: np.ndarray, pitches: np.ndarray, odds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(onsets, len(CUES)), and the log odds that each onset gains by the notes around it."""
    chances = (1 / (1 + np.exp(-odds))).astype(np.float32)
    strokes = _strokes(frames, chances)
    grid = np.zeros((strokes[-1] + 1, pitches.max() + 1), np.float32)
    np.maximum.at(grid, (strokes, pitches), chances)
    repeats = chances.copy()
    for block in np.array_split(np.arange(len(grid)), -(-len(grid) // _STROKES_AT_ONCE)):
        asked = np.flatnonzero((odds < _SURE) & (strokes >= block[0]) & (strokes <= block[-1]))
        votes = _votes(grid[block], strokes[asked] - block[0], pitches[asked])
        repeats[asked] = (votes[0] + _OWN_VOTE * chances[asked]) / (votes[1] + _OWN_VOTE)
    company = np.log1p(np.maximum(grid.sum(axis=1)[strokes] - grid[strokes, pitches], 0))
    # A take's only stroke is no stray, however doubtful all its notes are.
    company -= _USUAL_COMPANY * (len(grid) > 1 or odds.max() > _DOUBTFUL)
    offsets = _COMPANY_WEIGHT * company - _NEIGHBOUR_WEIGHT * _neighbours(frames, odds)
    return np.column_stack([np.ones(len(odds)), odds, repeats]), offsets


def _strokes(frames: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Each onset's stroke, counted from 0."""
    reach = len(_STROKE_SHAPE) // 2
    strength = np.convolve(np.bincount(frames, chances), _STROKE_SHAPE)[reach:-reach]
    padded = np.concatenate([np.zeros(_STROKE_REACH), strength, np.zeros(_STROKE_REACH)])
    around = padded[np.arange(len(strength))[:, None] + np.arange(2 * _STROKE_REACH + 1)]
    centres = np.flatnonzero(around.argmax(axis=1) == _STROKE_REACH)
    return np.searchsorted((centres[1:] + centres[:-1]) / 2, frames)


def _votes(
    grid: np.ndarray, strokes: np.ndarray, pitches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each onset, the other strokes' votes for its pitch, and all their votes.

    A stroke votes as far as it is like the onset's own, that pitch aside.
    """
    theirs, own = grid.T[pitches], grid[strokes, pitches][:, None]
    products = grid @ grid.T
    norms = np.sqrt(np.maximum(products.diagonal() - theirs**2, 0)) + np.float32(_FAINT_STROKE)
    itself = np.arange(len(strokes)), strokes
    likeness = (products[strokes] - own * theirs) / (norms * norms[itself][:, None])
    votes = likeness**_LIKENESS_POWER
    votes[itself] = 0
    return np.einsum("ij,ij->i", votes, theirs), votes.sum(axis=1)


def _neighbours(frames: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The mean log odds of the other notes nearby: among sure ones, a doubtful one is a stray."""
    counted = odds > _NEIGHBOUR_ODDS[0]
    terms = np.array([np.clip(odds, 0, _NEIGHBOUR_ODDS[1]), counted])
    sums = np.concatenate([np.zeros((2, 1)), terms.cumsum(axis=1)], axis=1)
    first, last = np.searchsorted(frames, [frames - _NEIGHBOUR_FRAMES, frames + _NEIGHBOUR_FRAMES])
    total, count = sums[:, last] - sums[:, first] - terms
    return total / (count + 0.1)


def _in_tremolo(frames: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """Such a note is doubtful because its string still rings, and is no stray."""
    order = np.lexsort((frames, pitches))
    follows = (np.diff(pitches[order]) == 0) & (np.diff(frames[order]) <= _TREMOLO_FRAMES)
    inside = np.zeros(len(frames), bool)
    inside[order[1:-1]] = follows[:-1] & follows[1:]
    return inside


@cache
def _weights() -> np.ndarray:
    weights = json.loads((MODEL_FOLDER / "rescoring.json").read_bytes())
    return np.array([weights[cue] for cue in CUES])
