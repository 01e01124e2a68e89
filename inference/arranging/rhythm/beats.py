"""Finds the beats that best fit where the network places each stroke within its beat.

A clock runs at the tempo that was read, and the beat leads or lags it by a changing amount. Each
stroke's log-probability of its phase is kept as a few harmonics, so that any lead can be scored,
and every steady one at once by an FFT.
"""

from collections.abc import Sequence

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.network import Reading
from tabbot.inference.arranging.rhythm.paths import block_sums, turned
from tabbot.inference.music.performance import Pulse

HARMONICS = np.arange(1, 5)
# Neighbouring strokes share their doubt about beat and off-beat, but each is timed on its own.
TRUST = np.array([0.5, 1, 1, 1])
FLOOR = 0.01
PULSE_WEIGHT = 3.0  # of a sure pulse, in log-probability
OPENING_WEIGHT = 1.0  # most takes start on a beat

BLOCK = 2  # beats over which the tempo holds still
STEPS = 32  # leads that a block can have
GAINS = np.arange(-8, 9)  # steps gained on the clock in a block
STEADY_REACH = 0.03  # how far a steady tempo may be from the one read
FEWEST_BLOCKS = 6  # that can show a drift

# What the player's liberties cost, in log-probability.
STRAY_COST = 0.05  # a block, times the square of its gain
BEND_COST = 0.6  # to gain one step more or less than in the block before
SLIP_COST = 1.0  # one step of lead
STUMBLE_COST = 15.0  # any lead; cheap in a silence
STEADY_BONUS = 0.2  # a stroke; many takes are played to a click
STIFFNESS = 200.0  # against leaving the path of the blocks

_TO_HARMONICS = (
    turned(np.outer(np.arange(heads.PHASES) / heads.PHASES, HARMONICS)) * 2 / heads.PHASES
)
_TO_LEADS = turned(-np.outer(HARMONICS, np.arange(STEPS) / STEPS))


