"""The frames of a video: two lines of tab with a cursor, over a neck that lights up."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from math import ceil

from PIL import Image, ImageDraw

from tabbot.inference.formats.chart import first_of_each_name, shapes_to_show
from tabbot.inference.formats.engraving import raster
from tabbot.inference.formats.engraving.drawing import Strip, Tone, text_width
from tabbot.inference.formats.engraving.neck import Neck, frets_to_show
from tabbot.inference.formats.engraving.staff import Staff
from tabbot.inference.formats.engraving.systems import break_systems
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import pace, setup, title_in
from tabbot.inference.music.score import Score

_WIDTH = 392
_REDUCTION = 3
_PIXELS = raster.SCALE / _REDUCTION  # a unit
_LONGEST_TITLE = 50
_CURSOR = 3  # pixels
_FLASH = 0.1  # seconds for which a note that was just struck is drawn larger
_SHORTEST_LIGHT = 0.2
_RADII = {"next": 8.5, "sounding": 9.5, "struck": 11.5}

Rectangle = tuple[int, int, int, int]  # left, top, right and bottom, in pixels
Place = tuple[int, int, bool]  # string, fret and whether it is a harmonic
Light = tuple[Place, str]  # and a key of _RADII


@dataclass(frozen=True, slots=True)
class Page:
    """All that a frame shows but its cursor."""

    lines: tuple[int | None, int | None]  # the upper and the lower
    lights: tuple[Light, ...]


@dataclass(frozen=True, slots=True)
class _Stop:
    time: float
    line: int
    x: float
    next_x: float


@dataclass(frozen=True, slots=True)
class _Stroke:
    time: float
    until: dict[Place, float]


class PlayAlong:
    """Lines take turns in two slots, so the next is always in view and none moves while it is read.

    Args:
        columns: When each column of the score is played, in seconds from the first time through.
        period: The seconds of one time through.
    """

    def __init__(
        self, score: Score, options: RenderOptions, columns: Sequence[float], period: float
    ) -> None:
        self._period, self._loops = period, options.loops
        self._staves = [Staff(bars, score) for bars in break_systems(score, _WIDTH)]
        self._strips = [staff.draw() for staff in self._staves]
        places = [
            (line, x, next_x)
            for line, staff in enumerate(self._staves)
            for x, next_x in pairwise([*staff.xs, staff.right])
        ]
        self._stops = [_Stop(time, *place) for time, place in zip(columns, places, strict=True)]
        self._strokes = list(self._notes(columns, options)) or list(
            _shapes(score, columns, period, options)
        )
        held = [fret for stroke in self._strokes for _, fret, _ in stroke.until if fret]
        frets = frets_to_show(held, score.instrument.frets - score.capo)
        self._neck = Neck(score, frets, _WIDTH, options.left_handed)
        heading, board = _band(_heading(score, options)), _band(self._neck.strip)
        self._top = heading.height
        self._slot = ceil(max(strip.height for strip in self._strips) * _PIXELS)
        self._neck_top = self._top + min(len(self._staves), 2) * self._slot
        height = 16 * ceil((self._neck_top + board.height) / 16)  # whole blocks of the codec
        self.size = board.width, height
        self._blank = Image.new("L", self.size, Tone.PAPER)
        self._blank.paste(heading)
        self._blank.paste(board, (0, self._neck_top))
        self._line = lru_cache(maxsize=4)(lambda line: _band(self._strips[line]))

    def at(self, seconds: float) -> tuple[Page, Rectangle]:
        """The page and the cursor. Negative seconds are the count-in."""
        loop = min(max(int(seconds // self._period), 0), self._loops - 1)
        seconds -= loop * self._period
        index = max(bisect_right(self._stops, seconds, key=lambda stop: stop.time) - 1, 0)
        stop, count = self._stops[index], len(self._staves)
        until = self._stops[index + 1].time if index + 1 < len(self._stops) else self._period
        share = min(max((seconds - stop.time) / max(until - stop.time, 1e-3), 0), 1)
        x = (raster.MARGIN + stop.x + share * (stop.next_x - stop.x)) * _PIXELS
        turn = loop * count + stop.line if count > 1 else 0
        other = turn + 1 if turn + 1 < self._loops * count else turn - 1
        lines = stop.line, other % count if count > 1 else None
        staff, top = self._staves[stop.line], self._top + turn % 2 * self._slot
        left = round(x - _CURSOR / 2)
        above, below = (round(top + y * _PIXELS) for y in (staff.top - 9, staff.bottom + 9))
        page = Page(lines[::-1] if turn % 2 else lines, self._lights(seconds))
        return page, (left, above, left + _CURSOR, below)

    def draw(self, page: Page) -> Image.Image:
        """As tones."""
        picture = self._blank.copy()
        for slot, line in enumerate(page.lines):
            if line is not None:
                picture.paste(self._line(line), (0, self._top + slot * self._slot))
        for place, kind in page.lights:
            x, y = self._neck.place(*place)
            disc, mask = _disc(place[1], kind)
            left = round((raster.MARGIN + x) * _PIXELS - disc.width / 2)
            picture.paste(disc, (left, round(self._neck_top + y * _PIXELS - disc.height / 2)), mask)
        return picture

    def _notes(self, columns: Sequence[float], options: RenderOptions) -> Iterator[_Stroke]:
        events = (event for staff in self._staves for event in staff.events)
        for time, event in zip(columns, events, strict=True):
            if event.struck and event.fretted:
                ends = {
                    (one.string, one.fret, one.harmonic): time
                    + max((one.note.offset - one.note.onset) / options.speed, _SHORTEST_LIGHT)
                    for one in event.fretted
                }
                yield _Stroke(time, ends)

    def _lights(self, seconds: float) -> tuple[Light, ...]:
        """A string shows only its latest note. The next stroke is drawn first, to lie beneath."""
        count = bisect_right(self._strokes, seconds, key=lambda stroke: stroke.time)
        latest = {
            place[0]: (place, stroke)
            for stroke in self._strokes[max(count - 8, 0) : count]
            for place in stroke.until
        }
        lights = {
            place: "next" for stroke in self._strokes[count : count + 1] for place in stroke.until
        }
        for place, stroke in latest.values():
            if seconds < stroke.until[place]:
                lights[place] = "struck" if seconds < stroke.time + _FLASH else "sounding"
        return tuple(lights.items())


def _shapes(
    score: Score, columns: Sequence[float], period: float, options: RenderOptions
) -> Iterator[_Stroke]:
    """With chords alone, the neck shows each one's shape."""
    shapes = first_of_each_name(shapes_to_show(score, easy=options.easy_shapes))
    times, first, changes = [*columns, period], 0, []
    for bar in score.bars:
        start, end = times[first], times[first + len(bar.columns)]
        changes += [(start + (end - start) * mark.tick / bar.ticks, mark) for mark in bar.chords]
        first += len(bar.columns)
    ends = [*(time for time, _ in changes[1:]), period]
    for (time, mark), end in zip(changes, ends, strict=False):
        if shape := shapes.get(mark.name):
            places = enumerate(reversed(shape.frets), start=1)
            yield _Stroke(
                time, {(string, fret, False): end for string, fret in places if fret is not None}
            )


