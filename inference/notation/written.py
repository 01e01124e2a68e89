"""The bars of a tab file, as the file has them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from tabbot.inference.arranging.edited import is_replaced
from tabbot.inference.arranging.harmony import chart_name
from tabbot.inference.music.performance import Note
from tabbot.inference.music.score import Bar, ChordMark, Column, Stroke, beat_ticks
from tabbot.inference.music.transcription import Part, Transcription
from tabbot.inference.music.written import Written, WrittenStrike
from tabbot.inference.notation.edited import edited_strikes
from tabbot.inference.notation.values import PLAIN, TRIPLET, split_values

_ONE_VALUE = {*PLAIN, *TRIPLET, 32, 64}
_SAME_TIME = 1e-4  # seconds
_SHORTEST_TYPED = 6  # ticks, of a note or a rest that an edit leaves room for


def keeps_written_bars(transcription: Transcription) -> bool:
    """Once the player counts the piece differently, it is barred as a recording is."""
    written = transcription.performance.written
    return (
        bool(written and written.bars) and transcription.rhythm == transcription.performance.rhythm
    )


def written_bars(transcription: Transcription) -> Iterator[Bar]:
    written = transcription.performance.written or Written()
    edges = list(accumulate((bar.ticks for bar in written.bars), initial=0))
    known = dict(
        zip([*(bar.start for bar in written.bars), written.bars[-1].end], edges, strict=True)
    )
    strikes = _strikes(transcription, known)
    known |= {strike.onset: strike.tick for strike, _ in strikes}
    times, ticks = np.array(sorted(known.items())).T
    beats = [beat_ticks(bar.metre) for bar in written.bars]
    changes = _chord_changes(transcription, times, ticks, beats[0])
    change_ticks = [change.tick for change in changes]
    columns = _columns(strikes, edges, beats, np.interp(np.arange(edges[-1]), ticks, times))
    for index, (bar, (start, end)) in enumerate(zip(written.bars, pairwise(edges), strict=True)):
        in_force = max(bisect_right(change_ticks, start) - 1, 0)
        marks = tuple(
            replace(change, tick=max(change.tick - start, 0))
            for change in changes[in_force : bisect_left(change_ticks, end)]
            if change.chord is not None or change.tick >= start
        )
        number = index + (not written.pickup)
        music = tuple(columns[index]), marks
        yield Bar(number, bar.ticks, bar.start, bar.end, *music, tempo=bar.tempo, metre=bar.metre)


def _strikes(
    transcription: Transcription, lines: dict[float, int]
) -> list[tuple[WrittenStrike, tuple[Note, ...]]]:
    """Each with its notes as they are now fingered. `lines` has the tick of each bar line."""
    if not transcription.parts:
        return []
    strikes = transcription.performance.parts[transcription.choices.shown].strikes
    count = len(transcription.tuning)
    strikes = tuple(_on_strings(strike, count) for strike in strikes)
    if edits := transcription.part.edits:
        replaced = is_replaced(edits)
        kept = [one for one in strikes if not replaced(one.onset)]
        strikes = tuple(_with_edited(kept, transcription.part, lines))
    onsets = [strike.onset for strike in strikes]
    notes = defaultdict(list)
    for note in transcription.notes:
        notes[max(bisect_right(onsets, note.onset + _SAME_TIME) - 1, 0)].append(note)
    return [(strike, tuple(notes[index])) for index, strike in enumerate(strikes)]


def _on_strings(strike: WrittenStrike, count: int) -> WrittenStrike:
    """The part may be shown on fewer strings than it was written for."""
    if not strike.dead_strings:
        return strike
    strings = {min(max(string, 1), count) for string in strike.dead_strings}
    return replace(strike, dead_strings=tuple(sorted(strings)))


def _with_edited(
    kept: list[WrittenStrike], part: Part, lines: dict[float, int]
) -> Iterator[WrittenStrike]:
    """No strike lasts into the next."""
    times, ticks = list(lines), list(lines.values())
    for one, notes, dead in edited_strikes(part):
        end = max((note.offset for note in notes), default=one.time)
        tick, stop = map(round, np.interp((one.time, end), times, ticks).tolist())
        length = max(_SHORTEST_TYPED * round(stop / _SHORTEST_TYPED) - tick, _SHORTEST_TYPED)
        kept.append(WrittenStrike(one.onset, tick, length, dead, one.stroke, one.let_ring))
    kept.sort(key=lambda one: one.onset)
    for strike, stop in zip(kept, [*(one.tick for one in kept[1:]), ticks[-1]], strict=False):
        room = stop - strike.tick
        yield replace(
            strike, ticks=strike.ticks if room >= strike.ticks + _SHORTEST_TYPED else room
        )


def _columns(
    strikes: Sequence[tuple[WrittenStrike, tuple[Note, ...]]],
    edges: list[int],
    beats: list[int],
    seconds: np.ndarray,
) -> list[list[Column]]:
    """`seconds` has the time of every tick."""
    bars: list[list[Column]] = [[] for _ in edges[1:]]

    def values(start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The bar, tick and length of each value in a stretch."""
        while start < end:
            index = bisect_right(edges, start) - 1
            line, stop = edges[index], min(end, edges[index + 1])
            lengths: Sequence[int] = (stop - start,)
            if stop - start not in _ONE_VALUE:
                lengths = split_values(
                    start - line, stop - line, beats[index], edges[index + 1] - line
                )
            for length in lengths:
                yield index, start, length
                start += length

    def add_rests(start: int, end: int) -> None:
        for index, tick, length in values(start, end):
            bars[index].append(Column(tick - edges[index], length, float(seconds[tick])))

    reached = 0
    for strike, notes in strikes:
        add_rests(reached, strike.tick)
        reached = strike.tick + strike.ticks
        for index, tick, length in values(strike.tick, reached):
            struck = tick == strike.tick
            column = Column(
                tick - edges[index],
                length,
                strike.onset if struck else float(seconds[tick]),
                notes,
                tied=bool(notes) and not struck,
                dead_strings=strike.dead_strings if struck else (),
                stroke=Stroke(strike.stroke) if struck and strike.stroke else None,
                let_ring=strike.let_ring and bool(notes),
            )
            bars[index].append(column)
    add_rests(reached, edges[-1])
    return bars


def _chord_changes(
    transcription: Transcription, times: np.ndarray, ticks: np.ndarray, beat: int
) -> list[ChordMark]:
    """A change that is not at a strike or a bar line goes to the nearest part of a beat."""
    known, step = set(ticks.tolist()), beat // 3 if beat % 9 == 0 else max(beat // 2, 1)
    exact = np.interp([span.start for span in transcription.chords], times, ticks).round(3).tolist()
    by_tick = {
        int(tick) if tick in known else round(tick / step) * step: span.chord
        for span, tick in zip(transcription.chords, exact, strict=True)
    }
    changes: list[ChordMark] = []
    for tick, chord in sorted(by_tick.items(), key=lambda pair: pair[0]):
        if chord != (changes[-1].chord if changes else None):
            changes.append(ChordMark(tick, chord, chart_name(chord, transcription)))
    return changes
