"""A score as pages of message text that hold only whole lines of tab."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tabbot.bot.markdown import escape
from tabbot.inference.formats import PHONE_WIDTH, WIDE_WIDTH, RenderOptions
from tabbot.inference.formats.chart import opens_on_chart
from tabbot.inference.formats.text import chord_sheet, legend, summary, tab_systems
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.score import Score

PAGE_CHARACTERS = 1880  # of Discord's 2,000; the rest is for the footer and a line above
HEADING_CHARACTERS = 900  # leaves room for the tallest wide system
SONG = "song"  # a recording with chords and no part


@dataclass(frozen=True, slots=True)
class Layout:
    """How one message shows a result. It lives in the message's buttons, not in the store."""

    page: int = 0
    wide: bool = False
    chord_sheet: bool = False
    left_handed: bool = False
    easy_shapes: bool = False

    def for_another_part(self) -> "Layout":
        return replace(self, page=0, chord_sheet=False)

    @property
    def options(self) -> RenderOptions:
        return RenderOptions(
            width=WIDE_WIDTH if self.wide else PHONE_WIDTH,
            chord_sheet=self.chord_sheet,
            left_handed=self.left_handed,
            easy_shapes=self.easy_shapes,
        )


@dataclass(frozen=True, slots=True)
class Page:
    texts: tuple[str, ...]  # of all the pages
    layout: Layout  # as asked for, as far as there is such a page
    has_chords: bool = False
    has_notes: bool = True
    instrument: Instrument = Instrument.GUITAR
    heard: str = ""  # the instrument to find in the recording, or SONG; empty with no recording
    next_part: tuple[int, Instrument] | None = None

    @property
    def text(self) -> str:
        return self.texts[self.layout.page]

    @property
    def count(self) -> int:
        return len(self.texts)

    def turned_to(self, number: int) -> "Page":
        return replace(self, layout=replace(self.layout, page=min(number, self.count - 1)))

    def turned_to_bar(self, bar: int) -> "Page":
        labels = f"[{bar}]", f"[{bar}?]"
        found = (n for n, text in enumerate(self.texts) if any(map(text.__contains__, labels)))
        return self.turned_to(next(found, self.layout.page))


def page_of(score: Score, layout: Layout | None) -> Page:
    """With no layout, a strummed or sung song opens on its chart."""
    has_chords = any(mark.chord for bar in score.bars for mark in bar.chords)
    layout = layout or Layout(chord_sheet=opens_on_chart(score))
    width = layout.options.width
    # Inline code is the one place where a file name can neither format nor become a link.
    heading = [f"**`{score.title}`**", summary(score)]
    on_chart = has_chords and (layout.chord_sheet or not score.has_notes)
    remarks = [f"> {remark}" for remark in (score.chart_remarks if on_chart else score.remarks)]
    if on_chart:
        blocks, marks = chord_sheet(score, width, layout.easy_shapes), []
    else:
        blocks = tab_systems(score, width)
        marks = [f"-# {escape(text)}"] if (text := legend(score)) else []
    pages = paginate(blocks, _shortened(heading + remarks + marks), _shortened(heading + marks))
    page = Page(tuple(pages), layout, has_chords, score.has_notes, score.instrument)
    return page.turned_to(layout.page)


def paginate(blocks: Iterable[str], first_heading: str, heading: str) -> list[str]:
    """As many whole blocks a page as fit."""
    room = PAGE_CHARACTERS - len(_page_text(first_heading, ""))
    bodies = [""]
    for block in blocks:
        if bodies[-1] and len(bodies[-1]) + len(block) > room:
            room = PAGE_CHARACTERS - len(_page_text(heading, ""))
            bodies.append("")
        bodies[-1] += f"{block}\n\n"
    return [_page_text(heading if n else first_heading, body) for n, body in enumerate(bodies)]


def _page_text(heading: str, body: str) -> str:
    return f"{heading}\n```\n{body.rstrip()}\n```"


def _shortened(lines: list[str]) -> str:
    text = "\n".join(lines)
    return text if len(text) <= HEADING_CHARACTERS else text[: HEADING_CHARACTERS - 1] + "…"
