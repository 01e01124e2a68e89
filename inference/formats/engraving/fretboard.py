"""The fretboard picture: chord boxes, or a neck map for a solo."""

from tabbot.inference.formats.chart import shapes_to_show
from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.chord_boxes import BOX_WIDTH, chord_rows
from tabbot.inference.formats.engraving.drawing import Strip
from tabbot.inference.formats.engraving.neck import neck_rows
from tabbot.inference.formats.engraving.raster import png
from tabbot.inference.formats.words import setup
from tabbot.inference.music.score import Score

_MOST_SHAPES = 16  # more would be too small to read on a phone
_NECK_WIDTH = 440


def fretboard_png(score: Score, *, left_handed: bool = False, easy_shapes: bool = False) -> bytes:
    count = len(shapes_to_show(score, easy=easy_shapes))
    across = 2 if count <= 2 else 3 if count <= 9 and count not in (7, 8) else 4
    width = across * BOX_WIDTH if count else _NECK_WIDTH
    strips = fretboard_strips(
        score, width, across=across, left_handed=left_handed, easy_shapes=easy_shapes
    )
    return png([*strips, *caption(setup(score), width, align="centre")], width)


def fretboard_strips(
    score: Score,
    width: float,
    *,
    across: int,
    left_handed: bool,
    easy_shapes: bool,
    most_shapes: int | None = _MOST_SHAPES,
) -> list[Strip]:
    shapes = shapes_to_show(score, easy=easy_shapes)
    notes = []
    if shapes:
        shown = shapes[:most_shapes]
        rows = chord_rows(shown, score, width, most_across=across, left_handed=left_handed)
        if len(shown) < len(shapes):
            notes.append(f"The first {len(shown)} of {len(shapes)} shapes; the PDF has them all.")
    else:
        rows = neck_rows(score, width, left_handed=left_handed)
    if score.capo:
        notes.append("Frets count from the capo.")
    return [*rows, *caption(" ".join(notes), width, align="centre")]
