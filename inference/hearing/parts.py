"""Whose each note is. The network judges notes one by one, and the take as a whole decides."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tabbot.inference.hearing.heads import CHORD_STRIDE, SOURCES
from tabbot.inference.hearing.note_decoder import sigmoid
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import FaintOnset, HeardPart, Note

_GUITAR, _BASS, _UKULELE, _OTHER = map(SOURCES.index, ("guitar", "bass", "ukulele", "other"))
_STEPS = 3  # of the sources output, from a note's onset
_FEWEST_NOTES = 6  # that show a second player, or that nobody plays a fretted instrument
_LOWEST_UKULELE = 55  # its low G
_LOWEST_GUITAR = 40  # its low E
_STRAY_SHARE = 0.03
_APART = 9  # semitones between the middles of two players
_TOGETHER = 0.06  # seconds
_OVERLAP = 0.12  # of the upper notes begin over a bass note


def source_chances(sources: np.ndarray, frames: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """(onsets, len(SOURCES)) from the (steps, pitches, len(SOURCES)) logits. Rows add up to 1."""
    steps = np.rint(frames).astype(int)[:, None] // CHORD_STRIDE + np.arange(_STEPS)
    logits = sources[np.minimum(steps, len(sources) - 1), pitches[:, None]]
    chances = sigmoid(np.average(logits, axis=1, weights=(2, 2, 1))) + 1e-4
    return chances / chances.sum(axis=1, keepdims=True)


def split_parts(
    notes: Sequence[Note],
    faint_onsets: Sequence[FaintOnset],
    chances: np.ndarray,
    thresholds: Mapping[str, float],
) -> Iterator[HeardPart]:
    """A guitar or ukulele first, then a bass. `chances` has the notes' rows, then the onsets'."""
    # A guitar and a ukulele are never split: they are one player, named afterwards.
    players = chances.copy()
    players[:, _GUITAR] += players[:, _UKULELE]
    players[:, _UKULELE] = 0
    present = _players_present(notes, players[: len(notes)], thresholds)
    # Among keys, a guitar's notes are as often misjudged as the keys' are caught.
    if _GUITAR in present:
        players[:, _GUITAR] += players[:, _OTHER]
    owners = np.take(present, players[:, present].argmax(axis=1))
    for player in (_GUITAR, _BASS):
        own, faint = np.split(owners == player, [len(notes)])
        if not own.any():
            continue
        played = tuple(note for note, mine in zip(notes, own, strict=True) if mine)
        mean = chances[: len(notes)][own].mean(axis=0)
        instrument = (
            Instrument.BASS if player == _BASS else _guitar_or_ukulele(played, mean, thresholds)
        )
        if instrument is not Instrument.GUITAR:
            played = tuple(note.with_evidence(()) for note in played)
        yield HeardPart(
            instrument,
            played,
            faint_onsets=tuple(o for o, mine in zip(faint_onsets, faint, strict=True) if mine),
            confidence=round(float(mean[SOURCES.index(instrument)]), 3),
        )


def _players_present(
    notes: Sequence[Note], players: np.ndarray, thresholds: Mapping[str, float]
) -> list[int]:
    """Which of a guitar, a bass and anything else play, from each note's chance of being theirs.

    One instrument's notes are judged unevenly, so a player needs many that are surely its own.
    """
    sure, mean = players > thresholds["sure_source"], players.mean(axis=0)
    needed = max(_FEWEST_NOTES, thresholds["least_share"] * len(players))
    present: list[int] = np.flatnonzero(sure.sum(axis=0) >= needed).tolist()
    # To refuse a guitar is worse than to tab a piano.
    if present == [_OTHER] and mean[_OTHER] > thresholds["other"]:
        return present
    midi = np.array([note.midi for note in notes])
    if _BASS in present and _is_accompanied(notes, players[:, _BASS] > 0.5):
        guitar = _OTHER not in present or (players[:, _GUITAR] > 0.5).sum() >= _FEWEST_NOTES
        return sorted({*present, _GUITAR}) if guitar else present
    # A guitar's low strings sound much like a bass, so a bass must show its range or much more.
    below_guitars = np.mean(midi < _LOWEST_GUITAR) > _STRAY_SHARE
    beyond_doubt = len(notes) >= _FEWEST_NOTES and mean[_BASS] > thresholds["high_bass"]
    bass = beyond_doubt or (below_guitars and mean[_BASS] > thresholds["low_bass"])
    return [_BASS if bass else _GUITAR]


def _is_accompanied(notes: Sequence[Note], bass: np.ndarray) -> bool:
    """Whether the other notes lie well above the bass's, and sound at the same time."""
    onset, offset, midi = np.array([(n.onset, n.offset, n.midi) for n in notes]).T
    if (~bass).sum() < _FEWEST_NOTES or np.median(midi[~bass]) - np.median(midi[bass]) < _APART:
        return False
    under = np.searchsorted(onset[bass], onset[~bass] + _TOGETHER) - 1
    return bool(np.mean((under >= 0) & (offset[bass][under] > onset[~bass] + _TOGETHER)) > _OVERLAP)


def _guitar_or_ukulele(
    notes: Sequence[Note], mean: np.ndarray, thresholds: Mapping[str, float]
) -> Instrument:
    in_range = np.mean([note.midi < _LOWEST_UKULELE for note in notes]) <= _STRAY_SHARE
    chance = mean[_UKULELE] / (mean[_UKULELE] + mean[_GUITAR])
    convincing = in_range and len(notes) >= _FEWEST_NOTES / 2 and chance > thresholds["ukulele"]
    return Instrument.UKULELE if convincing else Instrument.GUITAR
