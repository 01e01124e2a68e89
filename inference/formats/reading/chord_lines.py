"""Lines of chord names: bare, between bar lines, or in brackets among the words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tabbot.inference.formats.reading.chord_names import CHORD_NAME

TIMES = re.compile(
    r"(?:(?<![\w-])|(?<=\|))(?:[x×]\s?(\d\d?)(?!\d)|(\d\d?)\s?(?:[x×]|times)|(twice))(?![\w-])",  # noqa: RUF001
    re.IGNORECASE,
)
_SECTION = re.compile(
    r"\s*(?:\[[^\]]{3,30}\]:?|[^\W\d_][\w '-]{2,24}:(?!\|)|\d+(?=\s+\|)"
    # With no colon, only before several chords: "Riff A" is a name.
    r"|(?:(?i:intro|verse|(?:pre-?)?chorus|bridge|solo|interlude|outro)(?: \d)?|\d\d?[.)])"
    r"(?=\s+[A-G|]\S*\s+[A-G|-]))"
)
_REMARK = re.compile(r"(?<=\s)\((?![A-G](?:m|b|dim|aug|sus))[A-Za-z][a-z ]{3,30}\)")
_NOT_MUSIC = re.compile(
    r"\s*(strum|tuning|key|capo|strings|title|by|artist|notes?)\b", re.IGNORECASE
)
_BRACKETED = re.compile(r"\[([^\[\]\s]{1,20})\]|(\|[|:.]?|:\|:?|(?<!\S)(?:[.%/]|N\.C\.)(?!\S))")
_TOKEN = re.compile(r":?\|[|.\]]?:?|[^\s|:]+")
_FILLER = re.compile(r"[-,>→*]{1,3}")
_HOLDS = (".", "/")


@dataclass(slots=True)
class ChordBar:
    slots: list[str] = field(default_factory=list)  # equal parts: a name, or "" to hold the last
    barred: bool = True  # if not, nothing says how long it lasts
    opens_repeat: bool = False
    times: int = 0


def placed_names(line: str) -> list[tuple[int, str]]:
    """The column and name of each chord, if the line holds nothing else."""
    return [(column, word) for column, word in _tokens(line) if CHORD_NAME.fullmatch(word)]


def chord_bars(line: str) -> list[ChordBar]:
    """None of them unless it is a line of chords."""
    words = list(_bracketed(line)) or [word for _, word in _tokens(line)]
    if not any(map(CHORD_NAME.fullmatch, words)):
        return []
    if any("|" in word for word in words):
        bars = list(_barred(words))
    else:
        bars = [ChordBar([word if CHORD_NAME.fullmatch(word) else ""], False) for word in words]
    if times := times_in(line):
        bars[0].opens_repeat |= not bars[-1].times
        bars[-1].times = times
    return bars


def times_in(words: str) -> int:
    """From "x3", "(3x)" or "play 3 times", or else 0."""
    match = TIMES.search(words)
    return int(match[1] or match[2] or 2) if match else 0


def _bracketed(line: str) -> Iterator[str]:
    matches = list(_BRACKETED.finditer(line)) if "[" in line else []
    if any(CHORD_NAME.fullmatch(match[1] or "") for match in matches):
        yield from (
            match[2] or match[1] for match in matches if match[2] or CHORD_NAME.fullmatch(match[1])
        )


def _tokens(line: str) -> list[tuple[int, str]]:
    if _NOT_MUSIC.match(line):
        return []
    if (section := _SECTION.match(line)) and not CHORD_NAME.fullmatch(section[0].strip(" []:")):
        line = " " * section.end() + line[section.end() :]
    for words in (TIMES, _REMARK):
        line = words.sub(lambda match: " " * len(match[0]), line)
    line = re.sub(r"(?<=[\w#/])/+(?![\w/])", lambda match: " " * len(match[0]), line)  # G///
    line = re.sub(r"(?<=\S)[-,>](?=[A-G])", " ", line)
    tokens = []
    for match in _TOKEN.finditer(line):
        word = match[0].rstrip(",*")
        if not (CHORD_NAME.fullmatch(word) and word.count("(") == word.count(")")):
            word = word.strip("()[]")
        if CHORD_NAME.fullmatch(word) or "|" in word or word in (*_HOLDS, "%"):
            tokens.append((match.start(), word))
        elif word and not _FILLER.fullmatch(word):
            return []
    return tokens


def _barred(words: list[str]) -> Iterator[ChordBar]:
    bar, before = ChordBar(), [""]
    for word in [*words, "|"]:
        if "|" not in word:
            bar.slots += before if word == "%" else ["" if word in _HOLDS else word]
            continue
        if bar.slots:
            bar.times, before = 2 * word.startswith(":"), bar.slots[:16]
            yield bar
            bar = ChordBar()
        bar.opens_repeat |= word.endswith(":")
