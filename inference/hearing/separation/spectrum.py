"""The short-time Fourier transform that separation works on, shared by training and serving."""

import numpy as np

from tabbot.inference.music.constants import HOP

OVERLAP = 4  # frames that cover each sample
BINS = OVERLAP * HOP // 2  # up to half of SAMPLE_RATE
FINE_BINS = 256  # up to 2.8 kHz each bin is a row of a mask
POOLED_BINS = 24  # to a row above that
ROWS = FINE_BINS + (BINS - FINE_BINS) // POOLED_BINS


def stft(samples: np.ndarray, hop: int = HOP) -> np.ndarray:
    """(..., samples) -> (..., frames, bins), of whole frames only.

    At a multiple of SAMPLE_RATE with that multiple of HOP, the first BINS come out the same.
    """
    frames = np.lib.stride_tricks.sliding_window_view(samples, OVERLAP * hop, axis=-1)
    return np.fft.rfft(frames[..., ::hop, :] * _window(hop), norm="forward")


def istft(spectra: np.ndarray) -> np.ndarray:
    """The samples that OVERLAP frames cover: all but OVERLAP - 1 hops at each end."""
    hop = (spectra.shape[-1] - 1) * 2 // OVERLAP
    frames = np.fft.irfft(spectra, norm="forward") * (_window(hop) / np.float32(OVERLAP * 3 / 8))
    parts = frames.reshape(*frames.shape[:-1], OVERLAP, hop)
    count = parts.shape[-3] - OVERLAP + 1
    hops = np.sum([parts[..., OVERLAP - 1 - n :, n, :][..., :count, :] for n in range(OVERLAP)], 0)
    return hops.reshape(*hops.shape[:-2], -1)


def as_input(spectra: np.ndarray) -> np.ndarray:
    """(batch, frames, bins) -> (batch, frames, 2, BINS): real and imaginary, each at unit level."""
    parts = np.stack([spectra.real[..., :BINS], spectra.imag[..., :BINS]], axis=2)
    powers = np.einsum("btcf,btcf->bt", parts, parts)
    levels = powers.sum(axis=1) / (np.sqrt(powers).sum(axis=1) + 1e-12)  # unmoved by silences
    return parts / (levels[:, None, None, None] + 1e-9)


def pooled(powers: np.ndarray) -> np.ndarray:
    """(..., BINS) -> (..., ROWS)."""
    coarse = powers[..., FINE_BINS:].reshape(*powers.shape[:-1], -1, POOLED_BINS)
    return np.concatenate([powers[..., :FINE_BINS], coarse @ np.ones(POOLED_BINS, np.float32)], -1)


def _window(hop: int) -> np.ndarray:
    return np.hanning(OVERLAP * hop + 1)[:-1].astype(np.float32)
