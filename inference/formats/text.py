"""Plain text: the summary, the chord sheet and the whole tab as a file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_high
from textwrap import wrap

from tabbot.inference.formats.chart import (
    chart_cells,
    chart_passages,
    chart_rows,
    known_as,
    opens_on_chart,
    progression,
    shape_text,
    shapes_to_show,
    strum_pattern,
)
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.passages import Passage
from tabbot.inference.formats.tab import legend_entries, tab_systems
from tabbot.inference.formats.words import NO_CHORDS, change_at, clean_title, facts
from tabbot.inference.music.score import Score

__all__ = ["chord_sheet", "legend", "summary", "tab_systems", "write"]

_MOST_CHORDS_IN_SUMMARY = 16
_MOST_ROWS_IN_BLOCK = 9  # so that a block always fits a message
_ACROSS = 4  # bars


def summary(score: Score) -> str:
    """Key, tempo, tuning, the chords used and timing, a few lines with no user text."""
    lines = facts(score)
    if names := list(dict.fromkeys(progression(score))):
        shown, more = names[:_MOST_CHORDS_IN_SUMMARY], names[_MOST_CHORDS_IN_SUMMARY:]
        ending = f" and {len(more)} more" if more else ""
        lines.append(f"Chord{'s' * (len(names) > 1)}: {' '.join(shown)}{ending}")
    return "\n".join(filter(None, [*lines, score.steadiness]))


def legend(score: Score) -> str:
    return "; ".join(legend_entries(score))


def chord_sheet(score: Score, width: int, easy_shapes: bool = False) -> list[str]:
    """Blocks of lines, none wider than `width`: the strumming, the bars and the shapes."""
    if not progression(score):
        return ["\n".join(wrap(NO_CHORDS, width))]
    shapes = shapes_to_show(score, easy=easy_shapes)
    name_width = max((len(shape.name) for shape in shapes), default=0)
    entries = [
        f"{shape.name:{name_width}} {shape_text(shape)} {known_as(shape, score)}".rstrip()
        for shape in shapes
    ]
    entry_width = median_high(map(len, entries or [""]))  # one high shape must not widen them all
    parts = [
        _strum_lines(score, width),
        *_section_lines(score, width),
        flow([entry.ljust(entry_width) for entry in entries], width),
    ]
    return [
        "\n".join(rows[first : first + _MOST_ROWS_IN_BLOCK])
        for rows in parts
        for first in range(0, len(rows), _MOST_ROWS_IN_BLOCK)
    ]


def write(score: Score, options: RenderOptions) -> bytes:
    width = options.width
    tabbed = score.has_notes and not options.chord_sheet
    remarks = score.remarks if tabbed else score.chart_remarks
    heading = [clean_title(score), *summary(score).splitlines(), *remarks]
    blocks = ["\n".join(line for sentence in heading for line in wrap(sentence, width))]
    if not tabbed or opens_on_chart(score):
        blocks += chord_sheet(score, width, options.easy_shapes)
    if tabbed:
        ruler = ["[0:00] time"] if score.free_time else ["[1] bar", ". beat"]
        blocks += tab_systems(score, width)
        blocks.append("\n".join(flow(ruler + legend_entries(score), width)))
    return ("\n\n".join(blocks) + "\n").encode()


def _strum_lines(score: Score, width: int) -> list[str]:
    pattern = strum_pattern(score)
    if pattern is None:
        return []
    gap = " " if 2 * len(pattern.counts) <= width else ""
    grid = [gap.join(pattern.counts), gap.join(pattern.strokes).rstrip()]
    return wrap(f"Strum: {pattern}", width) + (grid if len(grid[0]) <= width else [])


def _section_lines(score: Score, width: int) -> list[list[str]]:
    if score.free_time:
        return [flow(progression(score), width)]
    cells = [" ".join(cell) for cell in chart_cells(score)]
    sections: list[list[str]] = [[]]
    for passage in chart_passages(score):
        if passage.label:
            sections.append([f"[{passage.heading}]"])
        if passage.recalled:
            sections[-1] += wrap(passage.recall(score), width, break_on_hyphens=False)
        else:
            sections[-1] += _passage_lines(passage, cells, score, width)
    return sections


def _passage_lines(passage: Passage, cells: list[str], score: Score, width: int) -> Iterator[str]:
    """Numbered rows of four bars, or their halves where busy bars make them too wide."""
    gutter, repeats = len(str(score.bars[-1].number)), passage.times > 1

    def line(row: range, widths: Sequence[int] = (0,) * _ACROSS) -> str:
        opening = "|:" if repeats and row.start == passage.source.start else "| "
        closing = f":| x{passage.times}" if repeats and row.stop == passage.source.stop else "|"
        bars = " | ".join(cells[i].ljust(room) for i, room in zip(row, widths, strict=False))
        return f"{score.bars[row.start].number:>{gutter}} {opening} {bars} {closing}"

    def fitting(row: range) -> list[range]:
        if len(line(row)) <= width or len(row) == 1:
            return [row]
        half = (len(row) + 1) // 2
        return fitting(row[:half]) + fitting(row[half:])

    rows = [part for row in chart_rows(passage, score, _ACROSS) for part in fitting(row)]
    counts = [*map(len, rows[:-1]), max(map(len, rows[-2:]))]  # the last may stop short
    columns: defaultdict[tuple[int, int], int] = defaultdict(lambda: 2)
    for row, count in zip(rows, counts, strict=True):
        for place, index in enumerate(row):
            columns[count, place] = max(columns[count, place], len(cells[index]))
    for row, count in zip(rows, counts, strict=True):
        aligned = line(row, [columns[count, place] for place in range(count)])
        text = aligned if len(aligned) <= width else line(row)
        first, *rest = wrap(text, width, subsequent_indent=" " * (gutter + 4))
        # As one row, so that a new tempo is never parted from its bars.
        yield "\n".join([*wrap(change_at(score.bars[row.start]), width), first])
        yield from rest


def flow(entries: Sequence[str], width: int) -> list[str]:
    """Lines of whole entries. Only an entry longer than a line is broken."""
    lines: list[str] = []
    for entry in entries:
        if lines and len(joined := f"{lines[-1]}   {entry}") <= width:
            lines[-1] = joined
        else:
            lines += [entry] if len(entry) <= width else wrap(entry, width)
    return [line.rstrip() for line in lines]
