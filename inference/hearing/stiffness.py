"""Tells strings apart by how far each stretches its partials.

Partial k of a stiff string lies at k f sqrt(1 + B k^2), and B for one pitch differs two to five
times between neighbouring strings. The network hears this roughly; a comb over a fine spectrum,
pooled over the repeats of a pitch, measures it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING, STRINGS
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.performance import Note

# B of each open string in standard tuning, string 1 first. The steel set was measured on
# GuitarSet's training takes, the others on sampled guitars.
OPEN_STIFFNESS = {
    "steel": (2.1e-5, 6.7e-5, 2.9e-5, 5.0e-5, 9.8e-5, 1.4e-4),
    "electric": (1.4e-5, 4.2e-5, 1.15e-4, 5.8e-5, 1.05e-4, 1.8e-4),
    "nylon": (2.8e-5, 4.3e-5, 1.3e-4, 1.8e-5, 1.7e-5, 2.8e-5),
}

_FRAME = 4096
_SHORTEST_FRAME = 2048
_ATTACK = 300  # samples of pick noise to skip
_TOGETHER = 0.05  # seconds: notes this close share a spectrum
_POOL_SECONDS = 2.0
_BATCH = 32  # frames transformed at once, to stay in the cache
_TOP_BIN = 1500  # 8 kHz
_PARTIALS = np.arange(3, 33)
_CENTS = np.arange(-14, 22, 3.5)
_LOG_B = np.linspace(np.log(1e-5), np.log(1e-3), 56)
_GAUGES = np.linspace(-0.4, 0.4, 9)  # log of how much stiffer than usual a whole set is
_GAUGE_SPREAD = 0.2
_STRING_SPREAD = 0.13
_TALLEST_PEAK = 2.5  # nepers: one loud partial must not outvote the rest
_USUAL_PEAK = 0.4
_DOUBT = np.exp(-6)  # how far a measurement can count against a string


def string_stiffness(open_stiffness: np.ndarray, midi: np.ndarray | float) -> np.ndarray:
    """B on each string. Fretting shortens a string; tuning down slackens it."""
    return open_stiffness * 2 ** (np.abs(midi - np.array(STANDARD_TUNING[::-1])) / 6)


def with_stiffness_evidence(
    notes: Sequence[Note], samples: np.ndarray, rate: float
) -> tuple[Note, ...]:
    """The notes, in order of onset, with what their partials say added to the string evidence.

    `samples` are in tune at SAMPLE_RATE, and `rate` of them pass in a second of the notes' time.
    """
    pools: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, note in enumerate(notes):
        if not note.bend:
            pools[int(note.onset / _POOL_SECONDS), -note.midi].append(index)
    if not pools:
        return tuple(notes)
    members = [pools[key] for key in sorted(pools)]
    evidence = np.array([note.string_evidence for note in notes])
    midi = np.array([notes[pool[0]].midi for pool in members])
    beliefs = np.array([evidence[pool].mean(axis=0) for pool in members])
    fits = _fit_to_strings(
        _likelihoods(notes, members, *_peakiness(notes, samples, rate)), midi, beliefs
    )
    for pool, fit in zip(members, fits, strict=True):
        evidence[pool] *= fit
    evidence /= evidence.sum(axis=1, keepdims=True)
    rows = evidence.round(4).tolist()
    return tuple(replace(n, string_evidence=tuple(r)) for n, r in zip(notes, rows, strict=True))


def _likelihoods(
    notes: Sequence[Note], pools: list[list[int]], strikes: np.ndarray, spectra: np.ndarray
) -> np.ndarray:
    """(pools, len(_LOG_B)), peaking at 1."""
    scores = np.empty((len(pools), len(_LOG_B)))
    for row, pool in enumerate(pools):
        combs, frames = _combs(notes[pool[0]].midi), strikes[pool]
        fits = spectra[frames].mean(axis=0).take(combs).sum(axis=0)
        scores[row] = fits.max(axis=0) * len(pool) ** 0.25
        # Pools come highest first, so that a low note cannot claim the partials of those above it.
        best = combs.reshape(len(combs), -1)[:, fits.argmax()]
        claimed = frames[:, None], np.concatenate([best - 1, best, best + 1])
        spectra[claimed] = np.minimum(spectra[claimed], _USUAL_PEAK)
    return np.exp(scores - scores.max(axis=1, keepdims=True)) + _DOUBT


def _peakiness(
    notes: Sequence[Note], samples: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each note's strike, and for each strike how far each bin stands above its neighbours."""
    onsets = np.array([note.onset for note in notes])
    firsts = np.diff(onsets, prepend=-np.inf) > _TOGETHER
    starts = np.flatnonzero(firsts)
    struck = np.maximum.reduceat(onsets, starts)
    lengths = (np.maximum.reduceat([note.offset for note in notes], starts) - struck) * rate
    spectra = np.empty((len(starts), _TOP_BIN + 2), np.float32)
    for first in range(0, len(starts), _BATCH):
        batch = slice(first, first + _BATCH)
        spectra[batch] = _peaks_above_surroundings(
            _frames(samples, struck[batch] * rate, lengths[batch])
        )
    return np.cumsum(firsts) - 1, spectra


