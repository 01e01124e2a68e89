"""The recording with the shown part turned up, as Ogg Opus."""

from pathlib import Path

import numpy as np

from tabbot.inference.audio.decoding import channel_blocks
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import ogg, soundtrack
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import clean_title
from tabbot.inference.hearing.separation.separator import split
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.score import Score

_RATE = 2 * SAMPLE_RATE


def write(score: Score, options: RenderOptions) -> bytes:
    raise OptionError("A stem or a backing needs the recording itself, in its own key.")


def write_over(
    source: bytes | Path,
    heard: Performance,
    score: Score,
    options: RenderOptions,
    *,
    backing: bool = False,
) -> bytes:
    """The stem and the backing keep the recording's level, and add up to it."""
    if options.click:
        raise OptionError("A stem or a backing takes a count-in, but no click throughout.")
    score = soundtrack.chosen_bars(score, options)
    start, end = soundtrack.played_span(heard, score, options)
    mix = channel_blocks(source, _RATE, start=start, end=end, track=heard.track)
    pairs = split(mix, score.instrument, _RATE)
    blocks = (np.clip(rest if backing else stem, -1, 1) for stem, rest in pairs)
    sound = soundtrack.played_back(blocks, _RATE, (start, end), score, options)
    title = f"{clean_title(score)} ({score.instrument} turned {'down' if backing else 'up'})"
    return ogg.encoded(sound, title.strip(), options.max_bytes)