def _heading(score: Score, options: RenderOptions) -> Strip:
    speed = f", at {options.speed:.0%}" * (options.speed != 1)
    facts = f"{pace(replace(score, tempo=score.bars[0].tempo))}{speed}. {setup(score)}"
    strip = Strip(44)
    strip.text(_WIDTH / 2, 14, title_in(score, "ascii")[:_LONGEST_TITLE], 13, bold=True)
    strip.text(_WIDTH / 2, 32, facts, min(11, 11 * _WIDTH / text_width(facts, 11)), tone=Tone.SOFT)
    return strip


def _band(strip: Strip) -> Image.Image:
    return raster.band(strip, _WIDTH, _REDUCTION)


@lru_cache(maxsize=128)
def _disc(fret: int, kind: str) -> tuple[Image.Image, Image.Image]:
    """A light with its fret number, and its mask."""
    strip, radius = Strip(2 * raster.MARGIN), _RADII[kind]
    if kind == "next":
        strip.ring(0, raster.MARGIN, radius, 1.2, Tone.SOFT)
    else:
        strip.disc(0, raster.MARGIN, radius, Tone.ACCENT)
    tone = Tone.SOFT if kind == "next" else Tone.PAPER
    strip.text(0, raster.MARGIN, str(fret), 1.15 * radius, tone=tone, bold=kind != "next")
    disc = raster.band(strip, 0, _REDUCTION)
    mask = Image.new("1", disc.size)
    ImageDraw.Draw(mask).circle((raster.MARGIN * _PIXELS - 0.5,) * 2, radius * _PIXELS + 0.5, 1)
    return disc, mask
