"""Pictures as lists of marks, so that one layout serves both PNG and PDF.

Lengths are in units of about a typographic point, with y running down the page.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from PIL import ImageFont

Point = tuple[float, float]
Align = Literal["left", "centre", "right"]

CAP_HEIGHT = 0.71  # of the font size
_MEASURING_SIZE = 100
_CURVE_STEPS = 10


class Tone(IntEnum):
    """Places on one ramp from ink through paper to the accent colour.

    With a single ramp a picture is one byte a pixel, which is quick to smooth and to compress.
    """

    INK = 0
    SOFT = 56
    RULE = 96
    WOOD = 150
    PAPER = 160
    TINT = 171
    ACCENT = 255


_INK, _PAPER, _ACCENT = (24, 27, 33), (255, 255, 255), (200, 70, 16)


def colour(level: int) -> tuple[int, ...]:
    """Red, green and blue at a place on the ramp."""
    end, tone = (_INK, Tone.INK) if level < Tone.PAPER else (_ACCENT, Tone.ACCENT)
    share = (level - Tone.PAPER) / (tone - Tone.PAPER)
    return tuple(round(a + (b - a) * share) for a, b in zip(_PAPER, end, strict=True))


class Line(NamedTuple):
    points: tuple[Point, ...]
    thickness: float
    tone: Tone


class Polygon(NamedTuple):
    points: tuple[Point, ...]
    tone: Tone


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    radius: float
    tone: Tone


class Text(NamedTuple):
    x: float
    baseline: float
    text: str
    size: float
    tone: Tone
    align: Align
    bold: bool


Mark = Line | Polygon | Box | Text


@dataclass(slots=True)
class Strip:
    """A band across the page. Pages and pictures are stacks of these."""

    height: float
    marks: list[Mark] = field(default_factory=list)

    def line(self, *points: Point, thickness: float = 0.8, tone: Tone = Tone.INK) -> None:
        self.marks.append(Line(points, thickness, tone))

    def polygon(self, *points: Point, tone: Tone = Tone.INK) -> None:
        self.marks.append(Polygon(points, tone))

    def box(self, one: Point, other: Point, *, radius: float = 0, tone: Tone = Tone.INK) -> None:
        (left, right), (top, bottom) = sorted((one[0], other[0])), sorted((one[1], other[1]))
        self.marks.append(Box(left, top, right, bottom, radius, tone))

    def disc(self, x: float, y: float, radius: float, tone: Tone = Tone.INK) -> None:
        self.marks.append(Box(x - radius, y - radius, x + radius, y + radius, radius, tone))

    def ring(self, x: float, y: float, radius: float, thickness: float, tone: Tone) -> None:
        self.disc(x, y, radius, tone)
        self.disc(x, y, radius - thickness, Tone.PAPER)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        *,
        tone: Tone = Tone.INK,
        align: Align = "centre",
        bold: bool = False,
    ) -> None:
        """Writes ASCII text with the middle of its capitals at `y`."""
        self.marks.append(Text(x, y + size * CAP_HEIGHT / 2, text, size, tone, align, bold))


def curve(start: Point, control: Point, end: Point) -> list[Point]:
    """Points along a quadratic Bezier curve."""
    shares = [step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1)]
    return [
        (
            (1 - t) ** 2 * start[0] + 2 * t * (1 - t) * control[0] + t**2 * end[0],
            (1 - t) ** 2 * start[1] + 2 * t * (1 - t) * control[1] + t**2 * end[1],
        )
        for t in shares
    ]


@cache
def font(pixels: int) -> ImageFont.FreeTypeFont:
    """The font inside Pillow, so that pictures are the same on every machine."""
    loaded = ImageFont.load_default(pixels)
    assert isinstance(loaded, ImageFont.FreeTypeFont)
    return loaded


@lru_cache(maxsize=1024)
def text_width(text: str, size: float) -> float:
    return font(_MEASURING_SIZE).getlength(text) * size / _MEASURING_SIZE
