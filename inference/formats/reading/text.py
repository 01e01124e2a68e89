"""Text tab, chord sheets and ChordPro, which are often mixed in one file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile, zip_longest

from tabbot.inference.formats.reading import spacing
from tabbot.inference.formats.reading.chord_lines import chord_bars, placed_names, times_in
from tabbot.inference.formats.reading.heading import Heading, read_heading, strung
from tabbot.inference.formats.reading.repeats import playing_order
from tabbot.inference.formats.reading.ruled_bars import RULER, RuledBars
from tabbot.inference.formats.reading.sheet import (
    NO_RHYTHM,
    BarHeader,
    Sheet,
    SheetBar,
    Timing,
    Track,
    beat_length,
    check_size,
    quarters,
)
from tabbot.inference.formats.reading.staves import (
    StringLine,
    TypedBar,
    find_staves,
    timed,
    typed_bars,
)
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.song import Metre

_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\u2500\u2501\ufffd", "-")
    | dict.fromkeys("\u00a6\u2502\u2503\u251c\u2524\u253c\u2551\uff5c", "|")
    | dict.fromkeys("\u00a0\u2007\u202f", " ")
    | dict.fromkeys("\u200b\ufeff`", "")
    | {"♭": "b", "♯": "#"}
)
_EM_DASH = "\u2014"
_MARKUP = re.compile(r"^(> ?)+|\[/?(tab|ch)\]", re.MULTILINE)
_STROKES = re.compile(r"[\sDU]*[DU]\s*")
_SPANS = re.compile(r"(P\.?M\.?|let ring)([-_.]*\|?)", re.IGNORECASE)
_COUNTING = re.compile(r"\s*1\s*[&e+.]")
_CHORUS = re.compile(r"\{\s*(soc|start_of_chorus|eoc|end_of_chorus|chorus)\b")
_RECALL = re.compile(
    r"Bars\s+(\d{1,5})-\d+:\s+as\s+(\d{1,5})(?:-(\d{1,5}))?(?:,\s+(\d{1,5})\s+times)?"
)
_HEADING_PHRASE = re.compile(r"\b(capo ?\d\d?|\d\d?/[48]|\d{2,3} ?bpm)\b[,:;]?", re.IGNORECASE)
_NEARBY = 4  # lines around a staff that may belong to it
_LONGEST_LINE = 2000
_MOST_IN_A_LINE = 8  # strikes, for a staff with no bar lines within it to be one bar
_MOST_IN_A_BAR = 48

Bar = tuple[BarHeader, SheetBar]


@dataclass(slots=True)
class _Page:
    """Gathers bars while the lines are read."""

    lines: list[str]
    metre: Metre
    typed_bars_stay: bool
    ruled: RuledBars | None  # for a tab whose beats are marked
    bars: list[Bar] = field(default_factory=list)
    has_rhythm: bool = True


def read(
    text: str, instrument: Instrument | None = None, tuning: str | Tuning | None = None
) -> Sheet | None:
    """None if it holds neither a staff nor chords.

    Args:
        instrument: Whose staves to read, if there are several kinds.
        tuning: That of a tab which does not give its own.
    """
    lines = tidy(text)
    if len(lines) == 1:  # where only one line can be typed, the heading shares it
        lines = _HEADING_PHRASE.sub("\n\\1\n", lines[0]).splitlines()
    return _read(lines, instrument, tuning, None)


def read_bars(text: str, instrument: Instrument, tuning: Tuning, metre: Metre) -> Sheet | None:
    """A few bars that a player has edited: each typed bar is one bar of the sheet's one track.

    Places come from the row of `[1]` and dots above a staff if it is there, or else from spacing.
    """
    return _read(tidy(text), instrument, tuning, metre)


def _read(
    lines: list[str], wanted: Instrument | None, given: str | Tuning | None, metre: Metre | None
) -> Sheet | None:
    staves = find_staves(lines)
    check_size(bars=len(staves))
    on_staves = {line.number for staff in staves for line in staff}
    words = [line for number, line in enumerate(lines) if number not in on_staves]
    heading = read_heading(words)
    stays, metre = metre is not None, metre or heading.metre or Metre()
    ruled = any(RULER.fullmatch(line) and "[" in line for line in words)
    page = _Page(lines, metre, stays, RuledBars(metre) if ruled else None)
    track, tops = _track(staves, heading, wanted, given)
    free = lines.index("") if heading.ours and "" in lines else 0  # past our own heading
    for staff, following in zip_longest(staves, staves[1:]):
        first, last = _extent(staff)
        above = _neighbours(lines, range(first - 1, max(first - _NEARBY, free) - 1, -1))
        below = _lines_below(lines, last, _extent(following)[0] if following else len(lines))
        if not heading.ours:  # our ChordPro has the same bars twice, as chords and as tab
            named = [n for n in above if placed_names(lines[n])]
            _add_chords(page, lines[free : named[0] if named else first])
        else:
            _add_recalled(page, lines[free:first])
        if not any(placed_names(lines[n]) for n in above) and _names_below(lines, last, below):
            below = [last + 1]
        if top := tops.get(first):
            _add_staff(page, staff, top, above, below)
        free = max([last, *below]) + 1
    if page.ruled:
        page.bars += page.ruled.finish()
    if staves and heading.ours:
        _add_recalled(page, lines[free:])
    else:
        _add_chords(page, lines[free:])
    if not page.bars:
        _add_chords(page, [_as_chords(line) for line in words], lists_too=True)
    if not staves and sum(len(bar.chords) for _, bar in page.bars) < 2 and len(words) > 1:
        return None  # a lone "A" or "Am" is a word
    if not page.bars:
        return None
    headers, track.bars = [header for header, _ in page.bars], [bar for _, bar in page.bars]
    for header in headers:
        header.swing = heading.swing and page.has_rhythm
    if heading.tempo:
        headers[0].tempos.insert(0, (0, heading.tempo * beat_length(metre)))
    opening = " ".join(" ".join(words[:60]).split())
    return Sheet(
        headers,
        [track],
        Timing.EXACT if page.has_rhythm and NO_RHYTHM not in opening else Timing.NONE,
        heading.key,
        names_are_shapes=not heading.names_sound,
    )


def tidy(text: str) -> list[str]:
    unwrapped = _RECALL.sub(lambda match: " ".join(match[0].split()), text)
    lines = _MARKUP.sub("", unwrapped.translate(_LOOKALIKES)).splitlines()
    lines = [line[:_LONGEST_LINE].expandtabs().rstrip() for line in lines]
    if _EM_DASH not in text:
        return lines

    # Phones turn two hyphens into one long dash, but some people type it for one.
    def raggedness(lines: list[str]) -> int:
        return sum(len({len(line.body) for line in staff}) for staff in find_staves(lines))

    return min(
        ([line.replace(_EM_DASH, "-" * n) for line in lines] for n in (2, 1)), key=raggedness
    )


def _as_chords(line: str) -> str:
    """A line of nothing but names may be typed in small letters."""
    words = [re.sub(r"(^|/)[a-g]", lambda m: m[0].upper(), word) for word in line.split()]
    return " ".join(words) if len(words) > 2 else line


def _extent(staff: Sequence[StringLine]) -> tuple[int, int]:
    first, last = sorted((staff[0].number, staff[-1].number))
    return first, last


def _neighbours(lines: list[str], numbers: range) -> list[int]:
    """Up to the first blank line."""
    return list(numbers[: next((i for i, n in enumerate(numbers) if not lines[n]), len(numbers))])


def _lines_below(lines: list[str], last: int, next_staff: int) -> list[int]:
    """With no blank line before the next staff, only what plainly belongs to this one."""
    numbers = _neighbours(lines, range(last + 1, min(last + 1 + _NEARBY, next_staff)))
    shared = next_staff < len(lines) and numbers[-1:] == [next_staff - 1]

    def belongs(number: int) -> bool:
        if _STROKES.fullmatch(line := lines[number]):
            return "U" in line or not shared
        return not (chord_bars(line) or (shared and not _SPANS.search(line)))

    return list(takewhile(belongs, numbers))


def _names_below(lines: list[str], last: int, below: list[int]) -> bool:
    """Some people write the chords under the staff, as the last line of its paragraph."""
    line, following = [*lines[last + 1 : last + 3], "", ""][:2]
    return not (below or following or "|" in line) and bool(placed_names(line))


def _track(
    staves: list[list[StringLine]],
    heading: Heading,
    wanted: Instrument | None,
    given: str | Tuning | None,
) -> tuple[Track, dict[int, int]]:
    """The track without its bars; and by first line, the top string of each of its staves."""
    labels = {_extent(staff)[0]: tuple(line.label for line in staff) for staff in staves}
    kinds = {
        names: strung(names, heading, wanted, given) for names in dict.fromkeys(labels.values())
    }
    if not kinds:
        instrument = wanted or heading.instrument or Instrument.GUITAR
        kinds[()] = strung([""] * len(instrument.usual_tuning), heading, instrument, None)
    # Later staves often go without their labels.
    instrument, tuning, _ = min(kinds.values(), key=lambda kind: kind[0] != wanted)
    first = next(iter(labels.values()), ())
    tops = {
        line: kinds[names][2]
        for line, names in labels.items()
        if (kinds[names][0] == instrument and len(kinds[names][1]) <= len(tuning))
        or (len(names) == len(first) == len(tuning) and not all(names))
    }
    return Track([], tuning=tuning, capo=heading.capo, instrument=instrument), tops


def _add_chords(page: _Page, lines: Sequence[str], *, lists_too: bool = False) -> None:
    chorus: list[Bar] = []
    chorus_start = len(page.bars)
    for before, line in pairwise(["", *lines]):
        _add_recalled(page, [line])
        if directive := _CHORUS.match(line):
            if directive[1] == "chorus":
                page.bars += [(replace(header), bar) for header, bar in chorus]
            elif directive[1].startswith("e"):
                chorus = page.bars[chorus_start:]
            chorus_start = len(page.bars)
        listed = line.lstrip().lower().startswith("chords") and not lists_too
        strokes = _COUNTING.match(before) and _STROKES.fullmatch(line)
        skipped = (
            listed or strokes or line.lstrip()[:1] in "{#" or line.upper().split() == [*"EADGBE"]
        )
        for typed in () if skipped else chord_bars(line):
            slot = quarters(page.metre) / len(typed.slots)
            chords = [(n * slot, name) for n, name in enumerate(typed.slots) if name]
            header = BarHeader(page.metre, opens_repeat=typed.opens_repeat, times=typed.times)
            page.bars.append((header, SheetBar(chords=chords)))
            page.has_rhythm &= typed.barred
        check_size(bars=len(page.bars))


def _add_recalled(page: _Page, lines: Sequence[str]) -> None:
    """Our "Bars 9-16: as 1-8", whose numbers count the bars as they are played."""
    for match in filter(None, map(_RECALL.fullmatch, lines)) if page.bars else ():
        here, first, last = int(match[1]), int(match[2]), int(match[3] or match[2])
        order = playing_order([header for header, _ in page.bars])
        start, times = len(order) - (here - first), int(match[4] or 1)
        source = [page.bars[index] for index in order[start:][: last - first + 1] if start >= 0]
        check_size(bars=len(page.bars) + len(source) * times)
        page.bars += [
            (replace(header, tempos=[], opens_repeat=False, times=0), bar)
            for header, bar in source * times
        ]


def _add_staff(
    page: _Page, staff: list[StringLine], top: int, above: list[int], below: list[int]
) -> None:
    over, under = ([page.lines[number] for number in side] for side in (above, below))
    around = over + under
    worded = over + [line for line in under if not _STROKES.fullmatch(line)]
    names = next(filter(None, map(placed_names, worded)), [])
    bars, first = list(typed_bars(staff)), len(page.bars)
    _mark(bars, top, around, under)
    for bar, following in zip_longest(bars, bars[1:]):
        start = 0 if bar is bars[0] else bar.start - 1
        stop = following.start - 1 if following else _LONGEST_LINE
        chords = [(column, name) for column, name in names if start <= column < stop]
        if page.ruled:
            page.bars += page.ruled.add(bar, chords, over)
        else:
            _add_spaced(page, bar, chords, alone=len(bars) == 1)
        check_size(bars=len(page.bars))
    remarks = [line.remark for line in staff] + [line for line in around if len(line.split()) < 6]
    if (times := max(map(times_in, remarks))) and (added := page.bars[first:]):
        closing = [header for header, _ in added if header.times] or [added[-1][0]]
        added[0][0].opens_repeat |= not closing[-1].times
        closing[-1].times = times


def _mark(bars: list[TypedBar], top: int, around: list[str], below: list[str]) -> None:
    """Puts the notes on their true strings, with the strokes and spans written beside the staff."""
    strokes = next((line for line in below if _STROKES.fullmatch(line)), "")
    spans = [match for line in around for match in _SPANS.finditer(line)]
    for bar in bars:
        for column, notes in bar.strikes:
            stroke = strokes[column : column + 1]
            under = {span[1][0].lower() for span in spans if span.start() <= column < span.end()}
            for note in notes:
                note.string = (note.string or 1) + top - 1
                note.stroke = "D" if stroke == "D" else "U" if stroke == "U" else None
                note.let_ring = "l" in under
                if "p" in under:
                    note.marks |= {Technique.PALM_MUTE}


def _add_spaced(page: _Page, bar: TypedBar, chords: list[tuple[int, str]], *, alone: bool) -> None:
    page.has_rhythm = False
    columns, length = [column for column, _ in bar.strikes], quarters(page.metre)
    if not (columns or chords) and alone and not page.typed_bars_stay:
        return
    if page.typed_bars_stay or len(columns) <= (_MOST_IN_A_LINE if alone else _MOST_IN_A_BAR):
        places = spacing.within_bar(columns, bar.end + 1, length)
    else:
        places = spacing.running(columns)
    count = int(places[-1] // length) + 1 if places else 1
    added = [(BarHeader(page.metre), SheetBar()) for _ in range(count)]
    for place, following, (_, notes) in zip(
        places, [*places[1:], count * length], bar.strikes, strict=False
    ):
        added[int(place // length)][1].notes += timed(notes, place % length, following - place)
    for column, name in chords:
        place = int(2 * max(column - bar.start, 0) / (bar.end - bar.start + 1)) % 2 * length / 2
        if columns:  # a name stands over its first note, more or less
            place = places[columns.index(min(columns, key=lambda one: abs(one - column)))]
        added[int(place // length)][1].chords.append((place % length, name))
    added[0][0].opens_repeat, added[-1][0].times = bar.opens_repeat, 2 * bar.closes_repeat
    page.bars += added
