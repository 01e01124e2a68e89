"""Runs the beat network over notes."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tabbot.inference.arranging.rhythm.features import FRAME_RATE, frame_features
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.models import MODEL_FOLDER

MODEL_PATH = MODEL_FOLDER / "rhythm.onnx"
IDLE = 2.0  # seconds from any note, beyond which the network only guesses


@dataclass(frozen=True, slots=True)
class Evidence:
    times: np.ndarray  # (frames,) seconds in the file
    classes: np.ndarray  # (frames, classes) probabilities, laid out as in `heads`
    active: np.ndarray  # (frames,) whether anything is being played

    def log_probabilities(self, head: slice, floor: float) -> np.ndarray:
        """Zero where nothing is played. The floor keeps one frame from ruling a class out."""
        return np.log(self.classes[:, head] + floor) * self.active[:, None]


def listen(
    notes: np.ndarray, dead_notes: np.ndarray, times: np.ndarray, *, tempo_known: bool
) -> Evidence:
    """`notes` is (n, 3): onset, offset and MIDI pitch, by onset. `times` places the frames."""
    clock = np.arange(len(times)) / FRAME_RATE
    seen = np.column_stack([np.interp(notes[:, :2], times, clock), notes[:, 2]])
    dead = np.interp(dead_notes, times, clock)
    features = frame_features(seen, dead, len(times), tempo_known=tempo_known)
    (classes,) = _session().run(None, {"features": features[None]})
    onsets = np.sort(np.concatenate([seen[:, 0], dead]))
    active = distance_to_nearest(clock, onsets) < IDLE
    active &= (clock > onsets[0] - 0.2) & (clock < onsets[-1] + 0.5)
    return Evidence(times, np.exp(classes[0]), active)


@cache
def _session() -> Any:
    # Imported here so that rendering a stored tab never loads ONNX Runtime.
    from tabbot.inference.hearing.runtime import open_session

    return open_session(MODEL_PATH, "cpu")
