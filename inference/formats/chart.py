"""What a strummer needs from a score: bars of chords, their repeats, the pattern and the shapes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import gcd
from statistics import fmean, mode

from tabbot.inference.arranging.harmony import chord_name, easy_shape
from tabbot.inference.arranging.harmony.chart_names import retuned_by
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.passages import Passage, passages
from tabbot.inference.formats.words import change_at, key_of, shift_of, sounding_name
from tabbot.inference.music.score import Bar, Score, Shape, Stroke, bar_ticks, beat_ticks

_SHORTEST_SONG = 5  # bars; the tab of fewer is taken in at a glance
_MOSTLY_CHORDS = 0.6  # of the bars
_STRUMMED = 0.4  # of the strokes have a whole chord; upstrokes and bass notes have not
_HIGHEST_FRET_BY_NUT = 4
_LEAST_AGREEMENT = 0.65  # of the bars' strokes with a pattern, for it to be worth showing
_COUNTS = {2: "&", 3: "&a", 4: "e&a", 6: ".&.a."}  # syllables after the beat's number

Cell = tuple[str, ...]  # a bar's chord names, with "." for a beat on which the chord holds


@dataclass(frozen=True, slots=True)
class StrumPattern:
    counts: tuple[str, ...]  # such as 1 & 2 &
    strokes: tuple[str, ...]  # D, U or a space, under each count

    def __str__(self) -> str:
        return " ".join("".join(self.strokes).split())


def opens_on_chart(score: Score) -> bool:
    """Whether the chords are what a player wants first, as with a strummed or sung song."""
    if not (names := progression(score)) or not score.has_notes:
        return bool(names)
    named = sum(any(mark.chord for mark in bar.chords) for bar in score.bars)
    if len(names) < 2 or named < max(_SHORTEST_SONG, _MOSTLY_CHORDS * len(score.bars)):
        return False
    struck = [c for bar in score.bars for c in bar.columns if c.notes and not c.tied]
    strums = sum(len({note.midi % 12 for note in column.notes}) > 2 for column in struck)
    return score.instrument.plays_chords and (score.ensemble or strums > _STRUMMED * len(struck))


def shows_chart(score: Score, options: RenderOptions) -> bool:
    return bool(progression(score)) if options.chord_sheet else opens_on_chart(score)


def shows_tab(score: Score, options: RenderOptions) -> bool:
    return not progression(score) or (score.has_notes and not options.chord_sheet)


def progression(score: Score) -> list[str]:
    """The name of each chord in turn."""
    names: list[str] = []
    for bar in score.bars:
        for mark in bar.chords:
            if mark.chord and mark.name not in names[-1:]:
                names.append(mark.name)
    return names


def shapes_to_show(score: Score, *, easy: bool) -> tuple[Shape, ...]:
    if not easy or not score.instrument.plays_chords:
        return score.shapes
    chords = {mark.name: mark.chord for bar in score.bars for mark in bar.chords if mark.chord}
    shapes = (easy_shape(chord, name, score.tuning, score.capo) for name, chord in chords.items())
    return tuple(shape for shape in shapes if any(fret is not None for fret in shape.frets))


def first_of_each_name(shapes: Sequence[Shape]) -> dict[str, Shape]:
    """For formats that give a chord name only one shape."""
    by_name: dict[str, Shape] = {}
    for shape in shapes:
        by_name.setdefault(shape.name, shape)
    return by_name


def known_as(shape: Shape, score: Score) -> str:
    """The chord's other name: "sounds A" under a capo, or "G shape" in a lowered tuning."""
    if shift_of(score) % 12:
        return f"sounds {sounding_name(shape.chord, score)}"
    shift = retuned_by(score.instrument, score.tuning)
    dropped = score.tuning[0] - score.instrument.standard_for(score.tuning)[0] - shift
    familiar = first_fret(shape) == 1 and not (dropped % 12 and shape.frets[0] is not None)
    if score.capo or not shift % 12 or not familiar:
        return ""
    return f"{chord_name(shape.chord.transposed(-shift), key_of(score).transposed(-shift))} shape"


