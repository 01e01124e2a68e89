"""The guitar's and the bass's parts in a song, where other players hide and imitate them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tabbot.inference.hearing.heads import BASS, GUITAR, OTHER, UKULELE
from tabbot.inference.hearing.onsets import Onsets
from tabbot.inference.music.constants import LOW_B, LOW_E
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.performance import HeardPart, Note

_FEWEST_NOTES = 4
_SURE_SHARE = 0.08  # of all notes are surely a guitar's, if one plays
_LIKELY_SHARE = 0.2  # or this share is likely to be, and half as many as are anything else's
_BASS_PLAYS = 0.6  # the song network's mean chance, where it is not a guitar's low strings
_DEEP_NOTE, _DEEP_SHARE = 0.8, 0.08  # how sure and how common such low notes are, if a bass plays
_BASS_NOTE = 0.55  # the chance over which a note is the bass's
_SETTLED = 0.07  # seconds after an onset at which the bass line is looked at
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
    downmixes: Sequence[Onsets],
    bass_line: tuple[Note, ...],
    bass_chance: float,
    thresholds: Mapping[str, float],
) -> list[HeardPart]:
    """A band's parts, in place of the `parts` that were judged as a lone player's would be.

    The guitar comes from the downmix that shows most of it. `bass_chance` is the song network's.
    """
    onsets = max(downmixes, key=lambda onsets: _note_chances(onsets)[:, GUITAR].sum())
    upper = [part for part in parts if part.instrument is not Instrument.BASS]
    guitar = upper[0] if upper else HeardPart(Instrument.GUITAR, ())
    witnessed = len(upper) < len(parts) or bass_chance > _BASS_PLAYS
    if len(bass_line) < _FEWEST_NOTES or not (witnessed or lies_under_guitars(bass_line, onsets)):
        guitar = _with_notes(guitar, onsets, np.ones(len(onsets.chances), bool))
        plays = not is_like_keys(onsets, thresholds) if parts else _has_guitar(onsets, thresholds)
        return [guitar] if plays and guitar.notes else []
    onsets = _beside(bass_line, onsets)
    guitar = _with_notes(guitar, onsets, onsets.chances[:, BASS] <= _BASS_NOTE)
    if guitar.instrument is Instrument.GUITAR:  # beside a bass, whatever the keys made of it
        guitar = replace(guitar, confidence=1.0)
    bass = HeardPart(Instrument.BASS, bass_line)
    return [guitar, bass] if _has_guitar(onsets, thresholds) else [bass]


def lies_under_guitars(bass_line: Sequence[Note], onsets: Onsets) -> bool:
    """Whether the line often goes below a seven-string's B, in notes that seem no guitar's."""
    time, midi = onsets.starts[onsets.chances[:, GUITAR] > 0.5].T
    deep = [note for note in bass_line if note.midi < LOW_B and note.confidence > _DEEP_NOTE]
    gaps = distance_to_nearest(np.array([note.onset for note in deep]), np.sort(time[midi < LOW_B]))
    count = int(np.count_nonzero(gaps > _SETTLED))
    return count >= max(_FEWEST_NOTES, _DEEP_SHARE * len(bass_line))


def _beside(bass_line: Sequence[Note], onsets: Onsets) -> Onsets:
    """A note that seemed the bass's, while the bass holds another, is a guitar's low string."""
    time, midi = onsets.starts.T
    start, end, held = np.array([(note.onset, note.offset, note.midi) for note in bass_line]).T
    under = np.searchsorted(start, time + _SETTLED) - 1
    elsewhere = (under >= 0) & (time + _SETTLED < end[under]) & (midi != held[under])
    guitars, chances = elsewhere & (midi >= LOW_E), onsets.chances.copy()
    chances[guitars, GUITAR] += chances[guitars, BASS]
    chances[guitars, BASS] = 0
    return replace(onsets, chances=chances)


def is_like_keys(onsets: Onsets, thresholds: Mapping[str, float]) -> bool:
    shares = _note_chances(onsets).sum(axis=0)
    return bool(shares.argmax() == OTHER) and not _has_guitar(onsets, thresholds)


def _has_guitar(onsets: Onsets, thresholds: Mapping[str, float]) -> bool:
    chances = _note_chances(onsets)
    guitar = chances[:, GUITAR] + chances[:, UKULELE]
    sure = np.count_nonzero(guitar > thresholds["sure_source"])
    likely = guitar.sum() > max(_LIKELY_SHARE * len(guitar), chances[:, OTHER].sum() / 2)
    return bool(sure >= _FEWEST_NOTES and (likely or sure >= _SURE_SHARE * len(guitar)))


def _note_chances(onsets: Onsets) -> np.ndarray:
    return onsets.chances[: len(onsets.notes)]


def _with_notes(part: HeardPart, onsets: Onsets, own: np.ndarray) -> HeardPart:
    notes, faint = onsets.chosen(own)
    if part.instrument is not Instrument.GUITAR:
        notes = tuple(note.with_evidence(()) for note in notes)
    return replace(part, notes=notes, faint_onsets=faint)
