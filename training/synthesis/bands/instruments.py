"""What a band plays on: SoundFont programs, the corpus's recorded notes, and synthesisers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING
from tabbot.inference.music.measures import hertz_of
from tabbot.training.synthesis.bands.drummer import DRUMS
from tabbot.training.synthesis.bands.lead_sheet import LeadSheet
from tabbot.training.synthesis.bands.patterns import Event
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.corpus import Corpus, Entry, Kind, Sound
from tabbot.training.synthesis.rendering import any_instrument
from tabbot.training.synthesis.rendering.filters import (
    attack_level,
    fade_out,
    gain_of,
    mix_in,
    read_at,
)
from tabbot.training.synthesis.rendering.sampled import repitched
from tabbot.training.synthesis.soundfonts import SLOT_SECONDS, play_strikes

Tone = Callable[[int], np.ndarray]  # a MIDI note at about unit level, for as long as it can last

# General MIDI, counted from 0. Guitars are in the corpus.
_PROGRAMS = {
    Kind.KEYS: (0, 0, 1, 3, 4, 5, 6, 7, 11, 12, 45, 46, 105),
    Kind.SUSTAINED: (
        16,
        17,
        18,
        19,
        21,
        22,
        40,
        48,
        50,
        56,
        61,
        62,
        65,
        71,
        73,
        80,
        81,
        89,
        90,
        95,
    ),
    Kind.VOICE: (52, 53, 54, 85),
    Kind.BASS: (32, 33, 34, 35, 36, 38, 39),
    Kind.DRUMS: (0, 8, 16, 24, 25, 32, 40),
}
_NOTES: dict[Kind, Sequence[int]] = {Kind.BASS: range(27, 54, 6), Kind.DRUMS: DRUMS}
_USUAL_NOTES = range(38, 88, 7)
_LONGEST = round(3.4 * SAMPLE_RATE)
_TIMES = np.arange(_LONGEST, dtype=np.float32) / SAMPLE_RATE
_CYCLE = 512  # samples in a synthesiser's table


@dataclass(frozen=True, slots=True)
class Orchestra:
    corpus: Corpus
    programs: dict[Kind, list[list[Sound]]]

    def notes(self, kind: Kind, rng: Rng) -> list[Sound]:
        """One instrument's. Recorded ones with only a few notes would be stretched too far."""
        recorded = [notes for notes in self.corpus.groups.get(kind, []) if len(notes) > 5]
        programs = self.programs.get(kind)
        return pick(
            rng, programs if programs and (rng.random() < 0.55 or not recorded) else recorded
        )


def gather_orchestra(corpus: Corpus, soundfonts: Sequence[Path]) -> Orchestra:
    programs: dict[Kind, list[list[Sound]]] = defaultdict(list)
    for font in soundfonts:
        for kind, numbers in _PROGRAMS.items():
            notes = _NOTES.get(kind, _USUAL_NOTES)
            audio = play_strikes(font, [(kind, n, note) for n in numbers for note in notes])
            slots = np.resize(audio, (len(numbers), len(notes), SLOT_SECONDS * SAMPLE_RATE))
            for number, waves in zip(numbers, slots, strict=True):
                programs[kind].append(
                    [
                        Sound(Entry(kind, f"{font.stem}-{number}", pitch=note), _trimmed(wave))
                        for note, wave in zip(notes, waves, strict=True)
                        if np.abs(wave).max() > 1e-4
                    ]
                )
    return Orchestra(corpus, dict(programs))


def sampler(notes: list[Sound], cents: float) -> Tone:
    def tone(midi: int) -> np.ndarray:
        nearest = min(notes, key=lambda note: abs(note.entry.pitch - midi))
        return repitched(nearest, midi + cents / 100, _LONGEST)

    return cache(tone)


