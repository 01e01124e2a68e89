"""A ChordPro song: chord definitions, a grid of bars, and the tab of a take without chords."""

from collections.abc import Iterator

from tabbot.inference.formats.chart import (
    first_fret,
    first_of_each_name,
    progression,
    sections,
    shapes_to_show,
    strum_pattern,
)
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.tab import tab_systems
from tabbot.inference.formats.words import change_at, clean_title, facts, key_symbol
from tabbot.inference.music.score import Score, Shape

_BARS_A_LINE = 4
# A title must not close its directive, nor open a chord, markup, an escape or a substitution.
_INERT = str.maketrans("{}[]<>\\", "()()()/")


def write(score: Score, options: RenderOptions) -> bytes:
    pattern = strum_pattern(score)
    lines = [
        f"{{title: {clean_title(score).translate(_INERT) or 'Untitled'}}}",
        f"{{key: {key_symbol(score)}}}",
    ]
    if not score.free_time:
        lines += [f"{{time: {score.metre}}}", f"{{tempo: {score.tempo:.0f}}}"]
    if score.capo and score.instrument.plays_chords:
        lines.append(f"{{capo: {score.capo}}}")
    comments = [*facts(score)[1:], *([f"Strum: {pattern}"] if pattern else []), *score.remarks]
    comments += [f"Bar {bar.number}: {change}" for bar in score.bars if (change := change_at(bar))]
    lines += [f"{{comment: {comment}}}" for comment in comments]
    shapes = shapes_to_show(score, easy=options.easy_shapes)
    lines += map(_definition, first_of_each_name(shapes).values())
    if progression(score):
        lines += ["", *_chords(score)]
    if score.has_notes and not (options.chord_sheet and progression(score)):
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
    line = " " if score.free_time else " | "
    for section in sections(score):
        bars = [
            " ".join(name if name in (".", "N.C.") else f"[{name}]" for name in cell)
            for cell in section.cells
        ]
        for first in range(0, len(bars), _BARS_A_LINE):
            row = line.join(bars[first : first + _BARS_A_LINE])
            repeats, last = section.times > 1, first + _BARS_A_LINE >= len(bars)
            opening = "|: " if repeats and first == 0 else line
            closing = f" :| x{section.times}" if repeats and last else line
            yield f"{opening}{row}{closing}".strip()
