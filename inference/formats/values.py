"""Written note values, and how they gather into beats, beams and triplets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from tabbot.inference.formats.events import Event
from tabbot.inference.music.score import TICKS_PER_QUARTER, Bar, beat_ticks
from tabbot.inference.music.song import Metre

WHOLE = 4 * TICKS_PER_QUARTER


@dataclass(frozen=True, slots=True)
class Value:
    denominator: int  # 4 is a quarter note
    dotted: bool = False
    triplet: bool = False

    @property
    def beams(self) -> int:
        return max(self.denominator.bit_length() - 3, 0)


_DENOMINATORS = (1, 2, 4, 8, 16, 32)
VALUES = {
    **{WHOLE // part: Value(part) for part in _DENOMINATORS},
    **{WHOLE // part * 3 // 2: Value(part, dotted=True) for part in _DENOMINATORS[:-1]},
    **{WHOLE * 2 // 3 // part: Value(part, triplet=True) for part in (*_DENOMINATORS, 64)},
}


def value_of(event: Event) -> Value:
    return VALUES[event.column.ticks]


def quarters_per_minute(bar: Bar, *, played: bool = False) -> float:
    """The tempo as MIDI, MusicXML and Guitar Pro count it, whatever the beat."""
    tempo = bar.played_tempo if played and bar.played_tempo else bar.tempo
    return tempo * bar.beat_ticks / TICKS_PER_QUARTER


def signature(ticks: int, metre: Metre) -> Metre:
    """The time signature that a bar fills, for formats that know no pickup."""
    denominator = metre.denominator
    while ticks * denominator % WHOLE:
        denominator *= 2
    return Metre(ticks * denominator // WHOLE, denominator)


def beam_groups(events: Sequence[Event], metre: Metre) -> list[list[int]]:
    """Indices of the flagged notes that follow one another within a beat."""
    beat = beat_ticks(metre)

    def beat_of(index: int) -> int | None:
        event = events[index]
        return None if event.is_rest or not value_of(event).beams else event.column.tick // beat

    groups = groupby(range(len(events)), beat_of)
    return [list(group) for number, group in groups if number is not None]


def triplet_groups(events: Sequence[Event]) -> list[list[int]]:
    """Indices under each triplet bracket, which closes once it holds a plain value."""
    groups: list[list[int]] = []
    filled = 0
    for index, event in enumerate(events):
        if not value_of(event).triplet:
            continue
        if filled % 3 == 0:
            groups.append([])
        groups[-1].append(index)
        filled += event.column.ticks
    return groups
