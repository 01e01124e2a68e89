"""The signs that a guitar part is played in open position, and not in shapes that move."""

import numpy as np

from tabbot.inference.arranging.fingering.groups import NoteGroups

FIRST_POSITION = 4  # its last fret
_BLUES_SCALES = np.array([np.roll(np.isin(range(12), (0, 3, 5, 6, 7, 10)), n) for n in range(12)])
_FEW = 6  # strokes; a part this short shows only half of its style


def style_features(grouped: NoteGroups, evidence: np.ndarray) -> np.ndarray:
    """One vector for a part, in two halves: for parts with `evidence` of strings, and without."""
    found, midi, sizes = grouped.candidates, grouped.midi, grouped.sizes
    starts = np.flatnonzero(np.diff(found.group, prepend=-1))
    rings_open = (found.frets == 0).any(axis=0)
    at_the_nut = found.highest <= FIRST_POSITION

    frets = midi[:, None] - grouped.open_pitches
    chances = np.exp(evidence) * (frets >= 0)
    chances /= chances.sum(axis=1, keepdims=True) + 1e-9
    low = (frets >= 0) & (frets <= FIRST_POSITION)
    single = np.mean(sizes == 1)
    shares = np.array(
        [
            1,
            np.logical_and.reduceat(rings_open, starts).mean(),  # strokes that need an open string
            np.logical_or.reduceat(at_the_nut, starts).mean(),  # that can be played at the nut
            np.logical_or.reduceat(at_the_nut & rings_open, starts).mean(),
            (frets == 0).any(axis=1).mean(),  # notes at the pitch of an open string
            (chances * low).sum(axis=1).mean(),  # heard at the nut
            (chances * (frets == 0)).sum(axis=1).mean(),  # heard open
            single,
            single * pentatonic_share(midi) ** 4,  # licks
            np.mean(sizes == 2),
            np.mean(np.abs(np.diff(midi, prepend=midi[0])) > 9),  # a bass under a tune
        ]
    )
    signs = np.append(shares * len(sizes) / (len(sizes) + _FEW), 1)
    heard = bool(np.ptp(evidence, axis=1).any())
    return np.concatenate([signs * heard, signs * (not heard)])


def pentatonic_share(midi: np.ndarray) -> float:
    """Of the notes, in the blues scale that holds most of them."""
    return float((_BLUES_SCALES @ np.bincount(midi % 12, minlength=12)).max() / len(midi))
