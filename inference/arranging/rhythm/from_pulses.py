"""Beats and bars of a band, from the pulses heard in the whole mix rather than from the notes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tabbot.inference.arranging.rhythm.bars import is_swung
from tabbot.inference.arranging.rhythm.changes import tempo_marks
from tabbot.inference.music.performance import Performance, Pulse
from tabbot.inference.music.song import Metre, Rhythm
from tabbot.inference.music.viterbi import steadiest_choices

TEMPOS = np.geomspace(48, 215, 100)
USUAL_TEMPO, TEMPO_SPREAD = 112.0, 1.1  # the spread is in octaves
BLOCK = 8.0  # seconds that vote for a tempo together
NEW_TEMPO_COST = 1.2  # in blocks of perfect pulses
JITTER = 0.03  # seconds by which a pulse may miss its beat
NEIGHBOURS = 16  # pulses on either side that are compared with each one
FEWEST_PULSES = 4
SURE, SURE_WITHOUT_NOTES = 0.45, 0.2  # mean probability of the tracked beats

# All in log-probability.
CHANCE = 0.08  # a pulse fainter than this is no evidence of a beat
STRAY_COST = 150.0  # times the square of how far a beat is from its place, in beats
RESTART_COST = 9.0  # for a beat anywhere, as after a pause
RECOUNT_COST = 9.0  # for a bar that is cut short
METRE_COSTS = {Metre(4, 4): 0.0, Metre(3, 4): 3.0, Metre(6, 8): 3.0}
DOUBT = 0.03


def band_rhythm(
    performance: Performance,
    strokes: np.ndarray,
    *,
    tempo: float | None = None,
    metre: Metre | None = None,
) -> Rhythm | None:
    """None if the pulses are too few or too doubtful, and the notes had better be asked."""
    if sum(pulse.beat > CHANCE for pulse in performance.pulses) < FEWEST_PULSES:
        return None
    beats, sureness, opening = track_pulses(performance.pulses, tempo)
    needed = SURE if len(strokes) > len(beats) / 2 else SURE_WITHOUT_NOTES
    if len(beats) < FEWEST_PULSES or (sureness.mean() < needed and tempo is None):
        return None
    before, after = _missing_beats(beats, performance)
    beats = np.concatenate([before, beats, after])
    opening = np.pad(opening, (len(before), len(after)), constant_values=np.nan)
    in_thirds = _in_thirds(strokes, beats)
    metres = [metre] if metre else [m for m in METRE_COSTS if in_thirds or not m.compound]
    metre, opens_bar = count_bars(opening, metres)
    first, *changes = tempo_marks(beats, np.flatnonzero(opens_bar & (tempo is None)), beats, metre)
    return Rhythm(
        tempo=tempo or first.tempo,
        beats=tuple(beats.tolist()),
        downbeats=tuple(beats[opens_bar].tolist()),
        metre=metre,
        swing=not metre.compound and is_swung(strokes, beats),
        changes=tuple(changes),
    )


def track_pulses(
    pulses: Sequence[Pulse], tempo: float | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The times of the beats, and the probabilities that each is a beat and that it opens a bar.

    A beat where no pulse was heard has probability 0, and NaN for the bar.
    """
    times, beat, downbeat = np.array([(p.time, p.beat, p.downbeat) for p in pulses]).T
    periods = 60 / (np.full((1, len(times)), tempo) if tempo else _tempos(times, beat**2))
    chosen, numbers = _best_chain(times, np.log(beat / CHANCE + 1e-6), periods)
    beats = np.interp(np.arange(numbers[-1] + 1), numbers, times[chosen])
    sureness, opening = np.zeros(len(beats)), np.full(len(beats), np.nan)
    sureness[numbers] = beat[chosen]
    opening[numbers] = np.minimum(1, downbeat[chosen] / np.maximum(beat[chosen], CHANCE))
    return beats, sureness, opening


def count_bars(opening: np.ndarray, metres: Sequence[Metre]) -> tuple[Metre, np.ndarray]:
    """The likeliest of the metres, and for each beat whether it opens a bar."""
    odds = np.nan_to_num(np.log((opening + DOUBT) / (1 - opening + DOUBT)))
    index, counted = np.arange(len(odds)), []
    for metre in metres:
        length = metre.beats_per_bar
        scores = odds[:, None] * (index[:, None] % length == np.arange(length))
        phases = steadiest_choices(scores, np.full(len(odds), RECOUNT_COST))
        fit = scores[index, phases].sum() - RECOUNT_COST * np.count_nonzero(np.diff(phases))
        counted.append((fit - METRE_COSTS.get(metre, 0), metre, index % length == phases))
    _, metre, opens_bar = max(counted, key=lambda candidate: candidate[0])
    return metre, opens_bar


