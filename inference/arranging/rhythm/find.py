"""From a performance to its rhythm."""

import numpy as np

from tabbot.inference.arranging.rhythm import heads
from tabbot.inference.arranging.rhythm.bars import find_bars, is_swung
from tabbot.inference.arranging.rhythm.beats import track_beats
from tabbot.inference.arranging.rhythm.changes import tempo_marks
from tabbot.inference.arranging.rhythm.edits import check_tempo
from tabbot.inference.arranging.rhythm.features import FRAME_RATE, KNOWN_TEMPO
from tabbot.inference.arranging.rhythm.from_pulses import band_rhythm
from tabbot.inference.arranging.rhythm.network import Evidence, listen
from tabbot.inference.arranging.rhythm.strums import group_strums
from tabbot.inference.arranging.rhythm.tempo import frame_tempos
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
    played = performance.notes
    notes = np.array(sorted((n.onset, n.offset, n.midi) for n in played)).reshape(-1, 3)
    dead = np.array(performance.dead_notes)
    groups = group_strums(played)
    centres = [sum(played[i].onset for i in group) / len(group) for group in groups]
    strokes = np.sort(np.concatenate([centres, dead]))
    # A band's pulses are whole beats, so eighths must be counted from its notes.
    by_pulses = performance.ensemble and not (metre and metre.in_eighths and len(strokes))
    if by_pulses and (rhythm := band_rhythm(performance, strokes, tempo=tempo, metre=metre)):
        return rhythm
    if len(strokes) < FEWEST_STROKES:
        return _from_first_stroke(
            min(strokes, default=performance.start), performance.end, tempo, metre
        )

    start = max(performance.start - EARLY, strokes[0] - MARGIN)
    end = min(max(performance.end, strokes[-1]), strokes[-1] + MARGIN)
    times = np.arange(start - 0.5, end + 0.2, 1 / FRAME_RATE)
    tempos, free_time = np.full(len(times), tempo), False
    if tempo is None:
        evidence = listen(notes, dead, times, tempo_known=False)
        tempos = frame_tempos(evidence, strokes, metre)
        free_time = not metre and _is_free(evidence) and not _evenly_spaced(strokes)
    # The network places the beats far better once it need not look for the tempo as well.
    evidence = listen(notes, dead, _at_known_tempo(times, tempos), tempo_known=True)
    beats = track_beats(evidence, performance.pulses, strokes[0])
    beats = np.maximum(beats[(beats >= start) & (beats <= end)], performance.start)
    if len(beats) < 2:
        return _from_first_stroke(strokes[0], performance.end, tempo, metre)
    metre, opens_bar, doubtful = find_bars(evidence, beats, strokes, metre)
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


def _at_known_tempo(times: np.ndarray, tempos: np.ndarray) -> np.ndarray:
    """Frames spaced so that the take passes at KNOWN_TEMPO."""
    frames = np.cumsum(tempos / KNOWN_TEMPO)
    return np.interp(np.arange(frames[0], frames[-1]), frames, times)


def _is_free(evidence: Evidence) -> bool:
    return bool(evidence.classes[evidence.active, heads.FREE.stop - 1].mean() > FREE_TIME)


def _evenly_spaced(strokes: np.ndarray) -> bool:
    """As with one strum a bar, whose gaps are too long for the network to compare."""
    gaps = np.diff(strokes)
    usual = np.sort(gaps)[len(gaps) // 2]
    even = float(np.mean(np.abs(gaps - usual) < EVEN * usual))
    return len(gaps) >= FEWEST_STROKES and even >= 0.75
