"""A comparison as text: the verdict, the advice, and the reference with marks under it."""

from dataclasses import replace
from textwrap import wrap

from tabbot.inference.formats.feedback.marks import (
    CHANGE_LEEWAY,
    columns_before_extras,
    headline,
    late_of,
    notes_by_column,
    played_part,
)
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.tab import tab_systems
from tabbot.inference.formats.text import flow
from tabbot.inference.formats.words import bar_label, clean_title
from tabbot.inference.practice.comparison import OFF_BEAT, Comparison, Verdict

# A column shows the first of these that applies to it.
_MEANINGS = {
    "W": "wrong",
    "M": "missed",
    "+": "extra note after",
    "?": "unsure",
    "<": "early",
    ">": "late",
}
_MARKS = {Verdict.WRONG: "W", Verdict.MISSED: "M", Verdict.UNSURE: "?"}
_ROWS_IN_BLOCK = 16  # so that a block always fits a message


def summary(comparison: Comparison) -> str:
    """A few lines with no user text."""
    return "\n".join([*headline(comparison), *comparison.remarks, *comparison.advice])


def marked_systems(comparison: Comparison, width: int) -> list[str]:
    """Blocks of lines, none wider than `width`. The last says what the marks mean, if any."""
    if not comparison.recognised:
        return []
    if comparison.chords:
        return _chord_table(comparison, width)
    columns, added = notes_by_column(comparison), columns_before_extras(comparison)
    verdicts, timing = {}, {}
    for time, notes in columns.items():
        marks = {_MARKS.get(note.verdict) for note in notes} | {"+" * (time in added)}
        verdicts[time] = next((mark for mark in _MEANINGS if mark in marks), " ")
        if abs(late := late_of(notes) or 0) >= OFF_BEAT:
            timing[time] = ">" if late > 0 else "<"
    used = {*verdicts.values(), *timing.values()}
    legend = flow([f"{mark} {word}" for mark, word in _MEANINGS.items() if mark in used], width)
    systems = tab_systems(played_part(comparison), width, lanes=(verdicts, timing))
    return [*systems, "\n".join(legend)] if legend else systems


def write(comparison: Comparison, title: str, options: RenderOptions) -> bytes:
    heading = [clean_title(replace(comparison.reference, title=title)), *headline(comparison)]
    paragraphs = [[*heading, *comparison.remarks], comparison.advice]
    blocks = [
        "\n".join(line for sentence in sentences for line in wrap(sentence, options.width))
        for sentences in paragraphs
    ]
    blocks += marked_systems(comparison, options.width)
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _chord_table(comparison: Comparison, width: int) -> list[str]:
    score = comparison.reference
    labels = {bar.number: f"[{bar_label(bar, score)}]" for bar in score.bars}
    label_width = max(len(labels[one.bar]) for one in comparison.chords)
    name_width = max(len(one.name) for one in comparison.chords)
    rows = []
    for one in comparison.chords:
        row = f"{labels[one.bar]:>{label_width}} {one.name:{name_width}} {one.verdict}"
        if one.verdict == Verdict.WRONG:
            row += f" ({one.played})"
        if one.late is not None and abs(one.late) >= CHANGE_LEEWAY * OFF_BEAT:
            row += f", {abs(one.late):.1f} s {'late' if one.late > 0 else 'early'}"
        rows += wrap(row, width, subsequent_indent="  ")
    return ["\n".join(rows[at : at + _ROWS_IN_BLOCK]) for at in range(0, len(rows), _ROWS_IN_BLOCK)]
