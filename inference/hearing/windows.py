"""Runs the network over a take of any length, in overlapping windows that bound its memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tabbot.inference.audio.level import playing_level
from tabbot.inference.hearing.heads import CHORD_STRIDE
from tabbot.inference.music.constants import HOP

# Few distinct lengths, because a GPU prepares each one on first use. All are in frames.
WINDOW_LENGTHS = range(32, 513, 32)
LEAD_IN = 8  # of silence at each end, so that a note on the first sample has an attack
_MARGIN = 16  # heard for context on each side of a seam, then dropped
_DEEPEST_LULL = 0.1  # a quiet window is turned up, but only this far from the take's level

Network = Callable[[np.ndarray], Sequence[np.ndarray]]


@dataclass(frozen=True, slots=True)
class Activations:
    """The outputs of `hearing.heads` for a whole take. Frame LEAD_IN is its first sample."""

    notes: np.ndarray
    events: np.ndarray
    chords: np.ndarray
    bass: np.ndarray
    sources: np.ndarray | None = None


@dataclass(frozen=True, slots=True)
class Window:
    whole: slice  # what the network is given
    kept: slice


def windows(
    frames: int, lengths: range = WINDOW_LENGTHS, margin: int = _MARGIN
) -> Iterator[Window]:
    """Windows whose kept parts tile the frames exactly."""
    done = 0
    while done < frames:
        start = max(0, done - margin)
        length = next((n for n in lengths if start + n >= frames), lengths[-1])
        stop = frames if start + length >= frames else start + length - margin
        yield Window(slice(start, start + length), slice(done, stop))
        done = stop


def activate(network: Network, samples: np.ndarray) -> Activations:
    return Activations(*joined_outputs(network, samples, WINDOW_LENGTHS, _MARGIN))


def joined_outputs(
    network: Network, samples: np.ndarray, lengths: range, margin: int
) -> list[np.ndarray]:
    steps = -(-(len(samples) // HOP + 2 * LEAD_IN) // CHORD_STRIDE)
    frames, floor = steps * CHORD_STRIDE, _DEEPEST_LULL * playing_level(samples)
    joined: list[np.ndarray] = []
    for window in windows(frames, lengths, margin):
        audio = _excerpt(samples, window.whole)
        audio /= max(playing_level(audio), floor)
        outputs = [output[0] for output in network(audio[None])]
        strides = [len(audio) // HOP // len(output) for output in outputs]
        joined = joined or [
            np.empty((frames // stride, *output.shape[1:]), np.float32)
            for output, stride in zip(outputs, strides, strict=True)
        ]
        for track, output, stride in zip(joined, outputs, strides, strict=True):
            first, last = window.kept.start // stride, window.kept.stop // stride
            track[first:last] = output[first - window.whole.start // stride :][: last - first]
    return joined


def _excerpt(samples: np.ndarray, frames: slice) -> np.ndarray:
    start, stop = (frames.start - LEAD_IN) * HOP, (frames.stop - LEAD_IN) * HOP
    excerpt = np.zeros(stop - start, np.float32)
    inside = samples[max(start, 0) : stop]
    excerpt[max(-start, 0) :][: len(inside)] = inside
    return excerpt