def _missing_beats(beats: np.ndarray, performance: Performance) -> tuple[np.ndarray, np.ndarray]:
    """Those before and after the tracked ones, for as long as there are chords or notes."""
    times = [t for span in performance.chords if span.chord for t in (span.start, span.end)]
    times += [note.onset for note in performance.notes]
    first, last = np.median(np.diff(beats[:9])), np.median(np.diff(beats[-9:]))
    start = max(min(times, default=beats[0]) - first / 2, performance.start - 2 * JITTER)
    before = np.arange(beats[0] - first, start, -first)[::-1]
    after = np.arange(beats[-1] + last, max(times, default=beats[-1]) - JITTER, last)
    return np.maximum(before, performance.start), after


def _in_thirds(strokes: np.ndarray, beats: np.ndarray) -> bool:
    """Whether more strokes fall a third of the way through a beat than on its half or quarter."""
    phases = np.interp(strokes, beats, np.arange(len(beats))) % 1
    third, half, quarter = (np.sum(np.abs(phases - at) < 0.05) for at in (1 / 3, 1 / 2, 1 / 4))
    return bool(third > max(half, quarter, len(beats) / 8))


def _tempos(times: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(3, pulses): the tempos of the block before each pulse, its own and the next.

    A tempo changes only where a new one holds for some time, but anywhere within a block.
    """
    blocks = ((times - times[0]) // BLOCK).astype(int)
    edges = np.searchsorted(blocks, np.arange(blocks[-1] + 2))
    votes = np.array([_votes(times[a:b], weights[a:b]) for a, b in pairwise(edges)])
    votes *= np.exp(-0.5 * (np.log2(TEMPOS / USUAL_TEMPO) / TEMPO_SPREAD) ** 2)
    votes /= max(np.median(votes.max(axis=1)), 0.1)
    tempos = TEMPOS[steadiest_choices(votes, np.full(len(votes), NEW_TEMPO_COST))]
    # A section at half or double the main tempo is a change of feel, and is counted as before.
    octaves = np.log2(tempos / np.sort(tempos)[len(tempos) // 2])
    tempos /= 2 ** np.where(np.abs(octaves - octaves.round()) < 0.1, octaves.round(), 0)
    return tempos.take(blocks + np.arange(-1, 2)[:, None], mode="clip")


def _votes(times: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each of TEMPOS, up to about 1.

    Gaps between pulses also suit half the tempo, and their spectrum also suits double it.
    """
    first, second = np.triu_indices(len(times), 1)
    misses = (times[second] - times[first] - 60 / TEMPOS[:, None]) / JITTER
    recurrence = np.exp(-0.5 * misses**2) @ (weights[first] * weights[second])
    spectrum = np.abs(np.exp(2j * np.pi * np.outer(TEMPOS / 60, times)) @ weights)
    return np.sqrt(recurrence * spectrum) / max(np.count_nonzero(weights > 0.1), 4)


def _best_chain(
    times: np.ndarray, gains: np.ndarray, periods: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pulses that lie whole beats apart and gain most: their indices and beat numbers."""
    sources = np.arange(len(times))[:, None] - np.arange(1, NEIGHBOURS + 1)
    gaps = (times[:, None] - times[np.maximum(sources, 0)]) / periods[..., None]
    whole = np.maximum(np.rint(gaps), 1)
    costs = np.minimum(STRAY_COST * (gaps - whole) ** 2 / whole, RESTART_COST)
    costs[(gaps < 0.6) | (sources < 0)] = np.inf
    counts = np.take_along_axis(whole, costs.argmin(axis=0)[None], axis=0)[0].astype(int)
    costs = costs.min(axis=0)
    totals, before = gains.copy(), np.full(len(times), -1)
    for pulse in range(1, len(times)):
        arrivals = totals[np.maximum(sources[pulse], 0)] - costs[pulse]
        if arrivals[best := arrivals.argmax()] > 0:
            totals[pulse] += arrivals[best]
            before[pulse] = sources[pulse, best]
    chain = [int(totals.argmax())]
    while before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    chosen = np.array(chain[::-1])
    return chosen, np.append(0, counts[chosen[1:], np.diff(chosen) - 1].cumsum())
