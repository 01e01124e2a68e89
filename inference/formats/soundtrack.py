"""The sound to play along with: the tab or the recording, slowed, counted in and looped."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
import soxr

from tabbot.inference.audio.decoding import decode
from tabbot.inference.audio.stretching import stretched
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import synth
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.playback import clock, sounds, timed_events
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.score import Score, bar_ticks
from tabbot.inference.music.times import format_time

_STRUM_STEP = 0.009  # seconds from one string to the next
_TAIL = 0.4
_GAIN = 0.14
_CHUNK = 10 * synth.RATE  # mixed and encoded at a time, so that length costs no memory
_ATTACK = 0.04  # seconds before a bar line at which a recording is cut
_FADE = np.linspace(0, 1, SAMPLE_RATE // 200, dtype=np.float32)
LONGEST = 3600.0  # seconds

Cue = tuple[float, Callable[[], np.ndarray]]  # seconds, and what makes the sound


@dataclass(frozen=True, slots=True)
class Soundtrack:
    """Times are seconds of this sound."""

    rate: int
    blocks: Iterator[np.ndarray]  # float32, interleaved
    seconds: float
    lead: float  # the count-in
    period: float  # once through
    loops: int
    columns: list[float]  # when each of the score's is played, from the start of a time through
    layout: str = "mono"

    def bit_rate(self, max_bytes: int, least: int) -> int:
        """The most that fits. It must be `least` or more."""
        if self.seconds > (longest := min(8 * max_bytes / least, LONGEST)):
            raise OptionError(
                f"That would play for {format_time(round(self.seconds))}, and the file has room "
                f"for {format_time(max(int(longest), 0))}: choose fewer bars or loops."
            )
        return int(8 * max_bytes / self.seconds)

    def frames(self) -> Iterator[av.AudioFrame]:
        """With timestamps, from which a container learns to hide the encoder's delay."""
        position = 0
        for block in self.blocks:
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout=self.layout)
            frame.rate, frame.pts, frame.time_base = self.rate, position, Fraction(1, self.rate)
            position += frame.samples
            yield frame


def chosen_bars(score: Score, options: RenderOptions) -> Score:
    if (wanted := options.bars) is None:
        return score
    first, last = score.bars[0].number, score.bars[-1].number
    if not (wanted and first <= wanted[0] <= wanted[-1] <= last):
        raise OptionError(f"This tab has bars {first} to {last}.")
    return replace(score, bars=tuple(b for b in score.bars if wanted[0] <= b.number <= wanted[-1]))


def synthesised(score: Score, options: RenderOptions) -> Soundtrack:
    as_printed = clock(score)

    def time(tick: float) -> float:
        return as_printed(tick) / options.speed

    lead, cues = _count_in(score, options, score.bars[0].seconds_per_tick / options.speed)
    period = time(sum(bar.ticks for bar in score.bars))
    once = [*_plucks(score, time), *(_clicks(score, time) if options.click else ())]
    cues += [(lead + n * period + at, make) for n in range(options.loops) for at, make in once]
    seconds = lead + options.loops * period + _TAIL
    columns = [time(start) for _, _, start, _ in timed_events(score)]
    blocks = _mix(cues, round(seconds * synth.RATE))
    return Soundtrack(synth.RATE, blocks, seconds, lead, period, options.loops, columns)


def recorded(
    source: bytes | Path, heard: Performance, score: Score, options: RenderOptions
) -> Soundtrack:
    start, end = played_span(heard, score, options)
    samples = decode(source, start=start, end=end, max_seconds=LONGEST, track=heard.track).samples
    length = round((end - start) * SAMPLE_RATE)
    once = np.pad(samples[:length], (0, max(length - len(samples), 0)))
    once /= max(float(np.abs(once).max()), 0.03) / 0.9
    blocks = (once[None, at : at + _CHUNK] for at in range(0, length, _CHUNK))
    return played_back(blocks, SAMPLE_RATE, (start, end), score, options)


