"""The recordings that are timed: real takes if the data is at hand, else the bundled example."""

from pathlib import Path

import numpy as np
import soxr

from tabbot.inference.audio.decoding import decode
from tabbot.inference.example import EXAMPLE
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.datasets.guitarset import VALIDATION_TAKES, audio_path
from tests.inference.audio.media import encode

TYPICAL = "30 s of solo and comping, WAV"
SHORT = "3 s clip, WAV"
DENSE = "30 s of dense strumming, FLAC"
VIDEO = "30 s phone video, MP4"
MEDIUM = "90 s, MP3"
LONG = "15 minutes, MP3"
_NAMES = {
    SHORT: "short.wav",
    TYPICAL: "typical.wav",
    DENSE: "dense.flac",
    VIDEO: "video.mp4",
    MEDIUM: "medium.mp3",
    LONG: "long.mp3",
}
_RATE = 44_100


def make_clips(folder: Path, data: Path | None) -> dict[str, Path]:
    folder = folder / ("real" if data else "example")
    clips = {label: folder / name for label, name in _NAMES.items()}
    if clips[LONG].exists():
        return clips

    def take(name: str) -> np.ndarray:
        path = audio_path(data, name) if data else None
        return soxr.resample(decode(path or EXAMPLE).samples, SAMPLE_RATE, _RATE)

    def looped(samples: np.ndarray, seconds: int) -> np.ndarray:
        return np.resize(samples, seconds * _RATE)

    comping, solo = take("05_Jazz3-137-Eb_comp"), take("05_Jazz3-137-Eb_solo")
    typical = looped(np.concatenate([looped(solo, 15), comping]), 30)
    # The long clip repeats the medium one, so that only their lengths differ.
    medley = looped(np.concatenate([looped(take(name), 12) for name in VALIDATION_TAKES]), 90)
    picture = np.random.default_rng(0).integers(0, 256, (1280, 720, 3), np.uint8)
    video = {"video": "mpeg4", "picture": picture, "frames": 150}
    folder.mkdir(parents=True, exist_ok=True)
    for label, content in {
        SHORT: encode(looped(comping, 3), _RATE, "wav", "pcm_s16le"),
        TYPICAL: encode(typical, _RATE, "wav", "pcm_s16le"),
        DENSE: encode(looped(take("05_Rock1-130-A_comp"), 30), _RATE, "flac", "flac"),
        VIDEO: encode(np.stack([typical] * 2), _RATE, "mp4", "aac", **video),
        MEDIUM: encode(medley, _RATE, "mp3", "libmp3lame"),
        LONG: encode(looped(medley, 900), _RATE, "mp3", "libmp3lame"),
    }.items():
        clips[label].write_bytes(content)
    return clips
