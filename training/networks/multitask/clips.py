"""One training clip: a guitar from some source, in some company, through some recorder."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.signal import resample_poly

from tabbot.inference.music.constants import SAMPLE_RATE, STRINGS
from tabbot.inference.music.performance import Technique
from tabbot.training.networks.multitask.targets import CLIP_SAMPLES, Trust, draw_targets
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.composing.lines import slur
from tabbot.training.synthesis.corpus import Corpus, Kind, Sound
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import Guitar, accompaniment, effects, render, voice
from tabbot.training.synthesis.rendering.filters import (
    CURVE_HERTZ,
    filtered,
    gain_of,
    mix_in,
    random_curve,
)
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar
from tabbot.training.synthesis.rendering.sampled import SampledGuitar

SECONDS = CLIP_SAMPLES / SAMPLE_RATE
_SOURCES = {
    Kind.TAKE: 0.1,
    Kind.REBUILT_TAKE: 0.13,
    "annotated": 0.28,
    "composed": 0.41,
    None: 0.13,
}
_SAMPLED_SHARE = 0.42
_OVERDUB_SHARE = 0.2
_REBUILT_TRUST = 0.2  # the high partials that tell strings apart are smeared
_DETUNE_CENTS = 9  # serving corrects larger offsets before the network hears them
_TAKE_SHIFTS = {0: 16, 1: 3, -1: 3, 2: 2, -2: 2, 3: 1, -3: 1, 4: 0.5, -4: 0.5, -5: 0.5, 5: 0.3}
NOT_GUITARS = {
    voice.talking: 3,
    voice.singing: 2,
    accompaniment.keys: 4,
    accompaniment.keyboard_solo: 9,
    accompaniment.drums: 1,
    accompaniment.metronome: 1,
    accompaniment.backing_track: 3,
    accompaniment.everyday_noise: 2,
    accompaniment.hum_or_hiss: 1.5,
}


@dataclass(frozen=True, slots=True)
class Clip:
    audio: np.ndarray
    targets: dict[str, np.ndarray]


def make_clip(corpus: Corpus, rng: Rng) -> Clip:
    sources = {s: w for s, w in _SOURCES.items() if not isinstance(s, Kind) or s in corpus.groups}
    source = pick_weighted(rng, sources)
    if source is None:
        piece, trust = compose(rng, SECONDS + 1).cropped(rng.uniform(0, 1), SECONDS), Trust()
        audio = pick_weighted(rng, NOT_GUITARS)(piece, CLIP_SAMPLES, rng, corpus)
        piece = Piece(beats=[], downbeats=[])
    else:
        if isinstance(source, Kind):
            piece, audio, trust = _recorded(corpus.group(source, rng)[0], corpus, rng)
            if rng.random() < _OVERDUB_SHARE:
                audio = _overdubbed(audio, piece, corpus, rng)
            drive_chance = 0.22
        else:
            piece = _annotated(corpus, rng) if source == "annotated" else _composed(rng)
            if rng.random() < (0.55 if source == "annotated" else 0.3):
                piece.move_across_strings(pick(rng, (1, 1, 2, -1, -1)))
            guitar = _guitar(corpus, rng)
            audio = render(
                piece, guitar, SECONDS, rng, corpus=corpus, cents=rng.normal(0, _DETUNE_CENTS)
            )
            trust = Trust(strings=guitar.string_trust)
            muted = any(Technique.PALM_MUTE in note.marks for note in piece.notes)
            drive_chance = 0.6 if muted else 0.35 if guitar.family == "electric" else 0.1
        audio = _with_company(_through_pedals(audio, rng, drive_chance), piece, rng, corpus)
    audio = effects.at_unit_level(_cut(_through_recorder(audio, rng, corpus), piece, rng))
    audio *= np.float32(gain_of(pick(rng, (0, 0, 0, rng.uniform(-18, 6)))))
    return Clip(np.clip(audio, -500, 500).astype(np.float16), draw_targets(piece, trust))


def _recorded(take: Sound, corpus: Corpus, rng: Rng) -> tuple[Piece, np.ndarray, Trust]:
    shift = pick_weighted(rng, _TAKE_SHIFTS)
    down = round(200 * 2 ** ((shift + rng.normal(0, _DETUNE_CENTS) / 100) / 12))
    length = CLIP_SAMPLES * down // 200 + 8
    start = rng.uniform(-2, (len(take.samples) - length) / SAMPLE_RATE + 2)
    crop = np.zeros(length, np.float32)
    mix_in(crop, take.samples, -start)
    piece = corpus.pieces[take.entry.group].cropped(start, SECONDS, 200 / down)
    piece.transpose(shift)
    # Resampling keeps a string's stiffness, which a real change of fret would not.
    strings = 0.6 ** abs(shift) * (_REBUILT_TRUST if take.entry.kind is Kind.REBUILT_TAKE else 1)
    trust = Trust(strings, gestures=False)
    return piece, resample_poly(crop, 200, down)[:CLIP_SAMPLES].astype(np.float32), trust


def _overdubbed(audio: np.ndarray, piece: Piece, corpus: Corpus, rng: Rng) -> np.ndarray:
    """Adds a real solo to the audio and the piece, since the few real takes are soon memorised."""
    takes = (group[0] for group in corpus.groups.get(Kind.TAKE, []))
    solos = [take for take in takes if not corpus.pieces[take.entry.group].chords]
    if not solos:
        return audio
    solo, sound, _ = _recorded(pick(rng, solos), corpus, rng)
    piece.notes = sorted(piece.notes + solo.notes, key=lambda note: note.onset)
    gain = np.float32(gain_of(rng.uniform(-8, 0)))
    return effects.at_unit_level(audio) + effects.at_unit_level(sound) * gain


def _annotated(corpus: Corpus, rng: Rng) -> Piece:
    whole = pick(rng, list(corpus.pieces.values()))
    stretch = log_uniform(rng, 0.8, 1.45)
    start = rng.uniform(-2, max(0, whole.beats[-1] + 2 - SECONDS / stretch))
    piece = whole.cropped(start, SECONDS, stretch)
    frets = [piece.fret(note) for note in piece.notes] or [0]
    slackening = pick(rng, (1, 1, 2, 2, 3, 4, 5)) if rng.random() < 0.12 else 0
    piece.transpose(min(max(between(rng, -4, 4), -min(frets)), 22 - max(frets)) - slackening)
    piece.tuning = tuple(pitch - slackening for pitch in piece.tuning)
    unevenness, swell, slurs = rng.uniform(1.5, 5), 0.0, pick(rng, (0, 0.3, 0.6))
    for before, note in piece.with_predecessors():
        swell = 0.85 * swell + rng.normal(0, 1.6)
        note.level = swell + rng.normal(0, unevenness)
        if before and not (whole.chords or before.bend or note.marks) and rng.random() < slurs:
            slur(rng, before, note, piece.fret(note))
    return piece


def _composed(rng: Rng) -> Piece:
    if rng.random() < 0.1:  # a whole post may be one chord or one note
        style = pick(rng, ("lone_strums", "lone_strums", "lone_strums", "scattered_notes"))
        return compose(rng, 0.01, style=style).cropped(rng.uniform(-4, -0.1), SECONDS)
    start = rng.uniform(-3, 4)
    return compose(rng, start + SECONDS + rng.uniform(-3, 6)).cropped(start, SECONDS)


def _guitar(corpus: Corpus, rng: Rng) -> Guitar:
    groups = corpus.groups.get(Kind.GUITAR)
    if not groups or rng.random() > _SAMPLED_SHARE:
        return ModelledGuitar(rng)
    weights = {number: len(notes) ** 0.6 for number, notes in enumerate(groups)}
    return SampledGuitar(rng, groups[pick_weighted(rng, weights)])


def _through_pedals(audio: np.ndarray, rng: Rng, drive_chance: float) -> np.ndarray:
    if rng.random() < 0.1:
        audio = effects.gain_control(audio, rng)
    if rng.random() < drive_chance:
        audio = effects.amplifier(audio, rng, log_uniform(rng, 0.8, 50))
    if rng.random() < 0.05:
        audio = effects.chorus(audio, rng)
    if rng.random() < 0.08:
        audio = effects.delay(audio, rng)
    return effects.at_unit_level(audio)


def _with_company(guitar: np.ndarray, piece: Piece, rng: Rng, corpus: Corpus) -> np.ndarray:
    # Who joins in, how often, and at how many dB against the guitar
    company: tuple[tuple[accompaniment.Player, float, tuple[int, int]], ...] = (
        (partial(accompaniment.backing_track, absence=0.15), 0.2, (-12, 4)),
        (accompaniment.metronome, 0.07, (-22, -2)),
        (voice.talking, 0.08, (-18, 3)),
        (voice.singing, 0.07, (-14, 3)),
        (accompaniment.everyday_noise, 0.12, (-32, -4)),
    )
    for player, chance, levels in company:
        if rng.random() < chance:
            sound = effects.at_unit_level(player(piece, len(guitar), rng, corpus))
            guitar = guitar + sound * np.float32(gain_of(rng.uniform(*levels)))
    return guitar


def _through_recorder(audio: np.ndarray, rng: Rng, corpus: Corpus) -> np.ndarray:
    impulses = []
    if rng.random() < 0.55 and (room := corpus.sound(Kind.ROOM, rng)):
        impulses.append(effects.aligned(room.samples, pick(rng, (0.15, 0.3, 0.5, 0.7, 1.0))))
    if rng.random() < 0.13 and (speaker := corpus.sound(Kind.SPEAKER, rng)):
        impulses.append(effects.aligned(speaker.samples))
    tone = (
        effects.microphone(rng)
        if rng.random() < 0.7
        else random_curve(rng, len(CURVE_HERTZ), 1.5, 8)
    )
    audio = effects.at_unit_level(filtered(audio, tone, tuple(impulses)))
    audio += effects.hiss(rng, len(audio)) * np.float32(gain_of(rng.uniform(-75, -24)))
    if rng.random() < 0.1:
        audio += effects.hum(rng, len(audio)) * np.float32(gain_of(rng.uniform(-45, -15)))
    if rng.random() < 0.05:
        audio += effects.bang(rng, len(audio))
    if rng.random() < 0.1:
        audio = effects.gain_control(audio, rng)
    if rng.random() < 0.07:
        ceiling = rng.uniform(0.7, 3)
        audio = np.clip(effects.at_unit_level(audio), -ceiling, ceiling)
    return audio


def _cut(audio: np.ndarray, piece: Piece, rng: Rng) -> np.ndarray:
    """Files start and stop anywhere, and serving pads them with silence. Trims the piece too."""
    start = rng.uniform(0.1, 4) if rng.random() < 0.15 else -SECONDS
    end = rng.uniform(max(start, 0) + 1, SECONDS) if rng.random() < 0.15 else 2 * SECONDS
    if 0 < len(piece.notes) <= STRINGS and rng.random() < 0.6:  # one strum, trimmed tight
        start = piece.notes[0].onset + rng.uniform(-0.06, 0.02)
        end = max(start + 0.7, piece.notes[-1].offset + rng.uniform(-1, 0.3))
    elif start > 0 and piece.notes and rng.random() < 0.5:  # trimmed right up to a note
        start = min(max(pick(rng, piece.notes).onset - rng.uniform(0, 0.02), 0.05), end - 1)
    audio[: max(0, round(start * SAMPLE_RATE))] = 0
    audio[round(end * SAMPLE_RATE) :] = 0
    piece.notes = [
        replace(note, onset=max(note.onset, start), offset=min(note.offset, end))
        for note in piece.notes
        if note.onset < end - 0.03
        and (note.onset > start - 0.04 or (note.offset > start + 0.15 and not note.bend))
    ]
    piece.chords = [
        replace(s, start=max(s.start, start), end=min(s.end, end)) for s in piece.chords
    ]
    return audio
