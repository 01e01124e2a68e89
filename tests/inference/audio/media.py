"""Test files, encoded in memory."""

import io

import av
import numpy as np

PLUCKS = ((0.25, 110.0), (0.9, 196.0), (1.5, 330.0), (2.3, 247.0))  # seconds, hertz
BLACK = np.zeros((64, 64, 3), np.uint8)


def plucks(rate, seconds=3.0):
    time = np.arange(round(seconds * rate)) / rate
    sound = np.zeros_like(time)
    for onset, hertz in PLUCKS:
        age = (time - onset).clip(0)
        for partial in (1, 2, 3):
            sound += np.sin(2 * np.pi * hertz * partial * age) * np.exp(-4 * age) / 6 / partial
    return sound.astype(np.float32)


def encode(samples, rate, container, codec, *, video=None, cover=False, picture=BLACK, frames=15):
    """`samples` is (samples,) or (2, samples), or None for a video with no sound."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", container) as file:
        if video:
            pictures = file.add_stream(video, 5, width=picture.shape[1], height=len(picture))
            if cover:
                pictures.codec_context.pix_fmt = "rgb24"
                pictures.disposition = av.stream.Disposition.attached_pic
        if samples is not None:
            samples = np.atleast_2d(samples).astype(np.float32)
            layout = "mono" if len(samples) == 1 else "stereo"
            sound = file.add_stream(codec, rate, {"strict": "experimental"}, layout=layout)
        if video:
            for _ in range(1 if cover else frames):
                file.mux(pictures.encode(av.VideoFrame.from_ndarray(picture)))
            file.mux(pictures.encode())
        if samples is not None:
            for first in range(0, samples.shape[1], 4096):
                block = np.ascontiguousarray(samples[:, first : first + 4096])
                frame = av.AudioFrame.from_ndarray(block, "fltp", layout)
                frame.sample_rate, frame.pts = rate, first
                file.mux(sound.encode(frame))
            file.mux(sound.encode())
    return buffer.getvalue()
