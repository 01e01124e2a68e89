"""A teacher's view of an exercise: who has played, and which bars trip them."""

import time
from collections.abc import Mapping, Sequence

from tabbot.bot.clips import plain_name
from tabbot.bot.services import DAY
from tabbot.bot.store.results import Result
from tabbot.bot.store.scores import WHOLE, HardBar, Standing
from tabbot.inference.formats import PHONE_WIDTH
from tabbot.inference.formats.feedback.marks import percent

MOST_BARS = 6
_ROWS_IN_BLOCK = 40  # so that a block fits a message
_GRAPH_WIDTH = 10
_HEADING = "Last  Best bpm Takes Ago Who"


def class_table(
    exercise: Result,
    standings: Sequence[Standing],
    names: Mapping[int, str],
    hard_bars: Sequence[HardBar],
) -> list[str]:
    """Pieces of text that each fit a message."""
    target = f" at {exercise.target_tempo:.0f} bpm" if exercise.target_tempo else ""
    heading = f"**`{exercise.title}`**{target}"
    left_out = "-# Private takes and members who opted out are left out."
    if not standings:
        return [heading, "Nobody has a score on it yet.", left_out]
    ordered = sorted(standings, key=lambda one: names[one.member_id].casefold())
    rows = [_row(one, names[one.member_id]) for one in ordered]
    pieces = [f"{heading}: {len(rows)} {'has' if len(rows) == 1 else 'have'} played"]
    for first in range(0, len(rows), _ROWS_IN_BLOCK):
        pieces.append(_block([_HEADING, *rows[first : first + _ROWS_IN_BLOCK]]))
    if any(one.last.coverage < WHOLE for one in standings):
        pieces.append("-# \\* Only part of the piece. Best counts whole takes.")
    if hard_bars:
        graph = _block([_bar_row(bar) for bar in hard_bars[:MOST_BARS]])
        pieces.append(f"**Bars that trip them**, on each player's last try\n{graph}")
    else:
        pieces.append("Nobody slipped on their last try at any bar.")
    return [*pieces, left_out]


def _row(standing: Standing, name: str) -> str:
    """The name comes last, where wide letters cannot push a column out of line."""
    last = standing.last
    part = "*" if last.coverage < WHOLE else " "
    best = "-" if standing.best is None else f"{percent(standing.best)}%"
    tempo = f"{last.tempo:.0f}" if last.tempo else "-"
    figures = f"{percent(last.accuracy):3}%{part} {best:>4} {tempo:>3} {standing.takes:5}"
    return f"{figures} {_age(last.created):>3} {plain_name(name)}"[:PHONE_WIDTH]


def _age(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    size, unit = (DAY, "d") if seconds >= DAY else (3600, "h") if seconds >= 3600 else (60, "m")
    return f"{seconds // size:.0f}{unit}"


def _bar_row(bar: HardBar) -> str:
    place = f"At {bar.label}" if ":" in bar.label else f"Bar {bar.label}"
    graph = "#" * max(round(_GRAPH_WIDTH * bar.tripped / bar.played), 1)
    return f"{place:8} {graph:.<{_GRAPH_WIDTH}} {bar.tripped} of {bar.played}"


def _block(rows: list[str]) -> str:
    return "\n".join(["```", *rows, "```"])
