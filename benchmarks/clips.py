"""The recordings that are timed: real takes if the data is at hand, else the bundled example."""

import os
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

import numpy as np
import soxr

from tabbot.inference.audio.decoding import decode
from tabbot.inference.example import EXAMPLE
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.datasets.guitarset import VALIDATION_TAKES, audio_path
from tests.inference.audio.media import encode

SHORT = "3 s of comping, WAV"
SHORT_SOLO = "3 s of a solo, WAV"
SHORT_STRUMS = "3 s of dense strumming, WAV"
SHORT_BASS = "3 s of a bass, WAV"
TYPICAL = "30 s of solo and comping, WAV"
DENSE = "30 s of dense strumming, FLAC"
VIDEO = "30 s phone video, MP4"
MEDIUM = "90 s, MP3"
LONG = "15 minutes, MP3"
BAND_TYPICAL = "30 s of a band, MP3"
BAND_MEDIUM = "90 s of a band, MP3"
BAND = "4 minutes of a band, MP3"
BAND_LONG = "15 minutes of a band, MP3"
LONE = (SHORT, TYPICAL, DENSE, VIDEO, MEDIUM, LONG)

Clips = dict[str, Path]

_DATA = Path(os.environ["TABBOT_DATA"]) if os.environ.get("TABBOT_DATA") else None
_RATE = 44_100
_COMPING, _SOLO, _STRUMS = "05_Jazz3-137-Eb_comp", "05_Jazz3-137-Eb_solo", "05_Rock1-130-A_comp"


def make_clips(folder: Path, labels: Iterable[str]) -> Clips:
    """Those of an earlier run are reused."""
    folder = folder / ("real" if _DATA else "example")
    folder.mkdir(parents=True, exist_ok=True)
    clips = {}
    for label in labels:
        name, seconds, sound = _RECIPES[label]
        clips[label] = path = folder / name
        if not path.exists():
            path.write_bytes(_ENCODERS[path.suffix](_looped(sound(), seconds)))
    return clips


def _take(name: str) -> np.ndarray:
    samples = decode(audio_path(_DATA, name) if _DATA else EXAMPLE).samples
    return soxr.resample(samples, SAMPLE_RATE, _RATE)


def _bass() -> np.ndarray:
    if not _DATA:  # the example, an octave down
        return _take(_SOLO).repeat(2)
    samples = decode(_DATA / "eval/multitracks/rock/bass.ogg").samples
    return soxr.resample(samples, SAMPLE_RATE, _RATE)


def _looped(samples: np.ndarray, seconds: int) -> np.ndarray:
    return np.resize(samples, seconds * _RATE)


def _solo_and_comping() -> np.ndarray:
    return np.concatenate([_looped(_take(_SOLO), 15), _take(_COMPING)])


# Longer clips repeat these 90 s, so that only their lengths differ.
def _medley() -> np.ndarray:
    return _looped(np.concatenate([_looped(_take(name), 12) for name in VALIDATION_TAKES]), 90)


@cache
def _bands() -> np.ndarray:
    if _DATA:
        from tabbot.training.datasets.catalogue import takes_of  # it would add to peak memory

        songs = np.concatenate([song.samples() for song in takes_of("multitracks", _DATA)])
        mix = _looped(soxr.resample(songs, SAMPLE_RATE, _RATE), 90)
    else:  # over itself an octave down
        mix = _medley() + _looped(_medley().repeat(2), 90)
    return 0.9 * mix / np.abs(mix).max()


def _guitar_and_bass() -> np.ndarray:
    """A stretch in which both are heard, so that its reply can switch between them."""
    return _bands()[45 * _RATE :]


def _filmed(samples: np.ndarray) -> bytes:
    picture = np.random.default_rng(0).integers(0, 256, (1280, 720, 3), np.uint8)
    stereo = np.stack([samples] * 2)
    return encode(stereo, _RATE, "mp4", "aac", video="mpeg4", picture=picture, frames=150)


_ENCODERS: dict[str, Callable[[np.ndarray], bytes]] = {
    ".wav": lambda samples: encode(samples, _RATE, "wav", "pcm_s16le"),
    ".flac": lambda samples: encode(samples, _RATE, "flac", "flac"),
    ".mp3": lambda samples: encode(samples, _RATE, "mp3", "libmp3lame"),
    ".mp4": _filmed,
}
_RECIPES: dict[str, tuple[str, int, Callable[[], np.ndarray]]] = {
    SHORT: ("short.wav", 3, partial(_take, _COMPING)),
    SHORT_SOLO: ("short-solo.wav", 3, partial(_take, _SOLO)),
    SHORT_STRUMS: ("short-strums.wav", 3, partial(_take, _STRUMS)),
    SHORT_BASS: ("short-bass.wav", 3, _bass),
    TYPICAL: ("typical.wav", 30, _solo_and_comping),
    DENSE: ("dense.flac", 30, partial(_take, _STRUMS)),
    VIDEO: ("video.mp4", 30, _solo_and_comping),
    MEDIUM: ("medium.mp3", 90, _medley),
    LONG: ("long.mp3", 900, _medley),
    BAND_TYPICAL: ("two-parts.mp3", 30, _guitar_and_bass),
    BAND_MEDIUM: ("band-medium.mp3", 90, _bands),
    BAND: ("band.mp3", 240, _bands),
    BAND_LONG: ("band-long.mp3", 900, _bands),
}
