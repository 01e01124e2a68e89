"""Parts to audio. Each string is one voice, and a new note cuts off the last."""

import numpy as np
from scipy import fft

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.performance import SLURS, Technique
from tabbot.training.synthesis.chance import Rng, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering.filters import (
    attack_level,
    coloured_noise,
    fade_out,
    gain_of,
    mix_in,
    read_at,
)
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar
from tabbot.training.synthesis.rendering.palm import Palm
from tabbot.training.synthesis.rendering.sampled import Guitar, SampledGuitar
from tabbot.training.synthesis.rendering.strays import add_strays

_LONGEST_NOTE = 5.0
_ATTACK_LEAD = 0.005  # annotated onsets trail the first sound by about this much
_CURVE_STEP = 32
_HIGHEST_MUTED_SAMPLE = 78
_SAMPLED_SHARE = {"guitar": 0.52, "bass": 0.7, "ukulele": 0.6}


def any_instrument(instrument: str, corpus: Corpus, rng: Rng) -> Guitar:
    """A guitar, bass or ukulele: sampled if the corpus has any, about half of the time."""
    groups = corpus.groups.get(Kind(instrument))
    if not groups or rng.random() > _SAMPLED_SHARE[instrument]:
        return ModelledGuitar(rng, None if instrument == "guitar" else instrument)
    weights = {number: len(notes) ** 0.6 for number, notes in enumerate(groups)}
    return SampledGuitar(rng, groups[pick_weighted(rng, weights)])


def render(
    piece: Piece,
    guitar: Guitar,
    seconds: float,
    rng: Rng,
    *,
    corpus: Corpus | None = None,
    cents: float = 0.0,
) -> np.ndarray:
    """The dry sound of the piece. With a corpus it has scratches, squeaks and stray strings."""
    track = np.zeros(round(seconds * SAMPLE_RATE), np.float32)
    string_cents = cents + rng.normal(0, log_uniform(rng, 2, 9), len(piece.tuning))
    release = log_uniform(rng, 0.015, 0.09)
    # How long the pick rests on a string before it strikes
    palm, contact = Palm(rng), log_uniform(rng, 0.015, 0.09)
    seamless = rng.random() < 0.6  # a pitch that comes again is no slur, and may have no gap
    scrape = _scrape(rng, contact) if rng.random() < 0.4 else None
    hammered, muted = (_sampled(kind, corpus, rng) for kind in (Kind.HAMMER_ON, Kind.PALM_MUTE))
    pairs = piece.with_predecessors()
    successors = {id(before): note for before, note in pairs if before}
    for before, note in pairs:
        if note.dead:
            mix_in(track, _scratch(note, guitar, rng, corpus), note.onset, gain_of(note.level - 6))
            continue
        after = successors.get(id(note))
        fade = release * rng.uniform(0.6, 1.5)
        end = note.offset + fade * 0.6
        if after and after.onset < end:
            # The pick stops the string just before it strikes; a slur leaves no gap.
            fade = log_uniform(rng, 0.008, 0.04)
            rest = min(contact, (after.onset - note.onset) / 4) * rng.uniform(0.3, 1)
            if seamless and after.midi == note.midi:
                rest = rng.uniform(-0.005, 0.006)
            end = after.onset + (0.7 * fade if after.marks & SLURS else -rest)
        length = max(256, int(min(end - note.onset, _LONGEST_NOTE) * SAMPLE_RATE))
        midi = note.midi + (string_cents[note.string - 1] + rng.normal(0, 3)) / 100
        pulled_off = Technique.LEGATO in note.marks and before and before.midi > note.midi
        if scrape is not None and not note.marks & SLURS:
            mix_in(track, scrape, note.onset - contact, gain_of(note.level + rng.normal(0, 4)))
        if Technique.HARMONIC in note.marks:
            wave = _harmonic(note, midi, piece.fret(note), length, guitar, rng)
        elif pulled_off and not note.bend and rng.random() < 0.6:
            wave = _pull_off(note, midi, piece.fret(note), length, guitar, rng)
        elif hammered and Technique.LEGATO in note.marks and piece.instrument == "guitar":
            wave = hammered.tone(midi, note.string, piece.fret(note), length, note.level)
        elif muted and Technique.PALM_MUTE in note.marks and note.midi < _HIGHEST_MUTED_SAMPLE:
            wave = muted.tone(midi, note.string, piece.fret(note), length, note.level)
        else:
            wave = _sound(note, after, midi, piece.fret(note), length, guitar, rng)
            if Technique.PALM_MUTE in note.marks:
                wave = palm.damp(wave, midi)
        mix_in(track, fade_out(wave, fade), note.onset - _ATTACK_LEAD, gain_of(note.level))
    if corpus and rng.random() < 0.75:
        add_strays(track, piece, guitar, rng, corpus)
    return track


