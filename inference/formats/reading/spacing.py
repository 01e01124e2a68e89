"""Where in its bar each column of a text tab falls, in quarter notes."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

_SIMPLE = (1, 2, 4, 3, 6, 8, 12, 24)
_COMPOUND = (1, 3, 6, 2, 12, 9, 18, 36)
_ROUNDING = 0.6  # columns by which a fret may miss its exact place


def by_ruler(columns: Sequence[int], beats: Sequence[int], beat: float) -> list[float]:
    """`beats` has the column of each beat, and then where the next would stand."""
    inside: dict[int, list[int]] = {}
    for column in columns:
        index = min(max(bisect_right(beats, column) - 1, 0), len(beats) - 2)
        inside.setdefault(index, []).append(max(column - beats[index], 0))
    places = []
    for index, offsets in inside.items():
        width = max(beats[index + 1] - beats[index], offsets[-1] + 1)
        divisions = _COMPOUND if beat == 1.5 else _SIMPLE
        # A plain division that fits exactly comes before a plainer one that nearly does.
        exact = [parts for parts in divisions[:4] if not any(o * parts % width for o in offsets)]
        for parts in (*exact, *divisions, width):
            steps = [round(offset * parts / width) for offset in offsets]
            errors = (abs(s * width / parts - o) for s, o in zip(steps, offsets, strict=True))
            if _rising([*steps, parts]) and max(errors) <= _ROUNDING:
                break
        places += [(index + step / parts) * beat for step in steps]
    return places


def within_bar(columns: Sequence[int], end: int, length: float) -> list[float]:
    """From the first column, in proportion, on the coarsest grid that keeps them apart."""
    if not columns:
        return []
    # The last note lasts at least as long as a usual one, though the bar line may crowd it.
    usual = median(b - a for a, b in pairwise(columns)) if len(columns) > 1 else 1
    width = max(end, columns[-1] + usual) - columns[0]
    step = 1.0 if length % 1 == 0 and len(columns) <= length else 0.5
    while len(columns) * step > length:
        step /= 2
    count = int(length / step)
    steps: list[int] = []
    for index, column in enumerate(columns):
        aim = round((column - columns[0]) / width * count)
        steps.append(min(max(aim, steps[-1] + 1 if steps else 0), count - len(columns) + index))
    return [number * step for number in steps]


def running(columns: Sequence[int]) -> list[float]:
    """For a line with no bars: eighths, and longer notes where the gaps are wider."""
    gaps = [b - a for a, b in pairwise(columns)]
    usual = median(gaps) if gaps else 1
    lengths = (min(max(int(gap / usual + 0.25), 1), 4) / 2 for gap in gaps)
    return list(accumulate(lengths, initial=0.0))


def _rising(steps: Sequence[int]) -> bool:
    return all(a < b for a, b in pairwise(steps))
