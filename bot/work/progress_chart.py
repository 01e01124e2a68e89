"""A member's accuracy and tempo on one piece, take by take. Runs in the workers."""

import math
import time
from collections.abc import Sequence
from itertools import pairwise

from anyascii import anyascii

from tabbot.bot.store.scores import WHOLE, Attempt
from tabbot.inference.formats.engraving import raster
from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.drawing import Strip, Tone, text_width
from tabbot.inference.formats.feedback.marks import percent

MOST_TAKES = 40
_WIDTH = 340
_LEFT, _RIGHT = 30, _WIDTH - 2  # of the plots
_INSET = 16  # from there to the first and last takes
_TOP, _BOTTOM = 20, 116
_MOST_GRID_STEPS = 5
_LABEL_SIZE = 11


def progress_png(attempts: Sequence[Attempt], title: str, target_tempo: float | None) -> bytes:
    """Takes are evenly spaced, since practice comes in bursts that would land on one spot."""
    shown = attempts[-MOST_TAKES:]
    xs = _places(len(shown))
    whole = [one.coverage >= WHOLE for one in shown]
    accuracies = [percent(one.accuracy) for one in shown]
    strips = caption(anyascii(title), _WIDTH, size=16, tone=Tone.INK, bold=True)
    if len(shown) < len(attempts):
        strips += caption(f"The last {len(shown)} of {len(attempts)} takes", _WIDTH, size=12)
    strips += [Strip(6), *_heading("Accuracy, %")]
    strips.append(_plot(xs, accuracies, whole, _grid(min(*accuracies, 80), 100)))
    tempos = [one.tempo for one in shown]
    if known := [tempo for tempo in tempos if tempo]:
        spanned = [*known, target_tempo or known[0]]
        strips += _heading("Tempo, bpm" + (f" (target {target_tempo:.0f})" if target_tempo else ""))
        grid = _grid(max(min(spanned) - 3, 0), max(spanned) + 3)
        strips.append(_plot(xs, tempos, whole, grid, target_tempo))
    strips.append(_days(xs, shown))
    if not all(whole):
        strips.append(legend := Strip(20))
        _dot(legend, _LEFT + 4, 12, whole=False)
        legend.text(_LEFT + 14, 12, "only part of the piece", 12, tone=Tone.SOFT, align="left")
    return raster.png(strips, _WIDTH)


def _heading(text: str) -> list[Strip]:
    return caption(text, _WIDTH, size=13, tone=Tone.INK)


def _places(count: int) -> list[float]:
    if count == 1:
        return [(_LEFT + _RIGHT) / 2]
    step = (_RIGHT - _LEFT - 2 * _INSET) / (count - 1)
    return [_LEFT + _INSET + index * step for index in range(count)]


def _grid(low: float, high: float) -> range:
    """Round values that span these."""
    step = next((s for s in (5, 10, 20, 50) if high - low <= s * _MOST_GRID_STEPS), 100)
    return range(step * math.floor(low / step), step * math.ceil(high / step) + 1, step)


def _plot(
    xs: Sequence[float],
    values: Sequence[float | None],
    whole: Sequence[bool],
    grid: range,
    target: float | None = None,
) -> Strip:
    def y(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (value - grid[0]) / (grid[-1] - grid[0])

    strip = Strip(_BOTTOM + 14)
    for mark in grid:
        strip.line((_LEFT, y(mark)), (_RIGHT, y(mark)), thickness=1, tone=Tone.WOOD)
        strip.text(_LEFT - 6, y(mark), str(mark), _LABEL_SIZE, tone=Tone.SOFT, align="right")
    if target:
        for left in range(_LEFT, _RIGHT - 4, 9):
            strip.line((left, y(target)), (left + 5, y(target)), thickness=1.4, tone=Tone.SOFT)
    known = [one for one in zip(xs, values, whole, strict=True) if one[1] is not None]
    points = [(x, y(value or 0)) for x, value, _ in known]
    for start, end in pairwise(points):
        strip.line(start, end, thickness=1.6, tone=Tone.ACCENT)
    for point, (_, _, is_whole) in zip(points, known, strict=True):
        _dot(strip, *point, whole=is_whole)
    (across, down), last = points[-1], f"{known[-1][1]:.0f}"
    half = text_width(last, 13) / 2 + 1
    strip.box((across - half, down - 19), (across + half, down - 6), tone=Tone.PAPER)
    strip.text(across, down - 12, last, 13, tone=Tone.ACCENT, bold=True)
    return strip


def _dot(strip: Strip, x: float, y: float, *, whole: bool) -> None:
    if whole:
        strip.disc(x, y, 3.4, Tone.ACCENT)
    else:
        strip.ring(x, y, 3.8, 1.3, Tone.ACCENT)


def _days(xs: Sequence[float], attempts: Sequence[Attempt]) -> Strip:
    """Under each day's first take, where there is room."""
    strip, free, previous = Strip(22), -math.inf, ""
    for x, attempt in zip(xs, attempts, strict=True):
        day = time.strftime("%d %b", time.gmtime(attempt.created)).lstrip("0")
        half = text_width(day, _LABEL_SIZE) / 2
        if day != previous and x - half > free:
            strip.line((x, 0), (x, 5), tone=Tone.RULE)
            strip.text(x, 13, day, _LABEL_SIZE, tone=Tone.SOFT)
            free = x + half + 8
        previous = day
    return strip
