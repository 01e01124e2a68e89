"""Runs the network over a take of any length, in overlapping windows that bound its memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tabbot.inference.audio.level import playing_level
from tabbot.inference.hearing.heads import CHORD_STRIDE
from tabbot.inference.hearing.note_grid import NoteGrid, joined, note_grid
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

    notes: NoteGrid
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
    heard = _kept_outputs(network, samples, WINDOW_LENGTHS, _MARGIN)
    grids, *others = zip(*((note_grid(notes), *rest) for notes, *rest in heard), strict=True)
    return Activations(joined(grids), *map(np.concatenate, others))


def joined_outputs(
    network: Network, samples: np.ndarray, lengths: range, margin: int
) -> list[np.ndarray]:
    heard = _kept_outputs(network, samples, lengths, margin)
    return [np.concatenate(pieces) for pieces in zip(*heard, strict=True)]


def _kept_outputs(
    network: Network, samples: np.ndarray, lengths: range, margin: int
) -> Iterator[list[np.ndarray]]:
    steps = -(-(len(samples) // HOP + 2 * LEAD_IN) // CHORD_STRIDE)
    floor = _DEEPEST_LULL * playing_level(samples)
    for window in windows(steps * CHORD_STRIDE, lengths, margin):
        audio = _excerpt(samples, window.whole)
        audio /= max(playing_level(audio), floor)
        first, stop = window.kept.start - window.whole.start, window.kept.stop - window.whole.start
        outputs = ((one[0], len(audio) // HOP // len(one[0])) for one in network(audio[None]))
        yield [output[first // stride : stop // stride] for output, stride in outputs]


def _excerpt(samples: np.ndarray, frames: slice) -> np.ndarray:
    start, stop = (frames.start - LEAD_IN) * HOP, (frames.stop - LEAD_IN) * HOP
    excerpt = np.zeros(stop - start, np.float32)
    inside = samples[max(start, 0) : stop]
    excerpt[max(-start, 0) :][: len(inside)] = inside
    return excerpt
