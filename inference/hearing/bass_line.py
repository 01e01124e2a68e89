"""The bass line of a whole mix, from a network that hears nothing else."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from tabbot.inference.hearing.companions import bundled_network
from tabbot.inference.hearing.note_decoder import Clock, peaks, sigmoid, softmax
from tabbot.inference.hearing.note_grid import SHORTEST_NOTE
from tabbot.inference.hearing.windows import joined_outputs
from tabbot.inference.music.measures import distance_to_nearest
from tabbot.inference.music.performance import Note
from tabbot.inference.music.viterbi import steadiest_choices
from tabbot.models import BASS_MODEL

PITCHES = range(23, 63)  # MIDI
SILENCE = len(PITCHES)  # the last column of "pitches", which is (frames, SILENCE + 1) logits
OUTPUTS = ("pitches", "attacks")  # the second is (frames, 1) logits

_WINDOW_LENGTHS = range(32, 1025, 32)  # frames
_MARGIN = 48
_JUDGED = 12  # frames of a note that its confidence comes from
_DOUBT = 0.01  # no frame rules a pitch out
_NEAR = 3  # frames between an attack and the change of pitch that goes with it


def hear_bass_line(samples: np.ndarray, clock: Clock) -> tuple[Note, ...]:
    session, manifest = bundled_network(BASS_MODEL)
    pitches, attacks = joined_outputs(
        lambda audio: session.run(OUTPUTS, {"audio": audio}), samples, _WINDOW_LENGTHS, _MARGIN
    )
    return decode_bass_line(pitches, attacks, manifest.thresholds, clock)


def decode_bass_line(
    pitches: np.ndarray, attacks: np.ndarray, thresholds: Mapping[str, float], clock: Clock
) -> tuple[Note, ...]:
    """A note begins at an attack or where the pitch changes, which is cheaper at an attack."""
    chances = softmax(pitches)
    costs = thresholds["change"] * (1 - sigmoid(attacks[:, 0]))
    line = steadiest_choices(np.log(chances + _DOUBT), costs)
    frames, _, exact = peaks(attacks, thresholds["onset"])
    changes = np.flatnonzero(np.diff(line, prepend=SILENCE))
    unstruck = changes[distance_to_nearest(changes, frames) > _NEAR]
    # A pitch is labelled from the frame before its attack.
    starts = np.sort(np.concatenate([exact, unstruck + 1]))
    notes = []
    for start, following in pairwise([*starts.tolist(), len(line)]):
        first = round(start)
        held = line[first : round(following) - 1]
        held = held[held != SILENCE]
        if len(held) < SHORTEST_NOTE:
            continue
        column, last = int(np.bincount(held).argmax()), first + len(held)
        last = following if following - last <= _NEAR else last
        confidence = float(chances[first : first + min(len(held), _JUDGED), column].mean())
        onset, offset = clock(np.array([start, last])).tolist()
        if confidence > thresholds["pitch"] and offset > onset:
            notes.append(Note(onset, offset, PITCHES[column], round(confidence, 3)))
    return tuple(notes)
