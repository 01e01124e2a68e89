"""The staves of a text tab, and the frets and marks on them, by column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from tabbot.inference.formats.reading.sheet import SheetNote
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.tuning import pitch_class

_LINE = re.compile(
    r"\s*(?:\(?[1-8]?(?P<name>[A-Ha-h][#b]?)\d?\)?|[1-8](?= ?[|:)]))?"
    r"\s{0,3}(?P<bar>[|:\[\]!I)]*)"
    r"(?P<body>(?:[-|\d]|[xX(</\\~*][-\d]).*)"
)
_WORDS = re.compile(
    r"(?<!\s)\s++([^-|\d]|\d++\s?(x|times)\b).*|(?<=\|)\s*\(?([xX]\s?\d+|\d+[xX])\)?\s*$"
)
_FRET = r"(?:1\d|2[0-4]|\d|(?<=-)O(?=-))"
_NOTE = re.compile(
    rf"(?P<dead>[xX])|(?P<open>[<\[])?(?P<fret>{_FRET})(?P<close>[>\]]|\*(?!\|))?\)?"
    rf"(?P<bend>(?:p?b|\^(?!\d))[(\[]?(?:(?P<steps>1/[24]|½|¼|full)|(?P<to>2[5-7]|{_FRET})(?:\.\d+)?)?[)\]]?"
    rf"(?P<release>-{{0,2}}r\(?{_FRET}?\)?)?)?(?P<vibrato>-?[~v]+)?"
)
_LINKS = dict.fromkeys("hHpP^tT", Technique.LEGATO) | dict.fromkeys("/\\sS", Technique.SLIDE)
_STEPS = {"1/4": 0, "¼": 0, "1/2": 1, "½": 1}
_BAR_LINE = re.compile(r"[:*]?\|+[:*]?")
_DRUMS = re.compile(r"\s*(HH|SD|BD|CC|RD|HT|FT|SN|T\d)\s*[|:]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class StringLine:
    number: int  # among the lines of the text
    label: str
    start: int  # the column of `body`
    body: str  # from the first bar line, if it opens with one
    remark: str  # words after it


@dataclass(slots=True)
class TypedBar:
    start: int  # columns on the staff's top line
    end: int
    strikes: list[tuple[int, list[SheetNote]]]  # columns and notes; strings count from the top line
    closed: bool  # by a bar line
    opens_repeat: bool
    closes_repeat: bool


def find_staves(lines: Sequence[str]) -> list[list[StringLine]]:
    found = [line for number, text in enumerate(lines) if (line := _string_line(number, text))]
    # Pasting from a web page often leaves a blank line after every line.
    spaced = all(b.number - a.number > 1 for a, b in pairwise(found))
    blocks: list[list[StringLine]] = []
    for line in found:
        gap = line.number - blocks[-1][-1].number if blocks else 0
        if gap == 1 or (gap == 2 and spaced and not lines[line.number - 1].strip()):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return [
        _right_way_up(staff)
        for block in blocks
        for staff in _split(_without_rules(block))
        if len(staff) > 3 or (all(line.label for line in staff) and len(staff) > 1)
        if not any(
            _DRUMS.match(text) for text in lines[max(staff[0].number - 1, 0) : staff[-1].number + 2]
        )
    ]


def typed_bars(staff: Sequence[StringLine]) -> Iterator[TypedBar]:
    """Each bar is lined up by its own bar line, so a slip of a column does not carry on."""
    cuts = [_cuts(line.body) for line in staff]
    if len({len(one) for one in cuts}) > 1:  # a bar line is missing on some string
        usual = sorted(cuts, key=len)[len(cuts) // 2]
        cuts = [one if len(one) == len(usual) else usual for one in cuts]
    top = staff[0]
    for spans in zip(*cuts, strict=True):
        start, end = spans[0]
        lines = [(line.body, a, b) for line, (a, b) in zip(staff, spans, strict=True)]
        notes = [
            found
            for string, (body, first, stop) in enumerate(lines, start=1)
            for found in _notes(body, first, stop, string)
        ]
        yield TypedBar(
            top.start + start,
            top.start + max(end, start + 1 + max((column for column, *_ in notes), default=0)),
            [(top.start + start + column, struck) for column, struck in _strikes(notes)],
            closed=any("|" in body[stop : stop + 2] for body, _, stop in lines),
            opens_repeat=any(
                re.search(r"\|[:*o]", body[max(a - 2, 0) : a + 1]) for body, a, _ in lines
            ),
            closes_repeat=any(re.search(r"[:*o]\|", body[b - 1 : b + 2]) for body, _, b in lines),
        )


def timed(notes: list[SheetNote], start: float, length: float) -> list[SheetNote]:
    for note in notes:
        note.start, note.length = start, length
    return notes


def _string_line(number: int, text: str) -> StringLine | None:
    if ("-" not in text and "|" not in text) or not (match := _LINE.match(text)):
        return None
    body = _WORDS.sub("", match["body"][:2000], count=1).rstrip()
    dashes = body.count("-")
    labelled = match["name"] and "|" in match["bar"] and " " not in body
    if not (labelled and len(body) > 1) and (dashes < 3 or 4 * dashes < len(body)):
        return None
    bar = "|" + ":" * match["bar"].endswith("|:") if match["bar"] else ""
    start = match.start("body") - len(bar)
    label = (match["name"] or "").capitalize().replace("H", "B")  # as German has it
    return StringLine(number, label, start, bar + body, match["body"][len(body) :])


def _without_rules(block: list[StringLine]) -> list[StringLine]:
    """A row of dashes that only divides the page may touch a staff."""

    def is_rule(line: StringLine) -> bool:
        return not line.label and not line.body.strip("-")

    marked = [line for line in block if not is_rule(line)]
    if all(line.label for line in marked) or all(line.body[0] == "|" for line in marked):
        block = marked
    if len(block) > 4:  # a bracket over a triplet or a barre is made of dashes too
        usual = sorted(block, key=lambda line: len(line.body))[len(block) // 2].body
        block = [
            line
            for line in block
            if line not in (block[0], block[-1])
            or line.label
            or (2 * len(line.body) > len(usual) and (" " in usual or " " not in line.body))
        ]
    labelled = [line for line in block if line.label]
    return labelled if len(labelled) > 3 else block


def _split(block: list[StringLine]) -> list[list[StringLine]]:
    """Staves may follow one another without a blank line."""
    labels = [line.label for line in block]
    for size in (6, 4, 7, 5) if len(block) > 7 else ():
        if labels == labels[:size] * (len(block) // size):
            return [block[first : first + size] for first in range(0, len(block), size)]
    return [block]


def _right_way_up(staff: list[StringLine]) -> list[StringLine]:
    if not all(line.label for line in staff):
        return staff
    classes = [pitch_class(line.label) for line in staff]
    known = [[p % 12 for p in tuning] for one in Instrument for tuning in one.tunings.values()]
    return staff[::-1] if classes in known and classes[::-1] not in known else staff


def _cuts(body: str) -> list[tuple[int, int]]:
    edges = [0, *(edge for line in _BAR_LINE.finditer(body) for edge in line.span()), len(body)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    # What is too narrow to be a bar is part of a double bar line, or a stray dash after one.
    return [(a, b) for a, b in spans if b - a > 2 or any(map(str.isdigit, body[a:b]))]


def _notes(body: str, start: int, end: int, string: int) -> Iterator[tuple[int, int, SheetNote]]:
    """Each with the first and the last column of its fret, counted from the bar line."""
    for match in _NOTE.finditer(body, start, end):
        note = SheetNote(0, 0, string)
        if match["dead"]:
            note.dead = True
            yield match.start() - start, match.start() - start, note
            continue
        note.fret = int(match["fret"].replace("O", "0"))
        before = body[max(match.start() - 2, 0) : match.start()].rstrip("-(|")[-1:]
        if link := _LINKS.get(before):
            note.marks = frozenset({link})
        if match["close"] and (match["open"] or match["close"] == "*"):
            note.harmonic = True
        if match["bend"]:
            rise = int(match["to"].replace("O", "0")) - note.fret if match["to"] else -1
            note.bend = rise if 0 <= rise <= 6 else _STEPS.get(match["steps"], 2)
            note.bend_released = bool(note.bend and match["release"])
        if match["vibrato"]:
            note.marks |= {Technique.VIBRATO}
        yield match.start() - start, match.end("fret") - 1 - start, note


def _strikes(notes: list[tuple[int, int, SheetNote]]) -> Iterator[tuple[int, list[SheetNote]]]:
    """Frets that share a column are struck together, so a 9 may be under either digit of a 10."""
    struck: list[SheetNote] = []
    column = reach = -1
    for first, group in groupby(sorted(notes, key=lambda found: found[0]), lambda found: found[0]):
        found = list(group)
        if first > reach:
            if struck:
                yield column, struck
            column, reach, struck = first, max(last for _, last, _ in found), []
        struck += [note for *_, note in found]
    if struck:
        yield column, struck
