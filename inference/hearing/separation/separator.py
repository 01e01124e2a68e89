"""Runs the separation network over sound of any length, a window at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from tabbot.inference.hearing.companions import bundled_network
from tabbot.inference.hearing.separation.repetition import with_repeats
from tabbot.inference.hearing.separation.spectrum import (
    BINS,
    FINE_BINS,
    OVERLAP,
    POOLED_BINS,
    as_input,
    istft,
    pooled,
    stft,
)
from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.models import SEPARATION_MODEL

FRAMES = 512  # that the network hears at once

_MARGIN = 16  # frames heard for context on each side of a seam, then dropped
_STEP = FRAMES - 2 * _MARGIN
_STEPS_A_WINDOW = 4  # 45 s in which to find repeats
_MID_SIDE = np.array([[1, 1], [1, -1]], np.float32) / np.float32(np.sqrt(2))  # its own inverse
_BIN_ROWS = np.append(np.arange(FINE_BINS), FINE_BINS + np.arange(BINS - FINE_BINS) // POOLED_BINS)


def split(
    blocks: Iterable[np.ndarray], instrument: Instrument, rate: int = SAMPLE_RATE
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of the instrument's sound and of the rest, which add up to the given ones.

    A block is (1 or 2 channels, samples), and `rate` is a multiple of SAMPLE_RATE.
    """
    part, hop = "bass" if instrument is Instrument.BASS else "guitar", HOP * rate // SAMPLE_RATE
    lead = (OVERLAP - 1 + _MARGIN) * hop
    for window, kept in _windows(blocks, (_STEPS_A_WINDOW * _STEP - OVERLAP + 1) * hop, lead):
        # Mid and side are heard apart: doubled guitars have the sides nearly to themselves.
        basis = _MID_SIDE if len(window) == 2 else np.ones((1, 1), np.float32)
        stems = [_masked(weights @ window, hop, part)[:kept] for weights in basis]
        for start in range(0, kept, _STEP * hop):  # what follows copies each block several times
            stem = basis @ np.array([whole[start : start + _STEP * hop] for whole in stems])
            yield stem, window[:, lead + start :][:, : stem.shape[1]] - stem


def _masked(samples: np.ndarray, hop: int, part: str) -> np.ndarray:
    """The part's samples, from the end of the window's lead. A step at a time spares memory."""
    session, manifest = bundled_network(SEPARATION_MODEL)
    index, frames = manifest.classes["parts"].index(part), len(samples) // hop - OVERLAP + 1
    starts = range(0, frames - 2 * _MARGIN, _STEP)
    steps = [stft(samples[at * hop :][: (FRAMES + OVERLAP - 1) * hop], hop) for at in starts]
    masks, powers = [], []
    for spectra in steps:
        heard = np.pad(spectra[:, :BINS], ((0, FRAMES - len(spectra)), (0, 0)))
        (output,) = session.run(None, {"spectrum": as_input(heard[None])})
        inside = slice(_MARGIN, len(spectra) - _MARGIN)
        masks.append(output[0, index, inside])
        powers.append(pooled(np.abs(heard[inside]) ** 2))
    mask = with_repeats(np.vstack(masks), np.sqrt(np.vstack(powers))) ** manifest.thresholds[part]
    # The treble above what the network hears follows its highest row.
    rows, stem = _BIN_ROWS.take(range(steps[0].shape[1]), mode="clip"), []
    for start, spectra in zip(starts, steps, strict=True):
        gains = mask[start : start + _STEP + OVERLAP - 1]
        if len(gains) >= OVERLAP:
            stem.append(istft(spectra[_MARGIN:][: len(gains)] * gains.take(rows, axis=1)))
    return np.concatenate(stem)


def _windows(
    blocks: Iterable[np.ndarray], step: int, lead: int
) -> Iterator[tuple[np.ndarray, int]]:
    """Windows with `lead` samples of context at each end, and how many lie between: about `step`.

    Beyond the sound there is silence, twice as long after it so that whole frames cover its end.
    """
    length, waiting = step + 2 * lead, list[np.ndarray]()
    for block in blocks:
        waiting = [*(waiting or [np.zeros((len(block), lead), np.float32)]), block]
        while sum(part.shape[1] for part in waiting) >= length:
            joined = np.hstack(waiting) if len(waiting) > 1 else waiting[0]
            yield joined[:, :length], step
            waiting = [joined[:, step:]]
    rest = np.hstack(waiting) if waiting else np.zeros((1, 0), np.float32)
    if rest.shape[1] > lead:
        yield np.pad(rest, ((0, 0), (0, 2 * lead))), rest.shape[1] - lead
