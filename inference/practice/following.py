"""Score following: which written event each played one is.

A Viterbi search over the written events, as in Nakamura, Nakamura and Sagayama's follower for
performances with errors, repeats and skips. It runs on pitch alone, and then again with the tempo
that this finds, since only time tells one of several equal strums from the next.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tabbot.inference.practice.events import Events, run_likeness

# Costs, as minus the logarithm of a probability:
_WRONG = 3.5  # an event with nothing of the written one in it
_EXTRA = 3.0  # also before or after the piece
_SKIPS = np.array([0, 2.8, 5.0, 7.0])  # leaving out none to three events
_JUMP = 5.0
_JUMP_A_DOUBLING = 0.35  # of its distance in events
_JUMP_FORWARD = 1.0
_MID_BAR = 1.5  # for leaving a bar before its end, and for entering after its start
_LOOP = 2.0  # from the end to the start
_PART_ONLY = 5.5  # for not starting at the start, and for not ending at the end
_IN_TIME = -1.0  # so that a wrong note in its place is likelier than an extra one
_MOST_FOR_TIMING = 3.5

_TIMING_SLACK, _TIMING_SHARE = 0.04, 0.12  # of a gap between events: seconds, and of its length
_TEMPO_REACH = 12  # events either way
ALIKE = 0.55  # the likeness from which two events are taken for the same

_BLOCK = 64  # played events that share one band of written ones
_BAND = 96  # written events either side of a likely place
_RUN = 8  # events by which a place is recognised

_KEY_RUN, _KEY_SAMPLE, _KEYS_TRIED, _PLAINLY_IN_KEY = 4, 96, 3, 0.85
_TRANSPOSING = 5.0  # the cost that another key must save


@dataclass(frozen=True, slots=True)
class Attempt:
    """A stretch played without a jump. Each array has one entry a pair of events, in order."""

    played: np.ndarray
    written: np.ndarray
    likeness: np.ndarray


def follow(
    take: Events, reference: Events, bars: np.ndarray, *, timed: bool
) -> tuple[list[Attempt], float]:
    """The attempts in the order played, and their cost. `bars` numbers each written event's bar."""
    attempts, cost = _Search(take, reference, bars, None).run()
    if timed and (paces := _paces(take, reference, attempts)) is not None:
        in_time, cost_in_time = _Search(take, reference, bars, paces).run()
        if cost_in_time < cost:  # a beginner's rhythm may say nothing of where they are
            return in_time, cost_in_time
    return attempts, cost


def resemblance(take: Events, attempts: list[Attempt], cost: float, shift: int) -> float:
    """How much better the piece explains the take than chance does: about 1 for a clean one."""
    played = take.weights[attempts[0].played[0] : attempts[-1].played[-1] + 1].sum()
    written = sum(attempt.written[-1] - attempt.written[0] + 1 for attempt in attempts)
    cost += _TRANSPOSING * (shift != 0)
    return float((take.weights.sum() - cost / _EXTRA) / max(played, written))


def find_transposition(take: Events, reference: Events, bars: np.ndarray, shifts: range) -> int:
    """Semitones by which the take is higher."""
    first = max(len(take) - _KEY_SAMPLE, 0) // 2
    sample = take.sliced(slice(first, first + _KEY_SAMPLE))
    length = min(_KEY_RUN, len(sample), len(reference))

    def fit(shift: int) -> float:
        return run_likeness(sample.transposed(-shift), reference, length).max(axis=1).mean()

    def cost(shift: int) -> float:
        found = follow(sample.transposed(-shift), reference, bars, timed=False)[1]
        return found + _TRANSPOSING * (shift != 0)

    if fit(0) >= _PLAINLY_IN_KEY and cost(0) < _EXTRA * sample.weights.sum() / 4 + 2 * _PART_ONLY:
        return 0
    return min(dict.fromkeys([0, *sorted(shifts, key=fit)[-_KEYS_TRIED:]]), key=cost)


