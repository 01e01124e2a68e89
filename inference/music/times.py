"""Places in a recording, in seconds or bars, as people type and read them."""

import math
import re
from numbers import Real

from tabbot.inference.errors import OptionError

_SECONDS = r"(\d{1,6}(?:\.\d*)?|\.\d+)"
_CLOCK = re.compile(rf"(?:(\d{{1,3}}):)?(\d{{1,4}}):(?=[0-5]\d(?!\d)){_SECONDS}")
_UNITS = re.compile(
    rf"(?:{_SECONDS}\s*h(?:ours?|rs?)?\s*)?"
    rf"(?:{_SECONDS}\s*m(?:in(?:ute)?s?)?\s*)?"
    rf"(?:{_SECONDS}\s*(?:s(?:ec(?:ond)?s?)?)?)?"
)
_BARS = re.compile(r"\s*(\d{1,4})\s*(?:(?:-|\N{EN DASH}|\.\.|to)\s*(\d{1,4})\s*)?")


def parse_time(text: str) -> float:
    """Seconds from `83.5`, `1:23.5`, `1:01:23` or `1m 23s`. A decimal comma is read too."""
    tidy = text.strip().lower().replace(",", ".")
    match = _CLOCK.fullmatch(tidy) or _UNITS.fullmatch(tidy)
    if not tidy or not match:
        raise OptionError("That is not a time I can read: write it like 83.5 or 1:23.5.")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def check_span(start: float, end: float | None) -> None:
    if not (isinstance(start, Real) and isinstance(end, Real | None)):
        raise OptionError("Give the start and the end as numbers of seconds.")
    if not 0 <= start < (math.inf if end is None else end):
        raise OptionError("The start must be 0 or later, and the end must come after it.")


def parse_bars(text: str) -> range:
    """Bar numbers from `3` or `5-8`."""
    match = _BARS.fullmatch(text)
    if not match or not (bars := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise OptionError("Write bars as one number or as first to last, such as 3 or 5-8.")
    return bars


def format_time(seconds: float) -> str:
    """`1:23` or `1:23.5`, to a tenth of a second."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}".removesuffix(".0")
