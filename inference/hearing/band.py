"""The guitar's and the bass's parts in a song, where other players hide and imitate them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tabbot.inference.hearing.heads import BASS, GUITAR, OTHER, UKULELE
from tabbot.inference.hearing.onsets import Onsets
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart

# Shares of the onset threshold. Half hidden by other players, a real note is less sure.
GUITAR_LENIENCE, BASS_LENIENCE = 0.88, 0.75

_FEWEST_NOTES = 4
_SURE_SHARE = 0.08  # of all notes are surely a guitar's, if one plays
_LIKELY_SHARE = 0.2  # or this share is likely to be, and half as many as are anything else's
_BASS_PLAYS = 0.6  # the song network's mean chance, where it is not a guitar's low strings
_DROP_F_SHARP = 30  # the lowest note of any guitar
_BASS_NOTE = 0.55  # the chance over which a note is the bass's
_SIDE_GAIN = 3
_SIDE_DELAY = 66  # samples: 3 ms


def widened(middle: np.ndarray, side: np.ndarray) -> np.ndarray:
    """A downmix that favours doubled guitars, made in `side`.

    The side comes late, as an echo would. In time, it would cancel the guitar on the right.
    """
    side[_SIDE_DELAY:] = _SIDE_GAIN * side[:-_SIDE_DELAY]
    return np.add(side, middle, out=side)


def band_parts(
    parts: Sequence[HeardPart],
    for_guitar: Sequence[Onsets],
    for_bass: Onsets,
    bass_chance: float,
    thresholds: Mapping[str, float],
) -> list[HeardPart]:
    """A band's parts, in place of the `parts` that were judged as a lone player's would be.

    The guitar comes from the downmix that shows most of it. `bass_chance` is the song network's.
    """
    onsets = max(for_guitar, key=lambda onsets: _firm_chances(onsets, thresholds)[:, GUITAR].sum())
    known = next((part for part in parts if part.instrument is Instrument.BASS), None)
    guitar = next((part for part in parts if part is not known), HeardPart(Instrument.GUITAR, ()))
    bass = known or HeardPart(Instrument.BASS, ())
    bass = _with_notes(bass, for_bass, for_bass.chances[:, BASS] > _BASS_NOTE)
    witnessed = bass_chance > _BASS_PLAYS and len(bass.notes) >= _FEWEST_NOTES
    deep = sum(note.midi < _DROP_F_SHARP for note in bass.notes) >= 2 * _FEWEST_NOTES
    if not (known or witnessed or deep):
        guitar = _with_notes(guitar, onsets, np.ones(len(onsets.chances), bool))
        plays = not is_like_keys(onsets, thresholds) if parts else _has_guitar(onsets, thresholds)
        return [guitar] if plays and guitar.notes else []
    guitar = _with_notes(guitar, onsets, onsets.chances[:, BASS] <= _BASS_NOTE)
    if guitar.instrument is Instrument.GUITAR:  # beside a bass, whatever the keys made of it
        guitar = replace(guitar, confidence=1.0)
    heard = [guitar, bass] if _has_guitar(onsets, thresholds) else [bass]
    return [part for part in heard if part.notes]


def is_like_keys(onsets: Onsets, thresholds: Mapping[str, float]) -> bool:
    shares = _firm_chances(onsets, thresholds).sum(axis=0)
    return bool(shares.argmax() == OTHER) and not _has_guitar(onsets, thresholds)


def _has_guitar(onsets: Onsets, thresholds: Mapping[str, float]) -> bool:
    chances = _firm_chances(onsets, thresholds)
    guitar = chances[:, GUITAR] + chances[:, UKULELE]
    sure = np.count_nonzero(guitar > thresholds["sure_source"])
    likely = guitar.sum() > max(_LIKELY_SHARE * len(guitar), chances[:, OTHER].sum() / 2)
    return bool(sure >= _FEWEST_NOTES and (likely or sure >= _SURE_SHARE * len(guitar)))


def _firm_chances(onsets: Onsets, thresholds: Mapping[str, float]) -> np.ndarray:
    """Those of the notes that need no lenience."""
    firm = [note.confidence > thresholds["onset"] for note in onsets.notes]
    return onsets.chances[np.flatnonzero(firm)]


def _with_notes(part: HeardPart, onsets: Onsets, own: np.ndarray) -> HeardPart:
    notes, faint = onsets.chosen(own)
    if part.instrument is not Instrument.GUITAR:
        notes = tuple(note.with_evidence(()) for note in notes)
    return replace(part, notes=notes, faint_onsets=faint)
