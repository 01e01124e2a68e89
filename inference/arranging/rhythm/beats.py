"""Finds the path of phase through a whole take that best fits the evidence.

The frames are spaced for the tempo to be near KNOWN_TEMPO, and a path gives each of them a position
in beats. The network's log-probability of the phase is kept as a few harmonics, so that any path
can be scored, and every steady one at once by an FFT.
"""

from collections.abc import Sequence

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.features import FRAME_RATE, KNOWN_TEMPO
from tabbot.inference.arranging.rhythm.network import Evidence
from tabbot.inference.arranging.rhythm.sequences import in_blocks
from tabbot.inference.music.performance import Pulse

HARMONICS = np.arange(1, 4)
FLOOR = 0.02
PULSE_WEIGHT = 10.0  # of a sure pulse, in frames' worth of log-probability
OPENING_WEIGHT = 20.0  # most takes start on a beat

BLOCK = 24  # frames over which the tempo holds still: two beats
STEPS = 32  # phases that a block can start on
ADVANCES = np.arange(48, 84)  # steps gained in a block; 64 is the known tempo
SPEEDS = ADVANCES / (STEPS * BLOCK)  # beats a frame

# What the player's liberties cost, in log-probability summed over frames.
STRAY_COST = 10.0  # a frame, times the square of the tempo's relative distance from the known one
BEND_COST = 12.0  # to gain one step more or less than in the block before
SLIP_COST = 12.0  # one step of phase
STUMBLE_COST = 240.0  # any phase; cheap in a silence
STEADY_BONUS = 0.2  # a frame; many takes are played to a click
SMOOTHING = 21  # frames


def track_beats(evidence: Evidence, pulses: Sequence[Pulse], first_stroke: float) -> np.ndarray:
    """The times of the beats."""
    turns = np.outer(np.arange(heads.PHASES) / heads.PHASES, HARMONICS)
    phases = evidence.log_probabilities(heads.PHASE, FLOOR)
    harmonics = phases @ np.exp(2j * np.pi * turns) * (2 / heads.PHASES)
    # The audio holds what the notes do not: accents, a metronome, drums.
    cues = [(pulse.time, PULSE_WEIGHT * pulse.beat**2) for pulse in pulses]
    _add_cues(harmonics, evidence, np.array([*cues, (first_stroke, OPENING_WEIGHT)]))
    path, steady_score = _steady_path(harmonics)
    drifting, drifting_score = _drifting_path(harmonics, evidence.active)
    if drifting_score > steady_score + STEADY_BONUS * evidence.active.sum():
        path = _refined(drifting, harmonics[:, 0])
    return np.interp(np.arange(np.ceil(path[0]), path[-1]), path, evidence.times)


def _add_cues(harmonics: np.ndarray, evidence: Evidence, cues: np.ndarray) -> None:
    """Rewards a beat at each cue, a row of time and weight."""
    places = np.interp(cues[:, 0], evidence.times, np.arange(len(harmonics)))
    nearest = places.round().astype(int)
    turns = np.outer((nearest - places) * KNOWN_TEMPO / 60 / FRAME_RATE, HARMONICS)
    weights = cues[:, 1] * evidence.active[nearest]
    np.add.at(harmonics, nearest, weights[:, None] * np.exp(2j * np.pi * turns))


def _stray_cost(speeds: np.ndarray) -> np.ndarray:
    return STRAY_COST * np.log(speeds * FRAME_RATE * 60 / KNOWN_TEMPO) ** 2


def _steady_path(harmonics: np.ndarray) -> tuple[np.ndarray, float]:
    frames = len(harmonics)
    size = 16 << frames.bit_length()
    bins = np.arange(int(SPEEDS[0] * size), int(SPEEDS[-1] * size))
    spectrum = np.fft.fft(harmonics[:, 0], size)[bins]
    costs = frames * _stray_cost(bins / size)
    best = np.argmax(np.abs(spectrum) - costs)
    path = np.arange(frames) * bins[best] / size + np.angle(spectrum[best]) / (2 * np.pi)
    fit = (harmonics * np.exp(-2j * np.pi * np.outer(path, HARMONICS))).real.sum()
    return path, float(fit - costs[best])


