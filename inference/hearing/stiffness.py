"""Tells strings apart by how far each stretches its partials.

Partial k of a stiff string lies at k f sqrt(1 + B k^2), and B for one pitch differs two to five
times between neighbouring strings. The network hears this roughly; a comb over a fine spectrum,
pooled over the repeats of a pitch, measures it.
"""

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

FRAME = 4096
_SHORTEST_FRAME = 2048
_ATTACK = 300  # samples of pick noise to skip
_TOGETHER = 0.05  # seconds: notes this close share a spectrum
_POOL_SECONDS = 2.0
_BATCH = 32  # frames transformed at once, to stay in the cache
_TOP_BIN = 1500  # 8 kHz
_LAST_PARTIAL = 32
_PARTIALS = np.arange(1, _LAST_PARTIAL + 1)
_UNCOMBED = 2  # the lowest partials, which no string stretches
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
_NEARLY_HARMONIC = 2e-5  # B
_DISTORTED = 0.5  # the odds that a note has been through an amp, before the others vote
_DISTORTION_WEIGHT = 4  # since a stiffness is one of many, and distortion explains a wide range
_DOUBT = np.exp(-6)  # how far a measurement can count against a string


@dataclass(frozen=True, slots=True)
class Measurement:
    """A strike is the notes that begin together, and a pool one pitch's repeats within seconds."""

    strikes: np.ndarray  # (notes,)
    starts: np.ndarray  # (strikes,): the first sample past the pick's noise
    lengths: np.ndarray  # (strikes,): samples from there to the end of its longest note
    pools: list[list[int]]  # indices of notes
    midi: np.ndarray  # (pools,)
    voices: np.ndarray  # (pools,): how many notes were struck with its first, that one included
    partials: np.ndarray  # (pools, _LAST_PARTIAL): their bins, or 1 above the highest
    likelihoods: np.ndarray  # (pools, len(_COMBED))
    fits: np.ndarray  # (pools, STRINGS) likelihoods
    cues: np.ndarray  # (pools, 3): signs of whether the fits can be believed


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
    strikes, starts, lengths = _strikes(notes, rate)
    spectra = _peakiness(spectra_at(samples, starts, lengths, FRAME))
    scores, partials = _comb_scores(midi, pools, strikes, spectra)
    best = scores.max(axis=1)
    likelihoods = np.exp((scores - best[:, None]) * sizes[:, None] ** 0.25)
    fits = _fit_to_strings(_allowing_for_distortion(likelihoods), midi, beliefs)
    counts = (partials > 1).sum(axis=1)
    voices = np.bincount(strikes)[strikes[[pool[0] for pool in pools]]]
    cues = np.column_stack([np.log(voices), best / counts, (best - scores[:, -1]) / counts])
    return Measurement(
        strikes, starts, lengths, pools, np.array(midi), voices, partials, likelihoods, fits, cues
    )


def spectra_at(
    samples: np.ndarray, starts: np.ndarray, lengths: np.ndarray, size: int
) -> np.ndarray:
    """(starts, bins up to about 8 kHz): magnitudes, of at most `size` samples from each."""
    spectra = np.empty((len(starts), (_TOP_BIN + 20) * size // FRAME), np.float32)
    for first in range(0, len(starts), _BATCH):
        batch = slice(first, first + _BATCH)
        frames = np.zeros((len(starts[batch]), size), np.float32)
        for frame, start, length in zip(frames, starts[batch], lengths[batch], strict=True):
            window = _window(min(max(int(length) // 256 * 256, _SHORTEST_FRAME), size))
            sound = samples[int(start) :][: len(window)]
            frame[: len(sound)] = sound * window[: len(sound)]
        transformed = np.fft.rfft(frames, norm="forward")  # unscaled, NumPy would work in float64
        spectra[batch] = np.abs(transformed[:, : spectra.shape[1]])
    return spectra


def _allowing_for_distortion(likelihoods: np.ndarray) -> np.ndarray:
    """(pools, len(_LOG_B)), from the likelihoods of _COMBED.

    Distortion makes any string's partials nearly harmonic, like the first string's. The more of
    the take's other pools are so, the more such partials speak for every string alike.
    """
    harmonic = likelihoods[:, _COMBED < _NEARLY_HARMONIC].mean(axis=1)
    stretched = likelihoods[:, _COMBED >= _NEARLY_HARMONIC].max(axis=1)
    votes = harmonic / (harmonic + stretched)
    odds = (votes.sum() - votes + _DISTORTED) / ((1 - votes).sum() - (1 - votes) + 1)
    return likelihoods[:, :-1] + (_DISTORTION_WEIGHT * odds * harmonic)[:, None]


def _comb_scores(
    midi: list[int], pools: list[list[int]], strikes: np.ndarray, spectra: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(pools, len(_COMBED)): the best sum of peaks under a comb of each stiffness.

    Also the bins of the best comb of all.
    """
    scores = np.empty((len(pools), len(_COMBED)))
    partials = np.ones((len(pools), _LAST_PARTIAL), np.intp)
    for row, pool in enumerate(pools):
        combs, frames = _combs(midi[row]), strikes[pool]
        fits = (spectra[frames].sum(axis=0) / len(pool)).take(combs[_UNCOMBED:]).sum(axis=0)
        scores[row] = fits.max(axis=0)
        best = partials[row, : len(combs)] = combs.reshape(len(combs), -1)[:, fits.argmax()]
        # Pools come highest first, so that a low note cannot claim the partials of those above it.
        claimed = frames[:, None], (best[_UNCOMBED:, None] + (-1, 0, 1)).ravel()
        spectra[claimed] = np.minimum(spectra[claimed], _USUAL_PEAK)
    return scores, partials


def _strikes(notes: Sequence[Note], rate: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first three fields of a `Measurement`."""
    onsets = np.array([note.onset for note in notes])
    opens = np.diff(onsets, prepend=-np.inf) > _TOGETHER
    firsts = np.flatnonzero(opens)
    starts = np.maximum.reduceat(onsets, firsts) * rate + _ATTACK
    ends = np.maximum.reduceat([note.offset for note in notes], firsts) * rate
    return np.cumsum(opens) - 1, starts, ends - starts


def _peakiness(spectra: np.ndarray) -> np.ndarray:
    """How far each bin stands above its neighbours."""
    levels = np.log(spectra * FRAME + 1e-9)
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
    fundamentals = hertz_of(midi + _CENTS / 100) * FRAME / SAMPLE_RATE
    partials = _PARTIALS[fundamentals[0] * _PARTIALS < _TOP_BIN][:, None, None]
    bins = fundamentals[:, None] * partials * np.sqrt(1 + _COMBED * partials**2)
    return np.minimum(np.rint(bins), _TOP_BIN).astype(np.intp)


@cache
def _window(length: int) -> np.ndarray:
    return np.hanning(length).astype(np.float32)