def track_beats(reading: Reading, pulses: Sequence[Pulse], start: float, end: float) -> np.ndarray:
    """The times of the beats between `start` and `end`, which take in all the strokes."""
    strokes = reading.times
    # The audio holds what the notes do not: accents, a metronome, drums.
    heard = [(p.time, PULSE_WEIGHT * p.beat**2) for p in pulses if start < p.time < strokes[-1]]
    cue_times, weights = np.array([*heard, (strokes[0], OPENING_WEIGHT)]).T
    phases = np.log(reading.places.sum(axis=1) + FLOOR) @ _TO_HARMONICS * TRUST
    times = np.concatenate([strokes, cue_times])
    order = times.argsort()
    times, harmonics = (
        times[order],
        np.concatenate([phases, weights[:, None] * np.ones(len(HARMONICS))])[order],
    )

    usual = np.sort(reading.tempos)[len(strokes) // 2] / 60
    first, last, steady_score = _steady_line(
        (times - start) * usual, harmonics, (end - start) * usual
    )
    knots, places = np.array([start, end]), np.array([first, last])
    if last - first > FEWEST_BLOCKS * BLOCK:
        marks = np.concatenate([[start], strokes, [end]])
        clock = np.append(
            0, np.cumsum(np.diff(marks) * np.append(reading.tempos[0], reading.tempos) / 60)
        )
        at = np.interp(times, marks, clock)
        middles, leads, score = _drifting_leads(at, harmonics, clock[-1])
        if score > steady_score + STEADY_BONUS * len(strokes):
            ticks = np.append(np.arange(0, clock[-1], 0.5), clock[-1])
            leads = _refined(at, harmonics, ticks, np.interp(ticks, middles, leads))
            knots, places = np.interp(ticks, clock, marks), ticks + leads
    return np.interp(np.arange(np.ceil(places[0]), places[-1]), places, knots)


def _against(clock: np.ndarray, harmonics: np.ndarray) -> np.ndarray:
    """The harmonics of the lead over the clock, from those of the phase."""
    return harmonics * turned(-clock[:, None] * HARMONICS)


def _steady_line(
    clock: np.ndarray, harmonics: np.ndarray, end: float
) -> tuple[float, float, float]:
    """The places in beats where the clock is 0 and `end`, and the score."""
    beats = clock.astype(int)
    size = 32 << int(beats[-1]).bit_length()
    spectra = np.fft.fft(block_sums(beats, _against(clock, harmonics), beats[-1] + 1), size, axis=0)
    bins = np.arange(-int(STEADY_REACH * size), int(STEADY_REACH * size) + 1)
    scores = (spectra[bins[:, None] * HARMONICS, HARMONICS - 1] @ _TO_LEADS).real
    row, step = divmod(int(scores.argmax()), STEPS)
    gain = bins[row] / size
    lead = step / STEPS - gain / 2
    return lead, lead + end * (1 + gain), float(scores[row, step])


def _drifting_leads(
    clock: np.ndarray, harmonics: np.ndarray, end: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Viterbi over blocks: the clock in the middle of each, the lead there, and the score."""
    within, blocks = np.modf(clock / BLOCK)
    count = int(end / BLOCK) + 1
    bent = turned(-np.outer(within, GAINS / STEPS)[..., None] * HARMONICS)
    sums = block_sums(blocks, _against(clock, harmonics)[:, None] * bent, count)
    scores = ((sums @ _TO_LEADS).real - STRAY_COST * GAINS[:, None] ** 2).astype(np.float32)
    busy = np.convolve(np.bincount(blocks.astype(int), minlength=count), np.ones(3))[:count] > 0
    stumbles = (STUMBLE_COST * (0.15 + 0.85 * busy)).tolist()
    rows = np.arange(len(GAINS))[:, None]
    # For each state, the one that leads straight to it; with a column more on each side for slips.
    sources = rows * STEPS + (np.arange(-1, STEPS + 1) - GAINS[:, None]) % STEPS
    effort = (BEND_COST * rows).astype(np.float32)
    for block in range(1, count):
        arrived = scores[block - 1].take(sources)
        best = np.maximum(arrived[:, 1:-1], np.maximum(arrived[:, :-2], arrived[:, 2:]) - SLIP_COST)
        best = np.maximum(best, arrived.max(axis=1, keepdims=True) - stumbles[block])
        faster = np.maximum.accumulate(best + effort) - effort
        slower = np.maximum.accumulate((best - effort)[::-1])[::-1] + effort
        scores[block] += np.maximum(faster, slower)

    states = [divmod(int(scores[-1].argmax()), STEPS)]
    for block in range(count - 1, 0, -1):
        row, step = states[-1]
        cost = np.full(scores[0].shape, stumbles[block])
        cost.flat[sources[:, step : step + 3]] = (SLIP_COST, 0, SLIP_COST)
        cost += np.abs(effort - effort[row])
        states.append(divmod(int((scores[block - 1] - cost).argmax()), STEPS))
    leads = _unwrapped(np.array(states[::-1]))
    return (np.arange(count) + 0.5) * BLOCK, leads, float(scores[-1].max())


def _unwrapped(states: np.ndarray) -> np.ndarray:
    """The lead in the middle of each block. A stumble is more often a wait than a rush."""
    gains = GAINS[states[:, 0]] / STEPS
    middles = states[:, 1] / STEPS + gains / 2
    expected = (gains[:-1] + gains[1:]) / 2
    return np.cumsum([middles[0], *expected + (np.diff(middles) - expected + 0.65) % 1 - 0.65])


def _refined(
    clock: np.ndarray, harmonics: np.ndarray, ticks: np.ndarray, leads: np.ndarray
) -> np.ndarray:
    """Follows the player more closely than whole blocks and steps can, by one of Newton's steps."""
    fits = _against(clock + np.interp(clock, ticks, leads), harmonics)
    slope, curve = fits.imag @ (2 * np.pi * HARMONICS), np.abs(fits) @ (2 * np.pi * HARMONICS) ** 2
    nearest = np.rint(clock * 2).astype(int)
    slope, curve = (
        np.convolve(np.bincount(nearest, one, len(ticks)), (0.25, 0.75, 1, 0.75, 0.25))[
            2 : len(ticks) + 2
        ]
        for one in (slope, curve)
    )
    return leads + slope / (curve + STIFFNESS)
