"""Where in the reference's score each verdict is shown."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import replace

from tabbot.inference.music.score import Score
from tabbot.inference.practice.comparison import Comparison, JudgedNote, Verdict

CHANGE_LEEWAY = 2  # times as far off the beat as a note, before a change of chord is marked


def headline(comparison: Comparison) -> list[str]:
    """The score and the counts, then the tempo and the timing."""
    if not comparison.recognised:
        return []
    counts = Counter(one.verdict for one in comparison.judged)
    tally = [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
    tally += [f"{len(comparison.extra)} extra"] * bool(comparison.extra)
    lines = [f"Score {percent(comparison.score)}%: {', '.join(tally)}"]
    if comparison.spread is not None:
        tempo, target = comparison.tempo, comparison.target_tempo
        goal = target or comparison.written_tempo
        beside = f" ({'target' if target else 'written'} {goal:.0f})" if goal else ""
        pace = f"{tempo:.0f} bpm{beside}, " if tempo else ""
        lines.append(f"{pace}{1000 * comparison.spread:.0f} ms from your own pulse on average")
    return lines


def percent(share: float) -> int:
    """100 only for the whole."""
    return min(round(100 * share), 100 - (share < 1))


def played_part(comparison: Comparison) -> Score:
    """The reference without the bars before and after those that were played."""
    score, first, last = comparison.reference, comparison.bars[0], comparison.bars[-1]
    bars = tuple(bar for bar in score.bars if first.number <= bar.number <= last.number)
    return replace(score, bars=bars)


def notes_by_column(comparison: Comparison) -> dict[float, list[JudgedNote]]:
    """By the time of the column that strikes them."""
    times = {
        (note.onset, note.midi): column.time
        for bar in comparison.reference.bars
        for column in bar.columns
        if not column.tied
        for note in column.notes
    }
    columns = defaultdict(list)
    for note in comparison.notes:
        columns[times[note.written, note.midi]].append(note)
    return dict(columns)


def columns_before_extras(comparison: Comparison) -> set[float]:
    """The times of the columns after which the player added a note."""
    played = sorted(
        (note.onset, time)
        for time, notes in notes_by_column(comparison).items()
        for note in notes
        if note.onset is not None
    )
    places = (bisect_right(played, (extra.onset + 0.05,)) for extra in comparison.extra)
    return {played[max(place - 1, 0)][1] for place in places}


def late_of(notes: list[JudgedNote]) -> float | None:
    return next((note.late for note in notes if note.late is not None), None)
