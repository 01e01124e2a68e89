"""The strokes of the picking hand: what each one sounds, which way it goes, whether it rings."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.performance import Note
from tabbot.inference.music.score import Stroke

SAME_STROKE = 0.05  # seconds; a dead note this near to a pitched one is its pick noise
RINGS_ON = 0.24  # seconds that a note must outlast the next stroke by to count as let ring
SURE_NOTE = 0.8  # confidence; a fainter note that lingers is often a string ringing in sympathy
AUDIBLE_SWEEP = 0.008  # seconds from first string to last; under this the order is noise


@dataclass(frozen=True, slots=True)
class Strike:
    onset: float
    centre: float  # where a listener places a spread strum
    offset: float
    notes: tuple[Note, ...] = ()
    dead_strings: tuple[int, ...] = ()
    let_ring: bool = False
    stroke: Stroke | None = None  # where the player gave it
    written: float | None = None  # the time at which the player typed it

    @property
    def strings(self) -> tuple[int, ...]:
        return tuple(sorted(note.string for note in self.notes if note.string is not None))

    @property
    def is_strum(self) -> bool:
        """A pick can cross one muted string; more than that and the fingers pluck."""
        strings = self.strings
        skipped = strings[-1] - strings[0] + 1 - len(strings) if strings else 0
        return len(strings) - skipped >= 3

    @property
    def is_chord(self) -> bool:
        return len({note.midi % 12 for note in self.notes}) > 2


def find_strikes(
    notes: Sequence[Note], dead_notes: Sequence[float], string_count: int
) -> list[Strike]:
    """Every note in exactly one strike, and no two of one string in the same. In time order."""
    pitched = [
        _strike(part)
        for group in group_strums(notes, string_count)
        for part in _one_note_a_string([notes[index] for index in group])
    ]
    for index, following in enumerate(pitched[1:]):
        if _rings(pitched[index], following):
            pitched[index] = replace(pitched[index], let_ring=True)
    return sorted(
        [*pitched, *_dead_strikes(pitched, dead_notes, string_count)],
        key=lambda strike: strike.onset,
    )


def heard_stroke(strike: Strike) -> Stroke | None:
    """The direction that the order of the strings shows, if it shows one."""
    placed = sorted((-note.string, note.onset) for note in strike.notes if note.string is not None)
    if len(placed) < 3:
        return None
    middle = (len(placed) - 1) / 2
    slope = sum((rank - middle) * (onset - strike.centre) for rank, (_, onset) in enumerate(placed))
    sweep = 2 * middle * slope / sum((rank - middle) ** 2 for rank in range(len(placed)))
    if abs(sweep) < AUDIBLE_SWEEP:
        return None
    return Stroke.DOWN if sweep > 0 else Stroke.UP


def _strike(notes: list[Note]) -> Strike:
    return Strike(
        onset=notes[0].onset,
        centre=sum(note.onset for note in notes) / len(notes),
        offset=max(note.offset for note in notes),
        notes=tuple(sorted(notes, key=lambda note: note.midi)),
    )


def _one_note_a_string(notes: list[Note]) -> Iterator[list[Note]]:
    part: list[Note] = []
    for note in notes:
        if note.string is not None and any(other.string == note.string for other in part):
            yield part
            part = []
        part.append(note)
    yield part


def _rings(strike: Strike, following: Strike) -> bool:
    if len(strike.notes) >= 3 and len(following.notes) >= 2:
        return False  # strings that the next strum misses ring without being told to
    struck = following.strings
    return any(
        note.offset > following.onset + RINGS_ON and note.string not in struck
        for note in strike.notes
        if note.confidence >= SURE_NOTE
    )


def _dead_strikes(
    pitched: list[Strike], dead_notes: Sequence[float], string_count: int
) -> Iterator[Strike]:
    """A muted hit has no pitch to place it by, so it takes the strings of the nearest stroke."""
    onsets = [strike.onset for strike in pitched]
    lowest = tuple(range(string_count - 2, string_count + 1))
    for time in dead_notes:
        after = bisect_left(onsets, time)
        near = sorted(pitched[max(after - 1, 0) : after + 1], key=lambda s: abs(s.centre - time))
        if any(abs(time - s.centre) <= s.centre - s.onset + SAME_STROKE for s in near):
            continue
        strings = near[0].strings if near else ()
        yield Strike(time, time, time, dead_strings=strings or lowest)