def any_guitar(corpus: Corpus, cents: float, rng: Rng) -> tuple[Tone, str]:
    """A guitar of the renderer's, and its family."""
    guitar = any_instrument("guitar", corpus, rng)
    lowest, strings = STANDARD_TUNING[0], len(STANDARD_TUNING)

    def tone(midi: int) -> np.ndarray:
        across = min(max(0, (midi - lowest - 1) // 5), strings - 1)
        fret, pitch = max(0, midi - lowest - 5 * across), midi + rng.normal(cents, 4) / 100
        return guitar.tone(pitch, strings - across, min(fret, 20), 2 * SAMPLE_RATE + 8000, 0)

    return cache(tone), guitar.family


def synthesiser(cents: float, rng: Rng, *, sub: bool = False) -> Tone:
    """Detuned oscillators whose brightness dies away. A `sub` bass is nearly a sine."""
    slope, evens = rng.uniform(*((1.2, 4) if sub else (0.7, 1.8))), pick(rng, (1, 1, 0.1))
    detune, closing = pick(rng, (0, rng.uniform(0.03, 0.18))) * (not sub), log_uniform(rng, 0.3, 20)
    attack = pick(rng, (0.003, 0.003, log_uniform(rng, 0.01, 0.3)))
    envelope = np.minimum(_TIMES / attack, 1) * np.exp(-_TIMES * pick(rng, (0, 0.5, 3)))
    bright = np.exp(-_TIMES * closing)

    def tone(midi: int) -> np.ndarray:
        hertz = hertz_of(midi + cents / 100)
        numbers = np.arange(1, max(2, min(_CYCLE // 4, int(9000 / hertz))))
        gains = np.where(numbers % 2, 1, evens) / numbers**slope
        opened, closed = (
            np.fft.irfft(np.append(0, -1j * g), _CYCLE).astype(np.float32)
            for g in (gains, gains / (1 + (numbers / 5) ** 2))
        )
        wave = np.zeros(_LONGEST, np.float32)
        for offset in {detune, -detune}:
            steps = np.arange(_LONGEST) * (hertz * 2 ** (offset / 12) * _CYCLE / SAMPLE_RATE)
            places = steps.astype(np.int32) & (_CYCLE - 1)
            wave += closed[places] + (opened - closed)[places] * bright
        return fade_out(wave * envelope * np.float32(0.7 / wave.std()), 0.3)

    return cache(tone)


def drum_kit(orchestra: Orchestra, rng: Rng) -> Tone:
    """Drums from several kits, each retuned and damped."""

    def tone(drum: int) -> np.ndarray:
        kit = orchestra.notes(Kind.DRUMS, rng)
        samples = min(
            kit, key=lambda sound: abs(sound.entry.pitch - drum) + rng.random() / 2
        ).samples
        speed = log_uniform(rng, 0.8, 1.25)
        wave = read_at(samples, np.arange(min(_LONGEST, int(len(samples) / speed))) * speed)
        wave *= np.exp(-_TIMES[: len(wave)] * pick(rng, (0, 0, 3, 10)))
        wave /= np.float32(attack_level(wave))
        if rng.random() < 0.3:
            mix_in(wave, _ring(rng, low=drum in (35, 36)), 0, log_uniform(rng, 0.2, 1.2))
        return wave

    return cache(tone)


def _ring(rng: Rng, *, low: bool) -> np.ndarray:
    """An undamped head rings at a few pitches, as steadily as a string but out of harmony."""
    times = _TIMES[:SAMPLE_RATE]
    lowest = log_uniform(rng, 45, 90) if low else log_uniform(rng, 90, 600)
    hertz = lowest * np.cumsum([1, *rng.uniform(0.3, 0.8, 1 if low else 5)])
    decays = log_uniform(rng, 5, 25) * rng.uniform(0.7, 1.8, len(hertz))
    modes = np.exp(np.outer(2j * np.pi * hertz - decays, times).astype(np.complex64)).imag
    return (rng.random(len(hertz)) ** 2).astype(np.float32) @ modes


def perform(
    events: Sequence[Event],
    sheet: LeadSheet,
    tone: Tone,
    length: int,
    rng: Rng,
    *,
    expressive: bool = False,
    damping: float = 0.0,
) -> np.ndarray:
    """`expressive` notes scoop and waver as a singer's do; `damping` is a palm's decay a second."""
    track = np.zeros(length, np.float32)
    looseness = log_uniform(rng, 0.002, 0.014) * (1 + expressive)
    release, unevenness = log_uniform(rng, 0.02, 0.2), rng.uniform(0.5, 3)
    scoop, vibrato = rng.uniform(0, 2), rng.uniform(0, 0.5)
    slips: dict[float, float] = defaultdict(lambda: rng.normal(0, looseness))
    for event, level in zip(events, rng.normal(0, unevenness, len(events)).tolist(), strict=True):
        start = sheet.time(event.position)
        seconds = sheet.time(event.position + event.length) - start + release / 2
        if start > length / SAMPLE_RATE or start + seconds < 0:
            continue
        wave = tone(event.midi)[: max(512, int(seconds * SAMPLE_RATE))]
        times = _TIMES[: len(wave)]
        if expressive:
            bend = vibrato * np.sin(times * rng.uniform(28, 40)) * np.minimum(times * 3, 1)
            bend += rng.normal(0, 0.15) - scoop * rng.random() * np.exp(-times * 14)
            wave = read_at(wave, np.cumsum(np.exp2(bend / 12), dtype=float))
        wave = wave * np.float32(gain_of(event.level + level))
        if damping:
            wave *= np.exp(-damping * times)
        fade_out(wave, min(release, seconds / 2))
        mix_in(track, wave, start + slips[event.position] + event.lag)
    return track


def _trimmed(wave: np.ndarray) -> np.ndarray:
    size = np.abs(wave)
    attack, audible = np.argmax(size > 0.03 * size.max()), np.flatnonzero(size > 2e-3 * size.max())
    return wave[max(0, attack - 44) : audible[-1] + 1][:_LONGEST].copy()
