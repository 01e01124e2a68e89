"""A ChordPro song: chord definitions, a grid of bars, and the tab of a take without chords."""

from collections.abc import Iterator

from tabbot.inference.formats.chart import (
    chart_cells,
    chart_passages,
    chart_rows,
    first_fret,
    first_of_each_name,
    progression,
    shapes_to_show,
    shows_tab,
    strum_pattern,
)
from tabbot.inference.formats.options import WIDE_WIDTH, RenderOptions
from tabbot.inference.formats.tab import tab_systems
from tabbot.inference.formats.text import flow
from tabbot.inference.formats.words import change_at, clean_title, facts, key_symbol, written_key
from tabbot.inference.music.score import Score, Shape

_BARS_A_LINE = 4
# A title must not close its directive, nor open a chord, markup, an escape or a substitution.
_INERT = str.maketrans("{}[]<>\\", "()()()/")


def write(score: Score, options: RenderOptions) -> bytes:
    pattern = strum_pattern(score)
    lines = [
        f"{{title: {clean_title(score).translate(_INERT) or 'Untitled'}}}",
        f"{{key: {key_symbol(written_key(score))}}}",
    ]
    if not score.free_time:
        lines += [f"{{time: {score.metre}}}", f"{{tempo: {score.tempo:.0f}}}"]
    if score.capo and score.instrument.plays_chords:
        lines.append(f"{{capo: {score.capo}}}")
    remarks = score.remarks if shows_tab(score, options) else score.chart_remarks
    comments = [*facts(score)[1:], *([f"Strum: {pattern}"] if pattern else []), *remarks]
    comments += [f"Bar {bar.number}: {change}" for bar in score.bars if (change := change_at(bar))]
    lines += [f"{{comment: {comment}}}" for comment in comments]
    shapes = shapes_to_show(score, easy=options.easy_shapes)
    lines += map(_definition, first_of_each_name(shapes).values())
    if progression(score):
        lines += ["", *_chords(score)]
    if shows_tab(score, options):
        for system in tab_systems(score, options.width):
            lines += ["", "{start_of_tab}", system, "{end_of_tab}"]
    return ("\n".join(lines) + "\n").encode()


def _definition(shape: Shape) -> str:
    base = first_fret(shape)
    frets = ("x" if fret is None else fret and fret - base + 1 for fret in shape.frets)
    fingers = (finger or 0 for finger in shape.fingers)
    return (
        f"{{define: {shape.name} base-fret {base} frets {' '.join(map(str, frets))}"
        f" fingers {' '.join(map(str, fingers))}}}"
    )


def _chords(score: Score) -> Iterator[str]:
    """Bracketed chords between bar lines, which every app reads; few read a grid section."""
    if score.free_time:
        yield from flow([f"[{name}]" for name in progression(score)], WIDE_WIDTH)
        return
    cells = chart_cells(score)
    for passage in chart_passages(score):
        if passage.label:
            yield f"{{comment: {passage.heading}}}"
        # Apps transpose and scroll a song as it is written, so an earlier section is given again.
        for row in chart_rows(passage, score, _BARS_A_LINE):
            bars = " | ".join(
                " ".join(name if name in (".", "N.C.") else f"[{name}]" for name in cells[index])
                for index in row
            )
            repeats = passage.times > 1
            opening = "|:" if repeats and row.start == passage.source.start else "|"
            closing = f":| x{passage.times}" if repeats and row.stop == passage.source.stop else "|"
            yield f"{opening} {bars} {closing}"