def _block_scores(harmonics: np.ndarray) -> np.ndarray:
    """(blocks, speeds, starting phases): how well each block fits each straight path."""
    within = np.exp(-2j * np.pi * HARMONICS[:, None, None] * np.outer(np.arange(BLOCK), SPEEDS))
    sums = (in_blocks(harmonics, BLOCK).transpose(2, 0, 1) @ within).transpose(1, 2, 0)
    starts = np.exp(-2j * np.pi * np.outer(HARMONICS, np.arange(STEPS) / STEPS))
    return ((sums @ starts).real - BLOCK * _stray_cost(SPEEDS)[:, None]).astype(np.float32)


def _drifting_path(harmonics: np.ndarray, active: np.ndarray) -> tuple[np.ndarray, float]:
    """Viterbi over blocks."""
    scores = _block_scores(harmonics)
    busy = in_blocks(active[:, None], BLOCK).mean(axis=(1, 2))
    stumbles = (STUMBLE_COST * (0.15 + 0.85 * busy)).tolist()
    rows = np.arange(len(ADVANCES))[:, None]
    # For each state, the one that leads straight to it; with a column more on each side for slips.
    sources = rows * STEPS + (np.arange(-1, STEPS + 1) - ADVANCES[:, None]) % STEPS
    effort = (BEND_COST * rows).astype(np.float32)
    for block in range(1, len(scores)):
        arrived = scores[block - 1].take(sources)
        best = np.maximum(arrived[:, 1:-1], np.maximum(arrived[:, :-2], arrived[:, 2:]) - SLIP_COST)
        best = np.maximum(best, arrived.max(axis=1, keepdims=True) - stumbles[block])
        faster = np.maximum.accumulate(best + effort) - effort
        slower = np.maximum.accumulate((best - effort)[::-1])[::-1] + effort
        scores[block] += np.maximum(faster, slower)

    states = [divmod(int(scores[-1].argmax()), STEPS)]
    for block in range(len(scores) - 1, 0, -1):
        row, phase = states[-1]
        cost = np.full(scores[0].shape, stumbles[block])
        cost.flat[sources[:, phase : phase + 3]] = np.minimum(
            (SLIP_COST, 0, SLIP_COST), stumbles[block]
        )
        cost += np.abs(effort - effort[row])
        states.append(divmod(int((scores[block - 1] - cost).argmax()), STEPS))
    return _unwrapped(np.array(states[::-1]), len(harmonics)), float(scores[-1].max())


def _unwrapped(states: np.ndarray, frames: int) -> np.ndarray:
    """A path through the middles of the blocks. A stumble is more often a wait than a rush."""
    advances = ADVANCES[states[:, 0]]
    middles = (states[:, 1] + advances / 2) / STEPS
    expected = (advances[:-1] + advances[1:]) / (2 * STEPS)
    gained = expected + (np.diff(middles) - expected + 0.65) % 1 - 0.65
    ends = advances[[0, -1]] / STEPS
    path = middles[0] - ends[0] + np.cumsum([0, ends[0], *gained, ends[1]])
    return np.interp(np.arange(frames), (np.arange(len(path)) - 0.5) * BLOCK, path)


def _refined(path: np.ndarray, fundamental: np.ndarray) -> np.ndarray:
    """Follows the player more closely than whole blocks and steps can."""
    pull = fundamental * np.exp(-2j * np.pi * path)
    smooth = np.convolve(pull, np.hanning(SMOOTHING))[SMOOTHING // 2 :][: len(path)]
    moved = path + np.arctan2(smooth.imag, np.abs(smooth) + 1) / (2 * np.pi)
    return moved[0] + np.cumsum(np.append(0, np.maximum(np.diff(moved), np.diff(path) / 4)))
