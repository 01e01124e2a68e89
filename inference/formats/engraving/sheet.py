"""The engraved sheet as strips: a heading with the fretboard, then the chart and the tab."""

from collections.abc import Iterator

from tabbot.inference.formats.chart import progression, shows_chart, shows_tab, strum_pattern
from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.chart import chart_strips
from tabbot.inference.formats.engraving.drawing import Strip, Tone
from tabbot.inference.formats.engraving.fretboard import fretboard_strips
from tabbot.inference.formats.engraving.signs import SIGN_WIDTH, recall
from tabbot.inference.formats.engraving.staff import Staff
from tabbot.inference.formats.engraving.systems import break_systems
from tabbot.inference.formats.events import read_measures
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.passages import tab_passages
from tabbot.inference.formats.words import NO_CHORDS, facts
from tabbot.inference.music.score import Bar, Score

_BOX_WIDTH = 90


def heading(
    score: Score, title: str, width: float, options: RenderOptions, most_shapes: int | None
) -> list[Strip]:
    pattern = strum_pattern(score)
    lines = [*facts(score), *([f"Strum: {pattern}"] if pattern else [])]
    tabbed = shows_tab(score, options)
    notes = list(score.remarks if tabbed else score.chart_remarks)
    if options.chord_sheet and not progression(score):
        notes.append(NO_CHORDS)
    if tabbed and any(bar.doubtful for bar in score.bars):
        notes.append("Shaded bars were hard to hear: check them by ear.")
    played = (note for bar in score.bars for column in bar.columns for note in column.notes)
    if tabbed and any(note.string is None for note in played):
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


def body(score: Score, width: float, options: RenderOptions) -> Iterator[tuple[Bar, Strip]]:
    """The chart, the tab or both. Each strip has its first bar, and is drawn when asked for."""
    if shows_chart(score, options):
        yield from chart_strips(score, width)
        if not shows_tab(score, options):
            return
        yield score.bars[0], Strip(20)
    yield from systems(score, width)


def systems(score: Score, width: float) -> Iterator[tuple[Bar, Strip]]:
    measures = read_measures(score)
    for passage in tab_passages(score, measures):
        if passage.recalled:
            yield score.bars[passage.bars.start], recall(passage, score)
            continue
        written = measures[passage.source.start : passage.source.stop]
        for bars in break_systems(score, width, written, SIGN_WIDTH / 2 * (passage.times > 1)):
            yield bars[0].bar, Staff(bars, score, passage).draw()
