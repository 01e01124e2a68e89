"""Palm muting, from a light touch to a chug."""

import numpy as np
from scipy.signal import butter, lfilter

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.rendering.filters import coloured_noise


class Palm:
    """One player's way of muting: the treble dies at once and the rest soon after."""

    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        self.decay = log_uniform(rng, 4, 25)  # nepers a second, on a low note
        self.treble_seconds = log_uniform(rng, 0.01, 0.06)
        self.partials = log_uniform(rng, 1.2, 5)  # that outlast the treble
        # A muted string is hit hard, and an amp brings the scrape up to the level of the note.
        self.scrape, self.scrape_seconds = log_uniform(rng, 0.03, 2), log_uniform(rng, 0.01, 0.06)
        self.swell = pick(
            rng, (0.001, 0.001, rng.uniform(0.01, 0.07))
        )  # seconds until it has a pitch
        self.noise = coloured_noise(rng, 1 << 14, rng.uniform(-1, 0), low=250)

    def damp(self, wave: np.ndarray, midi: float) -> np.ndarray:
        times, hertz = np.arange(len(wave), dtype=np.float32) / SAMPLE_RATE, float(hertz_of(midi))
        bass = lfilter(*butter(2, min(self.partials * hertz, 5000), fs=SAMPLE_RATE), wave)
        decay = self.decay * max(1, hertz / 130) ** 0.6
        tone = (bass + (wave - bass) * np.exp(-times / self.treble_seconds)) * np.exp(
            -decay * times
        )
        tone *= np.minimum(times / self.swell, 1)
        noise = np.resize(np.roll(self.noise, self.rng.integers(len(self.noise))), len(wave))
        return (1.4 * tone + self.scrape * noise * np.exp(-times / self.scrape_seconds)).astype(
            "f4"
        )
