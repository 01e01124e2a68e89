"""The hand models, and which of them plays a part.

Two are fitted to guitarists who play all over the neck. No such labels exist for the others, so
they are written from what method books teach.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tabbot.inference.arranging.fingering.features import FITTED_STRINGS, TABLES, Weights
from tabbot.inference.arranging.fingering.groups import NoteGroups
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note, Technique
from tabbot.models import MODEL_FOLDER

_BLUES_SCALES = np.array([np.roll(np.isin(range(12), (0, 3, 5, 6, 7, 10)), n) for n in range(12)])
_MOSTLY = 0.9
_SOME_BENDS = 0.02  # of the notes
_SHORTEST_LINE = 4  # notes
_ARPEGGIO = 0.3  # of the notes ring on through the next one
_FIRST_POSITION = 4  # its last fret
_OPEN_STRING_BONUS = 0.6  # the fitted guitarists avoid open strings more than most people do
_LEAD_EVIDENCE_WEIGHT = 0.6  # a lead tone misleads the network, and alike on note after note


@dataclass(frozen=True, slots=True)
class HandModel:
    weights: Weights
    evidence_weight: float = 1.2  # how much the strings heard count against it


@dataclass(frozen=True, slots=True)
class _Method:
    """Costs in log odds."""

    height: float  # for each fret from the nut
    stopping: float  # of any note that is not an open string
    shift: float  # of any shift, before its distance
    little_finger: float = 0.0  # of reaching the fourth fret under the hand
    drone: float = 0.0  # of a single note on a re-entrant string, which is kept for chords


_METHODS = {
    Instrument.GUITAR: _Method(height=0.14, stopping=0.7, shift=3.0),
    # Long frets: the hand covers three with fingers 1, 2 and 4, keeps its place, and takes a
    # stopped note within reach over an open one, since it can damp it.
    Instrument.BASS: _Method(height=0.08, stopping=-0.6, shift=4.0, little_finger=0.4),
    Instrument.UKULELE: _Method(height=0.2, stopping=0.7, shift=2.5, drone=2.0),
}
_SHIFT_A_FRET = 0.4
_LEAP_ALONG_A_STRING = 1.5  # three frets or more, which the next string would spare
_WIDE_GRIP = np.array([0, 0, 0, 0.5, 1.5, 2])  # by frets spanned
_ABOVE_THE_BODY = 0.2  # for each fret past the twelfth


def hand_model(
    instrument: Instrument, notes: Sequence[Note], grouped: NoteGroups, *, heard: bool
) -> HandModel:
    """`heard`: the notes come with evidence of their strings."""
    open_pitches = grouped.open_pitches
    if instrument == Instrument.GUITAR:
        if _is_lead(notes, grouped, heard=heard):
            return HandModel(_fitted("lead", len(open_pitches)), _LEAD_EVIDENCE_WEIGHT)
        if heard:
            return HandModel(_fitted("accompaniment", len(open_pitches)))
    re_entrant = open_pitches[0] > open_pitches[1]
    return HandModel(_taught(instrument, len(open_pitches), re_entrant=re_entrant))


def position_weights() -> Weights:
    """Tables that only fix what a position means: the index finger's fret."""
    weights = {name: np.zeros(shape) for name, shape in TABLES.items()}
    finger = np.array([-5, -1.5, 0, 0, 0, 0, -1.5, -5])
    weights["fingers"] += finger[:, None] + finger
    weights["fingers"][:, 7, 0] = 0
    return weights


@cache
def shipped_weights() -> dict[str, Weights]:
    models = json.loads((MODEL_FOLDER / "hands.json").read_bytes())
    return {
        model: {name: np.array(values) for name, values in tables.items()}
        for model, tables in models.items()
    }


def _is_lead(notes: Sequence[Note], grouped: NoteGroups, *, heard: bool) -> bool:
    """Bends, or a line of single notes that leaves first position: these are played in boxes.

    Where no string was `heard`, the line must be pentatonic too.
    """
    if sum(Technique.BEND in note.techniques for note in notes) > _SOME_BENDS * len(notes):
        return True
    low = grouped.midi.max() <= grouped.open_pitches[-1] + _FIRST_POSITION
    if low or len(grouped.members) < _SHORTEST_LINE:
        return False
    ringing = grouped.offset[grouped.members[:-2, 0]] > grouped.times[2:]
    if np.mean(grouped.sizes == 1) < _MOSTLY or ringing.mean() > _ARPEGGIO:
        return False
    in_scale = _BLUES_SCALES @ np.bincount(grouped.midi % 12, minlength=12)
    return heard or bool(in_scale.max() >= _MOSTLY * len(notes))


@cache
def _fitted(model: str, count: int) -> Weights:
    weights = _for_strings(shipped_weights()[model], count)
    weights["fret"][:, 0] += _OPEN_STRING_BONUS
    return weights


@cache
def _taught(instrument: Instrument, count: int, *, re_entrant: bool) -> Weights:
    method, weights = _METHODS[instrument], position_weights()
    frets, moved = np.arange(TABLES["fret"][1] - 1), np.arange(TABLES["shift"][1])
    weights["fret"][:, :-1] -= method.height * frets + method.stopping * (frets > 0)
    weights["fret"][:-1, :-1] -= _ABOVE_THE_BODY * np.maximum(frets - 12, 0)
    weights["shift"] -= method.shift * (moved > 0) + _SHIFT_A_FRET * moved
    weights["step"][:, 1, :-1] -= _LEAP_ALONG_A_STRING * (np.abs(np.arange(-7, 7)) >= 3)
    weights["stretch"] -= _WIDE_GRIP
    weights["fingers"][:, :, 5:] -= method.little_finger
    if instrument.plays_chords:  # which grips are familiar, and that ringing strings are left alone
        fitted = shipped_weights()["accompaniment"]
        weights |= {name: fitted[name] for name in ("shape", "chord_shape", "damped")}
    weights = _for_strings(weights, count)
    weights["strings"][1] -= method.drone * re_entrant
    return weights


def _for_strings(weights: Weights, count: int) -> Weights:
    """Six strings' tables for `count`, matched from string 1. Any more count as the sixth."""
    like = np.maximum(np.arange(count) + FITTED_STRINGS - count, 0)
    played = np.arange(2**count)[:, None] >> np.arange(count) & 1
    sizes = np.minimum(np.arange(count), FITTED_STRINGS - 1)
    return weights | {
        "strings": weights["strings"][np.bitwise_or.reduce(played << like, axis=1)],
        "fret": weights["fret"][like],
        "slant": weights["slant"][like[:-1]],
        **{name: weights[name][sizes] for name in ("stretch", "shape", "chord_shape")},
    }
