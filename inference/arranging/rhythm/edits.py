"""A player's corrections to the beat. Each of them also gives a free-time take bars."""

from math import ceil, floor
from numbers import Real

import numpy as np

from tabbot.inference.errors import OptionError
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.song import Change, Metre, Rhythm
from tabbot.inference.music.transcription import Counting

SLOWEST_TEMPO = 20
FASTEST_TEMPO = 400
_SLACK = 1e-9  # beats; rounding must not cost the first or the last


def check_tempo(tempo: float) -> float:
    """The tempo as a plain float, which can be stored."""
    if not isinstance(tempo, Real) or not SLOWEST_TEMPO <= float(tempo) <= FASTEST_TEMPO:
        raise OptionError(
            f"The tempo must be between {SLOWEST_TEMPO} and {FASTEST_TEMPO} beats a minute."
        )
    return float(tempo)


def bar_starts(rhythm: Rhythm) -> list[int]:
    """Indices of the beats that open a bar."""
    downbeats = set(rhythm.downbeats)
    return [index for index, beat in enumerate(rhythm.beats) if beat in downbeats]


def counted(found: Rhythm, counting: Counting) -> Rhythm:
    """The beats that were found, counted as the player said."""
    factor, metre = beats_per_found_beat(found, counting), counting.metre or found.metre
    first = anchor = next(iter(bar_starts(found)), 0)
    if counting.downbeat is not None:
        anchor = int(np.abs(np.subtract(found.beats, counting.downbeat)).argmin())
    origin = anchor + (counting.shift or 0)
    metres = {metre, found.metre, *(one.metre for one in found.changes if counting.metre)}
    as_found = (factor, len(metres), origin) == (1, 1, first)
    if as_found and (not found.free_time or counting == Counting(counting.tempo)):
        return found  # with any bars that the player cut short
    tempo = check_tempo(found.tempo * factor)
    last = len(found.beats) - 1
    steps = np.arange(ceil(-origin * factor - _SLACK), floor((last - origin) * factor + _SLACK) + 1)
    steps = steps if len(steps) else np.zeros(1, int)
    beats = np.interp(origin + steps / factor, np.arange(last + 1), found.beats)
    return Rhythm(
        tempo,
        tuple(beats.tolist()),
        tuple(beats[steps % metre.beats_per_bar == 0].tolist()),
        metre,
        # At another speed the long-short pairs are no longer eighths.
        swing=found.swing and factor == 1 and metre.denominator == 4,
        changes=tuple(Change(one.time, one.tempo * factor, metre) for one in found.changes),
        doubtful=found.doubtful and not counting.shift,
    )


def is_found_again(performance: Performance, found: Rhythm, counting: Counting) -> bool:
    """Whether a given metre has its own beats and bars looked for, rather than counted from these.

    A file says where its bars start, and so may a transcription that an earlier release saved.
    """
    settled = performance.rhythm is not None or counting.downbeat is not None
    settled |= _keeps_bars(found, counting) and not found.free_time
    return not settled and counting.metre not in (None, None if found.free_time else found.metre)


def beats_per_found_beat(found: Rhythm, counting: Counting) -> float:
    factor, metre = counting.factor or 1.0, counting.metre or found.metre
    if _keeps_bars(found, counting):
        return factor * metre.beats_per_bar / found.metre.beats_per_bar
    return factor


def _keeps_bars(found: Rhythm, counting: Counting) -> bool:
    """Between 3/4 and 6/8 a bar keeps its length, unless the player gave the tempo."""
    swapped = {counting.metre, found.metre} == {Metre(3, 4), Metre(6, 8)}
    return swapped and not found.swing and counting.tempo is None
