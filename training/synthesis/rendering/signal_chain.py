"""Any of the ways from a guitar to a file, drawn from `effects`."""

import numpy as np

from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.rendering import (
    effects,
)
from tabbot.training.synthesis.rendering.filters import (
    CURVE_HERTZ,
    filtered,
    gain_of,
    random_curve,
)


def through_pedals(audio: np.ndarray, rng: Rng, corpus: Corpus, amped: float) -> np.ndarray:
    if rng.random() < 0.1:
        audio = effects.gain_control(audio, rng)
    if rng.random() < amped:
        if rng.random() < 0.8:
            audio = effects.real_amplifier(audio, rng, corpus)
        else:
            audio = effects.amplifier(audio, rng, log_uniform(rng, 0.8, 50))
    if rng.random() < 0.04:
        audio = effects.chorus(audio, rng)
    if rng.random() < 0.08:
        audio = effects.delay(audio, rng)
    return audio


def through_recorder(audio: np.ndarray, rng: Rng, corpus: Corpus) -> np.ndarray:
    impulses = []
    if rng.random() < 0.55 and (room := corpus.sound(Kind.ROOM, rng)):
        impulses.append(effects.aligned(room.samples, pick(rng, (0.15, 0.3, 0.5, 0.7, 1.0))))
    if rng.random() < 0.13 and (speaker := corpus.sound(Kind.SPEAKER, rng)):
        impulses.append(effects.aligned(speaker.samples))
    tone = (
        effects.microphone(rng)
        if rng.random() < 0.7
        else random_curve(rng, len(CURVE_HERTZ), 1.5, 8)
    )
    audio = effects.at_unit_level(filtered(audio, tone, tuple(impulses)))
    audio += effects.hiss(rng, len(audio)) * np.float32(gain_of(rng.uniform(-75, -24)))
    if rng.random() < 0.17:  # beside a quiet pickup it can be as loud as the playing
        audio += effects.hum(rng, len(audio)) * np.float32(gain_of(rng.triangular(-45, 3, 3)))
    if rng.random() < 0.05:
        audio += effects.bang(rng, len(audio))
    if rng.random() < 0.1:
        audio = effects.gain_control(audio, rng)
    if rng.random() < 0.07:
        ceiling = rng.uniform(0.7, 3)
        audio = np.clip(effects.at_unit_level(audio), -ceiling, ceiling)
    return audio
