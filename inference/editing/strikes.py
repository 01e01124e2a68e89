"""Tells the strikes that a player left in place from the new ones, and gives each its time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from tabbot.inference.editing.typed import TypedBar
from tabbot.inference.errors import OptionError
from tabbot.inference.formats.reading.sheet import SheetNote, semitones_above_open
from tabbot.inference.music.edit import EditedStrike
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.score import Bar, Column, Score
from tabbot.inference.notation.quantise import SWUNG_EIGHTH

# Ticks by which a strike may seem to have moved though it has not:
_SLACK_AS_OFFERED, _SLACK = 1, 5
_LONGEST_SHIFT = 0.05  # seconds of room for a new strike that two played ones leave none for


@dataclass(frozen=True, slots=True)
class Placed:
    """A strike of the edited bar."""

    tick: int
    typed: Sequence[SheetNote] = ()
    played: Column | None = None  # the strike that it takes the place of
    shown: Sequence[SheetNote] = ()  # how that one read
    unplayable: Sequence[Note] = ()

    @property
    def is_untouched(self) -> bool:
        if not self.played or _content(self.typed) != _content(self.shown):
            return False
        said = [(n.stroke or was.stroke, n.let_ring) for n, was in self._pairs()]
        return said == [(was.stroke, was.let_ring) for _, was in self._pairs()] and (
            len(self.unplayable) == len(_unplayable(self.played))
        )

    def _pairs(self) -> Iterator[tuple[SheetNote, SheetNote]]:
        return zip(self.typed[:1], self.shown, strict=False)


def struck_columns(bar: Bar) -> list[Column]:
    return [c for c in bar.columns if not c.tied and (c.notes or c.dead_strings)]


def onsets_of(column: Column) -> list[float]:
    return [column.time, *(note.onset for note in column.notes)]


def matched(bar: Bar, before: TypedBar, after: TypedBar) -> list[Placed]:
    """The strikes of `after` by tick. `before` is how the bar read as it was offered."""
    struck = struck_columns(bar)
    visible = [c for c in struck if c.dead_strings or any(note.string for note in c.notes)]
    keeps_unplayable = after.has_unplayable
    old = list(zip(visible, before.strikes, strict=True))
    pairs = _by_place(visible, before, after) if after.ruled else _by_order(before, after)
    placed = [Placed(tick, notes) for tick, notes in after.strikes]
    for new, index in pairs.items():
        column, (_, shown) = old[index]
        lost = _unplayable(column) if keeps_unplayable else ()
        placed[new] = Placed(column.tick, placed[new].typed, column, shown, lost)
    placed = list(_in_order(placed, bar))
    taken = {one.tick for one in placed}
    placed += (
        Placed(column.tick, played=column, unplayable=column.notes)
        for column in struck
        if keeps_unplayable and column not in visible and column.tick not in taken
    )
    return sorted(placed, key=lambda one: one.tick)


def timed(
    placed: Sequence[Placed],
    bar: Bar,
    score: Score,
    seconds_at: Callable[[float], float],
    between: tuple[float, float],
) -> Iterator[EditedStrike]:
    """`between` are the last onset before the bar and the first after it."""
    onsets = _onsets(placed, bar, score.swing, seconds_at, between)
    bar_end = max(seconds_at(bar.ticks), max(onsets, default=0) + _LONGEST_SHIFT)
    for one, (onset, following) in zip(placed, pairwise([*onsets, bar_end]), strict=False):
        typed = one.typed[0] if one.typed else None
        let_ring = bool(typed and typed.let_ring)
        if one.played and [n.let_ring for n in one.shown[:1]] in ([], [let_ring]):
            let_ring = one.played.let_ring  # the mark spans whole bars, so it says less than this
        sounded = [note for note in one.typed if not note.dead]
        new = Note(onset, bar_end if let_ring else following, 0)
        notes = [*_notes(sounded, one.played, new, score), *one.unplayable]
        yield EditedStrike(
            onset,
            seconds_at(one.tick),
            tuple(replace(note, confidence=1.0) for note in notes),
            tuple(note.string or 1 for note in one.typed if note.dead),
            typed.stroke if typed else None,
            let_ring,
        )


def _content(notes: Sequence[SheetNote]) -> frozenset[object]:
    return frozenset(
        (n.string, n.fret, n.marks, n.bend, n.bend_released, n.harmonic, n.dead) for n in notes
    )


def _unplayable(column: Column) -> list[Note]:
    return [note for note in column.notes if note.string is None]


def _by_place(columns: Sequence[Column], before: TypedBar, after: TypedBar) -> dict[int, int]:
    """For each typed strike that stands where one stood, that one's index."""
    slack = _SLACK_AS_OFFERED if after.as_offered else _SLACK
    ticks = [tick for tick, _ in before.strikes] if after.as_offered else [c.tick for c in columns]
    same = [_content(n) for _, n in before.strikes] == [_content(n) for _, n in after.strikes]
    if same and all(abs(a - b) <= slack for a, (b, _) in zip(ticks, after.strikes, strict=True)):
        return {index: index for index in range(len(ticks))}
    near = sorted(
        (abs(tick - was), new, old)
        for new, (tick, _) in enumerate(after.strikes)
        for old, was in enumerate(ticks)
        if abs(tick - was) <= slack
    )
    pairs: dict[int, int] = {}
    for _, new, old in near:
        if all((new - a) * (old - b) > 0 for a, b in pairs.items()):
            pairs[new] = old
    return pairs


