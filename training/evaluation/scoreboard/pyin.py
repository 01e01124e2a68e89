"""pYIN's pitches as the reference for bass lines that have no labels."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from tabbot.inference.audio.decoding import decode
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.performance import Note
from tabbot.training.evaluation.scoreboard.results import Share

_RATE, _HOP = SAMPLE_RATE // 2, 256
_SETTINGS: dict[str, Any] = {"fmin": 29.0, "fmax": 400.0, "frame_length": 1536, "resolution": 0.2}
_SURE = 0.5  # the probability that a frame has a pitch


def sure_pitches(path: Path) -> np.ndarray:
    """(frames, 2): seconds and fractional MIDI. Kept in the user's cache, since pYIN is slow."""
    settings = repr((_RATE, _HOP, _SETTINGS, _SURE)).encode()
    key = hashlib.sha256(settings + path.read_bytes()).hexdigest()
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tabbot/pyin", key)
    try:
        return np.load(cached)
    except (OSError, EOFError, ValueError):  # absent, or cut short
        pitches = _track(decode(path).samples)
    cached.parent.mkdir(parents=True, exist_ok=True)
    with cached.open("wb") as file:
        np.save(file, pitches)
    return pitches


def agreement(pitches: np.ndarray, notes: Sequence[Note]) -> Share:
    """Frames in which a note of that pitch sounds, and no other."""
    times, midi = pitches.T[:, :, None]
    onsets, offsets, heard = np.reshape([(n.onset, n.offset, n.midi) for n in notes], (-1, 3)).T
    sounding = (onsets <= times) & (times < offsets)
    right = np.abs(heard - midi) <= 0.5
    return np.sum(sounding.any(axis=1) & (right | ~sounding).all(axis=1)), len(pitches)


def _track(samples: np.ndarray) -> np.ndarray:
    import librosa

    samples = soxr.resample(samples, SAMPLE_RATE, _RATE)
    hertz, voiced, probability = librosa.pyin(samples, sr=_RATE, hop_length=_HOP, **_SETTINGS)
    frames = np.flatnonzero(voiced & (probability > _SURE))
    return np.column_stack([frames * _HOP / _RATE, librosa.hz_to_midi(hertz[frames])])