def played_span(heard: Performance, score: Score, options: RenderOptions) -> tuple[float, float]:
    """All that was heard, or where it must keep time with a loop or a count, whole bars."""
    if not (options.bars or options.loops > 1 or options.count_in):
        return heard.start, heard.end
    first, times = score.bars[0], _column_times(score)
    early = first.start - min(first.start, times[0]) + _ATTACK
    end = max(score.bars[-1].end - early, times[-1] + 2 * _ATTACK)
    return max(first.start - early, heard.start), min(end, heard.end)


def played_back(
    sound: Iterator[np.ndarray],
    rate: int,
    span: tuple[float, float],
    score: Score,
    options: RenderOptions,
) -> Soundtrack:
    """`sound` is that span of a recording, in blocks of (1 or 2 channels, samples)."""
    (start, end), first, speed, opening = span, score.bars[0], options.speed, next(sound)
    period, layout = (end - start) / speed, "stereo" if len(opening) == 2 else "mono"
    tick_seconds = (first.end - first.start) / first.ticks / speed
    lead, clicks = _count_in(score, options, tick_seconds)
    lead = max(lead - (first.start - start) / speed, 0) if options.count_in else 0

    def blocks() -> Iterator[np.ndarray]:
        for block in _mix(clicks, round(lead * synth.RATE)):
            yield soxr.resample(block, synth.RATE, rate).repeat(len(opening))
        once = (block.T.ravel() for block in _faded(opening, sound))
        looped = once if options.loops == 1 else list(once) * options.loops
        yield from stretched(looped, rate, speed, layout)

    times = (np.array(_column_times(score)) - start) / speed
    columns = np.maximum.accumulate(times).clip(0, period).tolist()
    seconds = lead + options.loops * period
    return Soundtrack(rate, blocks(), seconds, lead, period, options.loops, columns, layout)


def _column_times(score: Score) -> list[float]:
    return [column.time for bar in score.bars for column in bar.columns]


def _faded(opening: np.ndarray, rest: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """So that the ends do not click."""
    block = opening
    block[:, : len(_FADE)] *= _FADE[: block.shape[1]]
    for following in rest:
        yield block
        block = following
    block[:, : -len(_FADE) - 1 : -1] *= _FADE[: block.shape[1]]
    yield block


def _count_in(score: Score, options: RenderOptions, tick_seconds: float) -> tuple[float, list[Cue]]:
    """Its length and its clicks: one bar, and then the beats that come before a pickup."""
    first = score.bars[0]
    full = bar_ticks(first.metre)
    ticks = 2 * full - first.ticks if options.count_in else 0
    return ticks * tick_seconds, [
        (tick * tick_seconds, partial(synth.click, accent=tick % full == 0))
        for tick in range(0, ticks, first.beat_ticks)
    ]


def _plucks(score: Score, time: Callable[[float], float]) -> Iterator[Cue]:
    for sound in sounds(score):
        length = time(sound.end) - time(sound.start)
        delay = min(sound.order * _STRUM_STEP, length / 2)
        start = time(sound.start) + delay
        if sound.note:
            yield start, partial(synth.pluck, sound.note, length - delay, score.instrument)
        else:
            yield start, partial(synth.dead_hit, sound.string or 1)


def _clicks(score: Score, time: Callable[[float], float]) -> Iterator[Cue]:
    line = 0
    for bar in () if score.free_time else score.bars:
        for tick in range(0, bar.ticks, bar.beat_ticks):
            yield time(line + tick), partial(synth.click, accent=tick == 0 and bar.number > 0)
        line += bar.ticks


def _mix(cues: list[Cue], length: int) -> Iterator[np.ndarray]:
    cues = sorted(cues, key=lambda cue: cue[0])
    window = np.zeros(_CHUNK + synth.LONGEST, np.float32)
    index = 0
    for start in range(0, length, _CHUNK):
        while index < len(cues) and (at := round(cues[index][0] * synth.RATE) - start) < _CHUNK:
            samples = cues[index][1]()
            window[at : at + len(samples)] += samples
            index += 1
        yield np.tanh(_GAIN * window[: min(_CHUNK, length - start)])
        window = np.concatenate([window[_CHUNK:], np.zeros(_CHUNK, np.float32)])
