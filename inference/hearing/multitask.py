"""Hearing with the default model: correct the tuning, run the network, decode its outputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import soxr

from tabbot.inference.audio.intonation import cents_off
from tabbot.inference.audio.level import loud_seconds
from tabbot.inference.hearing import band
from tabbot.inference.hearing.chord_decoder import decode_chords
from tabbot.inference.hearing.heads import Classes
from tabbot.inference.hearing.note_decoder import decode_dead_notes, decode_notes, decode_pulses
from tabbot.inference.hearing.onsets import Onsets
from tabbot.inference.hearing.parts import source_chances, split_parts
from tabbot.inference.hearing.song import hear_song
from tabbot.inference.hearing.stiffness import with_stiffness_evidence
from tabbot.inference.hearing.windows import LEAD_IN, Activations, Network, activate
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance

Side = Callable[[], np.ndarray] | None  # as `Audio.side`

_DRUMS_PLAY = 0.5  # the song network's mean chance
_TOLERATED_CENTS = 10  # the network is trained to ignore this much
_LONE_SECONDS = 3.5
_LONE_SHARE = 0.3  # of the time that anything is heard
_CONVINCING_SECONDS = 7.0  # of notes sounding, summed over the strings


def hear(
    network: Network,
    classes: Classes,
    thresholds: Mapping[str, float],
    samples: np.ndarray,
    side: Side = None,
) -> Performance:
    """Times count from the first sample."""
    seconds, cents = len(samples) / SAMPLE_RATE, cents_off(samples)
    stretch = 2 ** (cents / 1200) if abs(cents) > _TOLERATED_CENTS else 1.0

    def tuned(sound: np.ndarray) -> np.ndarray:
        return sound if stretch == 1 else soxr.resample(sound, SAMPLE_RATE, SAMPLE_RATE * stretch)

    def clock(frames: np.ndarray) -> np.ndarray:
        return np.clip(((frames - LEAD_IN) / FRAME_RATE / stretch).round(3), 0, seconds)

    def onsets_in(outputs: Activations, lenience: float = 1.0) -> Onsets:
        limits = {**thresholds, "onset": thresholds["onset"] * lenience}
        notes, faint = decode_notes(outputs.notes, classes, limits, clock)
        starts = [(n.onset, n.midi) for n in notes] + [(o.time, o.midi) for o in faint]
        times, midi = np.reshape(starts, (-1, 2)).T
        if outputs.sources is None:
            return Onsets(notes, faint, np.empty((len(midi), 0)))
        frames, rows = times * stretch * FRAME_RATE + LEAD_IN, midi.astype(int) - classes.pitches[0]
        return Onsets(notes, faint, source_chances(outputs.sources, frames, rows))

    mix = tuned(samples)
    outputs = activate(network, mix)
    heard, events = onsets_in(outputs), outputs.events
    parts: list[HeardPart] = []
    playing = _is_playing(heard.notes, mix, thresholds)
    if playing and outputs.sources is None:
        parts = [HeardPart(Instrument.GUITAR, heard.notes, faint_onsets=heard.faint)]
    elif playing:
        parts = list(split_parts(heard, thresholds))
    # A bass under a solo does not make it an accompaniment.
    above_bass = parts[0].notes if parts else heard.notes if playing else ()
    performance = Performance(
        start=0.0,
        end=seconds,
        parts=tuple(parts),
        chords=decode_chords(
            outputs.chords, outputs.bass, classes.chords, above_bass, thresholds, clock
        ),
        pulses=decode_pulses(events, clock),
        cents=round(cents, 1),
    )
    judged = outputs.sources is not None
    like_keys = judged and band.is_like_keys(heard, thresholds)
    if song := hear_song(performance, mix, clock, like_keys=like_keys, wide=bool(side)):
        performance = replace(performance, chords=song.chords, pulses=song.pulses, ensemble=True)
        if judged and (song.players["drums"] > _DRUMS_PLAY or (len(parts) > 1 and not like_keys)):
            for_bass = onsets_in(outputs, band.BASS_LENIENCE)
            for_guitar = [onsets_in(outputs, band.GUITAR_LENIENCE)]
            if side:
                del outputs  # those of a long take are most of its memory
                wide = activate(network, tuned(band.widened(samples, side())))
                for_guitar.append(onsets_in(wide, band.GUITAR_LENIENCE))
            parts = band.band_parts(parts, for_guitar, for_bass, song.players["bass"], thresholds)
        elif song.keyboard:
            parts = []
    if parts:
        first = parts[0]
        if first.instrument is Instrument.GUITAR:
            evidenced = with_stiffness_evidence(
                first.notes, mix, SAMPLE_RATE * stretch, thresholds.get("string_trust", 1.0)
            )
            first = replace(first, notes=evidenced)
        dead = decode_dead_notes(events, first.notes, thresholds["dead_note"], clock)
        parts[0] = replace(first, dead_notes=dead)
    return replace(performance, parts=tuple(parts))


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
