"""Finds the tempo at which each section of a take is counted."""

from itertools import pairwise

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FRAME_RATE
from tabbot.inference.arranging.rhythm.network import Evidence
from tabbot.inference.arranging.rhythm.sequences import in_blocks
from tabbot.inference.music.viterbi import steadiest_choices

FLOOR = 0.01
BLOCK = 2 * FRAME_RATE
NEW_SECTION_COST = 1200.0  # log-probability summed over frames: about 20 s of firm disagreement
AFTER_SILENCE = 0.2  # the share of that cost which is left
WINDOW = 8 * FRAME_RATE  # short enough for a drifting pulse to stay in phase
SPECTRUM = 2048
ROTATION_WEIGHT = 0.5
# Strokes a beat that nobody keeps up for long: around 2/3 and 3/4, and around 4/3 and 3/2.
CROSS_RHYTHMS = np.concatenate([np.geomspace(0.6, 0.83, 16), np.geomspace(1.2, 1.7, 16)])
CROSS_RHYTHM_COST = 8.0  # a frame


def frame_tempos(evidence: Evidence, strokes: np.ndarray) -> np.ndarray:
    """A tempo for each frame. It changes only where the player starts on something else."""
    scores = evidence.log_probabilities(heads.TEMPO, FLOOR)
    silent = ~in_blocks(evidence.active[:, None], BLOCK).all(axis=(1, 2))
    costs = NEW_SECTION_COST * np.where(silent, AFTER_SILENCE, 1)
    classes = steadiest_choices(in_blocks(scores, BLOCK).sum(axis=1), costs)
    edges = [0, *(np.flatnonzero(np.diff(classes)) + 1) * BLOCK, len(scores)]
    turning = np.exp(2j * np.pi * np.arange(heads.PHASES) / heads.PHASES) * 2 / heads.PHASES
    pulse = evidence.log_probabilities(heads.PHASE, FLOOR) @ turning
    struck = np.bincount(np.searchsorted(evidence.times[:-1], strokes), minlength=len(scores))
    tempos = np.array(
        [_best_tempo(scores[a:b], pulse[a:b], struck[a:b]) for a, b in pairwise(edges)]
    )

    # A section at half or double the main tempo is a change of feel, and is counted as before.
    lengths = np.diff(edges)
    octaves = np.log2(tempos / tempos[lengths.argmax()])
    tempos /= 2 ** np.where(np.abs(octaves - octaves.round()) < 0.1, octaves.round(), 0)
    return np.repeat(tempos, lengths)


def _best_tempo(scores: np.ndarray, pulse: np.ndarray, struck: np.ndarray) -> float:
    """Joins what the network says of the tempo with how fast its phase goes round.

    Even strokes must not run across the beat, as a slow 6/8 does when it is counted in four.
    """
    tempos = np.arange(SPECTRUM // 2) / SPECTRUM * FRAME_RATE * 60
    belief = np.interp(tempos, heads.TEMPOS, scores.sum(axis=0), left=-np.inf, right=-np.inf)
    evenness = _spectrum(struck) / max(struck.sum(), 1)
    crossing = np.interp(np.outer(CROSS_RHYTHMS, tempos), tempos, evenness).max(axis=0) ** 4
    cost = CROSS_RHYTHM_COST * np.count_nonzero(pulse) * crossing
    return float(tempos[np.argmax(belief + ROTATION_WEIGHT * _spectrum(pulse) - cost)])


def _spectrum(signal: np.ndarray) -> np.ndarray:
    windows = in_blocks(signal[:, None], WINDOW)[..., 0]
    return np.abs(np.fft.fft(windows, SPECTRUM)[:, : SPECTRUM // 2]).sum(axis=0)
