"""From stems to a record: faders, equalisers, reverb and a limiter, and then perhaps a phone."""

from collections.abc import Sequence

import numpy as np

from tabbot.training.synthesis.bands import Role, Stem
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.rendering import effects
from tabbot.training.synthesis.rendering.filters import (
    CURVE_HERTZ,
    filtered,
    gain_of,
    random_curve,
)

_FADERS = {Role.GUITAR: -2, Role.BASS: -1, Role.DRUMS: 1, Role.KEYS: -3, Role.VOICE: 2}  # dB


def any_equaliser(rng: Rng) -> np.ndarray:
    """Gains at CURVE_HERTZ."""
    tilt = (CURVE_HERTZ.clip(100, 6000) / 1000) ** rng.normal(0.1, 0.25)
    return tilt * random_curve(rng, len(CURVE_HERTZ), rng.uniform(1, 5), pick(rng, (6, 12, 30)))


def equalised(samples: np.ndarray, rng: Rng, room: np.ndarray | None = None) -> np.ndarray:
    """At unit level."""
    rooms = () if room is None else (room,)
    return effects.at_unit_level(filtered(samples, any_equaliser(rng), rooms))


def any_room(corpus: Corpus, rng: Rng) -> np.ndarray | None:
    room = corpus.sound(Kind.ROOM, rng)
    return effects.aligned(room.samples, pick(rng, (0.15, 0.3, 0.5, 0.7))) if room else None


def mix(stems: Sequence[Stem], corpus: Corpus, rng: Rng) -> np.ndarray:
    """At unit level."""
    track = np.zeros(len(stems[0].samples), np.float32)
    for stem in stems:
        sound = effects.gain_control(stem.samples, rng) if rng.random() < 0.15 else stem.samples
        sound = equalised(sound, rng) if rng.random() < 0.6 else effects.at_unit_level(sound)
        track += sound * np.float32(gain_of(rng.normal(_FADERS[stem.role], 3.5)))
    track = equalised(track, rng, any_room(corpus, rng) if rng.random() < 0.6 else None)
    if rng.random() < 0.4:
        track = np.tanh(track * np.float32(log_uniform(rng, 0.15, 0.7)))
    if rng.random() < 0.25:
        speaker = corpus.sound(Kind.SPEAKER, rng) if rng.random() < 0.3 else None
        impulses = (effects.aligned(speaker.samples),) if speaker else ()
        track = filtered(track, effects.microphone(rng), impulses)
    noise = effects.hiss(rng, len(track)) * np.float32(gain_of(rng.uniform(-70, -22)))
    return effects.at_unit_level(effects.at_unit_level(track) + noise)