def first_fret(shape: Shape) -> int:
    """The fret at the top of the shape's chord box."""
    held = [fret for fret in shape.frets if fret] or [1]
    return 1 if max(held) <= _HIGHEST_FRET_BY_NUT else min(held)


def shape_text(shape: Shape) -> str:
    """Such as x32010, or x-10-12-12-12-10 where a fret has two digits."""
    frets = ["x" if fret is None else str(fret) for fret in shape.frets]
    return ("-" if max(map(len, frets)) > 1 else "").join(frets)


def chart_cells(score: Score) -> list[Cell]:
    """That the last chord dies away goes without saying."""
    *bars, last = score.bars
    if len(last.chords) > 1 and last.chords[-1].chord is None:
        last = replace(last, chords=last.chords[:-1])
    return [_cell(bar) for bar in (*bars, last)]


def chart_passages(score: Score) -> list[Passage]:
    """A pickup without a chord of its own is left out."""
    found = passages(score, chart_cells(score), recall_parts=False)
    first, *rest = score.bars
    following = {mark.name for bar in rest[:1] for mark in bar.chords[:1]}
    return found[first.number == 0 and {mark.name for mark in first.chords} <= following :]


def chart_rows(passage: Passage, score: Score, across: int) -> Iterator[range]:
    """The written bars of a passage, row by row. A change of tempo or metre opens a row."""
    source = passage.source
    starts = [index for index in source if index == source.start or change_at(score.bars[index])]
    for start, stop in pairwise([*starts, source.stop]):
        yield from (range(first, min(first + across, stop)) for first in range(start, stop, across))


def strum_pattern(score: Score) -> StrumPattern | None:
    """The strokes that most bars share, if the take is strummed and keeps to a pattern."""
    full, beat = bar_ticks(score.metre), beat_ticks(score.metre)
    bars = [
        {column.tick: column.stroke for column in bar.columns if column.notes and not column.tied}
        for bar in score.bars
        if bar.ticks == full
    ]
    strummed = [bar for bar in bars if 2 * sum(map(bool, bar.values())) >= len(bar) > 1]
    if score.free_time or 2 * len(strummed) <= len(bars):
        return None
    votes: defaultdict[int, list[Stroke | None]] = defaultdict(list)
    for bar in strummed:
        for tick, stroke in bar.items():
            votes[tick].append(stroke)
    usual = {tick for tick, strokes in votes.items() if 2 * len(strokes) > len(strummed)}
    agreement = fmean(len(usual & bar.keys()) / len(usual | bar.keys()) for bar in strummed)
    step = gcd(beat // (3 if score.metre.compound else 2), *usual)
    if len(usual) < 2 or agreement < _LEAST_AGREEMENT or beat // step not in _COUNTS:
        return None

    def direction(tick: int) -> Stroke:
        """A stroke that catches too few strings to tell follows the swing of the hand."""
        heard = [stroke for stroke in votes[tick] if stroke]
        return mode(heard) if heard else Stroke.UP if tick // step % 2 else Stroke.DOWN

    beats = range(1, score.metre.beats_per_bar + 1)
    return StrumPattern(
        tuple(count for number in beats for count in (str(number % 10), *_COUNTS[beat // step])),
        tuple(direction(tick) if tick in usual else " " for tick in range(0, full, step)),
    )


def _cell(bar: Bar) -> Cell:
    names = {0: "N.C."} | {mark.tick: mark.name for mark in bar.chords}
    evenly_shared = all(tick * len(names) == n * bar.ticks for n, tick in enumerate(names))
    ticks = names if evenly_shared else sorted({*range(0, bar.ticks, bar.beat_ticks), *names})
    return tuple(names.get(tick, ".") for tick in ticks)
