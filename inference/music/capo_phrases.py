"""How people write where the capo is, in a tab's heading or in a message."""

import re

_SPELLINGS = (
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "i ii iii iv v vi vii viii ix x xi xii",
)
_FRETS = {word: fret for words in _SPELLINGS for fret, word in enumerate(words.split(), 1)}
_FRET = rf"(\d\d?(?=st|nd|rd|th|\b)(?!/)|(?:{'|'.join(_FRETS)})\b)(?:st|nd|rd|th)?"


def capo_pattern(ending: str = "") -> re.Pattern[str]:
    """Finds "capo 2", "2nd fret capo" and "no capo". `ending` must follow a bare "capo 2"."""
    return re.compile(
        r"\b(?:no|without(?: a)?) capo\b"
        rf"|\bcapo(?:'?d|ed)?[\s:=@(-]*(?:(?:is|in|on|at|the|fret)\s*)*#?{_FRET}"
        rf"(?:\s*fret\b|{ending})"
        rf"|\b{_FRET}(?:[ -]fret|(?<=\d[snrt][tdh])) capo\b",
        re.IGNORECASE,
    )


def capo_of(match: re.Match[str]) -> int:
    word = (match[1] or match[2] or "0").casefold()
    return int(word) if word.isdecimal() else _FRETS.get(word, 0)
