"""The monospace tab: whole systems of ASCII lines that never need wrapping."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil, gcd, lcm
from statistics import median_high
from textwrap import wrap

from tabbot.inference.formats.events import (
    SPANS,
    Event,
    Fretted,
    Link,
    Measure,
    read_measures,
    runs,
)
from tabbot.inference.formats.passages import Passage, tab_passages
from tabbot.inference.formats.words import bar_label, change_at, note_name
from tabbot.inference.music.score import TICKS_PER_QUARTER, Bar, Score

_SCALES = (4, 6, 8, 12)  # characters a quarter note
_SIXTEENTHS = 8  # the scale at which a bar of sixteenth notes just fits a phone
_MARGIN = 1  # the dash after a bar line

Lane = Mapping[float, str]  # a line of marks under the strings, by the time of their column


@dataclass(slots=True)
class _Stop:
    """A moment at which something is written: a stroke, a chord name or a beat."""

    tick: int
    on_beat: bool
    event: Event | None = None
    chord: str = ""
    width: int = 0  # of the widest fret, with its marks


@dataclass(frozen=True, slots=True)
class _Piece:
    """A bar, or as much of one as fits a line."""

    placed: list[tuple[int, _Stop]]
    width: int
    label: str
    closed: bool  # ends with a bar line
    change: str  # of tempo or metre


def tab_systems(
    score: Score, width: int, lanes: Sequence[Lane] = (), *, folded: bool = True
) -> list[str]:
    """Blocks of lines. Sections are headed and repeats written once, unless there are lanes."""
    gutter = max(map(len, score.string_names)) + 1
    measures = read_measures(score)
    stops = [_stops(measure) for measure in measures]
    scales = _scales(measures, stops, score)
    whole = range(len(measures))
    blocks = []
    for passage in (
        tab_passages(score, measures) if folded and not lanes else [Passage(whole, whole)]
    ):
        written = range(0) if passage.recalled else passage.source
        room = width - gutter
        bars = (_pieces(score.bars[i], stops[i], scales[i], score, room - 1) for i in written)
        found = [_system(line, score, gutter, width, lanes) for line in _lines(bars, score, room)]
        if rest := passage.bars[len(written) :]:
            words = Passage(rest, passage.source).recall(score)
            found.append("\n".join(wrap(words, width, break_on_hyphens=False)))
        if passage.label:
            found[0] = f"[{passage.heading}]\n{found[0]}"
        blocks += found
    return blocks


def _lines(bars: Iterable[list[_Piece]], score: Score, room: int) -> list[list[_Piece]]:
    lines: list[list[_Piece]] = []
    left = 0
    for pieces in bars:
        for index, piece in enumerate(pieces):
            # The parts of a split bar read best each at the start of a line.
            split = len(pieces) > 1 and (index or not score.free_time)
            if piece.width + piece.closed > left or split:
                lines.append([])
                left = room
            lines[-1].append(piece)
            left -= piece.width + piece.closed
    return lines


def roomy_bar(measure: Measure, score: Score) -> str:
    """One bar to edit: every stop is at its exact share of its beat, with room for more notes."""
    bar, beat = measure.bar, measure.bar.beat_ticks
    stops, placed, x = _stops(measure), [], _MARGIN
    for start in range(0, bar.ticks, beat):
        inside = [stop for stop in stops if 0 <= stop.tick - start < beat]
        parts = beat // gcd(beat, *(stop.tick - start for stop in inside))
        parts = lcm(parts, 6 if bar.metre.compound else 1 if parts % 3 == 0 else 4)
        ends = [*(stop.tick for stop in inside[1:]), start + beat]
        needed = max(
            (max(stop.width, len(stop.chord)) + 1) * beat / (end - stop.tick)
            for stop, end in zip(inside, ends, strict=True)
        )
        width = parts * max(ceil(max(needed, _SIXTEENTHS) / parts), 2)
        placed += [(x + (stop.tick - start) * width // beat, stop) for stop in inside]
        x += width
    gutter = max(map(len, score.string_names)) + 1
    piece = _Piece(placed, x, f"[{bar.number}]", True, "")
    return _system([piece], replace(score, free_time=False), gutter, gutter + x + _SIXTEENTHS, ())


def legend_entries(score: Score) -> list[str]:
    """What each mark means, for the marks that this tab uses."""
    events = [event for measure in read_measures(score) for event in measure.events if event.struck]
    fretted = [one for event in events for one in event.fretted]
    links = {one.link_in for one in fretted}
    lost = sorted({note.midi for event in events for note in event.unplayable})
    lost_names = " ".join(note_name(midi, score) for midi in lost)
    used = {
        "D/U down/up strum": any(event.column.stroke for event in events),
        "h hammer-on": Link.HAMMER_ON in links,
        "p pull-off": Link.PULL_OFF in links,
        "/ slide up": Link.SLIDE_UP in links,
        "\\ slide down": Link.SLIDE_DOWN in links,
        "b bend": any(one.note.bend for one in fretted),
        "r release": any(one.note.bend and one.note.bend_released for one in fretted),
        "~ vibrato": any(one.vibrato for one in fretted),
        "<> natural harmonic": any(one.harmonic for one in fretted),
        "x dead note": any(event.dead_strings for event in events),
        "PM palm mute": any(event.palm_muted for event in events),
        "? hard to hear, check by ear": any(bar.doubtful for bar in score.bars),
        f"! unplayable note ({lost_names})": bool(lost),
    }
    return [entry for entry, is_used in used.items() if is_used]


def _token(fretted: Fretted) -> str:
    note, fret = fretted.note, fretted.fret
    bend = f"b{fret + note.bend}" + f"r{fret}" * note.bend_released if note.bend else ""
    return f"{fretted.label}{bend}" + "~" * fretted.vibrato


def _stops(measure: Measure) -> list[_Stop]:
    beat = measure.bar.beat_ticks
    struck = {event.column.tick: event for event in measure.events if event.struck}
    chords = {mark.tick: mark.name for mark in measure.bar.chords}
    stops = []
    for tick in sorted({*range(0, measure.bar.ticks, beat), *struck, *chords}):
        event = struck.get(tick)
        width = max([1, *(len(_token(one)) for one in event.fretted)]) if event else 0
        stops.append(_Stop(tick, tick % beat == 0, event, chords.get(tick, ""), width))
    return stops


def _pieces(bar: Bar, stops: Sequence[_Stop], scale: int, score: Score, room: int) -> list[_Piece]:
    # A bar is set tighter, as far as its rhythm still shows, before it is split.
    tighter = [other for other in reversed(_SCALES) if scale / 2 <= other <= scale]
    fitting = (other for other in tighter if _place(stops, bar.ticks, other)[1] <= room)
    parts = list(_split(stops, bar.ticks, next(fitting, min(scale, _SIXTEENTHS)), room))
    label, last = f"[{bar_label(bar, score)}]", len(parts) - 1
    return [
        _Piece(
            placed,
            width,
            "" if index else label,
            index == last and not score.free_time,
            "" if index else change_at(bar),
        )
        for index, (placed, width) in enumerate(parts)
    ]


def _scales(measures: Sequence[Measure], stops: Sequence[list[_Stop]], score: Score) -> list[int]:
    """The scale of each bar: one that suits most of the take, and wider where a bar needs it."""
    if score.free_time:  # one scale throughout, since only spacing shows the timing
        return [_SIXTEENTHS] * len(measures)
    needed = [
        _needed_scale(bar_stops, measure.bar.ticks)
        for measure, bar_stops in zip(measures, stops, strict=True)
    ]
    usual = min(median_high(needed), _SIXTEENTHS)
    return [max(scale, usual) for scale in needed]


def _needed_scale(stops: Sequence[_Stop], end: int) -> int:
    """The tightest scale at which every note has its true share of the bar."""
    struck = [(stop.tick, min(stop.width, 2)) for stop in stops if stop.width]
    needed = max(
        (
            (width + 1) * TICKS_PER_QUARTER / (following - tick)
            for (tick, width), (following, _) in pairwise([*struck, (end, 0)])
        ),
        default=0,
    )
    return next((scale for scale in _SCALES if scale >= needed), _SCALES[-1])


def _place(stops: Sequence[_Stop], end: int, scale: int) -> tuple[list[tuple[int, _Stop]], int]:
    """Spaces stops by time, and further only where their text would touch."""
    placed = []
    x, tick = float(_MARGIN), stops[0].tick
    frets_free = chords_free = stop_free = 0
    for stop in stops:
        x += (stop.tick - tick) * scale / TICKS_PER_QUARTER
        x = max(x, stop_free, frets_free if stop.event else 0, chords_free if stop.chord else 0)
        at, tick = int(x + 0.5), stop.tick
        placed.append((at, stop))
        stop_free = at + 1
        if stop.event:
            frets_free = at + stop.width + 1
        if stop.chord:
            chords_free = at + len(stop.chord) + 1
    x += (end - tick) * scale / TICKS_PER_QUARTER
    return placed, max(int(x + 0.5), frets_free, chords_free - 1, stop_free)


def _split(
    stops: Sequence[_Stop], end: int, scale: int, room: int
) -> Iterator[tuple[list[tuple[int, _Stop]], int]]:
    """Halves a stretch, on a beat where there is one, until each part fits."""
    placed, width = _place(stops, end, scale)
    if width <= room or len(stops) == 1:
        yield placed, min(width, room)
        return
    cut = min(
        range(1, len(stops)),
        key=lambda index: (not stops[index].on_beat, abs(placed[index][0] - width / 2)),
    )
    yield from _split(stops[:cut], stops[cut].tick, scale, room)
    yield from _split(stops[cut:], end, scale, room)


def _system(
    pieces: Sequence[_Piece], score: Score, gutter: int, width: int, lanes: Sequence[Lane]
) -> str:
    changes, ruler, chords, strokes, lost = ([" "] * width for _ in range(5))
    strings = [list(name.ljust(gutter - 1) + "|") for name in reversed(score.string_names)]
    struck: list[tuple[int, Event]] = []
    for piece in pieces:
        left = len(strings[0])
        for line in strings:
            line += "-" * piece.width + "|" * piece.closed
        for at, stop in piece.placed:
            _write(chords, left + at, stop.chord)
            if stop.on_beat and not score.free_time:
                ruler[left + at] = "."
            if stop.event:
                struck.append((left + at, stop.event))
        _write(ruler, left - 1, piece.label)
        _write(changes, left - 1, piece.change)
    for x, event in struck:
        for one in event.fretted:
            _write(strings[one.string - 1], x - 1, (one.link_in or "-") + _token(one))
        for string in event.dead_strings:
            strings[string - 1][x] = "x"
        strokes[x] = event.column.stroke or " "
        lost[x] = "!" if event.unplayable else " "
    marks = [[" "] * width for _ in lanes]
    for line, lane in zip(marks, lanes, strict=True):
        for x, event in struck:
            line[x] = lane.get(event.column.time, " ")
    lines = [changes, ruler, chords, *strings, *marks, strokes, lost, *_span_lines(struck, width)]
    return "\n".join(filter(None, ("".join(line).rstrip() for line in lines)))


def _span_lines(struck: Sequence[tuple[int, Event]], width: int) -> Iterator[list[str]]:
    events = [event for _, event in struck]
    for label, applies in SPANS.items():
        line, free = [" "] * width, 0
        for first, last in runs(events, applies):
            start, end = min(struck[first][0], width - len(label)), struck[last][0] + 1
            if start > free:
                _write(line, start, label)
                free = start + len(label)
            _write(line, free, "-" * (end - free))
            free = max(free, end)
        yield line


def _write(line: list[str], x: int, text: str) -> None:
    x = min(x, len(line) - len(text))
    line[x : x + len(text)] = text
