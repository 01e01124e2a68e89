"""Hearing with the default model: correct the tuning, run the network, decode its outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import soxr

from tabbot.inference.audio.intonation import cents_off
from tabbot.inference.audio.level import loud_seconds
from tabbot.inference.hearing.chord_decoder import decode_chords
from tabbot.inference.hearing.heads import Classes
from tabbot.inference.hearing.note_decoder import decode_dead_notes, decode_notes, decode_pulses
from tabbot.inference.hearing.parts import source_chances, split_parts
from tabbot.inference.hearing.song import with_song
from tabbot.inference.hearing.stiffness import with_stiffness_evidence
from tabbot.inference.hearing.windows import LEAD_IN, Network, activate
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance

_TOLERATED_CENTS = 10  # the network is trained to ignore this much
_LONE_SECONDS = 3.5
_LONE_SHARE = 0.3  # of the time that anything is heard
_CONVINCING_SECONDS = 7.0  # of notes sounding, summed over the strings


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
    parts: list[HeardPart] = []
    if not _is_playing(notes, samples, thresholds):
        notes = ()
    elif outputs.sources is None:
        parts = [HeardPart(Instrument.GUITAR, notes, faint_onsets=faint_onsets)]
    else:
        onsets = [(n.onset, n.midi) for n in notes] + [(o.time, o.midi) for o in faint_onsets]
        times, midi = np.array(onsets).T
        frames, rows = times * stretch * FRAME_RATE + LEAD_IN, midi.astype(int) - classes.pitches[0]
        chances = source_chances(outputs.sources, frames, rows)
        parts = list(split_parts(notes, faint_onsets, chances, thresholds))
    if parts:
        first = parts[0]
        if first.instrument is Instrument.GUITAR:
            evidenced = with_stiffness_evidence(
                first.notes, samples, SAMPLE_RATE * stretch, thresholds.get("string_trust", 1.0)
            )
            first = replace(first, notes=evidenced)
        dead = decode_dead_notes(outputs.events, first.notes, thresholds["dead_note"], clock)
        parts[0] = replace(first, dead_notes=dead)
    # A bass under a solo does not make it an accompaniment.
    above_bass = parts[0].notes if parts else notes
    performance = Performance(
        start=0.0,
        end=seconds,
        parts=tuple(parts),
        chords=decode_chords(
            outputs.chords, outputs.bass, classes.chords, above_bass, thresholds, clock
        ),
        pulses=decode_pulses(outputs.events, clock),
        cents=round(cents, 1),
    )
    return with_song(performance, samples, clock)


def _is_playing(
    notes: Sequence[Note], samples: np.ndarray, thresholds: Mapping[str, float]
) -> bool:
    """Other sounds give a few brief, doubtful notes. Playing has a certain one, or many."""
    best = max((note.confidence for note in notes), default=0)
    if best > thresholds["certain_guitar"]:
        return True
    sounding, loud = sum(note.offset - note.onset for note in notes), loud_seconds(samples)
    # A lone stroke may be doubtful too, but several seconds of playing would hold a certain note.
    lone = loud < _LONE_SECONDS and sounding >= _LONE_SHARE * loud
    return best > thresholds["likely_guitar"] and (lone or sounding > _CONVINCING_SECONDS)
