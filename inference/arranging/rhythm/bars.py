"""Finds the metre, the downbeats and the swing, once the beats are known."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.network import Reading
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.song import Metre
from tabbot.inference.music.viterbi import steadiest_choices

ODD_METRES = (Metre(5, 4), Metre(7, 4))  # tried when the network hears none of its own
SHOWS_ODD_METRE = 20  # strokes; fewer fall into fives or sevens by chance
SLOW_HARMONY = 7.5  # beats that a chord lasts, or nearly four bars of 6/8
COUNT_FLOOR = 0.1
RECOUNT_COST = 60.0  # log-probability, for a bar that is cut short
RECOUNT_AT_BREAK = 5.0  # in a silence, or where the tracker may have lost a beat
STUMBLE = 0.15  # from one beat's length to the next, in their logarithm
SILENCE = 3.0  # beats from any stroke
STARTS_ON_ONE = 28.0  # most takes do; large, since the strokes all repeat the same evidence
SURE = 0.8  # mean probability of the count chosen; below it the bars are a guess
SWUNG = (0.575, 0.72)  # where in the beat a swung eighth falls; later, it is a sixteenth
STRAIGHT = (0.42, 0.575)

_KINDS = (*heads.METRES, None)
_FIRST_COLUMNS = [heads.columns(kind).start for kind in _KINDS]


class Bars(NamedTuple):
    metre: Metre
    opens_bar: np.ndarray  # (beats,)
    doubtful: bool


def find_bars(
    reading: Reading, beats: np.ndarray, chords: Sequence[ChordSpan], metre: Metre | None = None
) -> Bars:
    marks = np.concatenate([[2 * beats[0] - beats[1]], beats, [2 * beats[-1] - beats[-2]]])
    places = np.interp(reading.times, marks, np.arange(-1, len(beats) + 1))
    within, phases = np.divmod(np.rint(places * heads.PHASES).astype(int), heads.PHASES)
    # What the network would have counted, had it known each stroke's phase.
    counts = reading.places[np.arange(len(phases)), :, phases] + 1e-6
    counts /= counts.sum(axis=1, keepdims=True)
    metres, share = ((metre,), 1.0) if metre else _likely_metres(counts, beats, chords)
    periods, index = marks[1:] - marks[:-1], np.arange(len(beats))
    broken = np.abs(np.log(periods[1:] / periods[:-1])) > STUMBLE
    broken |= distance_to_nearest(index, places) > SILENCE
    costs = np.where(broken, RECOUNT_AT_BREAK, RECOUNT_COST)
    readings = [(*_counted(counts, places, within, costs, one), one) for one in metres]
    sureness, opens_bar, metre = max(readings, key=lambda one: one[0])
    return Bars(metre, opens_bar, sureness * share < SURE)


def _likely_metres(
    counts: np.ndarray, beats: np.ndarray, chords: Sequence[ChordSpan]
) -> tuple[Sequence[Metre], float]:
    """With the network's probability that it is one of them."""
    shares = np.add.reduceat(counts.sum(axis=0), _FIRST_COLUMNS) / len(counts)
    vote = int(shares[: None if len(counts) >= SHOWS_ODD_METRE else -1].argmax())
    voted = _KINDS[vote]
    if voted and voted.compound and _harmony_is_slow(chords, beats):
        return (Metre(4, 4),), float(shares[0] + shares[vote])
    return (voted,) if voted else ODD_METRES, float(shares[vote])


def _harmony_is_slow(chords: Sequence[ChordSpan], beats: np.ndarray) -> bool:
    """As in a slow blues, whose riff is that of a 6/8 song: only its chords show the longer bar."""
    runs = groupby(((s.chord.root, s.end - s.start) for s in chords if s.chord), lambda one: one[0])
    held = np.sort([sum(seconds for _, seconds in run) for _, run in runs])
    held *= (len(beats) - 1) / (beats[-1] - beats[0])
    # One long chord is a drone, which shows no bar.
    return len(held) > 1 and min(held[-2] + 1.5, held @ held / held.sum()) > SLOW_HARMONY


def _counted(
    counts: np.ndarray, places: np.ndarray, within: np.ndarray, costs: np.ndarray, metre: Metre
) -> tuple[float, np.ndarray]:
    """How sure the downbeats are, and which beats they are. `within` is each stroke's beat."""
    length, beats, index = metre.beats_per_bar, len(costs), np.arange(len(costs))
    strokes, rows = np.arange(len(counts)), np.minimum(np.maximum(within, 0), beats - 1)
    # One column for each beat of the take's first bar on which the bars might open.
    counted = (within[:, None] - np.arange(length)) % length
    chances = _count_chances(counts, metre)[strokes[:, None], counted]
    scores = np.zeros((beats, length))
    # The strokes of one beat say much the same.
    np.add.at(scores, rows, np.log(chances + COUNT_FLOOR) / np.sqrt(np.bincount(rows))[rows, None])
    if abs(places[0] - (opening := round(places[0]))) < 0.25:
        scores[rows[0], opening % length] += STARTS_ON_ONE
    path = steadiest_choices(scores, costs)
    firsts = within % length == path[rows]
    sureness = chances[strokes, path[rows]] @ firsts / max(firsts.sum(), 1)
    return float(sureness), index % length == path


def _count_chances(counts: np.ndarray, metre: Metre) -> np.ndarray:
    """(strokes, beats a bar): the probability of each count, if the take is in this metre."""
    if metre in heads.METRES:
        own = counts[:, heads.columns(metre)]
        return own / own.sum(axis=1, keepdims=True)
    first = counts[:, _FIRST_COLUMNS].sum(axis=1, keepdims=True)
    return np.where(np.arange(metre.beats_per_bar) == 0, first, 1 - first)


def is_swung(strokes: np.ndarray, beats: np.ndarray) -> bool:
    """Whether the strokes that have a beat's middle to themselves come late in it."""
    beat, phase = np.divmod(np.interp(strokes, beats, np.arange(len(beats))), 1)
    between = (phase > 0.17) & (phase < 0.87)
    alone = between & (np.bincount(beat.astype(int), between)[beat.astype(int)] == 1)
    swung, straight = (np.sum(alone & (phase >= a) & (phase < b)) for a, b in (SWUNG, STRAIGHT))
    return bool(swung >= 3 and swung > straight and swung > 0.1 * between.sum())
