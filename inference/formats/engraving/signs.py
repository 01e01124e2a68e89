"""The signs that give a piece its form, in the tab and in the chart."""

from tabbot.inference.formats.engraving.drawing import Strip, Tone
from tabbot.inference.formats.passages import Passage
from tabbot.inference.music.score import Score

SIGN_WIDTH = 9
_MARK = 16  # the side of a section's square


def section_mark(strip: Strip, label: str, y: float) -> None:
    """A letter in a square at the left margin, which tells it from a chord."""
    if label:
        strip.box((0, y - _MARK / 2), (_MARK, y + _MARK / 2), radius=2)
        strip.text(_MARK / 2, y, label, 12, tone=Tone.PAPER, bold=True)


def repeat_sign(strip: Strip, x: float, top: float, bottom: float, *, opens: bool) -> None:
    inward, middle = 1 if opens else -1, (top + bottom) / 2
    strip.box((x - 1.2, top), (x + 1.2, bottom))
    strip.line((x + 3.2 * inward, top), (x + 3.2 * inward, bottom), thickness=0.7)
    for y in (middle - 4, middle + 4):
        strip.disc(x + 6.2 * inward, y, 1.5)


def recall(passage: Passage, score: Score) -> Strip:
    """In place of bars that are written earlier."""
    strip = Strip(30)
    section_mark(strip, passage.label, 16)
    strip.text(_MARK + 10, 16, passage.recall(score), 12, align="left", bold=True)
    return strip
