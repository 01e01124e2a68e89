"""The tab played back, as Ogg Opus, which Discord plays in place."""

from io import BytesIO

import av

from tabbot.inference.formats import soundtrack
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import clean_title
from tabbot.inference.music.score import Score

_BIT_RATE, _LEAST_BIT_RATE = 48_000, 8_000
_HEADROOM = 0.9  # for the container


def write(score: Score, options: RenderOptions) -> bytes:
    sound = soundtrack.synthesised(soundtrack.chosen_bars(score, options), options)
    room = round(_HEADROOM * sound.bit_rate(options.max_bytes, _LEAST_BIT_RATE))
    file = BytesIO()
    with av.open(file, "w", format="ogg") as container:
        container.metadata["title"] = clean_title(score)
        stream = container.add_stream("libopus", rate=sound.rate, layout="mono")
        encoder = stream.codec_context
        encoder.bit_rate = min(_BIT_RATE, room)
        # The low-delay mode is the music codec alone, and the fastest to encode.
        encoder.options = {
            "application": "lowdelay",
            "compression_level": "0",
            "vbr": "constrained",
        }
        for frame in sound.frames():
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
