"""CPU time of a job, and Markdown tables of it."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import SupportsFloat, TypeVar

Timed = TypeVar("Timed", bound=SupportsFloat)

_ROUNDS = 3


def cpu_seconds(job: Callable[[], object]) -> float:
    began = time.process_time()
    job()
    return time.process_time() - began


def warm_seconds(job: Callable[[], object]) -> float:
    """The median of three to nine runs, as many as fit in a second or so, after one to warm up."""
    job()
    seconds: list[float] = []
    while len(seconds) < 3 or (len(seconds) < 9 and sum(seconds) < 1):
        seconds.append(cpu_seconds(job))
    return median(seconds)


def in_turns(first: Callable[[], Timed], second: Callable[[], Timed]) -> tuple[Timed, Timed]:
    """What each costs, in the round whose ratio is the median.

    A shared machine's speed drifts by a third, so only neighbouring timings can be compared.
    """
    pairs = [(first(), second()) for _ in range(_ROUNDS)]
    return sorted(pairs, key=lambda pair: float(pair[0]) / float(pair[1]))[_ROUNDS // 2]


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.02 else 0}f} ms"


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
