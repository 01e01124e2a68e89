"""Endless remixes of the rendered stems, with the bass's notes as targets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from tabbot.inference.hearing.bass_line import PITCHES, SILENCE
from tabbot.inference.music.constants import FRAME_RATE, HOP
from tabbot.training.networks.multitask.targets import UNKNOWN, peaks_at
from tabbot.training.synthesis.bands.mixing import any_equaliser
from tabbot.training.synthesis.bands.stems import Stems, load_stems
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick
from tabbot.training.synthesis.rendering import effects
from tabbot.training.synthesis.rendering.filters import filtered, gain_of

FRAMES = 160
SAMPLES = FRAMES * HOP
_SHIFT = 3  # semitones that a remix is sped up or slowed down by
_ALONE = 0.08  # of the clips hold nothing but the bass


def batches(
    stems: Path, size: int, seed: int
) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
    songs, rng = load_stems(stems), np.random.default_rng(seed)
    while True:
        clips = (_remix(songs, rng) for _ in range(size))
        audio, pitches, attacks = map(np.array, zip(*clips, strict=True))
        yield audio, {"pitches": pitches, "attacks": attacks}


def _remix(songs: Stems, rng: Rng) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shift = between(rng, -_SHIFT, _SHIFT)
    speed = 2 ** ((shift + rng.normal(0, 0.06)) / 12)
    (guitar, bass, rest), notes = songs.excerpt(int(SAMPLES * speed) + 8, rng)
    if rng.random() < 0.6:
        shaped = filtered(bass, any_equaliser(rng))
        bass = shaped * (bass.std() / (shaped.std() + 1e-9))
    mix = soxr.resample(bass if rng.random() < _ALONE else guitar + bass + rest, speed, 1, "QQ")
    if rng.random() < 0.4:
        mix = filtered(mix, pick(rng, (any_equaliser, effects.microphone))(rng))
    mix = effects.at_unit_level(mix[:SAMPLES])
    if rng.random() < 0.3:
        mix = effects.at_unit_level(np.tanh(mix * np.float32(log_uniform(rng, 0.15, 0.7))))
    mix *= np.float32(gain_of(pick(rng, (0, 0, rng.uniform(-12, 3)))))
    return mix, *draw_targets(notes / (speed, speed, 1) + (0, 0, shift))


def draw_targets(notes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's class of pitch, and its attacks. A row of `notes` is as in `Stems.excerpt`."""
    frames, pitches = np.arange(FRAMES), np.full(FRAMES, SILENCE, np.int16)
    for onset, offset, midi in notes[np.argsort(notes[:, 0])].tolist():
        first, last = round(onset * FRAME_RATE), round(offset * FRAME_RATE)
        # A note fades rather than stops, and its attack is judged from the frame before.
        pitches[max(first - 1, 0) : max(last + 2, 0)] = UNKNOWN
        inside = slice(max(first - 1, 0), max(last, first + 2, 0))
        pitches[inside] = midi - PITCHES.start if midi in PITCHES else UNKNOWN
    return pitches, peaks_at(notes[:, 0].tolist(), 1.5, frames)[:, None].astype(np.float32)