def _paces(take: Events, reference: Events, attempts: list[Attempt]) -> np.ndarray | None:
    """Seconds played for a second written, around each played event."""
    places, paces = [], []
    for attempt in attempts:
        played, written = (a[attempt.likeness > ALIKE] for a in (attempt.played, attempt.written))
        step = min(3, max(len(played) // 3, 1))  # over several events, so that errors cancel
        took = take.times[played[step:]] - take.times[played[:-step]]
        due = reference.times[written[step:]] - reference.times[written[:-step]]
        places.append(played[step:])
        paces.append(took / np.maximum(due, 1e-3))
    if not sum(map(len, paces)):
        return None
    padded = np.pad(np.concatenate(paces), _TEMPO_REACH, "symmetric")
    around = np.lib.stride_tricks.sliding_window_view(padded, 2 * _TEMPO_REACH + 1)
    return np.interp(np.arange(len(take)), np.concatenate(places), np.median(around, axis=1))


class _Search:
    """A state is the written event last played. Each row offers every state these ways in."""

    EXTRA, JUMP, START = range(len(_SKIPS), len(_SKIPS) + 3)

    def __init__(
        self, take: Events, reference: Events, bars: np.ndarray, paces: np.ndarray | None
    ) -> None:
        self.take, self.reference, self.paces = take, reference, paces
        count = len(reference)
        self.entering = _MID_BAR * (np.diff(bars, prepend=np.inf) == 0)
        self.leaving = _MID_BAR * (np.diff(bars, append=np.inf) == 0)
        distances = np.arange(-count, count)
        self.jumps = _JUMP + _JUMP_A_DOUBLING * np.log2(1 + np.abs(distances))
        self.jumps += _JUMP_FORWARD * (distances > 0)
        self.jumps[1] = _LOOP
        # Of places that fit equally, as in a riff that repeats, the earliest is meant.
        self.starting = _PART_ONLY + self.entering / 2 + 1e-4 * np.arange(count)
        self.starting[0] = 0
        self.ending = np.append(np.full(count - 1, _PART_ONLY), 0)
        self.idle = np.concatenate([[0], np.cumsum(_EXTRA * take.weights)])
        # Both have spare entries at the end, which stand for the states before the first.
        self.costs = np.full(count + len(_SKIPS), np.inf)
        self.struck_at = np.zeros(count + len(_SKIPS))
        self.rows: list[tuple[np.ndarray, np.ndarray, int]] = []  # states, ways in, jumped from
        self.best = (np.inf, 0, 0)  # of the paths that have ended: cost, row, state

    def run(self) -> tuple[list[Attempt], float]:
        for first in range(0, len(self.take), _BLOCK):
            self._advance(first, self.take.sliced(slice(first, first + _BLOCK)))
        return self._traced(*self.best[1:]), self.best[0]

    def _band(self, block: Events) -> np.ndarray:
        """The states worth searching: near where the player is, or where the block sounds like."""
        count = len(self.reference)
        if count <= 4 * _BAND:
            return np.arange(count)
        here = int(self.costs.argmin())
        places, length = [here + _BLOCK // 2], min(_RUN, len(block))
        distance = 0.05 * np.abs(np.arange(count - length + 1) - here) / count
        for first in {0, (len(block) - length) // 2, len(block) - length}:
            runs = run_likeness(block.sliced(slice(first, first + length)), self.reference, length)
            places.append(int((runs[0] - distance).argmax()))
        return np.unique(np.add.outer(places, np.arange(-_BAND, _BAND)).clip(0, count - 1))

    def _advance(self, first: int, block: Events) -> None:
        states, count, steps = self._band(block), len(self.reference), len(_SKIPS)
        self.costs[np.setdiff1d(np.arange(count), states, assume_unique=True)] = np.inf
        sources = states - np.arange(1, steps + 1)[:, None]  # (steps, states)
        gaps = self.reference.times[states] - self.reference.times[sources.clip(0)]
        unlike = _WRONG * (1 - block.profiles @ self.reference.profiles[states].T)
        leaving, entering, starting, ending = (
            costs[states] for costs in (self.leaving, self.entering, self.starting, self.ending)
        )
        offers = np.zeros((self.START + 1, len(states)))
        for row, (time, weight) in enumerate(zip(block.times, block.weights, strict=True), first):
            before = self.costs[states]
            offers[:steps] = self.costs[sources] + _SKIPS[:, None]
            if self.paces is not None:
                due = self.paces[row] * gaps
                off = (time - self.struck_at[sources] - due) / (_TIMING_SLACK + _TIMING_SHARE * due)
                offers[:steps] += _IN_TIME + np.minimum(np.log1p(off * off), _MOST_FOR_TIMING)
            origin = (before + leaving).argmin()
            jumps = self.jumps[states + count - states[origin]] + entering
            offers[self.JUMP] = before[origin] + leaving[origin] + jumps
            offers[self.START] = self.idle[row] + starting
            offers += unlike[row - first]
            offers[self.EXTRA] = before + _EXTRA * weight
            ways = offers.argmin(axis=0).astype(np.int8)
            self.costs[states] = after = offers.min(axis=0)
            self.struck_at[states[ways != self.EXTRA]] = time
            self.rows.append((states, ways, states[origin]))
            last = (after + ending).argmin()
            total = after[last] + ending[last] + self.idle[-1] - self.idle[row + 1]
            self.best = min(self.best, (total, row, states[last]))

    def _traced(self, last_row: int, state: int) -> list[Attempt]:
        pairs = []
        for row in range(last_row, -1, -1):
            states, ways, origin = self.rows[row]
            way = int(ways[np.searchsorted(states, state)])
            if way == self.EXTRA:
                continue
            pairs.append((row, state, way >= self.JUMP))
            if way == self.START:
                break
            state = origin if way == self.JUMP else state - way - 1
        played, written, opens = np.array(pairs[::-1]).T
        likeness = (self.take.profiles[played] * self.reference.profiles[written]).sum(axis=1)
        return [
            Attempt(played[first:stop], written[first:stop], likeness[first:stop])
            for first, stop in pairwise([*np.flatnonzero(opens), len(pairs)])
        ]
