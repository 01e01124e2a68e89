"""The tab played back, as Ogg Opus, which Discord plays in place."""

from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO

import av
import numpy as np

from tabbot.inference.formats import synth
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.playback import clock, sounds
from tabbot.inference.formats.words import clean_title
from tabbot.inference.music.score import Score, bar_ticks, beat_ticks

_STRUM_STEP = 0.009  # seconds from one string to the next
_TAIL = 0.4
_GAIN = 0.14
_CHUNK = 10 * synth.RATE  # mixed and encoded at a time, so that length costs no memory
_BIT_RATE = 48_000
_LARGEST_FILE = 8_000_000  # bytes; a long take is given fewer bits so that it can be uploaded

Cue = tuple[float, Callable[[], np.ndarray]]  # seconds, and what makes the sound


def write(score: Score, options: RenderOptions) -> bytes:
    lead, as_printed = _lead_in(score) if options.count_in else 0, clock(score)

    def time(tick: float) -> float:
        return (as_printed(tick) - as_printed(-lead)) / options.speed

    seconds = time(sum(bar.ticks for bar in score.bars)) + _TAIL
    cues = [*_plucks(score, time), *_clicks(score, lead, time, options)]
    file = BytesIO()
    with av.open(file, "w", format="ogg") as container:
        container.metadata["title"] = clean_title(score)
        stream = container.add_stream("libopus", rate=synth.RATE, layout="mono")
        encoder = stream.codec_context
        encoder.bit_rate = min(_BIT_RATE, round(8 * _LARGEST_FILE / seconds))
        # The low-delay mode is the music codec alone, and the fastest to encode.
        encoder.options = {
            "application": "lowdelay",
            "compression_level": "0",
            "vbr": "constrained",
        }
        for chunk in _mix(sorted(cues, key=lambda cue: cue[0]), round(seconds * synth.RATE)):
            frame = av.AudioFrame.from_ndarray(chunk[None], format="flt", layout="mono")
            frame.rate = synth.RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()


def _lead_in(score: Score) -> int:
    """Ticks of count-in: one bar, and then the beats that come before a pickup."""
    return 2 * bar_ticks(score.metre) - score.bars[0].ticks


def _plucks(score: Score, time: Callable[[float], float]) -> Iterator[Cue]:
    for sound in sounds(score):
        length = time(sound.end) - time(sound.start)
        delay = min(sound.order * _STRUM_STEP, length / 2)
        start = time(sound.start) + delay
        if sound.note:
            yield start, partial(synth.pluck, sound.note, length - delay, score.instrument)
        else:
            yield start, partial(synth.dead_hit, sound.string or 1)


def _clicks(
    score: Score, lead: int, time: Callable[[float], float], options: RenderOptions
) -> Iterator[Cue]:
    for tick in range(-lead, 0, beat_ticks(score.metre)):
        yield time(tick), partial(synth.click, accent=(tick + lead) % bar_ticks(score.metre) == 0)
    line = 0
    for bar in score.bars if options.click and not score.free_time else ():
        for tick in range(0, bar.ticks, bar.beat_ticks):
            yield time(line + tick), partial(synth.click, accent=tick == 0 and bar.number > 0)
        line += bar.ticks


def _mix(cues: list[Cue], length: int) -> Iterator[np.ndarray]:
    window = np.zeros(_CHUNK + synth.LONGEST, np.float32)
    index = 0
    for start in range(0, length, _CHUNK):
        while index < len(cues) and (at := round(cues[index][0] * synth.RATE) - start) < _CHUNK:
            samples = cues[index][1]()
            window[at : at + len(samples)] += samples
            index += 1
        yield np.tanh(_GAIN * window[: min(_CHUNK, length - start)])
        window = np.concatenate([window[_CHUNK:], np.zeros(_CHUNK, np.float32)])
