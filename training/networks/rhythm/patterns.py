"""Rhythms that guitarists play, as strings with one mark for each equal part of a bar.

`x` is a stroke and `.` lets the last one sound on.
"""

from dataclasses import dataclass

from tabbot.inference.music.song import Metre


@dataclass(frozen=True, slots=True)
class Feel:
    metre: Metre
    tempos: tuple[float, float]
    strums: str  # whole bars
    cells: str  # single beats, from which lines are made; repeats make a cell more common
    picking: int  # notes a beat in an arpeggio
    swing: bool = False


_EIGHTH_CELLS = "x x x xx xx xx xx xx .x ."
_EIGHTH_STRUMS = (
    "x.xx.xxx x.xx.xxx x.xx.xx. x.x.xxxx x.xxx.xx xxxxxxxx x.xxxxxx x.x..xxx x.x.x.xx "
    "x..x..x. x..xx.x. x...x.xx xxxx xxxx x.x. x..."
)

FEELS = {
    "4/4": Feel(Metre(4, 4), (68, 168), f"{_EIGHTH_STRUMS} x.xx xxx.", _EIGHTH_CELLS, 2),
    "sixteenths": Feel(
        Metre(4, 4),
        (58, 112),
        "x...x.xxx...x.xx x...x..x.xx.x.xx x.x.x.xxxxx.x.xx x..x..x.x.xxx.xx x.xxx.xxx.xxx.xx "
        "x...x...x.xx.xxx x.x.x..x.x.xx.xx xxxxxxxxxxxxxxxx x..x..x...x.x.xx x...x..xxx..x.xx",
        "x x xx xx xxxx xxxx xxxx x.xx xxx. x..x xx.x .x ..xx .xxx xxx .",
        4,
    ),
    "shuffle": Feel(
        Metre(4, 4),
        (66, 160),
        "xxxxxxxx xxxxxxxx xxxxxxxx x.xxx.xx x.xx.xxx x.xxxxxx x..x.... x.x.xxxx",
        f"{_EIGHTH_CELLS} xxx xxx",
        2,
        swing=True,
    ),
    "3/4": Feel(
        Metre(3, 4),
        (78, 180),
        "xxx xxx x.xxxx x.xxxx x.xxx. x.x.xx xxxxx. x..xx. x.xx.x x...xx",
        "x x x x x xx xx .x . .",
        2,
    ),
    "6/8": Feel(
        Metre(6, 8),
        (42, 104),
        "xxxxxx xxxxxx x.xx.x x.xxxx x..xxx x.xxxxx.xxxx x...xxx.x.x. x.x.xxx.x.xx x...xxx.xxxx",
        "xxx xxx xxx x.x x.x x x xx. x..xx. x.xxx. ..x",
        3,
    ),
}
