"""Whose each note is. The network judges notes one by one, and the take as a whole decides."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tabbot.inference.hearing.heads import BASS, GUITAR, OTHER, SOURCES, UKULELE
from tabbot.inference.hearing.onsets import Onsets
from tabbot.inference.music.constants import LOW_B, LOW_E
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note

_FEWEST_NOTES = 6  # that show a second player, or that nobody plays a fretted instrument
_LOWEST_UKULELE = 55  # its low G
_POWER_CHORD = (7, 12, 19)  # semitones over its root
_STRAY_SHARE = 0.03
_APART = 9  # semitones between the middles of two players
_TOGETHER = 0.06  # seconds
_OVERLAP = 0.12  # of the upper notes begin over a bass note


def split_parts(onsets: Onsets, thresholds: Mapping[str, float]) -> Iterator[HeardPart]:
    """A guitar or ukulele first, then a bass."""
    notes, chances = onsets.notes, onsets.chances
    # A guitar and a ukulele are never split: they are one player, named afterwards.
    players = chances.copy()
    players[:, GUITAR] += players[:, UKULELE]
    players[:, UKULELE] = 0
    present = _players_present(notes, players[: len(notes)], thresholds)
    # Among keys, a guitar's notes are as often misjudged as the keys' are caught.
    if GUITAR in present:
        players[:, GUITAR] += players[:, OTHER]
    owners = np.take(present, players[:, present].argmax(axis=1))
    for player in (GUITAR, BASS):
        own = owners == player
        played, faint = onsets.chosen(own)
        if not played:
            continue
        mean = chances[: len(notes)][own[: len(notes)]].mean(axis=0)
        instrument = (
            Instrument.BASS if player == BASS else _guitar_or_ukulele(played, mean, thresholds)
        )
        if instrument is not Instrument.GUITAR:
            played = tuple(note.with_evidence(()) for note in played)
        yield HeardPart(
            instrument,
            played,
            faint_onsets=faint,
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
    if present == [OTHER] and mean[OTHER] > thresholds["other"]:
        return present
    midi = np.array([note.midi for note in notes])
    if BASS in present and _is_accompanied(notes, players[:, BASS] > 0.5):
        guitar = OTHER not in present or (players[:, GUITAR] > 0.5).sum() >= _FEWEST_NOTES
        return sorted({*present, GUITAR}) if guitar else present
    # A guitar's low strings sound much like a bass, so a bass must show its range or much more.
    below_guitars = np.mean(midi < LOW_E) > _STRAY_SHARE
    beyond_doubt = len(notes) >= _FEWEST_NOTES and mean[BASS] > thresholds["high_bass"]
    bass = beyond_doubt or (below_guitars and mean[BASS] > thresholds["low_bass"])
    return [BASS if bass else GUITAR]


def _is_accompanied(notes: Sequence[Note], bass: np.ndarray) -> bool:
    """Whether the other notes lie well above the bass's, and sound at the same time."""
    onset, offset, midi = np.array([(n.onset, n.offset, n.midi) for n in notes]).T
    if (~bass).sum() < _FEWEST_NOTES or np.median(midi[~bass]) - np.median(midi[bass]) < _APART:
        return False
    under = np.searchsorted(onset[bass], onset[~bass] + _TOGETHER) - 1
    over = (under >= 0) & (offset[bass][under] > onset[~bass] + _TOGETHER)
    # The root of a low power chord sounds much like a bass, so the rest of it shows nothing.
    roots, struck = midi[bass][under], onset[~bass] - onset[bass][under] < _TOGETHER
    one_grip = struck & (roots >= LOW_B) & np.isin(midi[~bass] - roots, _POWER_CHORD)
    return bool(np.mean(over & ~one_grip) > _OVERLAP)


def _guitar_or_ukulele(
    notes: Sequence[Note], mean: np.ndarray, thresholds: Mapping[str, float]
) -> Instrument:
    in_range = np.mean([note.midi < _LOWEST_UKULELE for note in notes]) <= _STRAY_SHARE
    chance = mean[UKULELE] / (mean[UKULELE] + mean[GUITAR])
    convincing = in_range and len(notes) >= _FEWEST_NOTES / 2 and chance > thresholds["ukulele"]
    return Instrument.UKULELE if convincing else Instrument.GUITAR
