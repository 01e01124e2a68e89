"""Plain text: the summary, the chord sheet and the whole tab as a file."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from tabbot.inference.formats.chart import (
    Section,
    known_as,
    progression,
    sections,
    shape_text,
    shapes_to_show,
    strum_pattern,
)
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.tab import legend_entries, tab_systems
from tabbot.inference.formats.words import clean_title, facts
from tabbot.inference.music.score import Score

__all__ = ["chord_sheet", "legend", "summary", "tab_systems", "write"]

_MOST_CHORDS_IN_SUMMARY = 16
_MOST_ROWS_IN_BLOCK = 8  # so that a block always fits a message
_NO_CHORDS = "No chords were heard in this take."


def summary(score: Score) -> str:
    """Key, tempo, tuning, progression and timing, a few lines with no user text."""
    lines = facts(score)
    if names := progression(score):
        loop = next(n for n in range(1, len(names) + 1) if names[n:] == names[: len(names) - n])
        if 2 * loop > len(names):
            loop = len(names)
        shown = names[: min(loop, _MOST_CHORDS_IN_SUMMARY)]
        ending = " ..." if loop > len(shown) else " (repeated)" if loop < len(names) else ""
        lines.append(f"Chord{'s' * (len(names) > 1)}: {' '.join(shown)}{ending}")
    return "\n".join(filter(None, [*lines, score.steadiness]))


def legend(score: Score) -> str:
    return "; ".join(legend_entries(score))


def chord_sheet(score: Score, width: int, easy_shapes: bool = False) -> list[str]:
    """Blocks of lines, none wider than `width`: the strumming, the bars and the shapes."""
    if not progression(score):
        return ["\n".join(wrap(_NO_CHORDS, width))]
    shapes = shapes_to_show(score, easy=easy_shapes)
    name_width = max((len(shape.name) for shape in shapes), default=0)
    entries = [
        f"{shape.name:{name_width}} {shape_text(shape)} {known_as(shape, score)}".rstrip()
        for shape in shapes
    ]
    entry_width = max(map(len, entries), default=0)
    parts = [
        _strum_lines(score, width),
        list(_bar_lines(score, width)),
        flow([entry.ljust(entry_width) for entry in entries], width),
    ]
    return [
        "\n".join(lines[first : first + _MOST_ROWS_IN_BLOCK])
        for lines in parts
        for first in range(0, len(lines), _MOST_ROWS_IN_BLOCK)
    ]


def write(score: Score, options: RenderOptions) -> bytes:
    width = options.width
    heading = [clean_title(score), *summary(score).splitlines(), *score.remarks]
    blocks = ["\n".join(line for sentence in heading for line in wrap(sentence, width))]
    if options.chord_sheet or not score.has_notes:
        blocks += chord_sheet(score, width, options.easy_shapes)
    else:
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


def _bar_lines(score: Score, width: int) -> Iterator[str]:
    if score.free_time:
        yield from flow(progression(score), width)
        return
    gutter = len(str(score.bars[-1].number))
    cell_width = max(map(len, progression(score)))
    room = width - gutter - len(" |: |")
    across = next((n for n in (4, 2) if n * (cell_width + 3) - 2 <= room), 1)

    def rows(section: Section, first: int, count: int) -> Iterator[str]:
        """One numbered row, or its halves where busy bars make it too wide."""
        cells = section.cells[first : first + count]
        bars = " | ".join(" ".join(cell).ljust(cell_width) for cell in cells)
        repeats, last = section.times > 1, first + count >= len(section.cells)
        opening = "|:" if repeats and first == 0 else "| "
        closing = f":| x{section.times}" if repeats and last else " |"
        row = f"{section.first_bar + first:>{gutter}} {opening} {bars} {closing}"
        if len(row) <= width or len(cells) == 1:
            yield from wrap(row, width, subsequent_indent=" " * (gutter + 4))
        else:
            half = (len(cells) + 1) // 2
            yield from rows(section, first, half)
            yield from rows(section, first + half, len(cells) - half)

    for section in sections(score):
        for first in range(0, len(section.cells), across):
            yield from rows(section, first, across)


def flow(entries: Sequence[str], width: int) -> list[str]:
    """Lines of whole entries. Only an entry longer than a line is broken."""
    lines: list[str] = []
    for entry in entries:
        if lines and len(joined := f"{lines[-1]}   {entry}") <= width:
            lines[-1] = joined
        else:
            lines += [entry] if len(entry) <= width else wrap(entry, width)
    return [line.rstrip() for line in lines]
