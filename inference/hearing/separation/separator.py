"""Runs the separation network over sound of any length, a window at a time."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from tabbot.inference.hearing.manifest import read_manifest
from tabbot.inference.hearing.runtime import open_session
from tabbot.inference.hearing.separation.spectrum import BINS, OVERLAP, as_input, istft, stft
from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.models import SEPARATION_MODEL

_MARGIN = 16  # frames heard for context on each side of a seam, then dropped
_MID_SIDE = np.array([[1, 1], [1, -1]], np.float32) / np.float32(np.sqrt(2))  # its own inverse


class Separator:
    def __init__(self, source: Path | bytes) -> None:
        self._session = open_session(source, "cpu")  # the codecs take longer than the network
        manifest = read_manifest(self._session.metadata)
        self._parts, self._frames = manifest.classes["parts"], manifest.front_end["frames"]
        self._powers = [manifest.thresholds[part] for part in self._parts]
        fine, pooled = manifest.front_end["fine_bins"], manifest.front_end["pooled_bins"]
        self._rows = np.append(np.arange(fine), fine + np.arange(BINS - fine) // pooled)

    def split(
        self, blocks: Iterable[np.ndarray], instrument: Instrument, rate: int = SAMPLE_RATE
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Blocks of the instrument's sound and of the rest, which add up to the given ones.

        A block is (1 or 2 channels, samples), and `rate` is a multiple of SAMPLE_RATE.
        """
        part = self._parts.index("bass" if instrument is Instrument.BASS else "guitar")
        hop = HOP * rate // SAMPLE_RATE
        length, lead = (self._frames + OVERLAP - 1) * hop, (OVERLAP - 1 + _MARGIN) * hop
        for window, kept in _windows(blocks, length, lead):
            # Mid and side are heard apart: doubled guitars have the sides nearly to themselves.
            basis = _MID_SIDE if len(window) == 2 else np.ones((1, 1), np.float32)
            stems = [self._masked(stft(channel, hop), part)[:kept] for channel in basis @ window]
            stem = basis @ np.array(stems)
            yield stem, window[:, lead : lead + kept] - stem

    def _masked(self, spectra: np.ndarray, part: int) -> np.ndarray:
        """The part's samples, from the end of the window's lead."""
        (masks,) = self._session.run(None, {"spectrum": as_input(spectra[None])})
        mask = masks[0, part, _MARGIN:-_MARGIN] ** self._powers[part]
        # The treble above what the network hears follows its highest row.
        rows = self._rows.take(range(spectra.shape[1]), mode="clip")
        return istft(spectra[_MARGIN:-_MARGIN] * mask.take(rows, axis=1))


@cache
def bundled_separator() -> Separator:
    return Separator(SEPARATION_MODEL)


def _windows(
    blocks: Iterable[np.ndarray], length: int, lead: int
) -> Iterator[tuple[np.ndarray, int]]:
    """Windows padded with silence, and how many of their samples after `lead` are new."""
    step, waiting = length - 2 * lead, list[np.ndarray]()
    for block in blocks:
        waiting = [*(waiting or [np.zeros((len(block), lead), np.float32)]), block]
        while sum(part.shape[1] for part in waiting) >= length:
            joined = np.hstack(waiting) if len(waiting) > 1 else waiting[0]
            yield joined[:, :length], step
            waiting = [joined[:, step:]]
    rest = np.hstack(waiting) if waiting else np.zeros((1, 0), np.float32)
    for start in range(0, rest.shape[1] - lead, step):
        window = rest[:, start:]
        yield (
            np.pad(window, ((0, 0), (0, length - window.shape[1]))),
            min(step, window.shape[1] - lead),
        )
