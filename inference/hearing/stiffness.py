"""Tells strings apart by how far each stretches its partials.

Partial k of a stiff string lies at k f sqrt(1 + B k^2), and B for one pitch differs two to five
times between neighbouring strings. The network hears this roughly; a comb over a fine spectrum,
pooled over the repeats of a pitch, measures it. How far the comb counts depends on cues whose
weights `tabbot-train stiffness` fits.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from tabbot.inference.hearing.note_decoder import softmax
from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING, STRINGS
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.string_sets import OPEN_STIFFNESS
from tabbot.models import MODEL_FOLDER

_FRAME = 4096
_SHORTEST_FRAME = 2048
_ATTACK = 300  # samples of pick noise to skip
_TOGETHER = 0.05  # seconds: notes this close share a spectrum
_POOL_SECONDS = 2.0
_BATCH = 32  # frames transformed at once, to stay in the cache
_TOP_BIN = 1500  # 8 kHz
_PARTIALS = np.arange(3, 33)
_CENTS = np.arange(-14, 22, 3.5)
_LOG_B = np.linspace(np.log(1e-5), np.log(1.4e-3), 57)
_COMBED = np.append(np.exp(_LOG_B), 0)  # the last is for partials that are not stretched at all
_GAUGES = np.linspace(-0.15, 0.15, 3)  # log of how much stiffer than usual a whole set is
_GAUGE_SPREAD = 0.15
_SETS = np.log(np.vstack(list(OPEN_STIFFNESS.values())))
# Semitones that each string is slackened by, and the log odds of that against standard
_DROPS = {
    (0, 0, 0, 0, 0, 0): 0.0,
    (0, 0, 0, 0, 0, 2): -4.0,
    (1, 1, 1, 1, 1, 1): -4.0,
    (2, 2, 2, 2, 2, 2): -6.0,
    (2, 2, 2, 2, 2, 4): -6.0,
}
_SLACKENING = 0.7  # log odds against each semitone that a pitch lies below its open string
_STRING_SPREAD = 0.13
_TALLEST_PEAK = 2.5  # nepers: one loud partial must not outvote the rest
_USUAL_PEAK = 0.4
_DISTORTED = 0.5  # the odds that a note has been through an amp
_DOUBT = np.exp(-6)  # how far a measurement can count against a string

CUES = ("constant", "voices", "peaks", "stretch")


@dataclass(frozen=True, slots=True)
class Measurement:
    """A pool is the repeats of one pitch within a few seconds."""

    pools: list[list[int]]  # indices of notes
    fits: np.ndarray  # (pools, STRINGS) likelihoods
    cues: np.ndarray  # (pools, len(CUES)): signs of whether the fits can be believed


def with_stiffness_evidence(
    notes: Sequence[Note], samples: np.ndarray, rate: float, network_trust: float = 1.0
) -> tuple[Note, ...]:
    """The notes, in order of onset, with what their partials say added to the string evidence.

    `samples` are in tune at SAMPLE_RATE, and `rate` of them pass in a second of the notes' time.
    `network_trust` is the power that the evidence so far is raised to.
    """
    evidence = (np.array([note.string_evidence for note in notes]) + 1e-4) ** network_trust
    if found := measure(notes, samples, rate):
        trust = trust_in(found.cues, _cue_weights())
        for pool, fit in zip(found.pools, found.fits ** trust[:, None], strict=True):
            evidence[pool] *= fit
    rows = (evidence / evidence.sum(axis=1, keepdims=True)).round(4).tolist()
    return tuple(n.with_evidence(tuple(r)) for n, r in zip(notes, rows, strict=True))


def trust_in(cues: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The power that each pool's fits are raised to."""
    return np.logaddexp(0, cues @ weights)


def measure(notes: Sequence[Note], samples: np.ndarray, rate: float) -> Measurement | None:
    """None if no note holds its pitch on a stopped or open string."""
    by_pitch: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, note in enumerate(notes):
        if not note.bend and Technique.HARMONIC not in note.techniques:
            by_pitch[int(note.onset / _POOL_SECONDS), -note.midi].append(index)
    if not by_pitch:
        return None
    pools = [by_pitch[key] for key in sorted(by_pitch)]
    evidence = np.array([note.string_evidence for note in notes])
    midi = [notes[pool[0]].midi for pool in pools]
    sizes = np.array([len(pool) for pool in pools])
    totals = np.add.reduceat(evidence[list(chain(*pools))], sizes.cumsum() - sizes)
    beliefs = totals / sizes[:, None]
    strikes, spectra = _peakiness(notes, samples, rate)
    scores = _comb_scores(notes, pools, strikes, spectra)
    best = scores.max(axis=1)
    repeats = sizes[:, None] ** 0.25
    likelihoods = np.exp((scores - best[:, None]) * repeats)
    # Distortion makes any string's partials harmonic, so those speak for every string alike.
    likelihoods = likelihoods[:, :-1] + _DISTORTED * likelihoods[:, -1:]
    partials = np.array([len(_combs(pitch)) for pitch in midi])
    peaks, stretch = best / partials, (best - scores[:, -1]) / partials
    voices = np.log(np.bincount(strikes)[strikes[[pool[0] for pool in pools]]])
    cues = np.broadcast_arrays(1, voices, peaks, stretch)
    return Measurement(pools, _fit_to_strings(likelihoods, midi, beliefs), np.column_stack(cues))


