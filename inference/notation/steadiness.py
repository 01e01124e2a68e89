"""How steady the timing of a take was, with nothing to compare it to but its own pulse."""

from collections.abc import Iterator, Sequence

import numpy as np

from tabbot.inference.music.performance import SLURS
from tabbot.inference.music.score import Bar
from tabbot.inference.music.tempo_curve import fit_tempo_curve

_FEWEST = 6  # strokes
_WORDS = ((0.012, "very steady"), (0.024, "steady"), (0.034, "a little loose"), (np.inf, "loose"))
_DRIFT = 0.04  # of the tempo, from the first third of the take to the last
_FEWEST_FOR_DRIFT = 24


def steadiness(bars: Sequence[Bar], *, swing: bool, free_time: bool) -> str:
    """One sentence, or nothing for a lone stroke or chords alone, which have no timing."""
    strokes = np.array(list(_strokes(bars, swing)))
    if len(strokes) < _FEWEST:
        return "Timing: too few picked notes to judge" if len(strokes) > 1 else ""
    if free_time:
        return "Timing: I heard no steady pulse"
    written, played = _with_swing(*strokes.T), strokes[:, 1]
    curve = fit_tempo_curve(written, played)
    spread = float(np.abs(curve.late).mean())
    word = next(word for limit, word in _WORDS if spread < limit)
    sentence = f"Timing: {word}, {1000 * spread:.0f} ms off the beat on average"
    if len(strokes) >= _FEWEST_FOR_DRIFT:
        pulse, third = played - curve.late - curve.paused.cumsum(), len(strokes) // 3
        ends = slice(third), slice(-third, None)
        first, last = (np.ptp(written[end]) / np.ptp(pulse[end]) for end in ends)
        if abs(drift := last / first - 1) >= _DRIFT:
            sentence += f", {'speeding up' if drift > 0 else 'slowing down'} by {abs(drift):.0%}"
    return sentence


def _strokes(bars: Sequence[Bar], swing: bool) -> Iterator[tuple[float, float, float]]:
    """Written and played seconds, and for a swung eighth the length of its beat."""
    line = 0.0
    for bar in bars:
        tick_seconds, beat = bar.seconds_per_tick, bar.beat_ticks
        for column in bar.columns:
            picked = [note.onset for note in column.notes if not note.techniques & SLURS]
            if picked and not column.tied:
                swung = swing and 2 * (column.tick % beat) == beat
                written = line + column.tick * tick_seconds
                yield written, sum(picked) / len(picked), swung * beat * tick_seconds
        line += bar.ticks * tick_seconds


def _with_swing(written: np.ndarray, played: np.ndarray, swung: np.ndarray) -> np.ndarray:
    """How far to swing is a matter of taste, so the player's usual delay is taken as written."""
    off = swung > 0
    if off.all() or not off.any():
        return written
    delays = np.interp(played[off], played[~off], written[~off]) - written[off]
    return np.maximum.accumulate(written + swung * np.clip(np.median(delays / swung[off]), 0, 0.25))
