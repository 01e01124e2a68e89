"""A player's corrections. Each makes a new transcription from a stored one, without the audio."""

import re
from dataclasses import replace

from tabbot.inference.arranging.arrange import refingered, reharmonised
from tabbot.inference.arranging.harmony import parse_chord
from tabbot.inference.arranging.rhythm import find_rhythm, scaled, shifted, with_metre
from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.constants import HIGHEST_FRET
from tabbot.inference.music.score import Bar
from tabbot.inference.music.transcription import Metre, PositionHint, Rhythm, Transcription
from tabbot.inference.music.tuning import Tuning, checked_capo, checked_tuning, parse_tuning
from tabbot.inference.notation import build_score

_METRE = re.compile(r"\s*([2-9]|1[0-2])\s*/\s*([48])\s*")


def retune(
    transcription: Transcription, tuning: str | Tuning | None = None, capo: int | None = None
) -> Transcription:
    """Fingers the same notes for another tuning or capo. None keeps the present one."""
    if tuning is not None:
        strings = parse_tuning(tuning) if isinstance(tuning, str) else checked_tuning(tuning)
        transcription = replace(transcription, tuning=strings, tuning_detected=False)
    if capo is not None:
        transcription = replace(transcription, capo=checked_capo(capo))
    return refingered(transcription)


def scale_tempo(transcription: Transcription, factor: float) -> Transcription:
    """Counts the same music faster or slower: 2 doubles the tempo and 0.5 halves it."""
    return _with_rhythm(transcription, scaled(transcription.rhythm, factor))


def set_tempo(transcription: Transcription, bpm: float) -> Transcription:
    """Finds the beats again at this tempo."""
    return _with_rhythm(transcription, find_rhythm(transcription.performance, tempo=bpm))


def set_metre(transcription: Transcription, text: str) -> Transcription:
    """Bars the take in a metre such as "3/4" or "6/8"."""
    if not (match := _METRE.fullmatch(text)):
        raise OptionError("Write the metre as 2 to 12 over 4 or 8, such as 4/4, 3/4 or 6/8.")
    metre = Metre(int(match[1]), int(match[2]))
    return _with_rhythm(transcription, with_metre(transcription.rhythm, metre))


def move_beat_one(transcription: Transcription, beats: int) -> Transcription:
    """Moves every bar line later by some beats, or earlier if `beats` is negative."""
    return _with_rhythm(transcription, shifted(transcription.rhythm, beats))


def rename_chord(transcription: Transcription, bar: int, name: str) -> Transcription:
    """Gives a whole bar one chord, or none with "N.C."."""
    (chosen,) = _bars(transcription, bar, bar)
    start, end = chosen.start, chosen.end
    kept = [span for span in transcription.renamed_chords if span.start < start or span.end > end]
    renamed = (*kept, ChordSpan(start, end, parse_chord(name)))
    return reharmonised(replace(transcription, renamed_chords=renamed))


def play_near(
    transcription: Transcription, first_bar: int, last_bar: int, fret: int
) -> Transcription:
    """Fingers some bars as close to a fret as their notes allow."""
    highest = HIGHEST_FRET - transcription.capo
    if not 0 <= fret <= highest:
        raise OptionError(f"The fret must be between 0 and {highest}.")
    # The notes mark the stretch, since a bar's first note may come just before its bar line.
    columns = [c for bar in _bars(transcription, first_bar, last_bar) for c in bar.columns]
    onsets = [note.onset for column in columns if not column.tied for note in column.notes]
    if not onsets:
        raise OptionError("There are no notes in those bars.")
    start, end = min(onsets), max(onsets)
    kept = [hint for hint in transcription.position_hints if hint.start < start or hint.end > end]
    hints = (*kept, PositionHint(start, end, fret))
    return refingered(replace(transcription, position_hints=hints))


def _with_rhythm(transcription: Transcription, rhythm: Rhythm) -> Transcription:
    return reharmonised(replace(transcription, rhythm=rhythm))


def _bars(transcription: Transcription, first: int, last: int) -> list[Bar]:
    """Bars by the numbers that the tab prints."""
    bars = {bar.number: bar for bar in build_score(transcription).bars}
    if not bars:
        raise OptionError("This tab has no bars to correct.")
    for number in (first, last):
        if number not in bars:
            raise OptionError(f"There is no bar {number}: they run {min(bars)} to {max(bars)}.")
    if first > last:
        raise OptionError("The first bar must not come after the last one.")
    return [bar for number, bar in bars.items() if first <= number <= last]
