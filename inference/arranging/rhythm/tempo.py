"""Finds the tempo at which each section of a take is counted."""

from itertools import pairwise

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FRAME_RATE
from tabbot.inference.arranging.rhythm.network import Evidence
from tabbot.inference.arranging.rhythm.sequences import in_blocks
from tabbot.inference.music.song import Metre
from tabbot.inference.music.viterbi import steadiest_choices

PHASE_FLOOR = 0.01
TEMPO_FLOOR = 0.03
BLOCK = 10  # frames
NEW_SECTION_COST = 450.0  # log-probability summed over frames: about 6 s of firm disagreement
DRIFT = 2  # tempo classes; the beat tracker follows a step this small by itself
AFTER_SILENCE = 0.2  # the share of that cost which is left
WINDOW = 8 * FRAME_RATE  # short enough for a drifting pulse to stay in phase
SPECTRUM = 2048
_SPECTRUM_TEMPOS = np.arange(SPECTRUM // 2) / SPECTRUM * FRAME_RATE * 60
ROTATION_WEIGHT = 4.0
# Strokes a beat that nobody keeps up for long: around 2/3 and 3/4, and around 4/3 and 3/2.
CROSS_RHYTHMS = np.concatenate([np.geomspace(0.6, 0.83, 16), np.geomspace(1.2, 1.7, 16)])
CROSS_RHYTHM_COST = 8.0  # a frame


def frame_tempos(evidence: Evidence, strokes: np.ndarray, metre: Metre | None) -> np.ndarray:
    """A tempo for each frame. It changes only where the player keeps to a new one."""
    struck = np.bincount(
        np.searchsorted(evidence.times[:-1], strokes), minlength=len(evidence.times)
    )
    if metre and metre.in_eighths:
        return np.full(len(struck), _eighths_a_minute(struck))
    kinds = evidence.classes[:, heads.TEMPO].reshape(-1, 2, len(heads.TEMPOS))
    chances = kinds[:, int(metre.compound)] if metre else kinds.sum(axis=1)
    chances = chances / (chances.sum(axis=1, keepdims=True) + 1e-9)
    scores = np.log(chances + TEMPO_FLOOR) * evidence.active[:, None]
    silent = ~in_blocks(evidence.active[:, None], BLOCK).all(axis=(1, 2))
    costs = NEW_SECTION_COST * np.where(silent, AFTER_SILENCE, 1)
    classes = steadiest_choices(in_blocks(scores, BLOCK).sum(axis=1), costs)
    edges = [0, *(np.flatnonzero(np.abs(np.diff(classes)) > DRIFT) + 1) * BLOCK, len(scores)]
    turning = np.exp(2j * np.pi * np.arange(heads.PHASES) / heads.PHASES) * 2 / heads.PHASES
    pulse = evidence.log_probabilities(heads.PHASE, PHASE_FLOOR) @ turning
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
    tempos = _SPECTRUM_TEMPOS
    belief = np.interp(tempos, heads.TEMPOS, scores.sum(axis=0), left=-np.inf, right=-np.inf)
    evenness = _spectrum(struck) / max(struck.sum(), 1)
    crossing = np.interp(np.outer(CROSS_RHYTHMS, tempos), tempos, evenness).max(axis=0) ** 4
    cost = CROSS_RHYTHM_COST * np.count_nonzero(pulse) * crossing
    return float(tempos[np.argmax(belief + ROTATION_WEIGHT * _spectrum(pulse) - cost)])


def _eighths_a_minute(struck: np.ndarray) -> float:
    """Uneven groups of eighths leave no slower pulse that all the strokes keep to."""
    usual = np.interp(_SPECTRUM_TEMPOS, (130, 170, 320, 390), (0, 1, 1, 0.8), right=0)
    return float(_SPECTRUM_TEMPOS[np.argmax(usual * _spectrum(struck))])


def _spectrum(signal: np.ndarray) -> np.ndarray:
    windows = in_blocks(signal[:, None], WINDOW)[..., 0]
    return np.abs(np.fft.fft(windows, SPECTRUM)[:, : SPECTRUM // 2]).sum(axis=0)
