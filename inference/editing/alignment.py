"""Lines a typed staff up again.

A phone's form has no fixed-width font, so nobody sees that typing 12 over a 5 has pushed the rest
of that string one column to the right.
"""

import re
from collections.abc import Sequence

_TOKEN = re.compile(r"[^-]+")
_FRET = re.compile(r"(?<![br\d])<?\d+|[xX]")  # not the height of a bend
# What a token gains by starting in a column:
_AS_BEFORE, _WITH_A_STRIKE, _ON_THE_GRID = 4.0, 2.0, 0.5
_MOVED = 0.01  # for each column, so that of equals the nearest wins
_FURTHEST = 24  # columns


def realigned(typed: str, shown: str, staff: Sequence[str]) -> str | None:
    """One string's part of a bar, as long as it was `shown` in the `staff`. None if it can't be."""
    extra = len(typed) - len(shown)
    if not extra:
        return typed
    if abs(extra) > _FURTHEST:
        return None
    strikes = {fret.start() for line in staff for fret in _FRET.finditer(line)}
    were = {(fret.start(), fret[0]) for fret in _FRET.finditer(shown)}
    shifts = range(0, extra + 1) if extra > 0 else range(0, extra - 1, -1)

    def merit(token: str, column: int) -> float:
        frets = [(column + fret.start(), fret[0]) for fret in _FRET.finditer(token)]
        return sum(
            _AS_BEFORE * ((at, fret) in were)
            + _WITH_A_STRIKE * (at in strikes)
            + _ON_THE_GRID * (at % 2)
            for at, fret in frets
        )

    # By how far the last token was moved back: the best merit, and the line up to that token.
    best = {0: (0.0, "")}
    for token in _TOKEN.finditer(typed):
        following = {}
        for shift in shifts:
            column = token.start() - shift
            before = [
                so_far
                for earlier, so_far in best.items()
                if abs(earlier) <= abs(shift) and len(so_far[1]) + bool(so_far[1]) <= column
            ]
            if before and column + len(token[0]) <= len(shown):
                total, line = max(before)
                total += merit(token[0], column) - _MOVED * abs(shift)
                following[shift] = total, line.ljust(column, "-") + token[0]
        best = following
    return max(best.values())[1].ljust(len(shown), "-") if best else None
