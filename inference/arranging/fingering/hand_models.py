"""The hand models, and which of them plays a part.

Two are fitted to guitarists who play all over the neck. No such labels exist for the others, so
they are written from what method books teach. A fitted classifier says when a guitar is in open
position.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tabbot.inference.arranging.fingering.features import FITTED_STRINGS, TABLES, Weights
from tabbot.inference.arranging.fingering.groups import NoteGroups
from tabbot.inference.arranging.fingering.style import (
    FIRST_POSITION,
    pentatonic_share,
    style_features,
)
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note, Technique
from tabbot.models import MODEL_FOLDER

_MOSTLY = 0.9
_SOME_BENDS = 0.02  # of the notes
_SHORTEST_LINE = 4  # notes
_ARPEGGIO = 0.3  # of the notes ring on through the next one
_OPEN_STRING_BONUS = 0.6  # the fitted guitarists avoid open chords more than most people do
_LEAD_EVIDENCE_WEIGHT = 0.6  # a lead tone misleads the network, and alike on note after note
# Among open chords, one that sounds higher up the neck is mostly an unfamiliar guitar's tone.
_OPEN_EVIDENCE_WEIGHT = 0.25
# Log odds of open position. The sound is overruled only where they are high; without it, the
# easier fingering has the benefit of the doubt.
_PERHAPS_OPEN, _LIKELY_OPEN, _SURELY_OPEN = -2.0, 0.5, 1.5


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
    ringing: float = 0.0  # of leaving a broken chord's other notes out of reach
    drone: float = 0.0  # of one or two notes that use a re-entrant string, which is kept for chords


_METHODS = {
    Instrument.GUITAR: _Method(
        height=0.14, stopping=0.7, shift=3.0, little_finger=0.4, ringing=0.8
    ),
    # Long frets: the hand covers three with fingers 1, 2 and 4, keeps its place, and takes a
    # stopped note within reach over an open one, since it can damp it.
    Instrument.BASS: _Method(height=0.08, stopping=-0.8, shift=4.0, little_finger=0.4),
    Instrument.UKULELE: _Method(height=0.2, stopping=0.7, shift=2.5, drone=2.0),
}
_SHIFT_A_FRET = 0.5
_SHIFT_TO_A_CHORD = 0.6  # of the cost: the fingers are lifted for it anyway
_LEAPS = np.array([[0, 0.5, 1], [0, 1, 1]])  # along a string: among chords, and in a line
_CROSSED = 1.5  # a chord whose pitches do not rise from string to string
_WIDE_GRIP = np.array([0, 0, 0, 0.5, 1.5, 2])  # by frets spanned
_NEAR_THE_BODY = 0.3  # for each fret past the ninth, on any string but the first


def hand_model(
    instrument: Instrument, notes: Sequence[Note], grouped: NoteGroups, evidence: np.ndarray
) -> HandModel:
    """`evidence` is (notes, strings): log scores, all alike where no strings were heard."""
    count, re_entrant = len(grouped.open_pitches), grouped.open_pitches[0] > grouped.open_pitches[1]
    taught = HandModel(_taught(instrument, count, re_entrant=re_entrant), _OPEN_EVIDENCE_WEIGHT)
    if instrument != Instrument.GUITAR:
        return taught
    lead = HandModel(_fitted("lead", count), _LEAD_EVIDENCE_WEIGHT)
    if sum(Technique.BEND in note.techniques for note in notes) > _SOME_BENDS * len(notes):
        return lead
    moving = lead if _is_lead(grouped) else HandModel(_fitted("accompaniment", count))
    odds = float(style_features(grouped, evidence) @ shipped_weights()["style"]["open"])
    if not np.ptp(evidence, axis=1).any():
        lick = moving is lead and pentatonic_share(grouped.midi) >= _MOSTLY
        return taught if odds > _PERHAPS_OPEN and not lick else moving
    share = float(np.interp(odds, (_LIKELY_OPEN, _SURELY_OPEN), (0, 1)))
    return _between(moving, taught, share) if share else moving


def _between(first: HandModel, second: HandModel, share: float) -> HandModel:
    def mixed(one: Any, other: Any) -> Any:
        return one + share * (other - one)

    weights = {name: mixed(table, second.weights[name]) for name, table in first.weights.items()}
    return HandModel(weights, mixed(first.evidence_weight, second.evidence_weight))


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


def _is_lead(grouped: NoteGroups) -> bool:
    """A line of single notes that leaves first position, which is played in boxes."""
    low = grouped.midi.max() <= grouped.open_pitches[-1] + FIRST_POSITION
    if low or len(grouped.members) < _SHORTEST_LINE:
        return False
    ringing = grouped.offset[grouped.members[:-2, 0]] > grouped.times[2:]
    return bool(np.mean(grouped.sizes == 1) >= _MOSTLY and ringing.mean() <= _ARPEGGIO)


@cache
def _fitted(model: str, count: int) -> Weights:
    weights = _for_strings(shipped_weights()[model], count)
    in_chords = np.outer([0, 1, 1], range(TABLES["open"][1]))
    return weights | {"open": weights["open"] + _OPEN_STRING_BONUS * in_chords}


@cache
def _taught(instrument: Instrument, count: int, *, re_entrant: bool) -> Weights:
    method, weights = _METHODS[instrument], position_weights()
    frets, moved = np.arange(TABLES["fret"][1] - 1), np.arange(TABLES["shift"][1])
    weights["fret"][:, :-1] -= method.height * frets + method.stopping * (frets > 0)
    weights["fret"][:-1, :-1] -= _NEAR_THE_BODY * np.maximum(frets - 9, 0)
    weights["shift"] -= method.shift * (moved > 0) + _SHIFT_A_FRET * moved
    weights["shift"][1::2] *= _SHIFT_TO_A_CHORD
    weights["crossed"][1] -= _CROSSED * (not re_entrant)
    weights["leap"] -= _LEAPS
    weights["ringing"][:-1] -= method.ringing * np.arange(3)
    weights["stretch"] -= _WIDE_GRIP
    weights["fingers"][:, :, 5:] -= method.little_finger
    if instrument.plays_chords:  # which grips are familiar, and that ringing strings are left alone
        fitted = shipped_weights()["accompaniment"]
        weights |= {name: fitted[name] for name in ("shape", "chord_shape", "damped")}
    weights = _for_strings(weights, count)
    weights["strings"][[1, *(1 + 2 ** np.arange(1, count))]] -= method.drone * re_entrant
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
