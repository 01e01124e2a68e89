"""A player's corrections, which need no audio.

Each one only records what was said in the transcription's `Choices`; `rearranged` derives the rest.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil, log2
from numbers import Real

from tabbot.inference.arranging.arrange import rearranged
from tabbot.inference.arranging.harmony import chart_shift, parse_chord
from tabbot.inference.arranging.instruments import with_setup
from tabbot.inference.arranging.pace import chart_in_metre, follows_its_tempo, with_tempo
from tabbot.inference.arranging.rhythm.edits import (
    beats_per_found_beat,
    check_tempo,
    is_found_again,
)
from tabbot.inference.arranging.transposition import checked_transposition
from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.score import Bar, Score
from tabbot.inference.music.song import parse_metre
from tabbot.inference.music.transcription import Counting, PartChoices, PositionHint, Transcription
from tabbot.inference.music.tuning import checked_capo, parse_instrument
from tabbot.inference.notation.build import bar_clock, build_score

_FURTHEST_MOVE = 10_000  # beats


def retune(
    transcription: Transcription,
    tuning: str | Sequence[int] | None = None,
    capo: int | None = None,
    *,
    instrument: str | None = None,
) -> Transcription:
    """Fingers the same notes for another tuning or capo. None keeps the present one.

    A tuning that only another instrument has, such as GCEA, changes to that instrument.
    """
    choices = with_setup(transcription.performance, transcription.choices, instrument, tuning)
    if capo is not None:
        wanted = choices.for_part(choices.shown)
        choices = choices.with_part(replace(wanted, capo=checked_capo(capo)))
    return rearranged(transcription, choices)


def set_instrument(transcription: Transcription, instrument: str) -> Transcription:
    """Shows that instrument's part, or if none was heard, arranges a heard part for it."""
    return retune(transcription, instrument=parse_instrument(instrument))


def show_part(transcription: Transcription, index: int) -> Transcription:
    """Turns to one of the heard parts, as the player left it."""
    if index not in range(len(transcription.parts)):
        raise OptionError("This tab has no such part.")
    return replace(transcription, choices=replace(transcription.choices, shown=index))


def scale_tempo(transcription: Transcription, factor: float) -> Transcription:
    """Counts the same music faster or slower: 2 doubles the tempo and 0.5 halves it."""
    check_tempo(transcription.rhythm.tempo * factor if isinstance(factor, Real) else 0)
    counting = transcription.choices.counting
    return _recounted(
        transcription, replace(counting, factor=(counting.factor or 1) * float(factor))
    )


def set_tempo(transcription: Transcription, bpm: float) -> Transcription:
    """Finds the beats again at this tempo. A tab file is played at it instead."""
    if follows_its_tempo(transcription.performance):
        return with_tempo(transcription, bpm)
    counting = replace(transcription.choices.counting, tempo=check_tempo(bpm), factor=None)
    if counting.shift:  # at about twice the tempo, the same moment is twice as many beats on
        octaves = round(log2(bpm / transcription.found_rhythm.tempo))
        beats = max(round(abs(counting.shift) * 2**octaves), 1)
        counting = replace(counting, shift=beats if counting.shift > 0 else -beats)
    return _recounted(transcription, counting)


def set_metre(transcription: Transcription, text: str) -> Transcription:
    """Finds the bars again in a metre such as "3/4", "6/8" or "7/8"."""
    if follows_its_tempo(transcription.performance) and not transcription.parts:
        return chart_in_metre(transcription, parse_metre(text))
    counting = transcription.choices.counting
    return _recounted(transcription, replace(counting, metre=parse_metre(text)))


def move_beat_one(transcription: Transcription, beats: int) -> Transcription:
    """Moves every bar line later by some beats, or earlier if `beats` is negative."""
    if beats not in range(-_FURTHEST_MOVE, _FURTHEST_MOVE + 1):
        raise OptionError("Beat one moves by a whole number of beats, such as 1 or -2.")
    counting = transcription.choices.counting
    found = transcription.found_rhythm
    again = is_found_again(transcription.performance, found, counting)
    shift = int(beats) / beats_per_found_beat(
        found, replace(counting, metre=None) if again else counting
    )
    return _recounted(transcription, replace(counting, shift=(counting.shift or 0) + shift))


