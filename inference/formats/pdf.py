"""The sheet as A4 pages of vector drawing."""

from collections.abc import Sequence
from io import BytesIO

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.pdfgen.pathobject import PDFPathObject

from tabbot.inference.formats.chart import shows_tab
from tabbot.inference.formats.engraving import sheet
from tabbot.inference.formats.engraving.drawing import (
    Box,
    Line,
    Point,
    Polygon,
    Strip,
    Text,
    Tone,
    colour,
)
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import clean_title, title_in
from tabbot.inference.music.score import Score

_MARGIN = 40  # points
_PAGE_WIDTH, _PAGE_HEIGHT = (side - 2 * _MARGIN for side in A4)
_WIDTH = 680
_HANDOUT_WIDTHS = (520, 600, _WIDTH, 780, 900, 1050, 1250)  # ever smaller print
_COLOURS = {tone: [channel / 255 for channel in colour(tone)] for tone in Tone}


def write(score: Score, options: RenderOptions) -> bytes:
    file = BytesIO()
    canvas = Canvas(file, A4, invariant=True)
    canvas.setTitle(clean_title(score))
    canvas.setAuthor("")
    canvas.setSubject(f"{score.instrument.title()} tab")
    canvas.setCreator("tabbot")
    width, strips = _laid_out(score, options)
    scale, top = _PAGE_WIDTH / width, 0.0
    for strip in strips:
        if scale * (top + strip.height) > _PAGE_HEIGHT:
            _end_page(canvas)
            top = 0.0
        canvas.saveState()
        canvas.transform(scale, 0, 0, scale, _MARGIN, A4[1] - _MARGIN - top * scale)
        _paint(strip, canvas)
        canvas.restoreState()
        top += strip.height
    _end_page(canvas)
    canvas.save()
    return file.getvalue()


def _laid_out(score: Score, options: RenderOptions) -> tuple[int, list[Strip]]:
    """A chart without tab is set as large as lets it fit one page."""
    title = title_in(score, "cp1252")
    for width in (_WIDTH,) if shows_tab(score, options) else _HANDOUT_WIDTHS:
        strips = sheet.heading(score, title, width, options, most_shapes=None)
        strips += [strip for _, strip in sheet.body(score, width, options)]
        if sum(strip.height for strip in strips) * _PAGE_WIDTH / width <= _PAGE_HEIGHT:
            break
    return width, strips


def _end_page(canvas: Canvas) -> None:
    canvas.setFont("Helvetica", 8)
    canvas.drawCentredString(A4[0] / 2, _MARGIN / 2, str(canvas.getPageNumber()))
    canvas.showPage()


def _paint(strip: Strip, canvas: Canvas) -> None:
    """A PDF's y runs up the page, hence the minus signs."""
    writers = {
        "left": canvas.drawString,
        "centre": canvas.drawCentredString,
        "right": canvas.drawRightString,
    }
    tone = face = None
    for mark in strip.marks:
        if mark.tone != tone:
            tone = mark.tone
            canvas.setFillColorRGB(*_COLOURS[tone])
            canvas.setStrokeColorRGB(*_COLOURS[tone])
        match mark:
            case Text(x, baseline, text, size, _, align, bold):
                if face != (bold, size):
                    face = (bold, size)
                    canvas.setFont("Helvetica-Bold" if bold else "Helvetica", size)
                writers[align](x, -baseline, text)
            case Line(points, thickness, _):
                canvas.setLineWidth(thickness)
                canvas.drawPath(_path(points))
            case Polygon(points, _):
                canvas.drawPath(_path(points), stroke=0, fill=1)
            case Box(left, top, right, bottom, 0, _):
                canvas.rect(left, -bottom, right - left, bottom - top, stroke=0, fill=1)
            case Box(left, top, right, bottom, radius, _):
                canvas.roundRect(left, -bottom, right - left, bottom - top, radius, 0, 1)


def _path(points: Sequence[Point]) -> PDFPathObject:
    path = PDFPathObject()
    path.moveTo(points[0][0], -points[0][1])
    for x, y in points[1:]:
        path.lineTo(x, -y)
    return path
