"""What one hand can hold, and with which fingers."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

import numpy as np

from tabbot.inference.music.instrument import Tuning
from tabbot.inference.music.performance import Note

Fret = TypeVar("Fret", int, np.ndarray)
Frets = tuple[int | None, ...]  # low string to high, from the capo; None: not played

FINGERS = 4
REACH = 4  # frets between the index and the little finger
NARROW_FRETS = 9  # from here up the frets are close enough to reach one more


def reach(lowest: Fret) -> Fret:
    """How many frets above the index finger the little finger can stop."""
    return REACH + (lowest >= NARROW_FRETS)


def playable(frets: Frets) -> bool:
    return fingers_for(frets) is not None


@lru_cache(maxsize=8192)
def fingers_for(frets: Frets) -> Frets | None:
    """The finger on each string (1 is the index), or None when no hand can hold the shape."""
    stopped = sorted((fret, string) for string, fret in enumerate(frets) if fret)
    if not stopped:
        return (None,) * len(frets)
    lowest, highest = stopped[0][0], stopped[-1][0]
    if highest - lowest > reach(lowest):
        return None

    presses = [(fret, [string]) for fret, string in stopped]
    # Fingers that share a fret cannot also reach two frets above it.
    stretched = highest - lowest >= 2
    if len(presses) > FINGERS or stretched or (lowest, lowest) in (frets[:2], frets[-2:]):
        barred = _with_barre(presses, frets, lowest)
        under = frets[barred[0][1][0] : barred[0][1][-1]]
        if len(presses) > FINGERS or None not in under:  # a barre would sound a muted string
            presses = barred
    for fret in range(highest, lowest, -1):
        if len(presses) > FINGERS:
            presses = _with_barre(presses, frets, fret)
    if len(presses) > FINGERS:
        return None

    fingers: list[int | None] = [None] * len(frets)
    finger = 0
    # One or two fingers among open strings keep to first position, as in a ukulele's C.
    if 0 in frets and len(stopped) <= 2 and highest < FINGERS:
        lowest = 1
    for done, (fret, strings) in enumerate(presses):
        last_free = FINGERS - (len(presses) - done - 1)
        finger = min(max(finger + 1, fret - lowest + 1), last_free)  # a finger a fret, given room
        for string in strings:
            fingers[string] = finger
    return tuple(fingers)


def _with_barre(
    presses: list[tuple[int, list[int]]], frets: Frets, fret: int
) -> list[tuple[int, list[int]]]:
    """Lays one finger over the top strings at this fret, as far as it stops no lower note."""
    covered: list[int] = []
    for string in reversed(range(len(frets))):
        here = frets[string]
        if here == fret:
            covered.append(string)
        elif here is not None and here < fret:
            break
    if len(covered) < 2:
        return presses
    others = [press for press in presses if press[1][0] not in covered]
    return sorted([*others, (fret, covered[::-1])])


def frets_of(notes: Iterable[Note], string_count: int = 6) -> Frets:
    on_string = {note.string: note.fret for note in notes}
    return tuple(map(on_string.get, range(string_count, 0, -1)))


def pitches_of(frets: Frets, open_pitches: Tuning) -> list[int]:
    return [p + f for p, f in zip(open_pitches, frets, strict=True) if f is not None]


def size(frets: Frets) -> int:
    """How many strings are played."""
    return len(frets) - frets.count(None)


def contains(whole: Frets, part: Frets) -> bool:
    return all(fret is None or fret == other for fret, other in zip(part, whole, strict=True))


def joined(first: Frets, second: Frets) -> Frets | None:
    """Both at once, unless they want different frets on one string."""
    both = tuple(other if fret is None else fret for fret, other in zip(first, second, strict=True))
    return both if contains(both, second) else None
