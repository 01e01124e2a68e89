"""How bright each pitch is and how soon it dulls, as the string network sees them.

A wound string and the plain one beside it can be equally stiff, but the wound one has less
treble and loses it several times as fast.
"""

from collections.abc import Sequence

import numpy as np

from tabbot.inference.hearing.stiffness import FRAME, Measurement, spectra_at
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.performance import Note

FEATURES = 92

_FRAME = FRAME // 2
_LONGEST_LAG = 5000  # samples from the first frame to the second
_SHORTEST_LAG = 1000  # that shows a decay
_LOW_PARTIALS = 12  # which show where the string was plucked, as a share of its length
_BANDS = np.log2([350, 700, 1200, 1800, 2600, 3800, 5500, 8000], dtype=np.float32)
_BAND_WIDTH = 0.6  # octaves each way
_PITCHES = np.arange(36, 90, 5, dtype=np.float32)
_QUIETEST = -10  # nepers under a note's loudest partial


def describe(
    notes: Sequence[Note], found: Measurement, samples: np.ndarray, rate: float
) -> np.ndarray:
    """(pools, FEATURES). Each pool is also shown the mean of the take, which is one guitar's."""
    members, sizes = np.concatenate(found.pools), np.array([len(pool) for pool in found.pools])
    lags = np.clip(found.lengths - _FRAME, 0, _LONGEST_LAG)
    lengths, strikes = np.full(len(lags), _FRAME), found.strikes[members]
    bins = np.repeat(found.partials // 2, sizes, axis=0)

    def levels(starts: np.ndarray) -> np.ndarray:
        spectra = spectra_at(samples, starts, lengths, _FRAME)
        peaks = np.max([spectra[strikes[:, None], bins + step] for step in (-1, 0, 1)], axis=0)
        return np.log(peaks + 1e-9)

    def pooled(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, sizes.cumsum() - sizes) / sizes[:, None]

    early, late = levels(found.starts), levels(found.starts + lags)
    # A note may end before the others of its strike do.
    held = np.array([notes[i].offset for i in members]) * rate - found.starts[strikes]
    lag = (lags[strikes] * (held > lags[strikes]))[:, None] / _LONGEST_LAG
    lag *= lag > _SHORTEST_LAG / _LONGEST_LAG
    decay = pooled((early - late).clip(-3, 6) * lag) / (pooled(lag**2) + 0.05)
    level = pooled(np.maximum(early - early.max(axis=1, keepdims=True), _QUIETEST)) / 4 + 1

    present = found.partials > 1
    octaves = np.log2(found.partials * np.float32(SAMPLE_RATE / FRAME))
    bands = np.maximum(1 - np.abs(octaves[..., None] - _BANDS) / _BAND_WIDTH, 0)
    bands /= bands.sum(axis=1, keepdims=True) + 0.1
    by_band = np.array([level, decay / 2]).swapaxes(0, 1) @ bands
    midi = found.midi[:, None]
    shared = np.hstack([by_band.reshape(len(sizes), -1), found.cues, pooled(lag), midi / 12 - 5])
    own = (
        (level * present)[:, :_LOW_PARTIALS],
        np.maximum(1 - np.abs(midi - _PITCHES) / 5, 0),
        np.add.reduceat(found.likelihoods, np.arange(0, found.likelihoods.shape[1], 3), axis=1),
        np.log(found.fits) / 3 + 1,
        np.full((len(sizes), 1), np.log(min(len(sizes), 20)) / 2),
    )
    usual = np.broadcast_to(shared.mean(axis=0), shared.shape)
    return np.hstack([shared, usual, *own], dtype=np.float32)
