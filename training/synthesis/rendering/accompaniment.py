"""What sounds along with the guitar: metronomes, drums, bass, keys and noise."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.signal import resample_poly

from tabbot.inference.music.chord import Chord
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick
from tabbot.training.synthesis.corpus import Corpus, Kind, Sound
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering.effects import at_unit_level, hiss, hum
from tabbot.training.synthesis.rendering.filters import coloured_noise, fade_out, gain_of, mix_in
from tabbot.training.synthesis.rendering.sampled import repitched

Player = Callable[[Piece, int, Rng, Corpus], np.ndarray]  # to a piece, so many samples

_KICK, _SNARES, _CYMBALS, _CLICKS = 36, (37, 38, 38, 39), (42, 42, 46, 51), (37, 56, 75, 76, 77)


def metronome(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    track = np.zeros(length, np.float32)
    times = np.arange(2048, dtype=np.float32) / SAMPLE_RATE
    hertz, ring = log_uniform(rng, 400, 3000), log_uniform(rng, 0.004, 0.05)
    rattle = coloured_noise(rng, len(times), 0) * np.exp(-times / 0.003) * rng.uniform(0, 1)
    click, accent = (
        fade_out(np.sin(2 * np.pi * hertz * ratio * times) * np.exp(-times / ring) + rattle, 0.01)
        for ratio in (1, pick(rng, (1, 1.33, 1.5, 2)))
    )
    if (kit := _kit(corpus, rng)) and rng.random() < 0.4:
        click, accent = (kit.get(pick(rng, _CLICKS), click) for _ in range(2))
    for beat in piece.beats:
        mix_in(track, accent if beat in piece.downbeats else click, beat)
    return track


def drums(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    track, kit = np.zeros(length, np.float32), _kit(corpus, rng)
    snare, cymbal, division = pick(rng, _SNARES), pick(rng, _CYMBALS), pick(rng, (1, 2, 2, 4))
    count = 0
    for beat, following in pairwise(piece.beats):
        count = 0 if beat in piece.downbeats else count + 1
        hits = [(snare if count % 2 else _KICK, 0.0, 1.0)]
        hits += [(cymbal, step / division, 0.3) for step in range(division)]
        if rng.random() < 0.35:
            hits.append((pick(rng, (_KICK, _KICK, snare, 45, 48, 49)), 0.5, 0.7))
        for drum, share, gain in hits:
            if drum in kit:
                mix_in(track, kit[drum], beat + share * (following - beat), gain)
    return track


def bass(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    track, notes = np.zeros(length, np.float32), corpus.group(Kind.BASS, rng)
    walks = pick(rng, (0, 0.3, 0.7))
    for onset, seconds, chord in _strikes(piece, rng, pick(rng, (0.5, 1, 1, 2))):
        tone = pick(rng, sorted(chord.pitch_classes)) if rng.random() < walks else chord.root
        _play(track, notes, 28 + (tone - 4) % 12 + 12 * (rng.random() < 0.2), onset, seconds, rng)
    return track


def keys(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    """Chords or a tune on a piano, an organ, strings, a choir or a horn."""
    track, notes = np.zeros(length, np.float32), _keyboard(corpus, rng, draws=3)
    lowest, voices = between(rng, 46, 68), pick(rng, (1, 2, 4, 4, 4))
    left_hand = rng.random() < 0.4
    for onset, seconds, chord in _strikes(piece, rng, pick(rng, (0.5, 1, 2, 2, 4))):
        pitches = [lowest + (tone - lowest) % 12 for tone in chord.pitch_classes]
        pitches = rng.permutation(pitches)[:voices].tolist()
        for midi in pitches + [36 + chord.root] * left_hand:
            _play(track, notes, midi, onset + rng.uniform(0, 0.01), seconds, rng)
    return track


def keyboard_solo(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    """The guitar's own notes on another instrument, so that only the sound tells them apart."""
    track, notes = np.zeros(length, np.float32), _keyboard(corpus, rng, draws=12)
    shift, blocked = pick(rng, (0, 0, 5, 12)), rng.random() < 0.7
    onset = -np.inf
    for note in piece.notes:
        onset = onset if blocked and note.onset - onset < 0.08 else note.onset
        _play(track, notes, note.midi + shift, onset, note.offset - onset + 0.05, rng)
    return track


def backing_track(
    piece: Piece, length: int, rng: Rng, corpus: Corpus, absence: float = 0
) -> np.ndarray:
    """Drums, bass and keys, each left out with the chance `absence`."""
    track = np.zeros(length, np.float32)
    for player in (drums, bass, keys):
        if rng.random() >= absence:
            track += at_unit_level(player(piece, length, rng, corpus)) * gain_of(rng.normal(0, 3))
    return track


def everyday_noise(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    track = np.zeros(length, np.float32)
    if noise := corpus.sound(Kind.NOISE, rng):
        sound = resample_poly(noise.samples, 8, between(rng, 6, 11))
        mix_in(track, sound, rng.uniform(-1, length / SAMPLE_RATE - 3))
    return track


def hum_or_hiss(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    return pick(rng, (hum, hiss))(rng, length)


def _keyboard(corpus: Corpus, rng: Rng, *, draws: int) -> list[Sound]:
    """The more draws, the likelier a piano: pianos have the most samples."""
    return max((corpus.group(Kind.KEYS, rng) for _ in range(draws)), key=len)


def _kit(corpus: Corpus, rng: Rng) -> dict[int, np.ndarray]:
    return {round(drum.entry.pitch): drum.samples for drum in corpus.group(Kind.DRUMS, rng)}


def _strikes(piece: Piece, rng: Rng, beats_apart: float) -> list[tuple[float, float, Chord]]:
    """Onset, length and harmony of evenly spaced notes."""
    if len(piece.beats) < 2:
        return []
    steps = np.arange(0, len(piece.beats) - 1, beats_apart)
    times, hold = np.interp(steps, range(len(piece.beats)), piece.beats), rng.uniform(0.5, 1.05)
    return [
        (onset, (following - onset) * hold, span.chord)
        for onset, following in pairwise(times.tolist())
        for span in piece.harmony
        if span.chord and span.start <= onset + 0.05 < span.end
    ]


def _play(
    track: np.ndarray, notes: list[Sound], midi: int, onset: float, seconds: float, rng: Rng
) -> None:
    if notes:
        nearest = min(notes, key=lambda note: abs(note.entry.pitch - midi))
        wave = repitched(nearest, midi, int(seconds * SAMPLE_RATE))
        mix_in(track, fade_out(wave, 0.04), onset, gain_of(rng.normal(0, 2)))
