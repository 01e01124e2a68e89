"""The verdict on each written note. What we may have misheard is unsure, never a mistake."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

import numpy as np

from tabbot.inference.music.performance import SLURS, FaintOnset, Note
from tabbot.inference.practice.comparison import Verdict
from tabbot.inference.practice.timeline import Stretch

# Seconds from where a note is due:
_NEAR = 0.09
_FAR = 0.3  # for a note of the right pitch that nothing else claims

_GRACE = 0.075  # seconds; a briefer note is an ornament, which the network often passes over
_PLAIN = 0.8  # the confidence from which a note is surely what it seems
_PLAIN_EXTRA = 0.9
_PLAIN_CHORD = 0.85  # the mean confidence under which a chord's other notes may go unheard
_SLIP = 3  # semitones by which a finger misses
_ON_TIME = 0.05  # seconds
_OVERTONES = (12, 19, 24, 28, 31)  # semitones
_LONGEST_RING = 6.0  # seconds
_CHORD = 3  # notes


@dataclass(slots=True)
class Expected:
    """A written note, and what came of it."""

    event: int
    note: Note
    midi: int  # in the take's key
    due: float  # seconds in the take
    length: float  # at the take's tempo
    reach: float  # seconds by which `due` may be out
    alone: bool  # nothing else is struck with it
    verdict: Verdict = Verdict.MISSED
    heard: Note | None = None


class Judge:
    def __init__(self, notes: Sequence[Note], faint: Sequence[FaintOnset]) -> None:
        self.notes = sorted(notes, key=attrgetter("onset"))
        self.onsets = [note.onset for note in self.notes]
        self.faint = faint
        self.claimed: set[int] = set()

    def judge(
        self, stretch: Stretch, strokes: Sequence[Sequence[Note]], shift: int, *, timed: bool
    ) -> list[Expected]:
        """`strokes` are all of the reference's."""
        wanted = list(_expected(stretch, strokes, shift, timed))
        self._pair(wanted, stretch, _sounds_as, Verdict.RIGHT)
        self._pair(wanted, stretch, _is_slip, Verdict.WRONG)
        self._pair(wanted, stretch, _sounds_as, Verdict.RIGHT, least_reach=_FAR)
        self._pair(wanted, stretch, _may_replace, Verdict.WRONG)
        for one in wanted:
            if one.verdict != Verdict.RIGHT and self._is_doubtful(one):
                one.verdict = Verdict.UNSURE
        return wanted

    def extra(self, start: float, end: float) -> list[Note]:
        """Plainly heard notes that no written one claimed."""
        return [
            note
            for index in self._between(start, end)
            if index not in self.claimed
            and (note := self.notes[index]).confidence >= _PLAIN_EXTRA
            and note.offset - note.onset > _GRACE
            and not note.techniques & SLURS
            and not any(
                note.midi - other.midi in _OVERTONES for other in self._around(note.onset, _NEAR)
            )
        ]

    def _between(self, start: float, end: float) -> range:
        return range(bisect_left(self.onsets, start), bisect_left(self.onsets, end))

    def _around(self, time: float, reach: float) -> list[Note]:
        return [self.notes[index] for index in self._between(time - reach, time + reach)]

    def _pair(
        self,
        wanted: list[Expected],
        stretch: Stretch,
        fits: Callable[[Note, Expected], bool],
        verdict: Verdict,
        least_reach: float = 0,
    ) -> None:
        """The nearest pairs first."""
        pairs = []
        for place, one in enumerate(wanted):
            if one.heard:
                continue
            reach = max(one.reach, least_reach)
            start, end = (
                max(one.due - reach, stretch.span[0]),
                min(one.due + reach, stretch.span[1]),
            )
            for index in self._between(start, end):
                note = self.notes[index]
                if index not in self.claimed and fits(note, one):
                    distance = abs(note.onset - one.due) / reach + abs(note.midi - one.midi) / 6
                    pairs.append((distance - note.confidence, place, index))
        for _, place, index in sorted(pairs):
            if not wanted[place].heard and index not in self.claimed:
                wanted[place].heard = self.notes[index]
                wanted[place].verdict = verdict
                self.claimed.add(index)

    def _is_doubtful(self, one: Expected) -> bool:
        """Whether the note may have been played though we did not hear it."""
        if one.note.confidence < _PLAIN:
            return True  # we may have misheard the reference
        time = one.heard.onset if one.heard else one.due
        if faintly_heard(self.faint, one.midi, time, one.reach):
            return True
        if one.heard and one.heard.confidence >= _PLAIN:
            return abs(one.heard.midi - one.midi) == 12 and one.heard.confidence < _PLAIN_EXTRA
        if one.length < _GRACE or one.note.techniques & SLURS:
            return True
        together = self._around(time, one.reach)
        if together and not one.alone:
            hidden = any(abs(one.midi - note.midi) in _OVERTONES for note in together)
            blurred = fmean(note.confidence for note in together) < _PLAIN_CHORD
            if hidden or (blurred and not one.heard):
                return True
        earlier = (self.notes[index] for index in self._between(time - _LONGEST_RING, time))
        return any(
            note.offset > time + _NEAR and one.midi in (note.midi, note.midi + note.bend)
            for note in earlier
        )


def faintly_heard(
    faint: Sequence[FaintOnset], midi: int, time: float, reach: float = _NEAR
) -> bool:
    first, stop = (bisect_left(faint, time + by, key=attrgetter("time")) for by in (-reach, reach))
    return any(onset.midi == midi for onset in faint[first:stop])


def _sounds_as(note: Note, one: Expected) -> bool:
    """A bend passes for the note that it reaches."""
    return one.midi == note.midi or one.midi + one.note.bend == note.midi + note.bend


def _is_slip(note: Note, one: Expected) -> bool:
    """A neighbour, just when the note was due: a later try at the right one does not undo that."""
    near = abs(note.midi - one.midi) <= _SLIP and abs(note.onset - one.due) < _ON_TIME
    return near and note.confidence >= _PLAIN_EXTRA


def _may_replace(note: Note, one: Expected) -> bool:
    """In a chord, a distant pitch is on another string."""
    return one.alone or abs(note.midi - one.midi) <= 2 * _SLIP


def _expected(
    stretch: Stretch, strokes: Sequence[Sequence[Note]], shift: int, timed: bool
) -> Iterator[Expected]:
    gaps = np.diff(stretch.times, prepend=-np.inf, append=np.inf)
    rooms = np.minimum(np.minimum(gaps[:-1], gaps[1:]), 1.0).tolist()
    rows = zip(stretch.events, stretch.times.tolist(), stretch.paired.tolist(), rooms, strict=True)
    for event, time, paired, room in rows:
        stroke = strokes[event]
        centre = sum(note.onset for note in stroke) / len(stroke)
        # A strum may be rolled more slowly than it is written.
        reach = _NEAR * (2 if len(stroke) >= _CHORD else 1)
        if paired < 0:
            reach = max(reach, room * (0.4 if timed else 1))
        for note in stroke:
            due = time + (note.onset - centre) * stretch.pace
            length = (note.offset - note.onset) * stretch.pace
            yield Expected(
                event, note, note.midi + shift, due, length, reach, alone=len(stroke) == 1
            )
