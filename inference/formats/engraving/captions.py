"""Lines of prose in a picture."""

from tabbot.inference.formats.engraving.drawing import Align, Strip, Tone, text_width

_LEADING = 1.45
_SAFETY = 0.94  # bold type, and the PDF's font, run a little wider than what is measured


def caption(
    text: str,
    width: float,
    *,
    size: float = 11,
    tone: Tone = Tone.SOFT,
    align: Align = "left",
    bold: bool = False,
) -> list[Strip]:
    """One strip for each line of the wrapped text."""
    x = {"left": 0, "centre": width / 2, "right": width}[align]
    strips = []
    for line in _wrap(text, width * _SAFETY, size):
        strip = Strip(size * _LEADING)
        strip.text(x, strip.height * 0.45, line, size, tone=tone, align=align, bold=bold)
        strips.append(strip)
    return strips


def _wrap(text: str, width: float, size: float) -> list[str]:
    lines = []
    while text:
        end, used = 0, 0.0
        while end < len(text) and (used := used + text_width(text[end], size)) <= width:
            end += 1
        if end < len(text) and " " in text[1 : end + 1]:
            end = text.rindex(" ", 1, end + 1)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
