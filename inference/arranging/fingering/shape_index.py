"""Asks of many fingerings at once whether each is part of a standard shape."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce

import numpy as np

from tabbot.inference.arranging.fingering.candidates import SILENT
from tabbot.inference.arranging.fingering.groups import NO_ROOT
from tabbot.inference.arranging.fingering.standard_shapes import (
    StandardShape,
    family,
    standard_shapes,
)
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.tuning import Tuning, with_capo

NO_SHAPE, MOVABLE_SHAPE, OPEN_SHAPE = range(3)
_MOST_FRETS = max(instrument.frets for instrument in Instrument)


@dataclass(frozen=True, slots=True)
class ShapeIndex:
    """Sets of standard shapes, each packed as one bit a shape into a column of 64-bit words."""

    holding: np.ndarray  # (words, strings, frets and then silence)
    rooted: np.ndarray  # (words, roots and then NO_ROOT)
    open: np.ndarray  # (words, 1)

    def containing(self, frets: np.ndarray) -> np.ndarray:
        """(words, fingerings) from (strings, fingerings)."""
        rows = (self.holding[:, string].take(row, axis=1) for string, row in enumerate(frets))
        return reduce(np.bitwise_and, rows)

    def kind(self, shapes: np.ndarray) -> np.ndarray:
        """The most familiar kind of shape in each set."""
        return shapes.any(axis=0).astype(int) + (shapes & self.open).any(axis=0)


@lru_cache(maxsize=64)
def shape_index(open_pitches: Tuning) -> ShapeIndex:
    if (kin := family(open_pitches)) is None:
        shapes = () if len(open_pitches) == 6 else standard_shapes(open_pitches)
        return _built(shapes, len(open_pitches))
    if shift := kin[0]:  # the same shapes under other names
        index = shape_index(with_capo(open_pitches, -shift))
        return replace(index, rooted=index.rooted[:, [*(np.arange(12) - shift) % 12, NO_ROOT]])
    return _built(standard_shapes(open_pitches), len(open_pitches))


def _built(shapes: Sequence[StandardShape], count: int) -> ShapeIndex:
    rows = [[SILENT if fret is None else fret for fret in shape.frets] for shape in shapes]
    holding = np.array(rows).reshape(-1, count, 1) == np.arange(_MOST_FRETS + 2)
    holding[:, :, SILENT] = True
    roots = np.array([shape.chord.root for shape in shapes])
    is_open = np.array([shape.open for shape in shapes], bool)
    rooted = roots[:, None] == np.arange(NO_ROOT + 1)
    return ShapeIndex(_packed(holding), _packed(rooted), _packed(is_open[:, None]))


def _packed(flags: np.ndarray) -> np.ndarray:
    """Packs the first axis into words."""
    room = np.zeros((*flags.shape[1:], (len(flags) // 64 + 1) * 64), bool)
    room[..., : len(flags)] = np.moveaxis(flags, 0, -1)
    return np.moveaxis(np.packbits(room, axis=-1).view(np.uint64), -1, 0).copy()
