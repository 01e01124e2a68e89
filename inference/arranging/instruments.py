"""Which part is shown and on which instrument, and what the player is told about that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabbot.inference.music.instrument import Instrument, Setup
from tabbot.inference.music.performance import HeardPart, Performance
from tabbot.inference.music.transcription import Choices, PartChoices, Transcription
from tabbot.inference.music.tuning import choose_setup, tuning_readings

_MOSTLY = 0.95  # of the notes


def with_usual_instrument(
    performance: Performance, usual: Setup | None
) -> tuple[Performance, Choices]:
    """Takes a doubtful part for the player's usual instrument, and shows its part among several."""
    parts, choices = performance.parts, Choices()
    if usual is None:
        return performance, choices
    if len(parts) == 1 and not parts[0].sure and _could_be(parts[0], usual.instrument):
        parts = (replace(parts[0], instrument=usual.instrument),)
        performance = replace(performance, parts=parts)
    heard = any(part.instrument == usual.instrument for part in parts)
    if heard or (not parts and usual.instrument.plays_chords):
        choices = _showing(performance, choices, Setup(usual.instrument) if heard else usual)
    return performance, choices


def with_usual_tuning(performance: Performance, choices: Choices, usual: Setup | None) -> Choices:
    """Where that is the tuning found, it counts as given, and the player is not asked about it."""
    for index, part in enumerate(performance.parts):
        wanted = choices.for_part(index)
        left_open = not (wanted.instrument or wanted.tuning or part.written)
        if left_open and usual == Setup(part.instrument, part.tuning):
            choices = choices.with_part(replace(wanted, tuning=part.tuning))
    return choices


def with_setup(
    performance: Performance,
    choices: Choices,
    instrument: str | None,
    tuning: str | Sequence[int] | None,
) -> Choices:
    """The choices once the player has named an instrument, a tuning, both or neither."""
    heard = _heard(performance)
    shown = choices.for_part(choices.shown).instrument or heard[choices.shown]
    if not (asked := choose_setup(instrument, tuning, [shown, *heard])):
        return choices
    named = instrument or (tuning is not None and len(tuning_readings(tuning)) == 1)
    if named and not all(part.sure for part in performance.parts):
        choices = replace(choices, instrument_named=True)
    return _showing(performance, choices, asked)


def _showing(performance: Performance, choices: Choices, asked: Setup) -> Choices:
    """Turns to that instrument's part. If it has none, a heard part is to be arranged for it."""
    heard, shown = _heard(performance), choices.shown
    if asked.instrument != heard[shown]:
        # A ukulele takes its chords from the guitar rather than from the bass.
        sources = (asked.instrument, Instrument.GUITAR, heard[shown])
        shown = next(heard.index(source) for source in sources if source in heard)
    fresh = PartChoices(shown, None if asked.instrument == heard[shown] else asked.instrument)
    earlier = (
        one for one in choices.parts if (one.part, one.instrument) == (shown, fresh.instrument)
    )
    wanted = next(earlier, fresh)
    wanted = replace(wanted, tuning=asked.tuning or wanted.tuning)
    return replace(choices, shown=shown).with_part(wanted)


def instrument_remarks(transcription: Transcription, *, tabbed: bool) -> Iterator[str]:
    """What became of the notes is said only if they are `tabbed`."""
    if not transcription.parts:
        return
    instrument = transcription.part.instrument
    heard = transcription.performance.parts[transcription.choices.shown]
    changes = "; ".join(_changes(transcription))
    if instrument != heard.instrument:
        if changes:
            yield f"Arranged for {instrument} from the {heard.instrument}{f': {changes}' * tabbed}."
    elif changes and tabbed:
        yield f"In this key {changes}."
    elif not (heard.sure or transcription.choices.instrument_named):
        yield f"I am not sure that this is a {instrument}; set the instrument if it is not."
    for other in transcription.instruments:
        if other != heard.instrument:
            yield f"There is a {other} part too; set the instrument to see it."
    chords = {span.chord for span in transcription.chords} - {None}
    only_bass = not any(one.plays_chords for one in (instrument, *transcription.instruments))
    if transcription.performance.ensemble and only_bass and len(chords) > 1:
        yield "I heard no guitar; set the instrument to guitar for a chart with chord shapes."


def _changes(transcription: Transcription) -> Iterator[str]:
    part = transcription.part
    made = part.adaptation
    if made.thinned:
        yield f"each power chord is its root{' and fifth' * part.instrument.plays_chords}"
    elif made.revoiced and part.instrument == Instrument.GUITAR:
        yield "the strums take the usual shapes"
    elif made.revoiced and part.instrument.plays_chords:
        yield f"strums are {part.instrument} chords, in its own octave"
    elif made.revoiced:
        yield "each chord is its bass note, in the lowest octave"
    if made.octaves:
        distance = "an octave" if abs(made.octaves) == 1 else f"{abs(made.octaves)} octaves"
        subject = "single notes are" if made.revoiced and not made.thinned else "it is"
        yield f"{subject} {distance} {'higher' if made.octaves > 0 else 'lower'}"
    if made.folded:
        subject = "1 note changes" if made.folded == 1 else f"{made.folded} notes change"
        yield f"{subject} octave to stay within reach"


def _heard(performance: Performance) -> list[Instrument]:
    """With chords alone, the boxes are a guitar's."""
    return [part.instrument for part in performance.parts] or [Instrument.GUITAR]


def _could_be(part: HeardPart, instrument: Instrument) -> bool:
    lowest = min(map(min, instrument.tunings.values()))
    highest = max(instrument.usual_tuning) + instrument.frets
    return sum(lowest <= note.midi <= highest for note in part.notes) >= _MOSTLY * len(part.notes)
