"""A video to play along with, as H.264 and AAC in MP4, which phones play in place."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from math import ceil
from pathlib import Path

import av
import numpy as np
from PIL import Image

from tabbot.inference.errors import OptionError
from tabbot.inference.formats import soundtrack
from tabbot.inference.formats.engraving.drawing import Tone, colour
from tabbot.inference.formats.engraving.play_along import PlayAlong
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.soundtrack import Soundtrack
from tabbot.inference.formats.words import clean_title
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.score import Bar, Column, Score

_SIGNATURE = "written by tabbot"
_FRAME_RATE, _THRIFTY_FRAME_RATE = 20, 10
# Bits a second:
_LEAST, _THRIFTY, _MOST_FOR_PICTURE = 64_000, 140_000, 600_000
_MOST_FOR_SOUND, _SOUND_SHARE = 64_000, 0.3
_HEADROOM = 0.9  # encoders overshoot
_BUFFER = 4  # seconds of picture over which its bit rate is held
_KEY_FRAMES = 15  # seconds apart, for seeking
_AAC_FRAME = 1024  # samples
_INDEX_BYTES, _INDEX_BYTES_A_FRAME = 4096, 16

# Y, U and V of each tone, by BT.601 in the range of video.
_YUV = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])
_TONES = (_YUV @ np.array([colour(level) for level in range(256)]).T / 255).round().astype(int)
_TONES += [[16], [128], [128]]


def write(score: Score, options: RenderOptions) -> bytes:
    score = _shown(score, options)
    return _video(score, soundtrack.synthesised(score, options), options)


def write_over(
    recording: bytes | Path, heard: Performance, score: Score, options: RenderOptions
) -> bytes:
    if options.click:  # a player's beat is not steady enough to click to
        return write(score, options)
    score = _shown(score, options)
    return _video(score, soundtrack.recorded(recording, heard, score, options), options)


def _shown(score: Score, options: RenderOptions) -> Score:
    """The chosen bars. Chords alone get a column a beat, which is drawn as a slash to strum."""
    score = soundtrack.chosen_bars(score, options)
    if score.has_notes or score.free_time:
        return score
    return replace(score, bars=tuple(map(_in_beats, score.bars)))


def _in_beats(bar: Bar) -> Bar:
    if bar.ticks % bar.beat_ticks:
        return bar
    seconds = (bar.end - bar.start) / bar.ticks
    ticks = range(0, bar.ticks, bar.beat_ticks)
    beats = (Column(tick, bar.beat_ticks, bar.start + tick * seconds) for tick in ticks)
    return replace(bar, columns=tuple(beats))


def _video(score: Score, sound: Soundtrack, options: RenderOptions) -> bytes:
    room = sound.bit_rate(options.max_bytes, _LEAST)
    rate = _FRAME_RATE if room > _THRIFTY else _THRIFTY_FRAME_RATE
    packets = ceil(sound.seconds * (rate + sound.rate / _AAC_FRAME))
    index = _INDEX_BYTES + _INDEX_BYTES_A_FRAME * packets
    room = round(_HEADROOM * room - 8 * index / sound.seconds)
    for_sound = min(round(_SOUND_SHARE * room), _MOST_FOR_SOUND)
    for_picture = round((room - for_sound) * sound.seconds / (sound.seconds + _BUFFER))
    for_picture = max(min(for_picture, _MOST_FOR_PICTURE), 1000)
    pictures = PlayAlong(score, options, sound.columns, sound.period)
    file = BytesIO()
    # Room for the index at the front lets it play as it loads, and needs no file on disk.
    with av.open(file, "w", format="mp4", options={"moov_size": str(index)}) as container:
        container.metadata.update(title=clean_title(score), comment=_SIGNATURE)
        video = container.add_stream(
            "libx264", rate, width=pictures.size[0], height=pictures.size[1]
        )
        video.metadata["handler_name"] = _SIGNATURE  # this comes first, however long the index
        video.codec_context.thread_count = 1
        video.codec_context.options = {
            # Short of bits, a look ahead spends them on the frets, which stay on screen.
            "preset": "superfast" if rate == _FRAME_RATE else "veryfast",
            "bf": "0",
            "crf": "27",
            "maxrate": str(for_picture),
            "bufsize": str(_BUFFER * for_picture),
            "g": str(_KEY_FRAMES * rate),
            "colorspace": "smpte170m",
        }
        audio = container.add_stream(
            "aac", sound.rate, layout="mono", bit_rate=max(for_sound, 8000)
        )
        audio.codec_context.options = {"aac_coder": "fast"}
        blocks, heard = sound.frames(), 0.0
        for frame in _frames(pictures, sound, rate):
            while heard * rate <= (frame.pts or 0) and (block := next(blocks, None)):
                heard += block.samples / sound.rate
                container.mux(audio.encode(block))
            container.mux(video.encode(frame))
        for block in blocks:
            container.mux(audio.encode(block))
        container.mux([*video.encode(None), *audio.encode(None)])
    if file.getbuffer().nbytes > options.max_bytes:
        raise OptionError("That video won't fit in the size allowed: choose fewer bars or loops.")
    return file.getvalue()


def _frames(pictures: PlayAlong, sound: Soundtrack, rate: int) -> Iterator[av.VideoFrame]:
    """A page is drawn only when it changes. Each frame shows the middle of its time on screen."""
    shown, planes = None, np.empty(0, np.uint8)
    width, height = pictures.size
    for number in range(ceil(sound.seconds * rate)):
        page, (left, top, right, bottom) = pictures.at((number + 0.5) / rate - sound.lead)
        if page != shown:
            shown, planes = page, _planes(pictures.draw(page))
        painted = planes.copy()
        light, colours = painted[:height], painted[height:].reshape(2, height // 2, width // 2)
        under = light[top:bottom, left:right]
        np.minimum(under, np.uint8(_TONES[0, Tone.ACCENT]), out=under)  # the frets show through
        colours[:, top // 2 : bottom // 2, left // 2 : (right + 1) // 2] = _TONES[
            1:, -1, None, None
        ]
        frame = av.VideoFrame.from_numpy_buffer(painted, format="yuv420p")
        frame.pts = number
        yield frame


def _planes(tones: Image.Image) -> np.ndarray:
    """(1.5 x height, width): Y, and then U and V at half the size each way."""
    halved = tones.reduce(2)
    tables = zip((tones, halved, halved), _TONES.astype(np.uint8), strict=True)
    planes = b"".join(picture.tobytes().translate(table.tobytes()) for picture, table in tables)
    return np.frombuffer(planes, np.uint8).reshape(-1, tones.width)
