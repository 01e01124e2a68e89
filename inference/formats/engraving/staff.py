"""One system of the engraved sheet: strings, frets, techniques and the lanes around them."""

from collections.abc import Sequence
from math import pi, sin

from tabbot.inference.formats.engraving.drawing import Strip, Tone, curve, text_width
from tabbot.inference.formats.engraving.signs import repeat_sign, section_mark
from tabbot.inference.formats.engraving.stems import STEM_LENGTH, draw_rest, draw_rhythm, draw_tie
from tabbot.inference.formats.engraving.systems import (
    BEND_WIDTH,
    CHORD_SIZE,
    CLEF_WIDTH,
    Placed,
    bend_width,
    chord_width,
)
from tabbot.inference.formats.events import SPANS, Event, Fretted, Link, runs
from tabbot.inference.formats.passages import Passage
from tabbot.inference.formats.values import value_of
from tabbot.inference.formats.words import bar_label, change_at, note_name
from tabbot.inference.music.score import Score

_GAP = 12  # between strings
_FRET_SIZE = 11.5
_SMALL = 8.5
_LANE = 12
_BEND_NAMES = {1: "1/2", 2: "full", 3: "1 1/2", 4: "2"}


class Staff:
    def __init__(
        self, bars: Sequence[Placed], score: Score, passage: Passage | None = None
    ) -> None:
        self.bars, self.score, self.strip = bars, score, Strip(0)
        self.events = [event for bar in bars for event in bar.events]
        self.xs = [x for bar in bars for x in bar.xs]
        self.right = bars[-1].right
        self._strummed = not score.has_notes and any(bar.chords for bar in bars)
        fretted = [one for event in self.events for one in event.fretted]
        marked = any(one.note.bend or one.vibrato or one.link_in for one in fretted)
        self.label, self.opens_repeat, self.times = "", False, 1
        if passage and bars[0].opens and bars[0].bar is score.bars[passage.source[0]]:
            self.label, self.opens_repeat = passage.label, passage.times > 1
        if passage and bars[-1].closes and bars[-1].bar is score.bars[passage.source[-1]]:
            self.times = passage.times
        changes = any(bar.opens and change_at(bar.bar) for bar in bars)
        self.headroom = 16 * bool(changes or self.label or self.times > 1)
        self.top = self.headroom + 18 + 14 * any(bar.chords for bar in bars) + 9 * marked
        self.bottom = self.y(len(score.tuning))

    def y(self, string: float) -> float:
        return self.top + (string - 1) * _GAP

    def draw(self) -> Strip:
        self._frame()
        self._form()
        self._chord_names()
        previous = CLEF_WIDTH - 4.0
        for bar in self.bars:
            tone = Tone.TINT if bar.bar.doubtful else Tone.PAPER
            for event, x in zip(bar.events, bar.xs, strict=True):
                self._event(event, x, previous, tone)
                previous = x
        y = self.bottom + 8
        if not self.score.free_time:
            y = self._rhythm(y + 2)
        self.strip.height = self._lanes(y) + 8
        return self.strip

    def _frame(self) -> None:
        strip, top, bottom = self.strip, self.top, self.bottom
        for bar in self.bars:
            if bar.bar.doubtful:
                strip.box((bar.left, top), (bar.right, bottom), tone=Tone.TINT)
        for string, name in enumerate(reversed(self.score.string_names), start=1):
            y = self.y(string)
            strip.line((CLEF_WIDTH, y), (self.right, y), thickness=0.75, tone=Tone.RULE)
            strip.text(CLEF_WIDTH / 2 - 2, y, name, 9, tone=Tone.SOFT)
        strip.line((CLEF_WIDTH, top), (CLEF_WIDTH, bottom), thickness=1)
        for bar in self.bars:
            if bar.opens:
                tone = Tone.ACCENT if bar.bar.doubtful else Tone.SOFT
                label = bar_label(bar.bar, self.score)
                x, y = (bar.left - 6, top - 11) if self.score.free_time else (bar.left, top - 7)
                strip.text(x, y, label, _SMALL, tone=tone)
                if change := change_at(bar.bar):
                    x = bar.left + (5 if self.label else -3)
                    strip.text(x, 9, change, 10, align="left", bold=True)
            if bar.closes and not self.score.free_time:
                strip.line((bar.right, top), (bar.right, bottom), thickness=1)
                if bar.bar is self.score.bars[-1]:
                    strip.box((bar.right + 2, top), (bar.right + 4.5, bottom))

    def _form(self) -> None:
        section_mark(self.strip, self.label, 9)
        if self.opens_repeat:
            repeat_sign(self.strip, CLEF_WIDTH, self.top, self.bottom, opens=True)
        if self.times > 1:
            repeat_sign(self.strip, self.right, self.top, self.bottom, opens=False)
            self.strip.text(self.right, 9, f"Play {self.times} times", 10, align="right", bold=True)

    def _chord_names(self) -> None:
        """Each over its beat, moved aside only as far as its neighbours and the margin need."""
        named = [(x - 4, name) for bar in self.bars for x, name in bar.chords]
        free, pushed = 0.0, []
        for x, name in named:
            pushed.append((max(x, free), name))
            free = max(x, free) + chord_width(name)
        limit, y = self.right + 8, self.headroom + 10
        for x, name in reversed(pushed):
            limit = min(x, limit - chord_width(name))
            self.strip.text(limit, y, name, CHORD_SIZE, tone=Tone.ACCENT, align="left", bold=True)

    def _event(self, event: Event, x: float, previous: float, paper: Tone) -> None:
        if event.struck:
            for string in event.dead_strings:
                self._fret(x, string, "x", Tone.INK, paper)
            for one in event.fretted:
                self._fret(x, one.string, one.label, Tone.INK, paper)
                if one.link_in:
                    self._link(one, previous, x)
            self._bends(event.fretted, x)
            if any(one.vibrato for one in event.fretted):
                self._vibrato(x + 1.3 * bend_width(event))
        elif self.score.free_time:
            return
        elif event.is_rest:
            middle = self.y(len(self.score.tuning) // 2 + 0.5)
            if self._strummed:
                self.strip.line((x - 4, middle + 7), (x + 4, middle - 7), thickness=2)
            else:
                draw_rest(self.strip, x, middle, _GAP, value_of(event))
        elif event.column.tick == 0:  # a note held over the bar line is recalled
            for one in event.fretted:
                self._fret(x, one.string, f"({one.fret})", Tone.SOFT, paper, size=9.5)

    def _fret(
        self, x: float, string: int, text: str, ink: Tone, paper: Tone, size: float = _FRET_SIZE
    ) -> None:
        y, half = self.y(string), text_width(text, size) / 2 + 1.2
        self.strip.box((x - half, y - 1), (x + half, y + 1), tone=paper)
        self.strip.text(x, y, text, size, tone=ink, bold=ink == Tone.INK)

    def _link(self, one: Fretted, start: float, end: float) -> None:
        y, middle = self.y(one.string), (start + end) / 2
        if one.link_in in (Link.SLIDE_UP, Link.SLIDE_DOWN):
            rise = 3.5 if one.link_in == Link.SLIDE_UP else -3.5
            reach = min(max((end - start) / 2 - 8, 3), 9)
            self.strip.line((middle - reach, y + rise), (middle + reach, y - rise), thickness=1.1)
        else:
            draw_tie(self.strip, start, end, y - 6)
            self.strip.text(middle, self.top - 16, str(one.link_in).upper(), _SMALL)

    def _bends(self, fretted: Sequence[Fretted], x: float) -> None:
        bent = [one for one in fretted if one.note.bend]
        peak, top = x + BEND_WIDTH + 3, self.top - 11
        for one in bent:
            y = self.y(one.string)
            start = x + text_width(str(one.fret), _FRET_SIZE) / 2 + 1.5
            self.strip.line(*curve((start, y - 1), (peak, y - 1), (peak, top + 3)), thickness=0.9)
            if one.note.bend_released:
                end = peak + BEND_WIDTH - 3
                self.strip.line(*curve((peak, top), (end, top), (end, y - 4)), thickness=0.9)
                self.strip.polygon((end - 2.3, y - 5), (end + 2.3, y - 5), (end, y))
        if bent:
            self.strip.polygon((peak - 2.3, top + 5), (peak + 2.3, top + 5), (peak, top))
            height = max(one.note.bend for one in bent)
            self.strip.text(peak, top - 5, _BEND_NAMES.get(height, f"{height / 2:g}"), _SMALL)

    def _vibrato(self, x: float) -> None:
        wave = (
            (x - 3 + step * 0.7, self.top - 11 + 1.4 * sin(step * pi / 4)) for step in range(25)
        )
        self.strip.line(*wave, thickness=1.1)

    def _rhythm(self, top: float) -> float:
        for bar in self.bars:
            draw_rhythm(self.strip, bar.events, bar.xs, bar.bar.metre, top)
        for event, start, end in zip(self.events, self.xs, [*self.xs[1:], self.right], strict=True):
            if event.held_on:
                draw_tie(self.strip, start, end, top - 0.5)
        if self.events[0].column.tied:
            draw_tie(self.strip, CLEF_WIDTH - 2, self.xs[0], top - 0.5)
        return top + STEM_LENGTH + 10 * any(value_of(event).triplet for event in self.events) + 2

    def _lanes(self, y: float) -> float:
        """Strokes, unplayable notes and spans, each in a lane that takes room only when used."""
        struck = [(x, event) for x, event in zip(self.xs, self.events, strict=True) if event.struck]
        strokes = [(x, event.column.stroke) for x, event in struck if event.column.stroke]
        for x, stroke in strokes:
            self.strip.text(x, y + _LANE / 2, stroke, 9, tone=Tone.SOFT)
        y += _LANE * bool(strokes)
        for x, event in struck:
            for row, note in enumerate(event.unplayable):
                name = note_name(note.midi, self.score)
                self.strip.text(x, y + _LANE * (row + 0.5), name, _SMALL, tone=Tone.ACCENT)
        y += _LANE * max(len(event.unplayable) for event in self.events)
        for label, applies in SPANS.items():
            spans = [(self.xs[a], self.xs[b]) for a, b in runs(self.events, applies)]
            self._spans(label, spans, y + _LANE / 2)
            y += _LANE * bool(spans)
        return y

    def _spans(self, label: str, spans: Sequence[tuple[float, float]], y: float) -> None:
        strip, width, free = self.strip, text_width(label, _SMALL) + 3, 0.0
        for start, end in spans:
            start = min(start - 4, self.right + 8 - width)
            if start >= free:
                strip.text(start, y, label, _SMALL, tone=Tone.SOFT, align="left")
                free = start + width
            if end + 4 > free:
                for dash in range(round(free), round(end + 2), 6):
                    strip.line((dash, y), (dash + 3, y), thickness=0.7, tone=Tone.SOFT)
                strip.line((end + 4, y - 3), (end + 4, y + 3), thickness=0.7, tone=Tone.SOFT)
                free = end + 6
