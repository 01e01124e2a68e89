"""Finds the metre, the downbeats and the swing, once the beats are known."""

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.network import Evidence
from tabbot.inference.music.song import Metre
from tabbot.inference.music.viterbi import steadiest_choices

METRE_ODDS = (1.0, 0.8, 0.8)  # real music is in 4/4 more often than the training pieces are
COUNT_FLOOR = 0.03
RECOUNT_COST = 35.0  # log-probability, for a bar that is cut short; cheap after a silence
STARTS_ON_ONE = 12.0  # log-probability; most takes do
SWUNG = (0.585, 0.76)  # where in the beat a swung eighth falls
STRAIGHT = (0.42, 0.585)


def find_bars(
    evidence: Evidence, beats: np.ndarray, first_stroke: float
) -> tuple[Metre, np.ndarray]:
    """The metre, and for each beat whether it opens a bar."""
    weights = np.column_stack([evidence.classes[:, heads.COUNT], np.ones(len(evidence.times))])
    sums = np.zeros((len(beats) + 1, weights.shape[1]))
    np.add.at(sums, np.searchsorted(beats, evidence.times), weights * evidence.active[:, None])
    heard = sums[1:, -1] > 0
    counts = sums[1:, :-1] / np.maximum(sums[1:, -1:], 1)
    columns = {m: [i for i, c in enumerate(heads.COUNTS) if c[0] == m] for m in heads.METRES}
    votes = [counts[:, columns[metre]].sum() for metre in heads.METRES]
    metre = heads.METRES[int(np.argmax(np.multiply(votes, METRE_ODDS)))]

    length = metre.beats_per_bar
    index = np.arange(len(beats))
    counted = (index[:, None] - np.arange(length)) % length
    scores = np.take_along_axis(np.log(counts[:, columns[metre]] + COUNT_FLOOR), counted, axis=1)
    opening = int(np.abs(beats - first_stroke).argmin())
    if abs(beats[opening] - first_stroke) < 0.12:
        scores[opening, opening % length] += STARTS_ON_ONE
    costs = np.where(heard, RECOUNT_COST, RECOUNT_COST / 20)
    return metre, index % length == steadiest_choices(scores, costs)


def is_swung(strokes: np.ndarray, beats: np.ndarray) -> bool:
    """Whether the strokes that have a beat's middle to themselves come late in it."""
    beat, phase = np.divmod(np.interp(strokes, beats, np.arange(len(beats))), 1)
    between = (phase > 0.17) & (phase < 0.87)
    alone = between & (np.bincount(beat.astype(int), between)[beat.astype(int)] == 1)
    swung, straight = (np.sum(alone & (phase >= a) & (phase < b)) for a, b in (SWUNG, STRAIGHT))
    return bool(swung >= 3 and swung > straight and swung > 0.1 * between.sum())
