"""The tab played back, as Ogg Opus, which Discord plays in place."""

from io import BytesIO

import av

from tabbot.inference.formats import soundtrack
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.words import clean_title
from tabbot.inference.music.score import Score

_BIT_RATES = {"mono": 48_000, "stereo": 96_000}
_LEAST_BIT_RATE = 8_000
_HEADROOM = 0.9  # for the container


def write(score: Score, options: RenderOptions) -> bytes:
    sound = soundtrack.synthesised(soundtrack.chosen_bars(score, options), options)
    return encoded(sound, clean_title(score), options.max_bytes)


def encoded(sound: soundtrack.Soundtrack, title: str, max_bytes: int) -> bytes:
    room = round(_HEADROOM * sound.bit_rate(max_bytes, _LEAST_BIT_RATE))
    file, rate = BytesIO(), 24_000 if sound.rate <= 24_000 else 48_000  # two of Opus's own
    with av.open(file, "w", format="ogg") as container:
        container.metadata.update(title=title, comment="written by tabbot")
        stream = container.add_stream("libopus", rate=rate, layout=sound.layout)
        encoder = stream.codec_context
        encoder.bit_rate = min(_BIT_RATES[sound.layout], room)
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
