"""Writes repeats once. Only bars that would be printed alike are folded, so nothing is hidden."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from tabbot.inference.formats.events import Event, Measure
from tabbot.inference.formats.sections import numbered, section_labels
from tabbot.inference.formats.words import change_at
from tabbot.inference.music.score import Score

_LONGEST_REPEAT = 16  # bars
_FEWEST_SAVED = 4  # bars; a shorter repeat reads better written out
_ROW = 4  # bars of a chart
_SOURCES = 8  # earlier places that are tried


@dataclass(frozen=True, slots=True)
class Passage:
    """Bars, by their index in the score, that are those of `source` played once or more."""

    bars: range
    source: range  # starts with `bars` if it is written here
    label: str = ""  # of the section that begins here

    @property
    def recalled(self) -> bool:
        return self.source.start != self.bars.start

    @property
    def times(self) -> int:
        return len(self.bars) // len(self.source)

    @property
    def heading(self) -> str:
        """More than a letter, which would read as a chord."""
        return self.label and f"Section {self.label}"

    def recall(self, score: Score) -> str:
        """Such as `Bars 9-24: as 1-8, 2 times`."""
        here, there = (
            "-".join(dict.fromkeys(str(score.bars[bars[at]].number) for at in (0, -1)))
            for bars in (self.bars, self.source)
        )
        return f"Bars {here}: as {there}" + f", {self.times} times" * (self.times > 1)


def tab_passages(score: Score, measures: Sequence[Measure]) -> list[Passage]:
    if score.free_time:
        return [Passage(range(len(measures)), range(len(measures)))]
    printed = [tuple(map(_printed, measure.events)) for measure in measures]
    return passages(score, printed, recall_parts=True)


def passages(score: Score, printed: Sequence[Hashable], *, recall_parts: bool) -> list[Passage]:
    """All the bars in order. Without `recall_parts`, only a whole section refers to an earlier."""
    bars = numbered(
        [
            (shown, bar.ticks, bar.tempo, bar.metre)
            for shown, bar in zip(printed, score.bars, strict=True)
        ]
    )
    # A change of tempo or metre must be printed, so such a bar is a copy of none.
    copies = [-1 if change_at(bar) else one for one, bar in zip(bars, score.bars, strict=True)]
    folder = _Folder(bars, copies, recall_parts)
    labels = section_labels(score)
    pickup = int(score.bars[0].number == 0 and not recall_parts)  # it has a row to itself
    found: list[Passage] = []
    for start, stop in pairwise(sorted({0, pickup, *labels, len(bars)})):
        first, *rest = folder.section(range(start, stop))
        found += [replace(first, label=labels.get(start, "")), *rest]
    return found


class _Folder:
    def __init__(self, bars: list[int], copies: list[int], recall_parts: bool) -> None:
        self._bars, self._copies, self._recall_parts = bars, copies, recall_parts
        self._sections: dict[tuple[int, ...], range] = {}
        self._written: set[int] = set()
        self._places: dict[int, list[int]] = defaultdict(list)

    def section(self, whole: range) -> Iterator[Passage]:
        earlier = self._sections.get(tuple(self._copies[whole.start : whole.stop]))
        if earlier and len(whole) >= _FEWEST_SAVED:
            yield Passage(whole, earlier)
            return
        self._sections.setdefault(tuple(self._bars[whole.start : whole.stop]), whole)
        plain = index = whole.start
        while index < whole.stop:
            options = [*self._repeats(index, whole.stop), *self._recalls(index, whole)]
            best = max(options, key=_saved, default=None)
            if best is None or _saved(best) < _FEWEST_SAVED:
                self._write(range(index, index + 1))
                index += 1
                continue
            if plain < index:
                yield Passage(range(plain, index), range(plain, index))
            yield best
            self._write(range(0) if best.recalled else best.source)
            plain = index = best.bars.stop
        if plain < index:
            yield Passage(range(plain, index), range(plain, index))

    def _write(self, indices: range) -> None:
        for index in indices:
            self._written.add(index)
            self._places[self._bars[index]].append(index)

    def _repeats(self, start: int, stop: int) -> Iterator[Passage]:
        for length in range(1, min(_LONGEST_REPEAT, (stop - start) // 2) + 1):
            if self._copies[start + length] == self._bars[start]:
                source = range(start, start + length)
                end = self._copied(source, source.stop, stop)
                if length == 1 and not self._recall_parts and end < stop:
                    end -= (end - start) % _ROW  # a held chord must not put later rows out of step
                yield Passage(range(start, end), source)

    def _recalls(self, start: int, whole: range) -> Iterator[Passage]:
        for first in self._places[self._copies[start]][:_SOURCES]:
            length = 0
            while (
                first + length in self._written
                and start + length < whole.stop
                and self._bars[first + length] == self._copies[start + length]
            ):
                length += 1
            source = range(first, first + length)
            bars = range(start, self._copied(source, start, whole.stop))
            if self._recall_parts or (bars == whole and length > 1):
                yield Passage(bars, source)

    def _copied(self, source: range, start: int, stop: int) -> int:
        """Where the whole copies of `source` that begin at `start` end."""
        phrase, length = self._bars[source.start : source.stop], len(source)
        while start + length <= stop and self._copies[start : start + length] == phrase:
            start += length
        return start


def _saved(passage: Passage) -> int:
    return len(passage.bars) - (0 if passage.recalled else len(passage.source))


def _printed(event: Event) -> Hashable:
    column = event.column
    notes = tuple(
        (
            one.string,
            one.fret,
            one.link_in,
            one.note.techniques,
            one.note.bend,
            one.note.bend_released,
        )
        for one in event.fretted
    )
    return (
        (column.ticks, column.tied, column.stroke, event.held_on, event.under_let_ring),
        (notes, event.dead_strings, tuple(note.midi for note in event.unplayable)),
        tuple((mark.tick, mark.name) for mark in event.chords),
    )
