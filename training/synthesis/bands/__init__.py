"""Rendered songs: a band of any line-up plays a lead sheet, and each player gets a stem."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.bands import players
from tabbot.training.synthesis.bands.drummer import drum_part
from tabbot.training.synthesis.bands.instruments import (
    Orchestra,
    Tone,
    any_guitar,
    drum_kit,
    perform,
    sampler,
    synthesiser,
)
from tabbot.training.synthesis.bands.lead_sheet import LeadSheet
from tabbot.training.synthesis.bands.patterns import Event
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing.bass import BASS_TUNINGS, on_bass
from tabbot.training.synthesis.corpus import Kind
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering import any_instrument, effects, render, voice


class Role(StrEnum):
    GUITAR = "guitar"
    BASS = "bass"
    DRUMS = "drums"
    KEYS = "keys"  # and whatever else is pitched: strings, horns, synthesisers
    VOICE = "voice"


@dataclass(frozen=True, slots=True)
class Stem:
    role: Role
    samples: np.ndarray
    notes: tuple[PlayedNote, ...] = ()  # of a bass


_STRUMMED = {players.struck: 10, players.broken: 4, players.chopped: 2, players.held: 1}
_SUSTAINED = {players.held: 8, players.struck: 2, players.chopped: 1, players.broken: 1}


@dataclass(frozen=True, slots=True)
class Band:
    """Each method is one player's take on the lead sheet."""

    orchestra: Orchestra
    sheet: LeadSheet
    length: int  # samples
    cents: float
    rng: Rng
    captured_amps: float = 0.15  # their share of the amps: truer, and far slower to render

    def drums(self) -> Stem:
        kit = drum_kit(self.orchestra, self.rng)
        return Stem(Role.DRUMS, self._play(drum_part(self.sheet, self.rng), kit))

    def bass(self, riff: list[Event] | None = None) -> Stem:
        rng, sheet, draw = self.rng, self.sheet, self.rng.random()
        below = [event._replace(midi=event.midi - 12) for event in riff or ()]
        events = below or players.bass_part(sheet, rng)
        strokes = [
            (sheet.time(at), sheet.time(at + length), midi) for at, length, midi, *_ in events
        ]
        if draw < 0.65:
            late = rng.normal(0, log_uniform(rng, 0.002, 0.014), len(strokes)).tolist()
            strokes = [(a + lag, b, midi) for (a, b, midi), lag in zip(strokes, late, strict=True)]
            tuning = next(t for t in BASS_TUNINGS if all(t[0] <= event.midi for event in events))
            return self.bassist(on_bass(Piece(), strokes, tuning, rng))
        tone = self._sampler(Kind.BASS) if draw < 0.9 else self._synthesiser(sub=True)
        notes = tuple(PlayedNote(*stroke, string=1) for stroke in strokes)
        return self._through_bass_amp(self._play(events, tone), notes)

    def bassist(self, line: Piece) -> Stem:
        """Plays a line that is already fingered."""
        bass, seconds = (
            any_instrument("bass", self.orchestra.corpus, self.rng),
            self.length / SAMPLE_RATE,
        )
        sound = render(line, bass, seconds, self.rng, cents=self._cents())
        return self._through_bass_amp(sound, tuple(note for note in line.notes if not note.dead))

    def guitar(self, *, alone: bool = False, riff: list[Event] | None = None) -> Stem:
        rng, heavy = self.rng, self.sheet.chords[0].quality == "5"
        voicing = players.guitar_voicing(rng, whole=alone or rng.random() < 0.65)
        style = pick_weighted(rng, _STRUMMED | {players.boogie: 0 if alone else 1})
        events = riff or (players.struck if heavy else style)(self.sheet, voicing, rng)
        return self._on_guitar(events, amped=0.95 if heavy else 0.4, muted=0.35 if heavy else 0.06)

    def chopping_guitar(self) -> Stem:
        """Short strokes: chords off the beat, or a muted line that follows the bass."""
        rng = self.rng
        if rng.random() < 0.6:
            events = players.chopped(self.sheet, players.guitar_voicing(rng, whole=False), rng)
            return self._on_guitar(events, amped=0.4, muted=0.6)
        line = players.bass_part(self.sheet, rng, lowest=between(rng, 40, 55))
        return self._on_guitar(line, amped=0.4, muted=1)

    def lead_guitar(self) -> Stem:
        return self._on_guitar(players.tune(self.sheet, self.rng), amped=0.7, muted=0)

    def keys(self, *, alone: bool = False) -> Stem:
        rng = self.rng
        kind = pick_weighted(rng, {Kind.KEYS: 9 if alone else 5, Kind.SUSTAINED: 3, None: 1.2})
        style = pick_weighted(rng, _STRUMMED if kind is Kind.KEYS else _SUSTAINED)
        own_bass = alone and (style is players.chopped or rng.random() < 0.4)
        left_hand = not own_bass and (alone or rng.random() < 0.4)
        events = style(self.sheet, players.keyboard_voicing(rng, left_hand=left_hand), rng)
        if own_bass:
            events += players.bass_part(self.sheet, rng, lowest=pick(rng, (33, 36, 40)))
        if alone and rng.random() < 0.5:
            events += [e._replace(level=4) for e in players.tune(self.sheet, rng)]
        sound = self._play(events, self._sampler(kind) if kind else self._synthesiser())
        return Stem(Role.KEYS, effects.chorus(sound, rng) if rng.random() < 0.1 else sound)

    def choir(self) -> Stem:
        voicing = players.keyboard_voicing(self.rng, left_hand=False)
        events = players.held(self.sheet, voicing, self.rng)
        return Stem(Role.VOICE, self._play(events, self._sampler(Kind.VOICE)))

    def soloist(self) -> Stem:
        rng = self.rng
        kind = pick(rng, (Kind.VOICE, Kind.VOICE, Kind.SUSTAINED, Kind.SUSTAINED, Kind.KEYS))
        events, tone = players.tune(self.sheet, rng), self._sampler(kind)
        sound = perform(events, self.sheet, tone, self.length, rng, expressive=kind != Kind.KEYS)
        return Stem(Role.VOICE if kind is Kind.VOICE else Role.KEYS, sound)

    def singer(self) -> Stem:
        """A real one, in any key; or a made-up one, who keeps to the chords."""
        corpus = self.orchestra.corpus
        made_up = Kind.SPEECH in corpus.groups and self.rng.random() < 0.2
        sing = voice.singing if made_up else voice.real_singing
        return Stem(Role.VOICE, sing(self.sheet.as_piece(), self.length, self.rng, corpus))

    def amplified(self, sound: np.ndarray) -> np.ndarray:
        if self.rng.random() < self.captured_amps:
            return effects.real_amplifier(sound, self.rng, self.orchestra.corpus)
        return effects.amplifier(sound, self.rng, log_uniform(self.rng, 0.8, 30))

    def _through_bass_amp(self, sound: np.ndarray, notes: tuple[PlayedNote, ...]) -> Stem:
        rng = self.rng
        if rng.random() < 0.25:
            driven = effects.amplifier(sound, rng, log_uniform(rng, 0.5, 12))
            dry = effects.at_unit_level(sound) * pick(rng, (0, 0.3, 1))
            sound = effects.at_unit_level(driven) + dry
        return Stem(Role.BASS, effects.darkened(sound, rng) if rng.random() < 0.3 else sound, notes)

    def _on_guitar(self, events: list[Event], *, amped: float, muted: float) -> Stem:
        rng = self.rng
        tone, family = any_guitar(self.orchestra.corpus, self._cents(), rng)
        damping = rng.uniform(6, 20) if rng.random() < muted else 0
        sound = perform(events, self.sheet, tone, self.length, rng, damping=damping)
        if family != "driven" and rng.random() < amped:
            sound = self.amplified(sound)
        pedal: Callable[[np.ndarray, Rng], np.ndarray] = pick(rng, (effects.chorus, effects.delay))
        return Stem(Role.GUITAR, pedal(sound, rng) if rng.random() < 0.15 else sound)

    def _play(self, events: list[Event], tone: Tone) -> np.ndarray:
        return perform(events, self.sheet, tone, self.length, self.rng)

    def _cents(self) -> float:
        return self.rng.normal(self.cents, 4)

    def _sampler(self, kind: Kind) -> Tone:
        return sampler(self.orchestra.notes(kind, self.rng), self._cents())

    def _synthesiser(self, *, sub: bool = False) -> Tone:
        return synthesiser(self._cents(), self.rng, sub=sub)

    def resting(self, stem: Stem) -> Stem:
        """The player sits out some bars."""
        bar = int(self.rng.integers(self.sheet.bars))
        edges = (bar - pick(self.rng, (1, 2, 4, 99)), bar) if bar % 2 == 0 else (bar + 1, bar + 5)
        times = [self.sheet.time(max(0, edge) * self.sheet.beats_per_bar) - 0.03 for edge in edges]
        first, last = (max(0, round(time * SAMPLE_RATE)) for time in times)
        samples = stem.samples.copy()
        samples[first:last] *= np.exp(
            -np.arange(len(samples[first:last]), dtype=np.float32) / 500
        ).clip(1e-6)
        return replace(stem, samples=samples)
