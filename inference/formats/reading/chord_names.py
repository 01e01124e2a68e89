"""Chord names in other people's files, which may be richer than ours."""

import re
from contextlib import suppress
from functools import lru_cache

from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import Chord

_PIECE = r"(?:maj|Maj|min|dim|aug|sus|add|alt|no|omit|[mM+°øΔ-]|o(?=7)|[#b♯♭/]?(?:1[13]|[2-79]))"
CHORD_NAME = re.compile(
    rf"N\.?C\.?|(?P<root>[A-G][#b♯♭]?)(?P<quality>(?:[(,]?{_PIECE}\)?){{0,6}})"
    r"(?P<bass>/[A-G][#b♯♭]?)?"
)


@lru_cache(maxsize=1024)
def chord_named(name: str) -> tuple[Chord | None, bool]:
    """The chord, and whether it had to be simplified. What names no chord gives None."""
    # Some charts have A2 and A7M.
    name = re.sub(r"(?<=[A-G#b])2(?=/|$)", "sus2", name.replace("7M", "maj7"))
    with suppress(OptionError):
        return parse_chord(name), False
    if match := CHORD_NAME.match(name.strip()):
        quality = re.sub(r"(?<![#b♯♭d/6(])(9|11|13)", "7", match["quality"] or "")
        for length in range(len(quality), -1, -1):
            with suppress(OptionError):
                return parse_chord(f"{match['root']}{quality[:length]}{match['bass'] or ''}"), True
    return None, False
