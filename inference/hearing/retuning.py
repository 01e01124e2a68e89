"""Brings a take to concert pitch for the networks, and their frames back to the take's own time."""

from dataclasses import dataclass

import numpy as np
import soxr

from tabbot.inference.hearing.windows import LEAD_IN
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE

_TOLERATED_CENTS = 10  # the networks are trained to ignore this much


@dataclass(frozen=True, slots=True)
class Retuning:
    cents: float  # that the take is sharp by
    seconds: float

    @property
    def stretch(self) -> float:
        return 2 ** (self.cents / 1200) if abs(self.cents) > _TOLERATED_CENTS else 1.0

    def applied_to(self, samples: np.ndarray) -> np.ndarray:
        if self.stretch == 1:
            return samples
        return soxr.resample(samples, SAMPLE_RATE, SAMPLE_RATE * self.stretch)

    def clock(self, frames: np.ndarray) -> np.ndarray:
        return np.clip(((frames - LEAD_IN) / FRAME_RATE / self.stretch).round(3), 0, self.seconds)

    def frames(self, times: np.ndarray) -> np.ndarray:
        return times * self.stretch * FRAME_RATE + LEAD_IN
