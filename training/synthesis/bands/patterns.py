"""Rhythms that repeat, drawn from templates.

A template has a digit for each sixteenth of a bar: its chance in ninths of being played.
"""

from typing import NamedTuple

import numpy as np

from tabbot.training.synthesis.bands.lead_sheet import SLOTS, LeadSheet
from tabbot.training.synthesis.chance import Rng, pick


class Event(NamedTuple):
    position: float  # beats
    length: float  # beats
    midi: int  # or a drum's General MIDI number
    level: float = 0.0  # dB
    lag: float = 0.0  # seconds, as within a strum


def positions(sheet: LeadSheet, template: str, rng: Rng) -> list[float]:
    """One or two bars drawn from the template, repeated with a few liberties."""
    slots = sheet.beats_per_bar * SLOTS
    chances = np.resize([int(digit) / 9 for digit in template.replace(" ", "")], slots)
    loop = rng.random((pick(rng, (1, 1, 2)), slots)) < chances
    played = np.resize(loop, (sheet.bars, slots))
    free = rng.random(played.shape) < pick(rng, (0, 0.1, 0.3))
    played = np.where(free, rng.random(played.shape) < chances, played)
    places = ((slot // SLOTS, sheet.grid[slot % SLOTS]) for slot in np.flatnonzero(played).tolist())
    return [beat + share for beat, share in places if share is not None]


def strokes(
    sheet: LeadSheet, template: str, rng: Rng, *, hold: float = 1.0, on_changes: bool = True
) -> list[tuple[float, float]]:
    """Positions and lengths. A stroke lasts `hold` of the way to the next, within its chord."""
    starts = sorted({*positions(sheet, template, rng), *(sheet.changes if on_changes else ())})
    return [
        (start, min((following - start) * hold, sheet.next_change(start) - start))
        for start, following in zip(starts, [*starts[1:], len(sheet.beats)], strict=False)
    ]


def accent(position: float, depth: float) -> float:
    """dB: the beat is loudest, and what falls between eighths is softest."""
    return -depth * (0 if position % 1 == 0 else 0.6 if position % 0.5 == 0 else 1)
