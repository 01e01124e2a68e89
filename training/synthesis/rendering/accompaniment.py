"""What sounds along with the guitar: metronomes, drums, bass, keys and noise."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.signal import resample_poly

from tabbot.inference.music.chord import Chord
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing.bass import bass_line
from tabbot.training.synthesis.corpus import Corpus, Kind, Sound
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import any_instrument, render
from tabbot.training.synthesis.rendering.effects import at_unit_level, hiss, hum
from tabbot.training.synthesis.rendering.filters import coloured_noise, fade_out, gain_of, mix_in
from tabbot.training.synthesis.rendering.sampled import excerpt, repitched

Player = Callable[[Piece, int, Rng, Corpus], np.ndarray]  # to a piece, so many samples

_KICK, _SNARES, _CYMBALS, _CLICKS = 36, (37, 38, 38, 39), (42, 42, 46, 51), (37, 56, 75, 76, 77)
# Kick and snare on each beat: rock, four on the floor, one drop and half time
_GROOVES = {"k s k s": 4, "k ks k ks": 1, "- - ks -": 1, "k - s -": 1}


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
    groove = pick_weighted(rng, _GROOVES).split()
    count, cymbal_gain = 0, log_uniform(rng, 0.15, 0.6)
    for beat, following in pairwise(piece.beats):
        count = 0 if beat in piece.downbeats else count + 1
        hits = [(snare if d == "s" else _KICK, 0.0, 1.0) for d in groove[count % 4].strip("-")]
        hits += [(49, 0.0, 0.5)] * (not count and rng.random() < 0.15)
        hits += [(cymbal, step / division, cymbal_gain) for step in range(division)]
        if rng.random() < 0.35:
            hits.append((pick(rng, (_KICK, _KICK, snare, 45, 48, 49)), 0.5, 0.7))
        for drum, share, gain in hits:
            if drum in kit:
                mix_in(track, kit[drum], beat + share * (following - beat), gain)
    return track


def drum_loop(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    return excerpt(corpus.sound(Kind.DRUM_LOOP, rng), length, rng)


def thumps(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    """A foot, a stomp box or a knocked microphone, on each beat or with each note."""
    track, times = np.zeros(length, np.float32), np.arange(6144, dtype=np.float32) / SAMPLE_RATE
    sweep = log_uniform(rng, 35, 160) * (times + rng.uniform(0, 0.02) * (1 - np.exp(-times / 0.02)))
    thud = coloured_noise(rng, len(times), rng.uniform(-1.8, -0.6), low=log_uniform(rng, 30, 200))
    thud += np.sin(2 * np.pi * sweep) * rng.uniform(0, 2)
    thud = fade_out(thud * np.exp(-times / log_uniform(rng, 0.01, 0.09)), 0.05)
    onsets = [note.onset for note in piece.notes[:60]]
    for time in piece.beats if piece.beats and rng.random() < 0.7 else onsets:
        mix_in(track, thud, time + rng.normal(0, 0.012), gain_of(rng.normal(0, 2)))
    return track


def bass(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    line = bass_line(piece, rng)
    return render(line, any_instrument("bass", corpus, rng), length / SAMPLE_RATE, rng)


def keyboard_chords(piece: Piece, rng: Rng) -> list[PlayedNote]:
    """Chords or a tune on the piece's harmony, for an instrument without strings."""
    lowest, voices = between(rng, 46, 68), pick(rng, (1, 2, 4, 4, 4))
    left_hand, notes = rng.random() < 0.4, []
    for onset, seconds, chord in _strikes(piece, rng, pick(rng, (0.5, 1, 2, 2, 4))):
        pitches = [lowest + (tone - lowest) % 12 for tone in chord.pitch_classes]
        pitches = rng.permutation(pitches)[:voices].tolist()
        for midi in pitches + [36 + chord.root] * left_hand:
            notes.append(PlayedNote(onset + rng.uniform(0, 0.01), onset + seconds, midi, 1))
    return notes


def on_keyboard(piece: Piece, rng: Rng) -> list[PlayedNote]:
    """The guitar's own notes for another instrument, so that only the sound tells them apart."""
    shift, blocked = pick(rng, (0, 0, 5, 12)), rng.random() < 0.7
    onset, notes = -np.inf, []
    for note in piece.notes:
        onset = onset if blocked and note.onset - onset < 0.08 else note.onset
        notes.append(PlayedNote(onset, note.offset + 0.05, note.midi + shift, 1))
    return notes


def played_on(samples: list[Sound], notes: list[PlayedNote], length: int, rng: Rng) -> np.ndarray:
    track = np.zeros(length, np.float32)
    for note in notes if samples else ():
        nearest = min(samples, key=lambda sample: abs(sample.entry.pitch - note.midi))
        wave = repitched(nearest, note.midi, int((note.offset - note.onset) * SAMPLE_RATE))
        mix_in(track, fade_out(wave, 0.04), note.onset, gain_of(rng.normal(0, 2)))
    return track


def keys(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    samples = corpus.group(pick(rng, (Kind.KEYS, Kind.SUSTAINED)), rng)
    return played_on(samples, keyboard_chords(piece, rng), length, rng)


def choir(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    return played_on(corpus.group(Kind.VOICE, rng), keyboard_chords(piece, rng), length, rng)


def backing_track(piece: Piece, length: int, rng: Rng, corpus: Corpus) -> np.ndarray:
    track = np.zeros(length, np.float32)
    for player in (drums, bass, keys):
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
