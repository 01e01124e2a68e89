"""A player's own pulse: the smoothest map from written time to played time that fits."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

_REACHES = (40.0, 12.0, 6.0)  # played seconds either way over which the tempo holds
_WORTH_BENDING = 0.72  # a shorter reach must cut the typical error to this share
_PRECISION = 0.008  # seconds; onsets are no surer than this
_OUTLIER = 5  # typical errors
_ROUNDS = 4
_BREAK = 0.22  # seconds by which the pulse must move, and stay moved, to be counted afresh
_WITNESSES = 3  # onsets either side of a break
_TEMPO_TRUST = 0.03  # squared written seconds that the overall pace counts for in a short phrase


@dataclass(frozen=True, slots=True)
class TempoCurve:
    late: np.ndarray  # seconds by which each onset is behind the pulse
    paused: np.ndarray  # seconds by which the pulse stopped before each onset; negative: cut short
    pace: float  # seconds played for a second written


def fit_tempo_curve(written: np.ndarray, played: np.ndarray) -> TempoCurve:
    """Of two or more onsets, in order. The pulse bends slowly, and restarts after a pause."""
    count = len(written)
    step = min(max(count // 4, 1), 4)
    paces = (played[step:] - played[:-step]) / np.maximum(written[step:] - written[:-step], 1e-3)
    pace = _median(paces)
    paused = _breaks(played - pace * written)
    phrases = [slice(*ends) for ends in pairwise([0, *np.flatnonzero(paused), count])]
    late = np.concatenate([_errors(written[p], played[p], pace) for p in phrases])
    pulse = played - late
    took, due = (sum(t[p][-1] - t[p][0] for p in phrases) for t in (pulse, written))
    return TempoCurve(late, paused, float(took / due) if min(took, due) > 0 else pace)


def _breaks(offsets: np.ndarray) -> np.ndarray:
    """Steps in the offsets that last. One late note is followed by one that is back in place."""
    steps = np.diff(offsets, prepend=offsets[0])
    least = max(_BREAK, 3.5 * _median(np.abs(steps)))
    breaks = np.zeros(len(offsets))
    for index in np.flatnonzero(np.abs(steps) > least):
        before = offsets[max(index - _WITNESSES, 0) : index]
        lasting = _median(offsets[index : index + _WITNESSES]) - _median(before)
        if abs(steps[index]) > 3 * least or lasting * np.sign(steps[index]) > least:
            breaks[index] = steps[index]
    return breaks


def _errors(written: np.ndarray, played: np.ndarray, pace: float) -> np.ndarray:
    """Robust local regression (LOWESS), over as long a reach as fits."""
    offsets = played - pace * written
    weights, best = np.ones(len(written)), None
    for reach in _REACHES:
        for _ in range(_ROUNDS):
            errors = offsets - _local_lines(written, offsets, weights, reach / max(pace, 1e-3))
            typical = max(_median(np.abs(errors)), _PRECISION)
            weights = np.maximum(1 - (errors / (_OUTLIER * typical)) ** 2, 0.01) ** 2
        if best is None or typical < _WORTH_BENDING * best[0]:
            best = typical, errors
        if best[0] * _WORTH_BENDING <= _PRECISION or played[-1] - played[0] < _REACHES[-1]:
            break
    assert best is not None
    return best[1]


def _local_lines(x: np.ndarray, y: np.ndarray, weights: np.ndarray, reach: float) -> np.ndarray:
    """At each x, the line through the points within reach, weighted by a parabola of distance."""
    x = x - x[0]
    first, stop = np.searchsorted(x, x - reach), np.searchsorted(x, x + reach, "right")
    powers = x ** np.arange(5)[:, None]
    sums = np.zeros((9, len(x) + 1))
    np.cumsum(np.vstack([powers * weights, powers[:4] * weights * y]), axis=1, out=sums[:, 1:])
    near = sums[:, stop] - sums[:, first]
    # The parabola is a polynomial in x, so running sums give every window in linear time.
    tapered = (reach**2 - x * x) * near[:-2] + 2 * x * near[1:-1] - near[2:]
    total = tapered[0] / reach**2
    mean_x, mean_xx, mean_y, mean_xy = tapered[[1, 2, 5, 6]] / tapered[0]
    slope = (mean_xy - mean_x * mean_y) / (mean_xx - mean_x**2 + _TEMPO_TRUST / total)
    return mean_y + slope * (x - mean_x)


def _median(values: np.ndarray) -> float:
    """NumPy's takes ten times as long on a phrase."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
