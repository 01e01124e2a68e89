"""Paints strips into a PNG."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from math import ceil

from PIL import Image, ImageDraw

from tabbot.inference.formats.engraving.drawing import (
    Box,
    Line,
    Point,
    Polygon,
    Strip,
    Text,
    Tone,
    colour,
    font,
)

MARGIN = 14
_PIXELS = 2  # a unit
_SMOOTHING = 2  # Pillow draws hard edges, so shapes are drawn larger and then reduced
SCALE = _PIXELS * _SMOOTHING
_PALETTE = bytes(channel for level in range(256) for channel in colour(level))
_ANCHORS = {"left": "ls", "centre": "ms", "right": "rs"}


def png(strips: Sequence[Strip], width: float) -> bytes:
    """An opaque picture, so that it reads the same on a dark theme and a light one."""
    heights = [ceil(strip.height) for strip in strips]
    across = ceil(width) + 2 * MARGIN
    size = (across * _PIXELS, (sum(heights) + 2 * MARGIN) * _PIXELS)
    picture = Image.new("L", size, Tone.PAPER)
    top = MARGIN
    for strip, height in zip(strips, heights, strict=True):
        picture.paste(band(strip, width), (0, top * _PIXELS))
        top += height
    picture.putpalette(_PALETTE)
    file = BytesIO()
    picture.save(file, "PNG", compress_level=2)
    return file.getvalue()


def band(strip: Strip, width: float, reduction: int = _SMOOTHING) -> Image.Image:
    """One strip and its side margins, as tones, at `SCALE` / `reduction` pixels a unit."""
    size = ((ceil(width) + 2 * MARGIN) * SCALE, ceil(strip.height) * SCALE)
    painted = Image.new("L", size, Tone.PAPER)
    _paint(strip, ImageDraw.Draw(painted))
    return painted.reduce(reduction)


def _paint(strip: Strip, draw: ImageDraw.ImageDraw) -> None:
    for mark in strip.marks:
        match mark:
            case Text(x, baseline, text, size, tone, align, bold):
                mask, left, top = _lettering(text, round(size * SCALE), align, bold)
                across, down = _pixel((x, baseline))
                draw.bitmap((across + left, down + top), mask, tone)
            case Line(points, thickness, tone):
                draw.line(list(map(_pixel, points)), tone, round(thickness * SCALE))
            case Polygon(points, tone):
                draw.polygon(list(map(_pixel, points)), tone)
            case Box(x0, y0, x1, y1, radius, tone):
                corners = (_pixel((x0, y0)), _pixel((x1, y1)))
                draw.rounded_rectangle(corners, round(radius * SCALE), tone)


def _pixel(point: Point) -> tuple[int, int]:
    return round((point[0] + MARGIN) * SCALE), round(point[1] * SCALE)


@lru_cache(maxsize=512)
def _lettering(text: str, pixels: int, align: str, bold: bool) -> tuple[Image.Image, int, int]:
    """A mask of the text and its offset. Cached, as a tab is the same few numbers many times."""
    face, anchor = font(pixels), _ANCHORS[align]
    stroke = pixels / 45 if bold else 0
    left, top, right, bottom = map(round, face.getbbox(text, anchor=anchor, stroke_width=stroke))
    mask = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, face, anchor, stroke_width=stroke)
    return mask, left, top
