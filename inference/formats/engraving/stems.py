"""Rhythm in the engraved sheet: stems, beams, dots, triplets, ties and rests."""

from collections.abc import Sequence

from tabbot.inference.formats.engraving.drawing import Strip, Tone, curve, text_width
from tabbot.inference.formats.events import Event
from tabbot.inference.formats.values import Value, beam_groups, triplet_groups, value_of
from tabbot.inference.music.song import Metre

STEM_LENGTH = 17
_BEAM, _BEAM_GAP, _STUB = 2.2, 3.8, 5.5
_STEM = 1.0


def draw_rhythm(
    strip: Strip, events: Sequence[Event], xs: Sequence[float], metre: Metre, top: float
) -> None:
    bottom = top + STEM_LENGTH
    values = [value_of(event) for event in events]
    for event, value, x in zip(events, values, xs, strict=True):
        if not event.is_rest:
            _stem(strip, x, top, value)
    for group in beam_groups(events, metre):
        if len(group) == 1:
            _flags(strip, xs[group[0]], bottom, values[group[0]].beams)
        else:
            _beams(strip, [xs[n] for n in group], [values[n].beams for n in group], bottom)
    for group in triplet_groups(events):
        _triplet(strip, xs[group[0]], xs[group[-1]], bottom + 7)


def draw_tie(strip: Strip, start: float, end: float, y: float) -> None:
    middle, ends = (start + end) / 2, ((start + 2, y), (end - 2, y))
    rise = min(4 + (end - start) / 12, 9)
    outer = curve(ends[0], (middle, y - rise - 2), ends[1])
    strip.polygon(*outer, *curve(ends[1], (middle, y - rise), ends[0]))


def draw_rest(strip: Strip, x: float, middle: float, gap: float, value: Value) -> None:
    """`middle` is halfway between the two middle strings, which are `gap` apart."""
    if value.denominator == 1:
        strip.box((x - 5, middle - gap / 2), (x + 5, middle - gap / 2 + 4.5))
    elif value.denominator == 2:
        strip.box((x - 5, middle + gap / 2 - 4.5), (x + 5, middle + gap / 2))
    elif value.denominator == 4:
        y = middle - 11
        strip.line((x - 2, y), (x + 3, y + 6), thickness=1.1)
        strip.polygon((x + 0.8, y + 3.4), (x + 3.4, y + 6.2), (x - 0.2, y + 12), (x - 2.8, y + 9))
        strip.line((x - 2.4, y + 9), (x + 3, y + 15.6), thickness=1.1)
        strip.line(*curve((x + 3, y + 15.6), (x - 6, y + 13), (x, y + 22)), thickness=1.6)
    else:
        y = middle - 4 - 2 * value.beams
        strip.line(
            (x + 3.5, y), (x - 0.5 - 1.4 * value.beams, y + 9 + 5 * value.beams), thickness=1.1
        )
        for flag in range(value.beams):
            at, down = x + 3.5 - 1.7 * flag, y + 5 * flag
            strip.disc(at - 5.5, down + 1.2, 2)
            strip.line(*curve((at - 6, down + 2.4), (at - 2, down + 4), (at, down)), thickness=1)
    if value.dotted:
        strip.disc(x + 8, middle - 1, 1.4)


def _stem(strip: Strip, x: float, top: float, value: Value) -> None:
    if value.denominator > 1:
        strip.line((x, top), (x, top + STEM_LENGTH), thickness=_STEM)
    if value.denominator <= 2:  # an open head tells a half or whole note from a quarter
        strip.ring(x, top + 3, 3.4, 1.1, Tone.INK)
    if value.dotted:
        strip.disc(x + (6.5 if value.denominator <= 2 else 3.8), top + 4, 1.3)


def _flags(strip: Strip, x: float, bottom: float, count: int) -> None:
    for flag in range(count):
        y = bottom - flag * _BEAM_GAP
        outer = curve((x, y), (x + 7.5, y - 4), (x + 5, y - 10))
        strip.polygon(*outer, *curve((x + 5, y - 10), (x + 5, y - 4.5), (x, y - 3)))


def _beams(strip: Strip, xs: Sequence[float], counts: Sequence[int], bottom: float) -> None:
    for level in range(max(counts)):
        y = bottom - level * _BEAM_GAP
        beamed = [count > level for count in counts] + [False]  # also stands before the first
        for index, x in enumerate(xs):
            if beamed[index] and beamed[index + 1]:
                strip.box((x - _STEM / 2, y - _BEAM), (xs[index + 1] + _STEM / 2, y))
            elif beamed[index] and not beamed[index - 1]:
                strip.box((x, y - _BEAM), (x + (-_STUB if index else _STUB), y))


def _triplet(strip: Strip, start: float, end: float, y: float) -> None:
    middle, clear = (start + end) / 2, text_width("3", 9)
    strip.text(middle, y, "3", 9)
    for outer, inner in ((start - 2, middle - clear), (end + 2, middle + clear)):
        strip.line((outer, y - 3), (outer, y), (inner, y), thickness=0.6, tone=Tone.SOFT)
