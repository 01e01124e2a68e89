"""All that starts in a sound, before it is shared out among the players."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from tabbot.inference.music.performance import FaintOnset, Note


@dataclass(frozen=True, slots=True)
class Onsets:
    notes: tuple[Note, ...]
    faint: tuple[FaintOnset, ...]
    chances: np.ndarray  # of SOURCES: a row for each note, and then for each faint onset

    def chosen(self, rows: np.ndarray) -> tuple[tuple[Note, ...], tuple[FaintOnset, ...]]:
        notes, faint = np.split(rows, [len(self.notes)])
        return tuple(compress(self.notes, notes)), tuple(compress(self.faint, faint))