def _frames(samples: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    frames = np.zeros((len(starts), _FRAME), np.float32)
    for frame, start, length in zip(frames, starts, lengths - _ATTACK, strict=True):
        window = _window(min(max(int(length) // 256 * 256, _SHORTEST_FRAME), _FRAME))
        sound = samples[int(start) + _ATTACK :][: len(window)]
        frame[: len(sound)] = sound * window[: len(sound)]
    return frames


def _peaks_above_surroundings(frames: np.ndarray) -> np.ndarray:
    levels = np.log(np.abs(np.fft.rfft(frames)[:, : _TOP_BIN + 20]) + 1e-9)
    sums = np.cumsum(np.pad(levels, ((0, 0), (13, 0)), "edge"), axis=1)
    surroundings = (sums[:, 25:] - sums[:, :-25])[:, : _TOP_BIN + 2] / 25
    return np.clip(levels[:, : _TOP_BIN + 2] - surroundings, 0, _TALLEST_PEAK)


def _fit_to_strings(likelihoods: np.ndarray, midi: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """(pools, STRINGS), averaged over the sets of strings by how well each explains the take."""
    step = _LOG_B[1] - _LOG_B[0]
    blur = np.exp(-0.5 * ((_LOG_B[:, None] - _LOG_B) / _STRING_SPREAD) ** 2)
    likelihoods = likelihoods @ (blur / blur.sum(axis=0))
    sets = np.array(list(OPEN_STIFFNESS.values()))[:, None] * np.exp(_GAUGES)[:, None]
    expected = np.log(string_stiffness(sets.reshape(-1, 1, STRINGS), midi[:, None]))
    places = np.clip(np.rint((expected - _LOG_B[0]) / step), 0, len(_LOG_B) - 1).astype(int)
    fits = likelihoods[np.arange(len(midi))[:, None], places]
    support = np.log((fits * beliefs).sum(axis=2)).sum(axis=1)
    support -= np.tile(0.5 * (_GAUGES / _GAUGE_SPREAD) ** 2, len(OPEN_STIFFNESS))
    return np.einsum("s,spn->pn", np.exp(support - support.max()), fits)


@cache
def _combs(midi: int) -> np.ndarray:
    """Bins of (partial, tuning, B)."""
    fundamentals = hertz_of(midi + _CENTS / 100) * _FRAME / SAMPLE_RATE
    partials = _PARTIALS[fundamentals[0] * _PARTIALS < _TOP_BIN][:, None, None]
    bins = fundamentals[:, None] * partials * np.sqrt(1 + np.exp(_LOG_B) * partials**2)
    return np.minimum(np.rint(bins), _TOP_BIN).astype(np.intp)


@cache
def _window(length: int) -> np.ndarray:
    return np.hanning(length).astype(np.float32)