def _by_order(before: TypedBar, after: TypedBar) -> dict[int, int]:
    """Spacing alone says little, so the same notes in the same order keep their rhythm."""
    old, new = ([_content(notes) for _, notes in bar.strikes] for bar in (before, after))
    if len(old) == len(new):
        return {index: index for index in range(len(old))}
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return {block.b + n: block.a + n for block in blocks for n in range(block.size)}


def _in_order(placed: Sequence[Placed], bar: Bar) -> Iterator[Placed]:
    """New strikes whose ticks do not lie between their neighbours' share the room there."""
    runs = [list(run) for _, run in groupby(placed, lambda one: one.played is None)]
    for before, run, after in zip([None, *runs], runs, [*runs[1:], None], strict=False):
        low, high = before[-1].tick if before else -1, after[0].tick if after else bar.ticks
        if run[0].played or (low < run[0].tick and run[-1].tick < high):
            yield from run
            continue
        for step in (bar.beat_ticks, 12, 6, 3, 1):
            if len(free := range((low // step + 1) * step, high, step)) >= len(run):
                break
        else:
            raise OptionError(f"Bar {bar.number} has more notes than it can hold.")
        yield from (replace(one, tick=tick) for one, tick in zip(run, free, strict=False))


def _onsets(
    placed: Sequence[Placed],
    bar: Bar,
    swing: bool,
    seconds_at: Callable[[float], float],
    between: tuple[float, float],
) -> list[float]:
    """A new strike is played on time, unless its neighbours were so far off that it can't be."""
    beat, onsets = bar.beat_ticks, []
    runs = [list(run) for _, run in groupby(placed, lambda one: one.played is None)]
    last = between[0]
    for run, after in zip(runs, [*runs[1:], None], strict=False):
        if played := [one.played for one in run if one.played]:
            onsets += [column.time for column in played]
            last = max(onsets_of(played[-1]))
            continue
        following = after[0].played.time if after and after[0].played else between[1]
        swung = swing and not bar.metre.compound
        divided = {one.tick // beat for one in placed if 2 * one.tick % beat}
        times = [
            seconds_at(tick + (SWUNG_EIGHTH - 0.5) * beat if late else tick)
            for tick in (one.tick for one in run)
            for late in [swung and tick % beat and tick // beat not in divided]
        ]
        if not (last < times[0] and times[-1] < following):
            start = min(max(last, times[0] - _LONGEST_SHIFT), following - _LONGEST_SHIFT)
            start = max(start, last) if last < following else max(onsets, default=start)
            stop = min(following, max(times[-1], start) + _LONGEST_SHIFT)
            times = [start + (stop - start) * (n + 1) / (len(run) + 1) for n in range(len(run))]
        onsets += times
    return onsets


def _notes(
    typed: Sequence[SheetNote], played: Column | None, new: Note, score: Score
) -> Iterator[Note]:
    """A note that is there again, at its pitch or else on its string, keeps its timing."""
    pitches = [score.tuning[-(n.string or 1)] + score.capo + semitones_above_open(n) for n in typed]
    spare = list(played.notes) if played else []
    if spare:
        new = replace(new, offset=max(note.offset for note in spare))
    kept: dict[int, Note] = {}
    for wanted in ((True, True), (True, False), (False, True)):
        for index, (note, midi) in enumerate(zip(typed, pitches, strict=True)):
            same = (one for one in spare if (one.midi == midi, one.string == note.string) == wanted)
            if index not in kept and (found := next(same, None)):
                spare.remove(found)
                kept[index] = found if found.midi == midi else replace(found, string_evidence=())
    for index, (note, midi) in enumerate(zip(typed, pitches, strict=True)):
        marks = {Technique.BEND: note.bend, Technique.HARMONIC: note.harmonic}
        yield replace(
            kept.get(index, new),
            midi=midi,
            techniques=note.marks | {mark for mark, given in marks.items() if given},
            bend=note.bend,
            bend_released=note.bend_released,
            string=note.string,
            fret=note.fret,
        )
