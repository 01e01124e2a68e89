"""A player's corrections to the beat. Each of them also gives a free-time take bars."""

from dataclasses import replace

import numpy as np

from tabbot.inference.errors import OptionError
from tabbot.inference.music.transcription import Metre, Rhythm

SLOWEST_TEMPO = 20
FASTEST_TEMPO = 400


def check_tempo(tempo: float) -> None:
    if not SLOWEST_TEMPO <= tempo <= FASTEST_TEMPO:
        raise OptionError(
            f"The tempo must be between {SLOWEST_TEMPO} and {FASTEST_TEMPO} beats a minute."
        )


def bar_starts(rhythm: Rhythm) -> list[int]:
    """Indices of the beats that open a bar."""
    downbeats = set(rhythm.downbeats)
    return [index for index, beat in enumerate(rhythm.beats) if beat in downbeats]


def scaled(rhythm: Rhythm, factor: float) -> Rhythm:
    """The same music counted `factor` times as fast, from the same first downbeat."""
    check_tempo(rhythm.tempo * factor)
    anchor = next(iter(bar_starts(rhythm)), 0)
    before = int(anchor * factor)
    after = int((len(rhythm.beats) - 1 - anchor) * factor)
    positions = anchor + np.arange(-before, after + 1) / factor
    beats = np.interp(positions, np.arange(len(rhythm.beats)), rhythm.beats)
    counted = replace(
        rhythm,
        tempo=rhythm.tempo * factor,
        beats=tuple(beats.tolist()),
        swing=rhythm.swing and factor == 1,  # the long-short pairs are no longer eighths
    )
    return _barred(counted, before)


def with_metre(rhythm: Rhythm, metre: Metre) -> Rhythm:
    """New bars from the same first downbeat.

    Between 3/4 and 6/8 the bar keeps its length and is counted anew; otherwise the beat is kept.
    """
    if metre == rhythm.metre and not rhythm.free_time:
        return rhythm
    if {metre, rhythm.metre} == {Metre(3, 4), Metre(6, 8)} and not rhythm.swing:
        rhythm = scaled(rhythm, metre.beats_per_bar / rhythm.metre.beats_per_bar)
    changed = replace(rhythm, metre=metre, swing=rhythm.swing and metre.denominator == 4)
    return _barred(changed, next(iter(bar_starts(rhythm)), 0))


def shifted(rhythm: Rhythm, beats: int) -> Rhythm:
    """Every bar line moved later by a number of beats, or earlier if it is negative."""
    return _barred(rhythm, next(iter(bar_starts(rhythm)), 0) + beats)


def _barred(rhythm: Rhythm, downbeat: int) -> Rhythm:
    length = rhythm.metre.beats_per_bar
    return replace(rhythm, downbeats=rhythm.beats[downbeat % length :: length], free_time=False)
