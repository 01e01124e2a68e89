"""Reads edited text as bars of a score, and refuses what would be misread."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.editing.alignment import realigned
from tabbot.inference.errors import OptionError
from tabbot.inference.formats.reading.chord_lines import placed_names
from tabbot.inference.formats.reading.ruled_bars import RULER
from tabbot.inference.formats.reading.sheet import SheetNote, beat_length, quarters
from tabbot.inference.formats.reading.staves import StringLine, find_staves
from tabbot.inference.formats.reading.text import read_bars, tidy
from tabbot.inference.music.score import Bar, Score
from tabbot.inference.music.tuning import pitch_class

_LABEL = re.compile(r"\[(\d{1,4})\??\]")
_STRAY = re.compile(r"(?i)[^-|:\dhpbrsxvt^/\\~<>()\[\]*.½¼ ]")
_LONGEST_TEXT = 500_000


@dataclass(frozen=True, slots=True)
class TypedBar:
    strikes: list[tuple[int, list[SheetNote]]]  # by tick
    chords: list[tuple[int, str]]
    ruled: bool  # its beats are marked, so its ticks are meant
    as_offered: bool  # under the ruler that it was given, so its ticks are exact
    has_unplayable: bool  # the line of "!" is there


def read_typed(
    text: str, score: Score, offered: Callable[[int], str], first: int | None = None
) -> dict[int, TypedBar]:
    """By bar number. `offered` gives the text that a bar is offered as, or refuses the number."""
    if len(text) > _LONGEST_TEXT:
        raise OptionError("That text is too long to be an edit of a few bars.")
    lines = tidy(text)
    rulers = [n for n, line in enumerate(lines) if RULER.fullmatch(line) and _LABEL.search(line)]
    labels = {n: [int(label) for label in _LABEL.findall(lines[n])] for n in rulers}
    numbers = [number for some in labels.values() for number in some]
    if first is None and not numbers:
        raise OptionError("Put each bar's number above its staff, such as [5].")
    staves = _checked_staves(lines, score)
    as_offered, unplayable = set(), set()
    for top, stop in pairwise([*rulers, len(lines)]):
        if any(set(line.split()) == {"!"} for line in lines[top:stop]):
            unplayable.update(labels[top])
        under = [staff for staff in staves if top < staff[0].number < stop]
        if under:
            _tidy_chords(lines, range(top + 1, under[0][0].number))
        alone = len(labels[top]) == len(under) == 1
        if alone and _realign(lines, top, under[0], offered(labels[top][0]).splitlines()):
            as_offered.add(labels[top][0])
    ruled = bool(as_offered) or any("." in lines[top] for top in rulers)
    lines = list(_staves_alone(lines, staves, ruled=ruled))
    start = numbers[0] if first is None else first
    offered(start)
    bars = {bar.number: bar for bar in score.bars}
    for top, (number, *others) in labels.items():
        # Or a bar of three beats after one of four would seem to have lost a dot.
        if lines[top] and number in bars and not others and first in (None, numbers[0]):
            lines[top] = f"{' ' * lines[top].index('[')}  {bars[number].metre}\n{lines[top]}"
    sheet = read_bars("\n".join(lines), score.instrument, score.tuning, bars[start].metre)
    if sheet is None or len(sheet.tracks[0].tuning or ()) != len(score.tuning):
        raise _wrong_strings(score)
    typed = list(zip(sheet.headers, sheet.tracks[0].bars, strict=True))
    if len(numbers) <= 1 or first is not None:
        numbers = list(range(start, start + len(typed)))
    if not len(typed) == len(numbers) == len(set(numbers)):
        raise OptionError(
            "Each bar needs one number above it, such as [5], and a | at each end of every string."
        )
    found = {}
    for number, (header, bar) in zip(numbers, typed, strict=True):
        offered(number)
        scale = bars[number].beat_ticks / beat_length(header.metre)
        if not ruled:  # its notes are spread over a whole bar, and a pickup is shorter
            scale = bars[number].ticks / quarters(header.metre)
        places = groupby(sorted(bar.notes, key=lambda note: note.start), lambda note: note.start)
        found[number] = TypedBar(
            list(_within([(round(at * scale), list(notes)) for at, notes in places], bars[number])),
            [(round(at * scale), name) for at, name in bar.chords],
            ruled,
            number in as_offered,
            number in unplayable,
        )
    return found


def _checked_staves(lines: list[str], score: Score) -> list[list[StringLine]]:
    staves = find_staves(lines)
    if not staves:
        raise _wrong_strings(score)
    classes = [pitch_class(name) for name in reversed(score.string_names)]
    for staff in staves:
        labelled = zip(staff, classes, strict=False)
        if len(staff) != len(classes) or any(
            line.label and pitch_class(line.label) != pitch for line, pitch in labelled
        ):
            raise _wrong_strings(score)
        for line in staff:
            if "|" in line.remark or _STRAY.search(line.body):
                raise OptionError(
                    "A string's line can hold only dashes, frets and the marks h p / \\ b r ~ x <>."
                )
            for digits in re.findall(r"(?<![b\d])\d+", line.body):
                if len(digits) > 2 or int(digits) > score.instrument.frets - score.capo:
                    raise OptionError(
                        f"There is no fret {digits[:6]}: put a dash between two notes."
                    )
    return staves


def _staves_alone(
    lines: list[str], staves: list[list[StringLine]], *, ruled: bool
) -> Iterator[str]:
    """Blanks headings and repeats of a printed tab, which the reader would take for more bars."""
    on_staves = {line.number for staff in staves for line in staff}
    for _, run in groupby(enumerate(lines), lambda pair: bool(pair[1])):
        paragraph = dict(run)
        wanted = not on_staves.isdisjoint(paragraph)
        for line in paragraph.values():
            heading = line.lstrip().startswith("[") and not (ruled and RULER.fullmatch(line))
            yield line if wanted and not heading else ""


def _tidy_chords(lines: list[str], numbers: range) -> None:
    """What stands between a ruler and its staff can only be chord names."""
    for number in numbers:
        line = re.sub(r"(?<![^\s/])[a-g]", lambda letter: letter[0].upper(), lines[number])
        if not line.strip() or line.strip(" -|") != line.strip():  # or a string that went astray
            continue
        for name in line.split():
            parse_chord(name)
        if len(placed_names(line)) != len(line.split()):
            raise OptionError("Write chord names in their short form, such as Am7, G/B or N.C.")
        lines[number] = line


def _realign(lines: list[str], top: int, staff: list[StringLine], offered: list[str]) -> bool:
    """Whether the bar is still under the ruler that it was offered with."""
    ruler = next(line for line in offered if RULER.fullmatch(line))
    (shown,) = find_staves(offered)
    if lines[top].strip() != ruler.strip():
        return False
    typed = [re.sub(r"\s", "-", line.body.strip("| ")) for line in staff]
    if any("|" in body for body in typed):
        return False
    bodies = [line.body.strip("|") for line in shown]
    lines[top] = ruler  # a form drops the space before it
    for line, old, body, was in zip(staff, shown, typed, bodies, strict=True):
        if (fitted := realigned(body, was, bodies)) is None:
            raise OptionError(
                "Those notes don't fit their bar: type over the dashes rather than between them."
            )
        lines[line.number] = f"{offered[old.number][: old.start]}|{fitted}|"
    return True


def _within(
    strikes: list[tuple[int, list[SheetNote]]], bar: Bar
) -> Iterator[tuple[int, list[SheetNote]]]:
    earliest = 0
    for tick, notes in strikes:
        if (tick := max(tick, earliest)) >= bar.ticks:
            raise OptionError(f"Bar {bar.number} has more beats or notes than it can hold.")
        if len({note.string for note in notes}) < len(notes):
            raise OptionError(f"In bar {bar.number}, put a dash between the notes of a string.")
        yield tick, notes
        earliest = tick + 1


def _wrong_strings(score: Score) -> OptionError:
    names = " ".join(reversed(score.string_names))
    return OptionError(f"Each staff needs one line for each string, from the top: {names}.")
