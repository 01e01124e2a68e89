"""Metres and the rhythms played in them, as strings with one mark for each equal part of a bar.

`x` is a stroke and `.` lets the last one sound on. A pattern listed twice is twice as usual.
"""

from dataclasses import dataclass, replace

from tabbot.inference.music.song import Metre


@dataclass(frozen=True, slots=True)
class Feel:
    metre: Metre
    division: int  # slots a beat
    tempos: tuple[float, float]  # at which it is usually counted
    strums: str
    lines: str  # bars of a tune or a riff
    pickups: tuple[tuple[float, ...], ...]  # each as slots before the bar line
    swing: bool = False


_PICKUPS = ((2,), (2,), (2,), (2, 1), (2, 1), (1,), (2, 0.5), (3, 2, 1), (4, 2))
_COMMON = Feel(
    Metre(4, 4),
    2,
    (68, 172),
    "x.xx.xxx x.xx.xxx x.xx.xx. x.x.xxxx x.xxx.xx xxxxxxxx x.xxxxxx x.x..xxx x.x.x.xx "
    "x..x..x. x..xx.x. x...x.xx xxxx xxxx x.x. x... x.xx xxx.",
    "xxxx xxxx xxxx xxxx xxx. xxx. x.xx x.xx x.x. x..x x..xx.x. x..xx.x. x.x.x..x x..xx..x "
    "x.xxx.x. x.xxx.x. x.x.x.xx xxxxx.x. xxxxx.xx x.xxx.xx x.x.xxxx x.xxxxxx xxxxxxx. xxxxxxxx "
    "xxxxxxxx xxxxxxxx x..xxxxx x...x.xx x...xxxx xxx.xxx. x.x.xxx. xxx.x.x. x...x..xx...x... "
    "x..xx..xx...x... x...x...x...x..x x..x..x. ..xxxx.x .xxxx.x. xx.x.xx. x.xx.xx. .xxx "
    "xx.xx.x. x..x.xxx .xxxxx.x x.x.xx.x",
    _PICKUPS,
)
_WALTZ = Feel(
    Metre(3, 4),
    2,
    (76, 180),
    "xxx xxx x.xxxx x.xxxx x.xxx. x.x.xx xxxxx. x..xx. x.xx.x x...xx",
    "xxx xxx xxx xxx xxx x.x x.x x.x x.x xx. x.. x..xx. x..xx. x..xx. xxx.x. xxx.x. xxx.x. "
    "x.x.xx x.x.xx x...xx x...xx x.xxxx x.xxxx xxxxxx xxxxxx x..xxx x..xxx x.xxx. xxxxx. xxx.xx "
    "x.x..x xxx..x x..xx...x... x..xx...x... x...x...x..x x.......x..x x..xx...x..x",
    (*_PICKUPS[:7], (2,), (3, 2, 1)),
)
_SEVEN = "x.x.x.. x.x.xxx x.x.x.x xxxxxxx x..x.x. x.xxx.x xxx.x.x x.xx.x. xxx.xxx xxxxx.."

FEELS = {
    "4/4": _COMMON,
    "sixteenths": Feel(
        Metre(4, 4),
        4,
        (58, 116),
        "x...x.xxx...x.xx x...x..x.xx.x.xx x.x.x.xxxxx.x.xx x..x..x.x.xxx.xx x.xxx.xxx.xxx.xx "
        "x...x...x.xx.xxx x.x.x..x.x.xx.xx xxxxxxxxxxxxxxxx x..x..x...x.x.xx x...x..xxx..x.xx",
        "x.x.x.xxx.x.x... x.xxx.x.x.xxx.x. xxxxx.x.xxxxx.x. x..xx.x.x..xx.x. x...x.xxxxxxx.x. "
        "x..x..x.x...xxxx x.x.xxxxx...x.xx ..xxx.x.xx.x.x.. xx.x.xx.x...x.x. x.xxxxxxx.x.x... "
        "xxx.xxx.x..xx... x...xxxxx.x.x.x. x.x.x..x.xx.x.x. x..x.xx...x.xxx. x.x.x.x.xxxxx.x. "
        "xxxxxxxxx...x.xx x.....xxx.x.xx.x .xxxx.xxx.x.x... xxxxxxxx x.xxxxx.",
        ((2,), (2, 1), (4, 2), (3, 2, 1), (4, 3, 2, 1)),
    ),
    "shuffle": replace(
        _COMMON,
        tempos=(66, 160),
        strums="xxxxxxxx xxxxxxxx xxxxxxxx x.xxx.xx x.xx.xxx x.xxxxxx x..x.... x.x.xxxx",
        lines="xxxxxxxx xxxxxxxx x.xxx.xx xxxxx.x. xxxx.xxx .xxxxxx. x.xxxx.x x..xxxxx xxx.xxx. "
        "xx.xx.xx xxxx x...xxxx xxxxxxx..x.. x..xxxxxxx.. x..x..xxxxxx",
        pickups=((1,), (2, 1), (3, 2, 1)),
        swing=True,
    ),
    "triplets": Feel(
        Metre(4, 4),
        3,
        (52, 124),
        "xxxxxxxxxxxx xxxxxxxxxxxx x..xxxx..xxx xxxx..xxxx..",
        "xxxxxxxxxxxx xxxxxxxxxxxx xxxxxxxxxx.. x..xxxxxxxxx xxxxxxx..xxx",
        ((3, 2, 1), (1,)),
    ),
    "3/4": _WALTZ,
    "swung 3/4": replace(_WALTZ, strums="x.xxxx x.xxx. xx.xx. x..xx. x.x.xx", swing=True),
    "6/8": Feel(
        Metre(6, 8),
        3,
        (42, 120),
        "xxxxxx xxxxxx x.xx.x x.xxxx x..xxx x.xxxxx.xxxx x...xxx.x.x. x.x.xxx.x.xx x...xxx.xxxx",
        "x.xx.x x.xx.x x.xx.x x.xx.x x.xx.x xxxxxx xxxxxx xxxxxx xxxxxx xxxxxx xxxx.x xxxx.x "
        "xxxx.x xxxx.x x.xxxx x.xxxx x.xxxx x.xxxx x..x.x x..xxx x..x.. x.xx.. xxxx.. xx.x.x "
        "x..xx.x...x. x..xx.x..xx. x..xx.x.x.x. x...x.x..xx. x...xxx...x. x.xxx.x.x.x.",
        ((1,), (1,), (1,), (1,), (1, 0.5), (2, 1), (3, 1), (3, 2, 1)),
    ),
    "5/4": Feel(
        Metre(5, 4),
        2,
        (90, 180),
        "xxxxx x.xx.xx.x. x.xxxxx.xx x..x..x.x. x.x.xxx.xx xx.xx.x.x. x.xxx.xxxx x.x.x.xxxx",
        "xxxxx x.xxx x..xx xxxx. x..xx.x.x. xxxxx.x.x. x..x..x.x. x.xxx.xxx. xxxxxxx.x.",
        _PICKUPS[:6],
    ),
    "7/4": Feel(
        Metre(7, 4), 2, (100, 180), f"{_SEVEN} x.xx.xxxx.xxxx", f"{_SEVEN} x.xxx.x.x.x.x.", ((2,),)
    ),
    "7/8": Feel(Metre(7, 8), 1, (170, 380), _SEVEN, _SEVEN, ((1,),)),
    "5/8": Feel(
        Metre(5, 8), 1, (170, 380), "x.xx. x.x.x x.xxx xxxxx", "x.x.. xxxx. x..xx xxxxx", ((1,),)
    ),
}