@cache
def _cue_weights() -> np.ndarray:
    weights = json.loads((MODEL_FOLDER / "stiffness.json").read_bytes())
    return np.array([weights[cue] for cue in CUES])


def _comb_scores(
    notes: Sequence[Note], pools: list[list[int]], strikes: np.ndarray, spectra: np.ndarray
) -> np.ndarray:
    """(pools, len(_COMBED)): the best sum of peaks under a comb of each stiffness."""
    scores = np.empty((len(pools), len(_COMBED)))
    for row, pool in enumerate(pools):
        combs, frames = _combs(notes[pool[0]].midi), strikes[pool]
        fits = (spectra[frames].sum(axis=0) / len(pool)).take(combs).sum(axis=0)
        scores[row] = fits.max(axis=0)
        # Pools come highest first, so that a low note cannot claim the partials of those above it.
        best = combs.reshape(len(combs), -1)[:, fits.argmax()]
        claimed = frames[:, None], np.concatenate([best - 1, best, best + 1])
        spectra[claimed] = np.minimum(spectra[claimed], _USUAL_PEAK)
    return scores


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
    spectra = np.fft.rfft(frames, norm="forward")  # unscaled, NumPy would work in float64
    levels = np.log(np.abs(spectra[:, : _TOP_BIN + 20]) * _FRAME + 1e-9)
    sums = np.cumsum(np.pad(levels, ((0, 0), (13, 0)), "edge"), axis=1)
    surroundings = (sums[:, 25:] - sums[:, :-25])[:, : _TOP_BIN + 2] / 25
    return np.clip(levels[:, : _TOP_BIN + 2] - surroundings, 0, _TALLEST_PEAK)


def _fit_to_strings(likelihoods: np.ndarray, midi: list[int], beliefs: np.ndarray) -> np.ndarray:
    """(pools, STRINGS), averaged over the sets of strings by how well each explains the others."""
    blur = np.exp(-0.5 * ((_LOG_B[:, None] - _LOG_B) / _STRING_SPREAD) ** 2)
    likelihoods = (likelihoods @ (blur / blur.sum(axis=0))).astype(np.float32)
    fits = np.array(
        [row.take(_places(pitch)) for row, pitch in zip(likelihoods, midi, strict=True)]
    )
    below = np.maximum(np.array(STANDARD_TUNING[::-1]) - np.array(midi)[:, None], 0)
    fits = _DOUBT + fits * np.exp(-_SLACKENING * below[:, None], dtype=np.float32)
    support = np.log(fits @ beliefs[..., None].astype(np.float32))[..., 0]
    prior = np.array(list(_DROPS.values()))[:, None] - 0.5 * (_GAUGES / _GAUGE_SPREAD) ** 2
    # A pool must not vouch for the set that it is then judged by.
    others = support.sum(axis=0) - support + np.tile(prior.ravel(), len(_SETS))
    return np.einsum("ps,psk->pk", softmax(others), fits)


@cache
def _places(midi: int) -> np.ndarray:
    """(sets x drops x gauges, STRINGS): where in _LOG_B a pitch lies on each string."""
    drops = np.array(list(_DROPS))
    frets = midi - np.array(STANDARD_TUNING[::-1]) + drops
    # B doubles every six frets, and every six semitones that the string is slackened. A pitch
    # below the open string needs it slacker still.
    doublings = (np.abs(frets) + drops) / 6
    expected = _SETS[:, None, None] + np.log(2) * doublings[:, None] + _GAUGES[:, None]
    steps = np.rint((expected - _LOG_B[0]) / (_LOG_B[1] - _LOG_B[0]))
    return np.clip(steps, 0, len(_LOG_B) - 1).astype(np.intp).reshape(-1, STRINGS)


@cache
def _combs(midi: int) -> np.ndarray:
    """Bins of (partial, tuning, B)."""
    fundamentals = hertz_of(midi + _CENTS / 100) * _FRAME / SAMPLE_RATE
    partials = _PARTIALS[fundamentals[0] * _PARTIALS < _TOP_BIN][:, None, None]
    bins = fundamentals[:, None] * partials * np.sqrt(1 + _COMBED * partials**2)
    return np.minimum(np.rint(bins), _TOP_BIN).astype(np.intp)


@cache
def _window(length: int) -> np.ndarray:
    return np.hanning(length).astype(np.float32)
