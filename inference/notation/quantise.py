"""Finds the simplest written rhythm that fits the played one."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from math import inf
from typing import NamedTuple

import numpy as np

from tabbot.inference.notation.grid import Grid

# Equal parts of a beat -> what it costs to write a beat that way, in nats. Simplest first.
SIMPLE = {1: 0.0, 2: 0.3, 4: 1.8, 3: 3.0, 6: 6.0, 8: 7.5, 12: 12.0, 24: 19.0}
SWUNG = {1: 0.0, 2: 0.3, 3: 1.8, 4: 3.5, 6: 6.0, 8: 8.5, 12: 12.0, 24: 19.0}
COMPOUND = {1: 0.0, 3: 0.3, 6: 2.2, 2: 4.0, 12: 8.0, 9: 9.0, 18: 14.0, 36: 21.0}
FREE = {1: 0.0, 4: 0.0, 8: 2.0, 24: 19.0}

SWUNG_EIGHTH = 0.64  # where in the beat it is played
TIMING_ERROR = 0.024  # seconds, to which a share of the beat is added
TIMING_ERROR_PER_BEAT = 0.015
EXACT = 0.01  # of a beat
LAG_MEMORY = 0.8  # a player who is behind the beat stays behind it for a few notes
HABIT = 0.2  # the share of beats in which a division must be used to count as usual
USUAL_COST = 1.5
UNUSUAL_SURCHARGE = 2.5
BEAM_WIDTH = 8
BEAM_COST = 9.0


class _Reading(NamedTuple):
    cost: float
    tick: int
    parts: int  # of the beat that holds the tick
    paid: float  # for dividing that beat
    lag: float  # in ticks
    previous: "_Reading | None"


def quantise(
    times: Sequence[float], grid: Grid, *, swing: bool, free_time: bool, exact: bool = False
) -> list[int]:
    """A written tick for each time, strictly rising, with each beat divided in one way only.

    Times that are `exact` come from a file, and are not simplified.
    """
    positions = grid.played_beats(times)
    periods = np.diff(grid.times)[np.minimum(positions.astype(int), len(grid.times) - 2)]
    spreads = (
        np.full(len(times), EXACT) if exact else TIMING_ERROR / periods + TIMING_ERROR_PER_BEAT
    )
    homes = grid.written[(positions + EXACT).astype(int)].tolist()
    ticks, first = [], 0
    # Each stretch in which a beat is one note value is read by itself.
    for beat_ticks, run in groupby(grid.bar_at(tick).beat_ticks for tick in homes):
        rows = slice(first, first := first + len(list(run)))
        played = (np.column_stack([positions[rows], spreads[rows]]) * beat_ticks).tolist()
        table = FREE if free_time else COMPOUND if beat_ticks % 9 == 0 else SIMPLE
        swung = swing and table is SIMPLE
        costs = {n: cost for n, cost in (SWUNG if swung else table).items() if beat_ticks % n == 0}
        late_eighth = (SWUNG_EIGHTH - 0.5) * beat_ticks if swung else 0.0
        readings = _cheapest(played, costs, beat_ticks, late_eighth)
        if not (free_time or exact):
            costs = _by_habit(costs, readings, beat_ticks)
            readings = _cheapest(played, costs, beat_ticks, late_eighth)
        ticks.append(grid.written_ticks(np.array([one.tick for one in readings]), beat_ticks))
    order = np.arange(len(times))
    return (np.maximum.accumulate(np.concatenate(ticks) - order) + order).tolist()


def _by_habit(
    costs: dict[int, float], readings: list[_Reading], beat_ticks: int
) -> dict[int, float]:
    """A take full of triplets makes them cheap; a lone sixteenth among eighths was a late one."""
    used = Counter({reading.tick // beat_ticks: reading.parts for reading in readings}.values())
    plainest = list(costs)[:2]
    learnt = {}
    for parts, cost in costs.items():
        habit = used[parts] / used.total() / HABIT
        dearer = cost + UNUSUAL_SURCHARGE * (1 - habit)
        learnt[parts] = (
            cost if parts in plainest else dearer if habit < 1 else min(cost, USUAL_COST)
        )
    return learnt


def _cheapest(
    played: list[list[float]], costs: dict[int, float], beat_ticks: int, late_eighth: float
) -> list[_Reading]:
    """A beam search over rows of played tick and likely error."""
    divisions = [
        (parts, cost, beat_ticks // parts, late_eighth if parts == 2 else 0.0)
        for parts, cost in costs.items()
    ]
    beam = [_Reading(0.0, -1, 1, 0.0, 0.0, None)]
    for tick, spread in played:
        beam = _extended(beam, tick, spread, divisions, beat_ticks)
    readings, reading = [], beam[0]
    while reading.previous is not None:
        readings.append(reading)
        reading = reading.previous
    return readings[::-1]


def _extended(
    beam: list[_Reading],
    played: float,
    spread: float,
    divisions: list[tuple[int, float, int, float]],
    beat_ticks: int,
) -> list[_Reading]:
    """The cheapest ways of writing one more note, cheapest first."""
    best: dict[tuple[int, int], _Reading] = {}
    limit = inf
    for reading in beam:
        so_far, last_tick, last_parts, paid, lag, _ = reading
        aim = played - lag
        next_beat = (last_tick // beat_ticks + 1) * beat_ticks
        for parts, price, step, delay in divisions:
            surcharge = price - paid if price > paid else 0.0  # `max` is a third of this loop
            if so_far + surcharge > limit:
                continue
            # A beat that is begun can be divided further, but not in another way.
            earliest = next_beat if parts % last_parts else last_tick + step
            nearest = round((aim - delay / 2) / step) * step
            tick = nearest if nearest > earliest else earliest
            on_beat = tick % beat_ticks == 0
            if on_beat and parts > 1:
                continue
            error = aim - tick - (0.0 if on_beat else delay)
            cost = so_far + (price if tick >= next_beat else surcharge) + (error / spread) ** 2 / 2
            if cost > limit or ((rival := best.get((tick, parts))) and rival.cost <= cost):
                continue
            late = max(-spread, min(spread, lag + error))
            new_lag = LAG_MEMORY * lag + (1 - LAG_MEMORY) * late
            best[tick, parts] = _Reading(cost, tick, parts, price, new_lag, reading)
            limit = min(limit, cost + BEAM_COST)
    kept = [reading for reading in best.values() if reading.cost <= limit]
    return sorted(kept, key=lambda reading: reading.cost)[:BEAM_WIDTH]
