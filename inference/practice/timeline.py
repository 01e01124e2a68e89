"""From the attempts to one place in the take for each written event."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tabbot.inference.music.tempo_curve import fit_tempo_curve
from tabbot.inference.practice.comparison import Stumble
from tabbot.inference.practice.events import Events
from tabbot.inference.practice.following import ALIKE, Attempt

_EDGE = 3  # events; a take that comes this near an end of the piece was meant to reach it
_LONGEST_SKIP = 4  # bars; a player who leaps further is practising another passage
_NOODLING = 0.15  # less alike than the try before it
_PAUSE = 0.35  # seconds
_FEWEST_FOR_TIMING = 4  # events


@dataclass(frozen=True, slots=True)
class Stretch:
    """Written events that are judged by one attempt. Each array has one entry for each."""

    events: range
    times: np.ndarray  # when each was played, or should have been
    paired: np.ndarray  # the played event, or -1
    pace: float  # seconds played for a second written
    span: tuple[float, float]  # the seconds of the take that belong to the attempt


@dataclass(frozen=True, slots=True)
class Timeline:
    stretches: tuple[Stretch, ...]  # in written order
    skipped: tuple[int, ...]  # written events in bars that were jumped over
    stumbles: tuple[Stumble, ...]


@dataclass(frozen=True, slots=True)
class Timing:
    late: dict[int, float]  # by written event
    pauses: tuple[int, ...]  # the written events that were waited for
    pace: float | None


def lay_out(attempts: list[Attempt], take: Events, reference: Events, bars: np.ndarray) -> Timeline:
    """The last attempt at an event is the one that counts."""
    attempts = _without_noodling(attempts, len(reference))
    owners = np.full(len(reference), -1)
    for index, attempt in enumerate(attempts):
        owners[attempt.written[0] : attempt.written[-1] + 1] = index
    skipped = _fill_gaps(owners, bars)
    ends = np.flatnonzero(np.diff(owners, prepend=-2, append=-2))
    stretches = tuple(
        _stretch(range(first, stop), attempts, owners[first], take, reference)
        for first, stop in pairwise(ends.tolist())
        if owners[first] >= 0
    )
    restarts = [
        Stumble(Stumble.Kind.RESTART, int(bars[after.written[0]]))
        for before, after in pairwise(attempts)
        if after.written[0] <= before.written[-1] < len(reference) - _EDGE
    ]
    return Timeline(stretches, tuple(skipped), tuple(restarts))


def time_events(timeline: Timeline, onsets: dict[int, tuple[float, float]]) -> Timing:
    """`onsets` has the written and played seconds of the events that were played."""
    late: dict[int, float] = {}
    pauses, paces, lengths = [], [], []
    for stretch in timeline.stretches:
        events = [event for event in stretch.events if event in onsets]
        if len(events) < _FEWEST_FOR_TIMING:
            continue
        written, played = np.array([onsets[event] for event in events]).T
        curve = fit_tempo_curve(np.maximum.accumulate(written), played)
        late |= dict(zip(events, curve.late.tolist(), strict=True))
        pauses += np.compress(curve.paused > _PAUSE, events).tolist()
        paces.append(curve.pace)
        lengths.append(len(events))
    return Timing(late, tuple(pauses), float(np.average(paces, weights=lengths)) if paces else None)


def _without_noodling(attempts: list[Attempt], count: int) -> list[Attempt]:
    """After the end, something only roughly like the piece is not another try at it."""
    for index, attempt in enumerate(attempts[:-1]):
        if attempt.written[-1] >= count - 1 - _EDGE:
            least = _quality(attempt) - _NOODLING
            return attempts[: index + 1] + [a for a in attempts[index + 1 :] if _quality(a) > least]
    return attempts


def _quality(attempt: Attempt) -> float:
    spans = (events[-1] - events[0] + 1 for events in (attempt.played, attempt.written))
    return attempt.likeness.sum() / max(spans)


def _fill_gaps(owners: np.ndarray, bars: np.ndarray) -> list[int]:
    """Gives attempts the unpaired events at their ends, and returns those that were jumped over."""
    owned = np.flatnonzero(owners >= 0)
    if owned[0] <= _EDGE:
        owners[: owned[0]] = owners[owned[0]]
    if len(owners) - 1 - owned[-1] <= _EDGE:
        owners[owned[-1] :] = owners[owned[-1]]
    skipped = []
    for index in np.flatnonzero(np.diff(owned) > 1):
        before, after = owned[index : index + 2]
        if bars[after] - bars[before] > _LONGEST_SKIP + 1:
            continue
        for event in range(before + 1, after):
            nearer, further = sorted((before, after), key=lambda end: abs(end - event))
            if ends := [end for end in (nearer, further) if bars[end] == bars[event]]:
                owners[event] = owners[ends[0]]
            else:
                skipped.append(event)
    return skipped


def _stretch(
    events: range, attempts: list[Attempt], index: int, take: Events, reference: Events
) -> Stretch:
    attempt = attempts[index]
    sure = attempt.likeness > ALIKE
    anchors = sure if sure.sum() > 1 else np.ones_like(sure)
    written, played = reference.times[attempt.written], take.times[attempt.played]
    paces = np.diff(played[anchors]) / np.maximum(np.diff(written[anchors]), 1e-3)
    pace = float(np.median(paces)) if len(paces) else 1.0
    wanted = reference.times[events]
    times = pace * wanted + np.interp(wanted, written, played - pace * written)
    paired = np.full(len(reference), -1)
    paired[attempt.written] = attempt.played
    # Halfway to the attempts either side, so that a false start lends no notes to the real one.
    start, end = -np.inf, np.inf
    if index:
        start = (take.times[attempts[index - 1].played[-1]] + played[0]) / 2
    if index + 1 < len(attempts):
        end = (take.times[attempts[index + 1].played[0]] + played[-1]) / 2
    return Stretch(events, times, paired[events], pace, (start, end))
