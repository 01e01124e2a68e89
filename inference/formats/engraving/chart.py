"""The chord chart as rows of bars."""

from collections.abc import Iterator, Sequence

from tabbot.inference.formats.chart import (
    Cell,
    chart_cells,
    chart_passages,
    chart_rows,
    progression,
)
from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.drawing import Strip, Tone, text_width
from tabbot.inference.formats.engraving.signs import SIGN_WIDTH, recall, repeat_sign, section_mark
from tabbot.inference.formats.passages import Passage
from tabbot.inference.formats.words import change_at
from tabbot.inference.music.score import Bar, Score

_LEFT, _RIGHT = 22, 24  # for a section's letter, and the count of a repeat
_TOP, _BOTTOM, _HEIGHT = 13, 39, 43
_NAME_SIZE = 16
_PADDING = SIGN_WIDTH + 3
_NARROWEST_BAR = 105


def chart_strips(score: Score, width: float) -> Iterator[tuple[Bar, Strip]]:
    """Each row with its first bar."""
    if score.free_time:
        names = "    ".join(progression(score))
        for strip in caption(names, width, size=_NAME_SIZE, tone=Tone.INK, bold=True):
            yield score.bars[0], strip
        return
    across = 8 if width - _LEFT - _RIGHT >= 8 * _NARROWEST_BAR else 4
    cells, bar_width = chart_cells(score), (width - _LEFT - _RIGHT) / across
    for passage in chart_passages(score):
        if passage.recalled:
            yield score.bars[passage.bars.start], recall(passage, score)
            continue
        for row in chart_rows(passage, score, across):
            yield score.bars[row.start], _row(row, passage, cells, score, bar_width)


def _row(
    row: range, passage: Passage, cells: Sequence[Cell], score: Score, bar_width: float
) -> Strip:
    strip, middle = Strip(_HEIGHT), (_TOP + _BOTTOM) / 2
    edges = [_LEFT + place * bar_width for place in range(len(row) + 1)]
    for x in edges:
        strip.line((x, _TOP), (x, _BOTTOM), thickness=1)
    strip.text(_LEFT, _TOP - 6, str(score.bars[row.start].number), 8.5, tone=Tone.SOFT)
    for index, left in zip(row, edges, strict=False):
        if change := change_at(score.bars[index]):
            strip.text(left + _PADDING, _TOP - 6, change, 9, align="left", bold=True)
        _names(strip, cells[index], left + _PADDING, middle, bar_width - 2 * _PADDING + 6)
    if row.start == passage.source.start:
        section_mark(strip, passage.label, middle)
        if passage.times > 1:
            repeat_sign(strip, edges[0], _TOP, _BOTTOM, opens=True)
    if row.stop == passage.source.stop and passage.times > 1:
        repeat_sign(strip, edges[-1], _TOP, _BOTTOM, opens=False)
        strip.text(edges[-1] + 4, middle, f"x{passage.times}", 12, align="left", bold=True)
    return strip


def _names(strip: Strip, cell: Cell, left: float, y: float, room: float) -> None:
    """Each at its share of the bar, or as near as its neighbours allow. A slash holds a beat."""
    words = ["/" if name == "." else name for name in cell]
    needed = [1.08 * text_width(word, _NAME_SIZE) + 5 for word in words]
    scale = min(room / sum(needed), 1)
    x = 0.0
    for place, word in enumerate(words):
        x = min(max(x, place * room / len(words)), room - scale * sum(needed[place:]))
        named = word not in ("/", "N.C.")
        tone = Tone.INK if named else Tone.SOFT
        strip.text(left + x, y, word, _NAME_SIZE * scale, tone=tone, align="left", bold=named)
        x += scale * needed[place]