def _sampled(kind: Kind, corpus: Corpus | None, rng: Rng) -> SampledGuitar | None:
    """Recordings of one technique, for about a third of the pieces."""
    notes = corpus.group(kind, rng) if corpus and rng.random() < 0.3 else []
    return SampledGuitar(rng, notes) if notes else None


def _sound(
    note: PlayedNote,
    after: PlayedNote | None,
    midi: float,
    fret: int,
    length: int,
    guitar: Guitar,
    rng: Rng,
) -> np.ndarray:
    # A slurred note starts past the pick's attack, though a finger may make it just as bright.
    skip = int(log_uniform(rng, 0.006, 0.12) * SAMPLE_RATE) if note.marks & SLURS else 0
    semitones = _pitch_curve(note, after, length, rng)
    if semitones is None:
        wave = guitar.tone(midi, note.string, fret, length + skip, note.level)[skip:]
    else:
        positions = skip + np.cumsum(np.repeat(2 ** (semitones / 12), _CURVE_STEP)[:length])
        tone = guitar.tone(midi, note.string, fret, int(positions[-1]) + 2, note.level)
        wave = read_at(tone, positions[positions < len(tone)])
    if skip:
        fade_out(wave[::-1], 0.006)
    if Technique.LEGATO in note.marks:  # the finger lands on the fret
        mix_in(wave, _thump(rng), 0, log_uniform(rng, 0.02, 0.8))
    return wave


def _pull_off(
    note: PlayedNote, midi: float, fret: int, length: int, guitar: Guitar, rng: Rng
) -> np.ndarray:
    """The finger plucks as it leaves, so close to the new fret that the fundamental is weak."""
    wave = guitar.tone(midi, note.string, fret, length, note.level)
    lag = max(1, int(rng.uniform(0.04, 0.2) * SAMPLE_RATE / hertz_of(midi)))
    wave[lag:] -= np.float32(rng.uniform(0, 0.9)) * wave[:-lag]
    wave *= np.float32(rng.uniform(0.5, 1) / attack_level(wave))
    mix_in(wave, _thump(rng), 0, log_uniform(rng, 0.02, 0.5))
    return fade_out(wave[::-1], rng.uniform(0.002, 0.012))[::-1]


def _scrape(rng: Rng, seconds: float) -> np.ndarray:
    """The pick lands on the string and slides across it, before the note."""
    noise = coloured_noise(rng, 2048, rng.uniform(-0.6, 0), low=120)[: int(seconds * SAMPLE_RATE)]
    return noise * np.float32(gain_of(rng.uniform(-42, -22)))


def _harmonic(
    note: PlayedNote, midi: float, interval: int, length: int, guitar: Guitar, rng: Rng
) -> np.ndarray:
    """The open string, of which a touching finger soon damps all but every few partials."""
    tone = guitar.tone(midi - interval, note.string, 0, length, note.level)
    size = fft.next_fast_len(len(tone), real=True)
    partial = fft.rfftfreq(size, 1 / SAMPLE_RATE) / hertz_of(midi)
    kept = (np.abs(partial - np.rint(partial)) < 0.5 / 2 ** (interval / 12)) & (partial > 0.5)
    gains = kept / np.maximum(partial, 1) ** pick(rng, (0, rng.uniform(0, 2)))
    pure = fft.irfft(fft.rfft(tone, size) * gains.astype(np.float32), size)[: len(tone)]
    times = np.arange(len(tone), dtype=np.float32) / SAMPLE_RATE
    leak = pick(rng, (0, 1, 1)) * rng.random() * np.exp(-times / log_uniform(rng, 0.005, 0.05))
    wave = pure * (rng.uniform(0.35, 0.7) / attack_level(pure)) + (tone - pure) * leak
    mix_in(wave, _thump(rng), 0, log_uniform(rng, 0.01, 1))
    return wave


