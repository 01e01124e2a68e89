"""A comparison as one picture: the marked tab, with a strip of early and late under each line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabbot.inference.formats.engraving import raster
from tabbot.inference.formats.engraving.captions import caption
from tabbot.inference.formats.engraving.drawing import Strip, Tone, text_width
from tabbot.inference.formats.engraving.staff import Staff
from tabbot.inference.formats.engraving.systems import CLEF_WIDTH, break_systems
from tabbot.inference.formats.feedback.marks import (
    CHANGE_LEEWAY,
    columns_before_extras,
    headline,
    late_of,
    notes_by_column,
    played_part,
)
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import bar_label, title_in
from tabbot.inference.practice.comparison import OFF_BEAT, Comparison, JudgedNote, Verdict

_WIDTH = 400
_TALLEST = 3800  # viewers shrink or refuse a picture much over 8,000 pixels tall
_REACH = 15  # of the timing strip, either side of the pulse
_FULL_SCALE = 0.15  # seconds at that reach
_CHORDS_ACROSS = 4


def write(comparison: Comparison, title: str, options: RenderOptions) -> bytes:
    name = title_in(replace(comparison.reference, title=title), "ascii")
    strips = caption(name, _WIDTH, size=13)
    for index, line in enumerate(headline(comparison)):
        strips += caption(line, _WIDTH, size=12 if index else 16, tone=Tone.INK, bold=not index)
    strips += [*caption(" ".join(comparison.remarks), _WIDTH, size=12), Strip(6)]
    for sentence in comparison.advice:
        strips += caption(sentence, _WIDTH, size=13, tone=Tone.ACCENT)
    if comparison.recognised:
        strips += [Strip(4), *_legend(comparison)]
        rows = list(_chord_rows(comparison) if comparison.chords else _systems(comparison))
        strips += _that_fit(rows)
    return raster.png(strips, _WIDTH)


def _that_fit(rows: Sequence[tuple[bool, list[Strip]]]) -> list[Strip]:
    """Of a long piece, the rows with mistakes."""
    strips = [strip for _, row in rows for strip in row]
    if sum(strip.height for strip in strips) <= _TALLEST:
        return strips
    strips, height = [], 0.0
    for row in [row for faulty, row in rows if faulty] or [row for _, row in rows]:
        height += sum(strip.height for strip in row)
        if height > _TALLEST:
            break
        strips += row
    notice = "Too long for one picture: the text has every bar."
    return strips + caption(notice, _WIDTH, size=12, tone=Tone.ACCENT, align="centre")


def _legend(comparison: Comparison) -> list[Strip]:
    used = {one.verdict for one in comparison.judged} - {Verdict.RIGHT}
    strip, x = Strip(22), 8.0
    for verdict in (verdict for verdict in Verdict if verdict in used):
        _mark(strip, x, 11, "5" if comparison.notes else "C", verdict)
        strip.text(x + 13, 11, verdict, 11, tone=Tone.SOFT, align="left")
        x += text_width(verdict, 11) + 34
    if comparison.extra:
        _plus(strip, x, 11)
        strip.text(x + 9, 11, "extra note", 11, tone=Tone.SOFT, align="left")
    return [strip] if strip.marks else []


def _mark(
    strip: Strip, x: float, y: float, text: str, verdict: Verdict, size: float = 11.5
) -> None:
    """Writes a fret or a name: in a filled box if wrong, a ring if missed, brackets if unsure."""
    across, down = max(text_width(text, size) / 2 + 2.5, 6.5), size / 2 + 1
    tone = Tone.INK
    if verdict == Verdict.WRONG:
        strip.box((x - across, y - down), (x + across, y + down), tone=Tone.ACCENT)
        tone = Tone.PAPER
    elif verdict == Verdict.MISSED:
        for inset, fill in ((-1.5, Tone.ACCENT), (-0.1, Tone.PAPER)):
            corners = (x - across + inset, y - down + inset), (x + across - inset, y + down - inset)
            strip.box(*corners, radius=down - inset, tone=fill)
        tone = Tone.ACCENT
    elif verdict == Verdict.UNSURE:
        strip.box((x - across, y - 5), (x + across, y + 5), tone=Tone.PAPER)
        text, size, tone = f"{text}?", size * 0.85, Tone.SOFT
    strip.text(x, y, text, size, tone=tone, bold=verdict != Verdict.UNSURE)


def _plus(strip: Strip, x: float, y: float) -> None:
    strip.line((x - 4, y), (x + 4, y), thickness=2, tone=Tone.ACCENT)
    strip.line((x, y - 4), (x, y + 4), thickness=2, tone=Tone.ACCENT)


def _systems(comparison: Comparison) -> Iterator[tuple[bool, list[Strip]]]:
    score = played_part(comparison)
    score = replace(score, bars=tuple(replace(bar, doubtful=False) for bar in score.bars))
    columns, added = notes_by_column(comparison), columns_before_extras(comparison)
    faulty = {bar.number for bar in comparison.bars if bar.mistakes}
    for bars in break_systems(score, _WIDTH):
        staff = Staff(bars, score)
        strip, lates = staff.draw(), []
        for event, x in zip(staff.events, staff.xs, strict=True):
            notes: list[JudgedNote] = columns.get(event.column.time, []) if event.struck else []
            verdicts = {note.midi: note.verdict for note in notes}
            for one in event.fretted:
                if (verdict := verdicts.get(one.note.midi, Verdict.RIGHT)) != Verdict.RIGHT:
                    _mark(strip, x, staff.y(one.string), str(one.fret), verdict)
            if notes and event.column.time in added:
                _plus(strip, x + 9, staff.top - 8)
            if (late := late_of(notes)) is not None:
                lates.append((x, late))
        timing = [_timing_strip(lates, staff.right)] if lates else []
        yield any(bar.bar.number in faulty for bar in bars), [strip, *timing]


def _timing_strip(lates: Sequence[tuple[float, float]], right: float) -> Strip:
    """Early stands above the line and late hangs below; the band is near enough."""
    strip, middle = Strip(2 * _REACH + 12), _REACH + 2
    band = _REACH * OFF_BEAT / _FULL_SCALE
    strip.box((CLEF_WIDTH, middle - band), (right, middle + band), tone=Tone.WOOD)
    strip.line((CLEF_WIDTH, middle), (right, middle), thickness=0.6, tone=Tone.RULE)
    for word, side in (("early", -1), ("late", 1)):
        strip.text(CLEF_WIDTH - 3, middle + side * 8, word, 9, tone=Tone.SOFT, align="right")
    for x, late in lates:
        y = middle + _REACH * max(min(late / _FULL_SCALE, 1), -1)
        if abs(late) < OFF_BEAT:
            strip.disc(x, y, 2, Tone.SOFT)
        else:
            strip.polygon((x - 4, middle), (x + 4, middle), (x, y), tone=Tone.ACCENT)
    return strip


def _chord_rows(comparison: Comparison) -> Iterator[tuple[bool, list[Strip]]]:
    score, cell = comparison.reference, (_WIDTH - CLEF_WIDTH) / _CHORDS_ACROSS
    labels = {bar.number: bar_label(bar, score) for bar in score.bars}
    for first in range(0, len(comparison.chords), _CHORDS_ACROSS):
        row = comparison.chords[first : first + _CHORDS_ACROSS]
        strip, lates = Strip(56), []
        for place, one in enumerate(row):
            left = CLEF_WIDTH + place * cell
            strip.line((left, 16), (left, 44), tone=Tone.RULE)
            strip.text(left, 8, labels[one.bar], 9, tone=Tone.SOFT)
            _mark(strip, left + cell / 2, 28, one.name, one.verdict, size=18)
            if one.verdict == Verdict.WRONG:
                strip.text(left + cell / 2, 48, f"heard {one.played}", 11, tone=Tone.ACCENT)
            if one.late is not None:
                lates.append((left + cell / 2, one.late / CHANGE_LEEWAY))
        timing = [_timing_strip(lates, CLEF_WIDTH + len(row) * cell)] if lates else []
        yield any(one.verdict.is_mistake for one in row), [strip, *timing]
