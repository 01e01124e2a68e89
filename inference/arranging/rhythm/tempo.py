"""Proposes tempos from the times of the strokes alone, and chooses among them once they are judged.

The strokes show clearly which pulses they keep to, but not which of those a player counts.
"""

from itertools import pairwise

import numpy as np

from tabbot.inference.arranging.rhythm.paths import best_path, block_sums, turned

CANDIDATES = 5
COUNTED = (40, 225)  # beats a minute
EIGHTHS = (150, 390)  # in a metre such as 7/8
LEEWAY = 1.25  # the factor by which a player may stray from a given tempo
STEP = 0.01  # between the tempos tried, in their logarithm
BLOCK = 1.5  # seconds
TAPER = np.array([0.25, 0.75, 1, 0.75, 0.25], np.float32)  # over blocks
STEADY = 8.0  # seconds; a shorter take has one tempo
APART = 4  # steps between candidates
_MULTIPLES = np.rint(np.log([1, 2, 3, 4, 6]) / STEP).astype(int)

# In salience, of which a block of four even strokes a second has about 40.
DRIFT_COST = 3.0  # a step
JUMP_COST = 60.0
DRIFT_GAIN = 25.0  # over one tempo throughout
JUMP = 12  # steps; more than a player drifts in a block

# In the network's logit, summed over seconds.
NEW_TEMPO_COST = 20.0
NEW_FEEL_COST = 20.0  # a stroke
USUAL_TEMPO = 110.0  # the network overrates the extremes, which had few rivals in training
RARE_TEMPO_COST = 1.0  # times the square of the logarithm of a tempo's ratio to that
SAME_TEMPO = 0.08  # a smaller step in the logarithm is drift
LONGEST_STROKE = 1.0  # seconds that one speaks for
SILENCE = 4.0  # seconds
NEAR = 4.0  # seconds on each side of a new tempo, in which its first stroke is sought
AFTER_SILENCE = 0.2  # the share of NEW_TEMPO_COST which is left


def candidate_tempos(times: np.ndarray, given: float | None, *, in_eighths: bool) -> np.ndarray:
    """(candidates, strokes). Each follows the player's drift, and any may jump where that does."""
    limits = (given / LEEWAY, given * LEEWAY) if given else EIGHTHS if in_eighths else COUNTED
    tempos = np.arange(np.log(limits[0]), np.log(limits[1]), STEP)
    blocks = (times - times[0]) / BLOCK
    salience = _salience(times, blocks.astype(int), tempos, divided=not in_eighths)
    if given:
        salience *= 1 - 0.5 * ((tempos - np.log(given)) / np.log(LEEWAY)) ** 2
    ridge = _ridge(salience) if times[-1] - times[0] > STEADY else np.zeros(len(salience), int)
    edges = [0, *np.flatnonzero(np.abs(ridge[1:] - ridge[:-1]) > JUMP) + 1, len(ridge)]
    result = np.empty((1 if given or in_eighths else CANDIDATES, len(times)))
    for first, last in pairwise(edges):
        drift = ridge[first:last] - round(ridge[first:last].mean())
        along = np.arange(len(tempos)) + drift[:, None]
        pooled = salience[np.arange(first, last)[:, None], along.clip(0, len(tempos) - 1)]
        peaks = _peaks((pooled * (along >= 0) * (along < len(tempos))).sum(axis=0), len(result))
        inside = slice(*np.searchsorted(blocks, (first, last)))
        drifts = np.interp(blocks[inside], np.arange(first, last) + 0.5, drift)
        result[:, inside] = tempos[peaks, None] + STEP * drifts
    return np.exp(result)


