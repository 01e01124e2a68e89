"""From a performance to its rhythm."""

import numpy as np

from tabbot.inference.arranging.rhythm.bars import find_bars, is_swung
from tabbot.inference.arranging.rhythm.beats import track_beats
from tabbot.inference.arranging.rhythm.changes import tempo_marks
from tabbot.inference.arranging.rhythm.edits import check_tempo
from tabbot.inference.arranging.rhythm.features import describe
from tabbot.inference.arranging.rhythm.from_pulses import band_rhythm
from tabbot.inference.arranging.rhythm.network import best_reading
from tabbot.inference.arranging.rhythm.strums import group_strums
from tabbot.inference.arranging.rhythm.tempo import candidate_tempos
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.song import Metre, Rhythm

FEWEST_STROKES = 4  # that can show a pulse
GUESSED_TEMPO = 90.0
FREE_TIME = 0.55  # mean probability
EVEN = 0.1  # of the usual gap between strokes, for three gaps in four
MARGIN = 3.0  # seconds before the first note and after the last through which the beat goes on
EARLY = 0.06  # a beat this little before the recording starts is its first


def find_rhythm(
    performance: Performance, *, tempo: float | None = None, metre: Metre | None = None
) -> Rhythm:
    """Beats, bars and feel. A given tempo or metre is kept to; the beats follow the player."""
    if tempo is not None:
        check_tempo(tempo)
    played, dead = performance.notes, np.array(performance.dead_notes)
    centres = [sum(played[i].onset for i in group) / len(group) for group in group_strums(played)]
    strokes = np.sort(np.concatenate([centres, dead]))
    in_eighths = bool(metre and metre.in_eighths)
    # A band's pulses are whole beats, so eighths must be counted from its notes.
    by_pulses = performance.ensemble and not (in_eighths and len(strokes))
    if by_pulses and (rhythm := band_rhythm(performance, strokes, tempo=tempo, metre=metre)):
        return rhythm
    if len(strokes) < FEWEST_STROKES:
        return _from_first_stroke(
            min(strokes, default=performance.start), performance.end, tempo, metre
        )

    described = describe(
        np.array([(n.onset, n.offset, n.midi) for n in played]).reshape(-1, 3), dead
    )
    tempos = candidate_tempos(described.times, tempo, in_eighths=in_eighths)
    reading = best_reading(described, tempos, metre, performance.pulses)
    free_time = (
        not (tempo or metre) and reading.free_time > FREE_TIME and not _evenly_spaced(strokes)
    )
    start = max(performance.start - EARLY, reading.times[0] - MARGIN)
    end = min(max(performance.end, reading.times[-1]), reading.times[-1] + MARGIN)
    beats = np.maximum(track_beats(reading, performance.pulses, start, end), performance.start)
    if len(beats) < 2:
        return _from_first_stroke(strokes[0], performance.end, tempo, metre)
    metre, opens_bar, doubtful = find_bars(reading, beats, performance.chords, metre)
    starts = np.flatnonzero(opens_bar & (tempo is None and not free_time))
    opening, *changes = tempo_marks(beats, starts, strokes, metre)
    return Rhythm(
        tempo=tempo or opening.tempo,
        beats=tuple(beats.tolist()),
        downbeats=() if free_time else tuple(beats[opens_bar].tolist()),
        metre=metre,
        swing=not free_time and metre.denominator == 4 and is_swung(strokes, beats),
        free_time=free_time,
        changes=tuple(changes),
        doubtful=doubtful and not free_time,
    )


def _from_first_stroke(
    first: float, end: float, tempo: float | None, metre: Metre | None
) -> Rhythm:
    period = 60 / (tempo or GUESSED_TEMPO)
    beats = tuple(np.arange(first, max(end, first + period / 2), period).tolist())
    if tempo is None and metre is None:
        return Rhythm(GUESSED_TEMPO, beats, (), free_time=True)
    metre = metre or Metre()
    return Rhythm(tempo or GUESSED_TEMPO, beats, beats[:: metre.beats_per_bar], metre)


def _evenly_spaced(strokes: np.ndarray) -> bool:
    """As with one strum a bar, whose gaps are too long for the network to compare."""
    gaps = np.diff(strokes)
    usual = np.sort(gaps)[len(gaps) // 2]
    even = float(np.mean(np.abs(gaps - usual) < EVEN * usual))
    return len(gaps) >= FEWEST_STROKES and even >= 0.75
