"""Finds the metre, the downbeats and the swing, once the beats are known."""

from typing import NamedTuple

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.network import Evidence
from tabbot.inference.music.song import Metre
from tabbot.inference.music.viterbi import steadiest_choices

ODD_METRES = (Metre(5, 4), Metre(7, 4))  # tried when the network hears none of its own
SHOWS_ODD_METRE = 20  # strokes; fewer fall into fives or sevens by chance
METRE_ODDS = {Metre(4, 4): 1.0, Metre(3, 4): 0.9, Metre(6, 8): 0.9, None: 0.6}
COUNT_FLOOR = 0.03
RECOUNT_COST = 35.0  # log-probability, for a bar that is cut short; cheap after a silence
STARTS_ON_ONE = 4.0  # log-probability; most takes do
SURE = 0.6  # mean probability of the count chosen; below it the bars are a guess
SWUNG = (0.575, 0.72)  # where in the beat a swung eighth falls; later, it is a sixteenth
STRAIGHT = (0.42, 0.575)


class Bars(NamedTuple):
    metre: Metre
    opens_bar: np.ndarray  # (beats,)
    doubtful: bool


def find_bars(
    evidence: Evidence, beats: np.ndarray, strokes: np.ndarray, metre: Metre | None = None
) -> Bars:
    weights = np.column_stack([evidence.classes[:, heads.COUNT], np.ones(len(evidence.times))])
    sums = np.zeros((len(beats) + 1, weights.shape[1]))
    np.add.at(sums, np.searchsorted(beats, evidence.times), weights * evidence.active[:, None])
    heard = sums[1:, -1] > 0
    counts = sums[1:, :-1] / np.maximum(sums[1:, -1:], 1)
    known = [one for one in METRE_ODDS if one or len(strokes) >= SHOWS_ODD_METRE]
    first_stroke = strokes[0]
    voted = max(known, key=lambda one: METRE_ODDS[one] * _columns(counts, one).sum())
    opening = int(np.abs(beats - first_stroke).argmin())
    index, readings = np.arange(len(beats)), []
    for candidate in (metre,) if metre else (voted,) if voted else ODD_METRES:
        length = candidate.beats_per_bar
        # One column for each beat of the take's first bar on which the bars might open.
        counted = (index[:, None] - np.arange(length)) % length
        chances = np.take_along_axis(_count_chances(counts, candidate), counted, axis=1)
        scores = np.log(chances + COUNT_FLOOR)
        if abs(beats[opening] - first_stroke) < 0.12:
            scores[opening, opening % length] += STARTS_ON_ONE
        path = steadiest_choices(scores, np.where(heard, RECOUNT_COST, RECOUNT_COST / 20))
        opens_bar = index % length == path
        sureness = chances[index, path][heard & opens_bar].sum() / max((heard & opens_bar).sum(), 1)
        if metre is None:
            sureness *= _columns(counts, voted).sum() / max(heard.sum(), 1)
        readings.append((sureness, Bars(candidate, opens_bar, bool(sureness < SURE))))
    return max(readings, key=lambda reading: reading[0])[1]


def _columns(counts: np.ndarray, metre: Metre | None) -> np.ndarray:
    return counts[:, [column for column, count in enumerate(heads.COUNTS) if count[0] == metre]]


def _count_chances(counts: np.ndarray, metre: Metre) -> np.ndarray:
    """(beats, beats a bar): the probability of each count, if the take is in this metre."""
    if metre in heads.METRES:
        own = _columns(counts, metre)
        return own / (own.sum(axis=1, keepdims=True) + 1e-6)
    first = counts[:, [count == 0 for _, count in heads.COUNTS]].sum(axis=1, keepdims=True)
    return np.where(np.arange(metre.beats_per_bar) == 0, first, 1 - first)


def is_swung(strokes: np.ndarray, beats: np.ndarray) -> bool:
    """Whether the strokes that have a beat's middle to themselves come late in it."""
    beat, phase = np.divmod(np.interp(strokes, beats, np.arange(len(beats))), 1)
    between = (phase > 0.17) & (phase < 0.87)
    alone = between & (np.bincount(beat.astype(int), between)[beat.astype(int)] == 1)
    swung, straight = (np.sum(alone & (phase >= a) & (phase < b)) for a, b in (SWUNG, STRAIGHT))
    return bool(swung >= 3 and swung > straight and swung > 0.1 * between.sum())
