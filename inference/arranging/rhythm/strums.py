"""Tells notes struck in one stroke from runs and arpeggios.

Neighbouring notes are joined, closest first. Each cluster that arises is judged, and the largest
that pass are the strums, so a slow strum is seen whole and against the gaps around it.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf

from tabbot.inference.music.performance import Note

# Seconds between neighbouring notes:
AT_ONCE = 0.025  # nobody picks this fast
BRISK = 0.045  # a strum if the notes ring together
LOOSE = 0.065  # if they also stand apart from their neighbours
UNHURRIED = 0.08  # if they also sweep one way across a chord
SLOWEST = 0.3  # and beyond that, only if it stands well apart

# Seconds a string:
STRUM_PACE = 0.055
ROLL_PACE = 0.11  # any slower is an arpeggio
SEMITONES_A_STRING = 4.5
WIDEST_STRUM = 6  # strings

# Seconds that the notes must sound together:
RINGS_FOR = 0.02
CLUSTER_RINGS_FOR = 0.1  # notes a step apart, which may be a grace note
ROLL_RINGS_FOR = 0.25


def group_strums(notes: Sequence[Note], string_count: int = WIDEST_STRUM) -> list[list[int]]:
    """Indices of the notes struck together, in time order.

    A group holds up to six, or more with more strings: a guitar's strum is still one stroke when
    it is arranged for four.
    """
    most = max(string_count, WIDEST_STRUM)
    order = sorted(range(len(notes)), key=lambda index: notes[index].onset)
    played = [notes[index] for index in order]
    gaps = [inf, *(b.onset - a.onset for a, b in pairwise(played)), inf]  # before each note
    start_of, stop_of = list(range(-1, len(played))), list(range(1, len(played) + 1))
    stroke_stop = stop_of.copy()
    for joint in sorted(range(1, len(played)), key=gaps.__getitem__):
        widest = gaps[joint]
        if widest > SLOWEST:
            break
        start, stop = start_of[joint], stop_of[joint]
        start_of[stop], stop_of[start] = start, stop
        if stop - start <= most + 1 and (
            widest <= AT_ONCE or _is_strum(played[start:stop], widest, gaps[start], gaps[stop])
        ):
            stroke_stop[start] = stop

    groups: list[list[int]] = []
    start = 0
    while start < len(played):
        groups += _playable(order[start : stroke_stop[start]], notes, most)
        start = stroke_stop[start]
    return groups


def _is_strum(notes: list[Note], widest: float, before: float, after: float) -> bool:
    count, span = len(notes), notes[-1].onset - notes[0].onset
    room = min(before, after) / widest
    if widest > BRISK and room < 1.4:
        return False
    stopped = [note for note in notes[:-1] if note.offset < notes[-1].onset + RINGS_FOR]
    pitches = [note.midi for note in notes]
    if len(stopped) > count // 4 or any(pitches.count(note.midi) > 1 for note in stopped):
        return False
    held = sorted(note.offset for note in notes)[count // 4] - notes[-1].onset
    steps = [b - a for a, b in pairwise(sorted(pitches))]
    if 2 * sum(step >= 3 for step in steps) < len(steps):  # a scale or a slur, not a chord
        return span <= BRISK and held > CLUSTER_RINGS_FOR
    if widest <= BRISK:
        return True
    if count == 2 or not _sweeps(notes):
        return widest <= LOOSE and room >= 2
    # Inner strings often go unheard, so the pitches tell best how many the pick crossed.
    pace = span / max(count - 1, min(sum(steps) / SEMITONES_A_STRING, WIDEST_STRUM - 1))
    if widest <= UNHURRIED:
        return pace <= STRUM_PACE or room >= 2.5
    even = widest <= 0.6 * span
    if even and pace <= STRUM_PACE:
        return True
    return pace <= ROLL_PACE and held > ROLL_RINGS_FOR and room >= (3 if even else 6)


def _sweeps(notes: list[Note]) -> bool:
    """Whether the pitch moves one way, give or take one note heard out of turn."""
    moves = [b.midi > a.midi for a, b in pairwise(notes) if b.onset - a.onset > AT_ONCE / 2]
    return min(sum(moves), len(moves) - sum(moves)) <= len(notes) // 4


def _playable(stroke: list[int], notes: Sequence[Note], most: int) -> Iterator[list[int]]:
    """One note too many is most likely a phantom: set it apart rather than cut the strum in two."""
    if len(stroke) <= most:
        yield stroke
    else:
        faintest = min(reversed(stroke), key=lambda index: notes[index].confidence)
        parts = [index for index in stroke if index != faintest], [faintest]
        yield from sorted(parts, key=lambda part: notes[part[0]].onset)
