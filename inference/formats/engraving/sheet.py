"""The engraved sheet as strips: a heading with the fretboard, then the systems."""

from collections.abc import Iterator

from tabbot.inference.formats.chart import strum_pattern
from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.drawing import Strip, Tone
from tabbot.inference.formats.engraving.fretboard import fretboard_strips
from tabbot.inference.formats.engraving.staff import system_strip
from tabbot.inference.formats.engraving.systems import break_systems
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import facts
from tabbot.inference.music.score import Bar, Score

_BOX_WIDTH = 90


def heading(
    score: Score, title: str, width: float, options: RenderOptions, most_shapes: int | None
) -> list[Strip]:
    pattern = strum_pattern(score)
    lines = [*facts(score), *([f"Strum: {pattern}"] if pattern else []), score.steadiness]
    notes = list(score.remarks)
    if any(bar.doubtful for bar in score.bars):
        notes.append("Shaded bars were hard to hear.")
    if any(note.string is None for bar in score.bars for col in bar.columns for note in col.notes):
        notes.append("Unplayable notes are named under the staff.")
    return [
        *caption(title, width, size=21, tone=Tone.INK, align="centre", bold=True),
        *(strip for line in lines for strip in caption(line, width, size=12, align="centre")),
        *caption(" ".join(notes), width, tone=Tone.ACCENT, align="centre"),
        Strip(10),
        *fretboard_strips(
            score,
            width,
            across=int(width // _BOX_WIDTH),
            left_handed=options.left_handed,
            easy_shapes=options.easy_shapes,
            most_shapes=most_shapes,
        ),
        Strip(10),
    ]


def systems(score: Score, width: float) -> Iterator[tuple[Bar, Strip]]:
    """Each system with its first bar, drawn only when it is asked for."""
    for bars in break_systems(score, width):
        yield bars[0].bar, system_strip(bars, score)