def rename_chord(
    transcription: Transcription, bar: int, name: str, *, as_shape: bool = False
) -> Transcription:
    """Gives a bar one chord, none with "N.C.", or several that share it, such as "C G".

    The name is as it sounds, or with `as_shape` as the chart has it under a capo.
    """
    (chosen,) = chosen_bars(build_score(transcription), bar, bar)
    names, starts = chord_names(name), [chosen.start]
    if len(names) > 1:
        seconds_at = bar_clock(transcription)
        starts += (max(seconds_at(chosen, t), 0) for t in equal_shares(chosen, len(names))[1:])
    spans = zip(starts, [*starts[1:], chosen.end], names, strict=True)
    return with_chords(transcription, spans, as_shape=as_shape)


def chord_names(text: str) -> list[str]:
    """The names in "C G" or "C, G". "C maj7" is one."""
    try:
        parse_chord(text)
    except OptionError:
        names = text.replace(",", " ").split() or [text]
        for name in names:
            parse_chord(name)
        return names
    return [text]


def equal_shares(bar: Bar, count: int) -> list[int]:
    """The ticks at which some chords share a bar, each on a beat."""
    if count > (beats := max(bar.ticks // bar.beat_ticks, 1)):
        raise OptionError(f"Bar {bar.number} has room for one chord on each beat.")
    return [ceil(beats * n / count) * bar.beat_ticks for n in range(count)]


def with_chords(
    transcription: Transcription, named: Iterable[tuple[float, float, str]], *, as_shape: bool
) -> Transcription:
    """Gives each stretch of seconds a chord, which is kept at the recording's pitch."""
    part, choices = transcription.part, transcription.choices
    shift = chart_shift(part.instrument, part.tuning, part.capo) if as_shape else 0
    spans = list(choices.renamed_chords)
    for start, end, name in named:
        chord = parse_chord(name)
        spans = [span for span in spans if span.start < start or span.end > end]
        spans.append(ChordSpan(start, end, chord and chord.transposed(shift - choices.transpose)))
    return rearranged(transcription, replace(choices, renamed_chords=tuple(spans)))


def transpose(transcription: Transcription, semitones: int) -> Transcription:
    """Moves the notes, chords and key up from where they are, or down if negative."""
    choices = transcription.choices
    total = checked_transposition(choices.transpose + checked_transposition(semitones))
    return rearranged(transcription, replace(choices, transpose=total))


def play_near(
    transcription: Transcription, first_bar: int, last_bar: int, fret: int
) -> Transcription:
    """Fingers some bars as close to a fret as their notes allow. No note is lost."""
    highest = transcription.part.instrument.frets - transcription.capo
    if fret not in range(highest + 1):
        raise OptionError(f"The fret must be between 0 and {highest}.")
    # The notes mark the stretch, since a bar's first note may come just before its bar line.
    bars = chosen_bars(build_score(transcription), first_bar, last_bar)
    columns = [column for bar in bars for column in bar.columns]
    onsets = [note.onset for column in columns if not column.tied for note in column.notes]
    if not onsets:
        raise OptionError("There are no notes in those bars.")
    start, end = min(onsets), max(onsets)
    wanted = _part_choices(transcription)
    kept = [hint for hint in wanted.position_hints if hint.start < start or hint.end > end]
    hints = (*kept, PositionHint(start, end, int(fret)))
    edits = tuple(
        replace(edit, movable=True)
        if any(start <= strike.onset <= end for strike in edit.strikes)
        else edit
        for edit in wanted.edits
    )
    return _with_part_choices(transcription, replace(wanted, position_hints=hints, edits=edits))


def _recounted(transcription: Transcription, counting: Counting) -> Transcription:
    return rearranged(transcription, replace(transcription.choices, counting=counting))


def _part_choices(transcription: Transcription) -> PartChoices:
    return transcription.choices.for_part(transcription.choices.shown)


def _with_part_choices(transcription: Transcription, wanted: PartChoices) -> Transcription:
    return rearranged(transcription, transcription.choices.with_part(wanted))


def chosen_bars(score: Score, first: int, last: int) -> list[Bar]:
    """Bars by the numbers that the tab prints."""
    bars = {bar.number: bar for bar in score.bars}
    if not bars:
        raise OptionError("This tab has no bars to correct.")
    for number in (first, last):
        if number not in bars:
            raise OptionError(f"There is no bar {number}: they run {min(bars)} to {max(bars)}.")
    if first > last:
        raise OptionError("The first bar must not come after the last one.")
    return [bar for number, bar in bars.items() if first <= number <= last]
