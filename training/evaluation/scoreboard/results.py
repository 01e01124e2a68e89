"""A model's scores, kept take by take so that they can be pooled, saved and compared."""

from collections.abc import Iterable
from pathlib import Path
from statistics import median

import msgspec

from tabbot.inference.errors import TabbotError

Share = tuple[float, float]  # numerator and denominator; pooling sums each
Measures = dict[str, Share]  # of one take, by name


class Figure(msgspec.Struct, frozen=True):
    pooled: float | None  # None where there was nothing to count
    median: float | None  # of the takes that had something to count
    out_of: float


class Row(msgspec.Struct, frozen=True):
    figures: dict[str, Figure]
    takes: dict[str, Measures]


class Scoreboard(msgspec.Struct, frozen=True):
    model: str
    sets: dict[str, Row]


def pool(shares: Iterable[Share]) -> Figure:
    counted = list(shares)
    total = sum(whole for _, whole in counted)
    if not total:
        return Figure(None, None, 0)
    middle = median(part / whole for part, whole in counted if whole)
    return Figure(sum(part for part, _ in counted) / total, middle, total)


def make_row(takes: dict[str, Measures]) -> Row:
    takes = {
        take: {name: (float(part), float(whole)) for name, (part, whole) in measures.items()}
        for take, measures in takes.items()
    }
    names = dict.fromkeys(name for measures in takes.values() for name in measures)
    return Row({name: pool(m[name] for m in takes.values() if name in m) for name in names}, takes)


def write_scoreboard(board: Scoreboard, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(board))
    except OSError as error:
        raise TabbotError(f"I can't write {path}: {error.strerror}.") from error


def read_scoreboard(path: Path) -> Scoreboard:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Scoreboard)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise TabbotError(f"{path} is not a scoreboard that `evaluate --json` wrote.") from error
