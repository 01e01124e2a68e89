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
        stems = [_masked(stft(channel, hop), part)[:kept] for channel in basis @ window]
        stem = basis @ np.array(stems)
        yield stem, window[:, lead : lead + kept] - stem


def _masked(spectra: np.ndarray, part: str) -> np.ndarray:
    """The part's samples, from the end of the window's lead."""
    session, manifest = bundled_network(SEPARATION_MODEL)
    index, masks = manifest.classes["parts"].index(part), []
    for start in range(0, len(spectra) - 2 * _MARGIN, _STEP):
        heard = spectra[start : start + FRAMES, :BINS]
        heard = np.pad(heard, ((0, FRAMES - len(heard)), (0, 0)))
        (output,) = session.run(None, {"spectrum": as_input(heard[None])})
        masks.append(output[0, index, _MARGIN:-_MARGIN])
    spectra = spectra[_MARGIN:-_MARGIN]
    magnitudes = np.sqrt(pooled(np.abs(spectra[:, :BINS]) ** 2))
    mask = with_repeats(np.vstack(masks)[: len(spectra)], magnitudes) ** manifest.thresholds[part]
    # The treble above what the network hears follows its highest row.
    spectra *= mask.take(_BIN_ROWS.take(range(spectra.shape[1]), mode="clip"), axis=1)
    return istft(spectra)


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
