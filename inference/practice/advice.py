"""What a teacher would say of a take: a few plain sentences, the most useful first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from tabbot.inference.arranging.harmony import note_name
from tabbot.inference.music.score import Score
from tabbot.inference.music.times import format_time
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation.remarks import OUT_OF_TUNE
from tabbot.inference.practice.comparison import (
    OFF_BEAT,
    Comparison,
    JudgedChord,
    JudgedNote,
    Stumble,
    Verdict,
)

_MOST_SENTENCES = 3
_MOST_BARS_NAMED = 4
_MOST_UNSURE = 0.25  # of the notes
_UNEVEN = 0.04  # seconds from the pulse, on average
_PLAINLY_OFF = 0.07  # seconds, for one note
_SLOW_CHANGE = 0.2  # seconds
_STRUM = 0.08  # seconds
_QUARTER_TONE = 30  # cents from which the nearest semitone may not be the one meant


def remarks_on(comparison: Comparison, take: Transcription) -> tuple[str, ...]:
    remarks = list(_pitch_remarks(comparison.transposed, take))
    judged = comparison.judged
    if bars := _part_played(comparison):
        played = _places(bars, comparison.reference)
        remarks.append(f"You played {played}, so the rest is not judged.")
    if sum(one.verdict == Verdict.UNSURE for one in judged) > _MOST_UNSURE * len(judged):
        remarks.append("Much of this take was hard to hear, and that is not held against you.")
    return tuple(remarks)


def advice_for(comparison: Comparison, take: Transcription) -> tuple[str, ...]:
    """The worst bar first, then the flow and the timing, then the other bars."""
    mistakes = list(_mistakes(comparison, take))
    flow = list(_flow(comparison))
    timing = list(_timing(comparison))
    chosen = [*mistakes[:1], *flow[:1], *timing[:1], *mistakes[1:], *flow[1:]]
    if not chosen:
        goal = comparison.target_tempo or comparison.written_tempo
        speed = goal and comparison.tempo and comparison.tempo < 0.95 * goal
        return ("I heard nothing to fix" + (": try it a little faster." if speed else "."),)
    return tuple(sentence[0].upper() + sentence[1:] for sentence in chosen[:_MOST_SENTENCES])


def _pitch_remarks(shift: int, take: Transcription) -> Iterator[str]:
    cents = take.performance.cents
    if abs(shift) == 1 and -shift * cents >= _QUARTER_TONE:
        shift, cents = 0, cents + 100 * shift
    if shift:
        octaves, semitones = divmod(abs(shift), 12)
        far = _counted(abs(shift), "semitone") if semitones else _counted(octaves, "octave")
        side = "higher" if shift > 0 else "lower"
        yield f"You played {far} {side} than written, and I judged it that way."
    if abs(cents) >= OUT_OF_TUNE:
        far, side = f"{5 * round(abs(cents) / 5)} cents", "sharp" if cents > 0 else "flat"
        yield f"Your {take.instrument or 'instrument'} is about {far} {side}: tune it first."


def _part_played(comparison: Comparison) -> list[int]:
    """The bars that were played, unless that is all of them."""
    judged = {bar.number for bar in comparison.bars}
    left_out = {
        bar.number
        for bar in comparison.reference.bars
        if bar.number not in judged and any(col.notes and not col.tied for col in bar.columns)
    }
    if not (left_out or (comparison.chords and comparison.coverage < 1)):
        return []
    return [number for number in range(min(judged), max(judged) + 1) if number not in left_out]


def _mistakes(comparison: Comparison, take: Transcription) -> Iterator[str]:
    """A sentence on each of the two worst bars, or on the worst and then all the others."""
    skipped = {one.bar for one in comparison.stumbles if one.kind == Stumble.Kind.SKIP}
    bars = [bar for bar in comparison.bars if bar.mistakes and bar.number not in skipped]
    worst = [bar.number for bar in sorted(bars, key=lambda bar: -bar.mistakes)]
    for number in worst[: 1 if len(worst) > 2 else 2]:
        faults = [one for one in comparison.judged if one.bar == number and one.verdict.is_mistake]
        extra = sum(one.bar == number for one in comparison.extra)
        place = _places([number], comparison.reference)
        said = {_fault(one, comparison.transposed, take) for one in faults}
        if len(said) == 1 and not extra:
            yield f"{place}: {said.pop()}" + f" ({len(faults)} times)" * (len(faults) > 1) + "."
        elif _are_one_strum(faults) and not extra:
            yield f"{place}: a strum is missing."
        else:
            noun = "note" if comparison.notes else "chord"
            counts = Counter(str(one.verdict) for one in faults) + Counter(extra=extra)
            kinds = _listed([_counted(count, f"{kind} {noun}") for kind, count in counts.items()])
            yield f"{place} has {kinds}: play it slowly by itself."
    if len(worst) > 2:
        others = _places(worst[1 : 1 + _MOST_BARS_NAMED], comparison.reference)
        yield f"Then work on {others}."


def _are_one_strum(faults: Sequence[JudgedNote | JudgedChord]) -> bool:
    missed = len(faults) > 2 and all(one.verdict == Verdict.MISSED for one in faults)
    return missed and faults[-1].written - faults[0].written < _STRUM


def _fault(one: JudgedNote | JudgedChord, shift: int, take: Transcription) -> str:
    if isinstance(one, JudgedChord):
        return f"I heard {one.played} for {one.name}" if one.played else f"{one.name} is missing"
    wanted = note_name(one.midi + shift, take.key)
    if one.played is None:
        return f"the {wanted} is missing"
    step = one.played - one.midi - shift
    frets = f", {_counted(abs(step), 'fret')} too {'high' if step > 0 else 'low'}"
    return f"you played {note_name(one.played, take.key)} for {wanted}" + frets * (abs(step) <= 2)


def _flow(comparison: Comparison) -> Iterator[str]:
    for kind, sentence in (
        (Stumble.Kind.SKIP, "You left out {}."),
        (Stumble.Kind.PAUSE, "You hesitated in {}: go slowly enough to keep moving."),
        (Stumble.Kind.RESTART, "You went back to {}: next, try playing on through a slip."),
    ):
        bars = [one.bar for one in comparison.stumbles if one.kind == kind]
        if bars and not (comparison.chords and kind == Stumble.Kind.PAUSE):  # said as a late change
            yield sentence.format(_places(bars, comparison.reference))


def _timing(comparison: Comparison) -> Iterator[str]:
    score = comparison.reference
    if slow := [one for one in comparison.chords if (one.late or 0) > _SLOW_CHANGE]:
        one = max(slow, key=lambda one: one.late or 0)
        yield (
            f"{_places([one.bar], score)}: the change to {one.name} came {one.late:.1f} s late, "
            "so practise it by itself."
        )
    lates = defaultdict(list)
    for note in comparison.notes:
        if note.late is not None:
            lates[note.bar].append(note.late)
    off = {bar: fmean(map(abs, values)) for bar, values in lates.items()}
    worst = sorted((bar for bar in off if off[bar] > OFF_BEAT), key=lambda bar: -off[bar])
    if lates and (comparison.spread or 0) > _UNEVEN and len(worst) > 1:
        yield f"The timing wanders, most in {_places(worst[:2], score)}: play with a metronome."
    elif worst:
        lean = fmean(lates[worst[0]])
        how = "is uneven" if abs(lean) < OFF_BEAT else "drags" if lean > 0 else "rushes"
        milliseconds = 10 * round(100 * off[worst[0]])
        yield f"{_places(worst[:1], score)} {how}, by about {milliseconds} ms."
    elif lates:
        late, bar = max(
            ((late, bar) for bar in lates for late in lates[bar]), key=lambda pair: abs(pair[0])
        )
        if abs(late) > _PLAINLY_OFF:
            side, milliseconds = "late" if late > 0 else "early", 10 * round(100 * abs(late))
            yield f"{_places([bar], score)}: a note is about {milliseconds} ms {side}."


def _places(numbers: Iterable[int], score: Score) -> str:
    """Such as "bars 2 to 4 and 7". Music in free time has no bars, so its times are given."""
    ordered = sorted(set(numbers))
    starts = {bar.number: bar.start for bar in score.bars}
    runs: list[list[int]] = []
    for number in ordered:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])

    def label(number: int) -> str:
        return format_time(round(starts[number])) if score.free_time else str(number)

    names = [
        name
        for run in runs
        for name in ([f"{label(run[0])} to {label(run[-1])}"] if len(run) > 2 else map(label, run))
    ]
    if len(names) > _MOST_BARS_NAMED:
        names[_MOST_BARS_NAMED:] = ["others"]
    if score.free_time:
        return f"the passage at {_listed(names)}"
    return f"bar{'s' * (len(ordered) > 1)} {_listed(names)}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}s" if count > 1 else f"{'an' if noun[0] in 'eo' else 'a'} {noun}"
