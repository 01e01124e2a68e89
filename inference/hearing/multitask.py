"""Hearing with the default model: correct the tuning, run the network, decode its outputs."""

from collections.abc import Mapping

import numpy as np
import soxr

from tabbot.inference.audio.intonation import cents_off
from tabbot.inference.hearing.chord_decoder import decode_chords
from tabbot.inference.hearing.heads import Classes
from tabbot.inference.hearing.note_decoder import decode_dead_notes, decode_notes, decode_pulses
from tabbot.inference.hearing.stiffness import with_stiffness_evidence
from tabbot.inference.hearing.windows import LEAD_IN, Network, activate
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance

_TOLERATED_CENTS = 10  # the network is trained to ignore this much
_CONVINCING_SECONDS = 3.0  # of notes sounding, summed over the strings
_CONVINCING_SHARE = 0.3  # of a short take


def hear(
    network: Network, classes: Classes, thresholds: Mapping[str, float], samples: np.ndarray
) -> Performance:
    """Times count from the first sample."""
    seconds, cents = len(samples) / SAMPLE_RATE, cents_off(samples)
    stretch = 1.0
    if abs(cents) > _TOLERATED_CENTS:
        stretch = 2 ** (cents / 1200)
        samples = soxr.resample(samples, SAMPLE_RATE, SAMPLE_RATE * stretch)

    def clock(frames: np.ndarray) -> np.ndarray:
        return np.clip(((frames - LEAD_IN) / FRAME_RATE / stretch).round(3), 0, seconds)

    outputs = activate(network, samples)
    notes, faint_onsets = decode_notes(outputs.notes, classes, thresholds, clock)
    if not _is_guitar(notes, seconds, thresholds):
        notes = ()
    guitar = HeardPart(
        Instrument.GUITAR,
        notes=with_stiffness_evidence(notes, samples, SAMPLE_RATE * stretch),
        dead_notes=decode_dead_notes(outputs.events, notes, thresholds["dead_note"], clock),
        faint_onsets=faint_onsets,
    )
    return Performance(
        start=0.0,
        end=seconds,
        parts=(guitar,) if notes else (),
        chords=decode_chords(
            outputs.chords, outputs.bass, classes.chords, notes, thresholds, clock
        ),
        pulses=decode_pulses(outputs.events, clock),
        cents=round(cents, 1),
    )


def _is_guitar(notes: tuple[Note, ...], seconds: float, thresholds: Mapping[str, float]) -> bool:
    """Other sounds give a few brief, doubtful notes. Playing has a certain one, or many likely."""
    best = max((note.confidence for note in notes), default=0)
    sounding = sum(note.offset - note.onset for note in notes)
    enough = sounding >= min(_CONVINCING_SECONDS, _CONVINCING_SHARE * seconds)
    return best > thresholds["likely_guitar" if enough else "certain_guitar"]
