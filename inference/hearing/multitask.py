"""Hearing with the default model: correct the tuning, run the network, decode its outputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from tabbot.inference.audio.intonation import cents_off
from tabbot.inference.audio.level import loud_seconds
from tabbot.inference.hearing import band
from tabbot.inference.hearing.bass_line import hear_bass_line
from tabbot.inference.hearing.chord_decoder import decode_chords
from tabbot.inference.hearing.heads import Classes
from tabbot.inference.hearing.note_decoder import decode_dead_notes, decode_pulses
from tabbot.inference.hearing.onsets import decode_onsets
from tabbot.inference.hearing.parts import split_parts
from tabbot.inference.hearing.retuning import Retuning
from tabbot.inference.hearing.song import hear_song
from tabbot.inference.hearing.string_evidence import with_string_evidence
from tabbot.inference.hearing.windows import Network, activate
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance

Side = Callable[[], np.ndarray] | None  # as `Audio.side`

_DRUMS_PLAY = 0.5  # the song network's mean chance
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
    retuning = Retuning(cents_off(samples), len(samples) / SAMPLE_RATE)
    mix, clock = retuning.applied_to(samples), retuning.clock
    outputs = activate(network, mix)
    heard = decode_onsets(outputs, classes, thresholds, retuning)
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
        end=retuning.seconds,
        parts=tuple(parts),
        chords=decode_chords(
            outputs.chords, outputs.bass, classes.chords, above_bass, thresholds, clock
        ),
        pulses=decode_pulses(outputs.events, clock),
        cents=round(retuning.cents, 1),
    )
    judged = outputs.sources is not None
    like_keys = judged and band.is_like_keys(heard, thresholds)
    bass_line = cache(lambda: hear_bass_line(mix, clock))
    song = hear_song(
        performance,
        mix,
        clock,
        like_keys=like_keys,
        wide=bool(side),
        has_bass=lambda: judged and band.lies_under_guitars(bass_line(), heard),
    )
    if song:
        performance = replace(performance, chords=song.chords, pulses=song.pulses, ensemble=True)
        duo = song.duo or (len(parts) > 1 and not like_keys)
        if judged and (duo or song.players["drums"] > _DRUMS_PLAY):
            downmixes = [heard]
            if side:
                wide = activate(network, retuning.applied_to(band.widened(samples, side())))
                downmixes.append(decode_onsets(wide, classes, thresholds, retuning))
            parts = band.band_parts(parts, downmixes, bass_line(), song.players["bass"], thresholds)
        elif song.keyboard:
            parts = []
    if parts:
        parts[0] = _with_details(parts[0], mix, outputs.events, thresholds, retuning)
    return replace(performance, parts=tuple(parts))


def _with_details(
    part: HeardPart,
    mix: np.ndarray,
    events: np.ndarray,
    thresholds: Mapping[str, float],
    retuning: Retuning,
) -> HeardPart:
    """What is heard only for the foremost player: dead notes, and finer evidence of strings."""
    notes = part.notes
    if part.instrument is Instrument.GUITAR:
        trust = thresholds.get("string_trust", 1.0)
        notes = with_string_evidence(notes, mix, SAMPLE_RATE * retuning.stretch, trust)
    dead = decode_dead_notes(events, notes, thresholds["dead_note"], retuning.clock)
    return replace(part, notes=notes, dead_notes=dead)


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
