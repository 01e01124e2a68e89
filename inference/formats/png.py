"""The sheet as one picture, narrow enough to read on a phone."""

from tabbot.inference.formats.engraving import raster, sheet
from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.drawing import Tone
from tabbot.inference.formats.engraving.fretboard import fretboard_png
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import bar_label, title_in
from tabbot.inference.music.score import Score

_WIDTH = 470
_TALLEST = 3800  # viewers shrink or refuse a picture much over 8,000 pixels tall
_MOST_SHAPES = 15


def write(score: Score, options: RenderOptions) -> bytes:
    if options.fretboard_only:
        return fretboard_png(
            score, left_handed=options.left_handed, easy_shapes=options.easy_shapes
        )
    strips = sheet.heading(score, title_in(score, "ascii"), _WIDTH, options, _MOST_SHAPES)
    height = sum(strip.height for strip in strips)
    for bar, strip in sheet.body(score, _WIDTH, options):
        height += strip.height
        if height > _TALLEST:
            place = ("" if score.free_time else "bar ") + bar_label(bar, score).rstrip("?")
            notice = f"Too long for one picture: the PDF has it all, and goes on from {place}."
            strips += caption(notice, _WIDTH, size=12, tone=Tone.ACCENT, align="centre")
            break
        strips.append(strip)
    return raster.png(strips, _WIDTH)
