"""What a strummer needs from a score: bars of chords, their repeats, the pattern and the shapes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import gcd
from statistics import fmean, mode

from tabbot.inference.arranging.harmony import chord_name, easy_shape
from tabbot.inference.arranging.harmony.chart_names import retuned_by
from tabbot.inference.formats.words import key_of, shift_of, sounding_name
from tabbot.inference.music.score import Bar, Score, Shape, Stroke, bar_ticks, beat_ticks

_LONGEST_REPEAT = 16  # bars
_FEWEST_BARS_SAVED = 4  # a shorter repeat reads better written out
_HIGHEST_FRET_BY_NUT = 4
_LEAST_AGREEMENT = 0.65  # of the bars' strokes with a pattern, for it to be worth showing
_COUNTS = {2: "&", 3: "&a", 4: "e&a", 6: ".&.a."}  # syllables after the beat's number

Cell = tuple[str, ...]  # a bar's chord names, with "." for a beat on which the chord holds


@dataclass(frozen=True, slots=True)
class Section:
    first_bar: int
    cells: tuple[Cell, ...]
    times: int = 1


@dataclass(frozen=True, slots=True)
class StrumPattern:
    counts: tuple[str, ...]  # such as 1 & 2 &
    strokes: tuple[str, ...]  # D, U or a space, under each count

    def __str__(self) -> str:
        return " ".join("".join(self.strokes).split())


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
    if score.capo or not shift % 12 or (dropped % 12 and shape.frets[0] is not None):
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


def sections(score: Score) -> list[Section]:
    """The bars in order, with immediate repeats folded."""
    if score.free_time:
        return [Section(1, tuple((name,) for name in progression(score)))]
    cells = [_cell(bar) for bar in score.bars]
    found: list[Section] = []
    index = 0
    if score.bars and score.bars[0].ticks < bar_ticks(score.metre):
        index = 1
        if score.bars[0].chords:
            found.append(Section(score.bars[0].number, (cells[0],)))
    plain = index
    while index <= len(cells):
        length, times = _best_repeat(cells, index)
        if (times > 1 or index == len(cells)) and plain < index:
            found.append(Section(score.bars[plain].number, tuple(cells[plain:index])))
        if times > 1:
            repeated = tuple(cells[index : index + length])
            found.append(Section(score.bars[index].number, repeated, times))
            plain = index + length * times
        index += length * times
    return found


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


def _best_repeat(cells: Sequence[Cell], start: int) -> tuple[int, int]:
    """The length and count of the repeat from here that saves most bars, or (1, 1)."""
    best, most_saved = (1, 1), _FEWEST_BARS_SAVED - 1
    for length in range(1, min(_LONGEST_REPEAT, (len(cells) - start) // 2) + 1):
        phrase, end = cells[start : start + length], start + length
        while cells[end : end + length] == phrase:
            end += length
        if (saved := end - start - length) > most_saved:
            best, most_saved = (length, (end - start) // length), saved
    return best