def _salience(
    times: np.ndarray, blocks: np.ndarray, tempos: np.ndarray, *, divided: bool
) -> np.ndarray:
    """(blocks, tempos): how well the strokes around each block keep to the beat or its parts."""
    count, reach = blocks[-1] + 1, len(TAPER) // 2
    hertz = np.exp(tempos[0] + STEP * np.arange(len(tempos) + _MULTIPLES[-1])) / 60
    sums = block_sums(blocks + reach, turned(times[:, None] * hertz), count + 2 * reach)
    tapered = sum(weight * sums[at : at + count] for at, weight in enumerate(TAPER))
    power = np.abs(tapered) ** 2 / (
        np.convolve(np.bincount(blocks), TAPER**2)[reach:-reach, None] + 0.5
    )
    one, two, three, four, six = (power[:, at : at + len(tempos)] for at in _MULTIPLES)
    return one + np.maximum(two + four, three + six / 2) if divided else one


def _ridge(salience: np.ndarray) -> np.ndarray:
    """The most salient tempo of each block. Loose playing lures it about, so it must earn that."""
    steps = np.arange(salience.shape[1], dtype=np.float32)
    costs = np.minimum(DRIFT_COST * np.abs(steps[:, None] - steps), JUMP_COST)
    ridge = best_path(salience.astype(np.float32), lambda _: costs)
    followed = salience[np.arange(len(ridge)), ridge].sum() - costs[ridge[1:], ridge[:-1]].sum()
    return ridge if followed > salience.sum(axis=0).max() + DRIFT_GAIN else np.zeros_like(ridge)


def _peaks(values: np.ndarray, count: int) -> np.ndarray:
    """The indices of the highest, with the first again if there are too few."""
    around = values.take(
        np.arange(len(values))[:, None] + np.arange(-APART, APART + 1), mode="clip"
    )
    peaks = np.flatnonzero(values >= around.max(axis=1))
    return np.resize(peaks[np.argsort(-values[peaks])], count)


def steadiest_tempos(times: np.ndarray, tempos: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each stroke, the best candidate. It changes only where the player keeps to a new one."""
    gaps = np.append(times[1:] - times[:-1], LONGEST_STROKE)
    scores = scores - RARE_TEMPO_COST * np.log(tempos / USUAL_TEMPO) ** 2
    scores *= np.minimum(gaps, LONGEST_STROKE)
    if times[-1] - times[0] <= STEADY:
        return np.full(len(times), scores.sum(axis=1).argmax())
    opens = np.diff((times - times[0]) // BLOCK, prepend=-1) > 0
    firsts, logs = np.flatnonzero(opens), np.log(tempos.T)
    steps = np.abs(logs[firsts, :, None] - logs[firsts - 1, None, :])
    costs = NEW_TEMPO_COST * (steps > SAME_TEMPO)
    costs *= np.where(gaps[firsts - 1] > SILENCE, AFTER_SILENCE, 1)[:, None, None]
    # Half or double the main tempo is a change of feel, and is counted as before.
    octaves = (logs - np.median(logs[:, scores.sum(axis=1).argmax()])) / np.log(2)
    new_feel = (np.abs(octaves) > 0.5) & (np.abs(octaves - octaves.round()) < SAME_TEMPO)
    pooled = np.add.reduceat(scores.T - NEW_FEEL_COST * new_feel, firsts)
    played = logs[np.arange(len(times)), best_path(pooled, costs.__getitem__)[opens.cumsum() - 1]]
    for step in np.flatnonzero(np.abs(played[1:] - played[:-1]) > SAME_TEMPO):
        near = slice(*times.searchsorted(times[step : step + 2] + np.array([-NEAR, NEAR])))
        if gaps[near].max() < SILENCE:
            played[near] = _placed_step(times[near], played[near][0], played[near][-1])
    return np.abs(logs - played[:, None]).argmin(axis=1)


def _placed_step(times: np.ndarray, before: float, after: float) -> np.ndarray:
    """The log-tempo of each stroke, changing on the one that keeps them all on one grid.

    The network judges several bars at once, so it is unsure of the place by a few beats.
    """
    index = np.arange(len(times))
    logs = np.where(index < index[1:, None], before, after)
    beats = (np.diff(times) * np.exp(logs[:, :-1]) / 60).cumsum(axis=1)
    fits = np.abs(turned(beats[..., None] * np.arange(1, 5)).sum(axis=1) + 1) ** 2
    return logs[fits.sum(axis=1).argmax()]
