"""The network's `notes` output without its silent cells, which are most of a take's memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from tabbot.inference.hearing import heads

FAINTEST = 0.1  # chance of an onset, of a sounding pitch or of a pulse that is ever looked at
SHORTEST_NOTE = 3  # frames


@dataclass(frozen=True, slots=True)
class NoteGrid:
    onset: np.ndarray  # (frames, pitches) logits
    sounding: np.ndarray
    places: np.ndarray  # (cells,): rising flat indices of wherever a note could be
    channels: np.ndarray  # (cells, NOTE_CHANNELS)

    def cells(self, frames: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        """All the channels of cells that faintly sound, or closely follow a faint onset."""
        return self.channels[np.searchsorted(self.places, frames * self.onset.shape[1] + pitches)]


def note_grid(logits: np.ndarray) -> NoteGrid:
    """From (frames, pitches, NOTE_CHANNELS)."""
    onset, sounding = logits[..., heads.ONSET].copy(), logits[..., heads.SOUNDING].copy()
    struck, kept = onset > logit(FAINTEST), sounding > logit(FAINTEST)
    kept |= struck
    for age in range(1, SHORTEST_NOTE):
        kept[age:] |= struck[:-age]
    kept[: SHORTEST_NOTE - 1] = True  # a note may have been struck in the window before
    places = np.flatnonzero(kept)
    return NoteGrid(onset, sounding, places, logits.reshape(kept.size, -1).take(places, axis=0))


def joined(grids: Sequence[NoteGrid]) -> NoteGrid:
    firsts = accumulate((grid.onset.size for grid in grids[:-1]), initial=0)
    return NoteGrid(
        np.concatenate([grid.onset for grid in grids]),
        np.concatenate([grid.sounding for grid in grids]),
        np.concatenate([grid.places + first for grid, first in zip(grids, firsts, strict=True)]),
        np.concatenate([grid.channels for grid in grids]),
    )


def logit(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))