def _thump(rng: Rng) -> np.ndarray:
    decay = np.exp(-np.arange(2048, dtype=np.float32) / log_uniform(rng, 80, 400))
    return coloured_noise(rng, len(decay), rng.uniform(-1.6, -0.6), low=70) * decay


def _pitch_curve(
    note: PlayedNote, after: PlayedNote | None, length: int, rng: Rng
) -> np.ndarray | None:
    """Semitones off the note's pitch, every _CURVE_STEP samples; None for a steady note."""
    times = np.arange(0, length, _CURVE_STEP) / SAMPLE_RATE
    curves = []
    if note.bend:
        curves.append(note.bend.curve(times))
    if Technique.VIBRATO in note.marks or (note.bend and rng.random() < 0.25):
        swell = np.clip((times - rng.uniform(0.03, 0.15)) / 0.1, 0, 1)
        wobble = np.sin(2 * np.pi * rng.uniform(4, 7.5) * times) + rng.uniform(0, 1)
        curves.append(log_uniform(rng, 0.1, 0.45) * swell * wobble)
    if after and Technique.SLIDE in after.marks:
        leap, arrival = after.midi - note.midi, after.onset - note.onset
        travel = max(min(abs(leap) * rng.uniform(0.015, 0.06), arrival / 2), 0.001)
        frets = leap * np.clip(1 - (arrival - times) / travel, 0, 1)
        curves.append(0.75 * np.trunc(frets) + 0.25 * frets)
    if Technique.PALM_MUTE in note.marks and rng.random() < 0.6:  # the palm pushes it sharp
        curves.append(log_uniform(rng, 0.08, 0.7) * np.exp(-times / rng.uniform(0.03, 0.2)))
    elif rng.random() < 0.15:  # a hard pluck starts sharp, and a finger may land a fret short
        short = not note.marks and not note.bend and rng.random() < 0.08
        curves.append(
            -1.0 * (times < rng.uniform(0.015, 0.035))
            if short
            else rng.uniform(0.03, 0.25) * np.exp(-times / rng.uniform(0.05, 0.3))
        )
    let_go = not after or after.onset > note.offset + 0.1
    if (
        let_go
        and length > 4096
        and rng.random() < (0.5 if Technique.PALM_MUTE in note.marks else 0.08)
    ):
        letting_go = np.clip(1 - (times[-1] - times) / rng.uniform(0.04, 0.11), 0, 1)
        curves.append(-rng.uniform(0.3, 1.5) * letting_go)  # the string sags off its fret
    return np.sum(curves, axis=0) if curves else None


def _scratch(note: PlayedNote, guitar: Guitar, rng: Rng, corpus: Corpus | None) -> np.ndarray:
    hit = corpus.sound(Kind.MUTED_HIT, rng) if corpus and rng.random() < 0.4 else None
    if hit:
        return fade_out(hit.samples[:3000] * np.float32(0.3 / attack_level(hit.samples)), 0.05)
    tone = guitar.tone(note.midi + rng.uniform(-2, 2), note.string, 5, 2048, 0)[:2048]
    times = np.arange(len(tone), dtype=np.float32) / SAMPLE_RATE
    noise = coloured_noise(rng, 2048, rng.uniform(-0.7, 0), low=120)[: len(tone)]
    return (tone + noise * rng.uniform(0.2, 0.8)) * np.exp(-times / rng.uniform(0.006, 0.016))
