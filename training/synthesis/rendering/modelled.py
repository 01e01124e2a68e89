"""A guitar made of stiff strings, different every time."""

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.measures import hertz_of
from tabbot.inference.music.string_sets import OPEN_STIFFNESS
from tabbot.training.synthesis.chance import Rng, log_uniform, pick_weighted
from tabbot.training.synthesis.rendering.filters import coloured_noise, random_curve

_PARTIALS = 64
_BEATING_PARTIALS = 12
_TOP_HERTZ = 10_200
_BLOCK = 128
_ATTACK = 2048
_GUITAR_PITCHES = (64, 59, 55, 50, 45, 40, 35)
_SEVENTH_STRING = 1.55  # times as stiff as the sixth
# Estimates of B for each open string, string 1 first, and the pitches that a usual set is made for
_OTHER_SETS = {
    "bass": ((4e-5, 7e-5, 1.2e-4, 2.2e-4, 3.5e-4), (43, 38, 33, 28, 23)),
    "ukulele": ((6e-5, 1.6e-4, 3.5e-4, 9e-5), (69, 64, 60, 67)),
}


class ModelledGuitar:
    def __init__(self, rng: Rng, family: str | None = None) -> None:
        self.rng = rng
        self.family = family or pick_weighted(rng, {"steel": 4.5, "electric": 4, "nylon": 1.5})
        electric, nylon = self.family in ("electric", "bass"), self.family in ("nylon", "ukulele")
        usual, self.made_for = _OTHER_SETS.get(self.family) or _guitar_set(self.family, rng)
        count = len(usual)
        wound = np.arange(count) >= (2 if self.family == "steel" else 3)
        # Makers wind the same gauge on different cores.
        gauge = rng.normal(0, 0.1) + rng.normal(0, 0.06 + 0.08 * wound)
        self.open_stiffness = np.array(usual) * np.exp(gauge)
        self.slackness = rng.uniform(0.5, 1)  # below 1, heavier strings make up for a low tuning
        self.pluck_point = rng.uniform(0.08, 0.27)  # from the bridge, as a share of the open string
        self.pickups = _pickups(rng) if electric else np.empty(0)
        self.slope = rng.uniform(0.4, 1.35)
        self.cutoff = log_uniform(rng, *((600, 3500) if nylon else (1100, 9000)))
        self.decay = log_uniform(rng, *((0.25, 1.3) if electric else (0.4, 2.2)))  # nepers a second
        self.treble_decay = log_uniform(rng, *((1.5, 5) if nylon else (0.3, 1.1)))  # and a kHz
        # As on the sampled guitars: waves run slower on a lower string, so the same pick gives it
        # less treble, and it loses that sooner, above all if it is wound, and old.
        octaves = (self.made_for[0] - np.array(self.made_for)) / 12
        age = log_uniform(rng, *((0.3, 1.5) if nylon else (1, 12) if electric else _bronze(rng)))
        friction = np.where(wound, 2.5 * age, age**0.6) * rng.lognormal(0, 0.2, count)
        self.string_damping = 0.03 * 2 ** (1.5 * octaves) * friction
        slowing = (octaves.mean() - octaves) * rng.uniform(0.6, 1.1)
        self.string_brightness = 2**slowing * rng.lognormal(0, 0.12, count)
        self.beating = log_uniform(rng, 0.1, 0.9)
        self.hertz = np.geomspace(25, 11_025, 440)
        self.response = _pickup_response(rng, self.hertz) if electric else _body(rng, self.hertz)
        if self.family == "bass":
            self.cutoff, self.slope = log_uniform(rng, 150, 2500), rng.uniform(0.6, 1.6)
            self.treble_decay *= 3
        elif self.family == "ukulele":  # a body of half the size, and little sustain
            self.response = _body(rng, self.hertz / rng.uniform(2, 2.8))
            self.decay, self.cutoff = log_uniform(rng, 2.2, 5.5), log_uniform(rng, 700, 3500)
            self.pluck_point = rng.uniform(0.2, 0.42)
        self.pick_noise = log_uniform(rng, 0.03, 0.7)
        self.roughness = rng.uniform(0.15, 0.55)  # how far partials stray from the smooth spectrum
        self.scrape = log_uniform(rng, 0.003, 0.04)  # seconds
        self.string_trust = 1.0
        if not family and rng.random() < 0.05:  # the ideal string of synthesisers and tab players
            self.open_stiffness, self.string_trust = self.open_stiffness * 0.01, 0.1
            self.beating, self.response = 0.0, np.ones_like(self.hertz)
            self.pick_noise *= rng.integers(2)
        self.attacks = [self._attack() for _ in range(4)]

    def stiffness(self, string: int, midi: float, fret: int) -> float:
        """B doubles every six frets, and every six semitones that the string is slackened."""
        drop = self.made_for[string - 1] - (midi - fret)
        return float(self.open_stiffness[string - 1] * 2 ** ((fret + self.slackness * drop) / 6))

    def treble(self, string: int, hertz: np.ndarray) -> np.ndarray:
        """The gains that a pluck of this string starts with."""
        return (1 + (hertz / (self.cutoff * self.string_brightness[string - 1])) ** 2.5) ** -0.5

    def damping(self, string: int, hertz: np.ndarray) -> np.ndarray:
        """The nepers a second that are lost inside this string."""
        return self.string_damping[string - 1] * (hertz / 1000) ** 1.8

    def tone(self, midi: float, string: int, fret: int, length: int, force: float) -> np.ndarray:
        """A plucked note of about unit level. `force` is dB above the usual pluck."""
        rng = self.rng
        stiffness, shortening = self.stiffness(string, midi, fret), 2 ** (fret / 12)
        numbers = np.arange(1, _PARTIALS + 1)
        hertz = hertz_of(midi) * numbers * np.sqrt((1 + stiffness * numbers**2) / (1 + stiffness))
        numbers, hertz = numbers[hertz < _TOP_HERTZ], hertz[hertz < _TOP_HERTZ]

        point = self.pluck_point * shortening * rng.uniform(0.88, 1.12)
        gains = (np.abs(np.sin(np.pi * numbers * min(point, 0.55))) + 0.1) / numbers**self.slope
        if len(self.pickups):
            sensed = np.sin(np.pi * numbers[:, None] * self.pickups * shortening).mean(axis=1)
            gains *= np.abs(sensed) + 0.04
        gains *= self.treble(string, hertz / np.exp(force / 20 + rng.normal(0, 0.2)))
        gains /= np.linalg.norm(gains)
        gains *= np.interp(hertz, self.hertz, self.response) * rng.lognormal(
            0, self.roughness, len(hertz)
        )
        gains /= np.linalg.norm(gains) ** 0.7
        treble = self.treble_decay * hertz / 1000 + self.damping(string, hertz)
        decays = (self.decay * shortening**0.7 + treble) * rng.lognormal(0, 0.3, len(hertz))

        # The string swings in two planes, one slightly off pitch and quicker to die.
        low = slice(_BEATING_PARTIALS)
        count = len(hertz[low])
        hertz = np.append(hertz, hertz[low] + rng.normal(0, 0.4 + hertz[low] / 1500))
        gains = np.append(gains, gains[low] * self.beating * rng.uniform(0.3, 2, count))
        decays = np.append(decays, decays[low] * rng.uniform(0.7, 6, count))
        wave = _decaying_sines(hertz, gains, decays, rng.normal(0, 0.7, len(hertz)), length)

        rise = min(length, int(rng.uniform(10, 90)))
        wave[:rise] *= np.linspace(0, 1, rise, dtype=np.float32)
        attack = self.attacks[rng.integers(len(self.attacks))][:length]
        wave[: len(attack)] += attack * np.float32(self.pick_noise * rng.lognormal(0, 0.4))
        return wave

    def _attack(self) -> np.ndarray:
        """The pick's click, and on an acoustic the knock of the body."""
        rng, times = self.rng, np.arange(_ATTACK, dtype=np.float32) / SAMPLE_RATE
        click = coloured_noise(rng, _ATTACK, rng.uniform(-0.6, 0.1))
        click *= np.exp(-times / (self.scrape * rng.uniform(0.5, 1.2))) * min(
            1, (0.01 / self.scrape) ** 0.7
        )
        knock = coloured_noise(rng, _ATTACK, -1.0, low=70) * np.exp(-times / 0.02)
        return click + knock * (0.15 if len(self.pickups) else 0.7)


def _bronze(rng: Rng) -> tuple[float, float]:
    """The range of an acoustic's string friction. The higher one is an archtop's flatwounds."""
    return (0.7, 3.5) if rng.random() < 0.85 else (3.5, 12)


def _guitar_set(family: str, rng: Rng) -> tuple[tuple[float, ...], tuple[int, ...]]:
    """A blend of measured sets, with a seventh string."""
    measured = np.log(OPEN_STIFFNESS[family])
    blend = np.exp(rng.dirichlet(np.full(len(measured), 0.5)) @ measured)
    return (*blend, blend[-1] * _SEVENTH_STRING), _GUITAR_PITCHES


def _decaying_sines(
    hertz: np.ndarray, gains: np.ndarray, decays: np.ndarray, phases: np.ndarray, length: int
) -> np.ndarray:
    """exp(s (a + b)) = exp(s a) exp(s b), so all the partials sum in one matrix product."""

    def phasors(times: np.ndarray, phase: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        turns = np.outer(times, hertz)
        angles = (2 * np.pi * (turns - np.rint(turns)) + phase).astype(np.float32)
        envelope = np.exp(-np.minimum(np.outer(times, decays), 25).astype(np.float32))
        return envelope * np.sin(angles), envelope * np.cos(angles)

    coarse = np.hstack(phasors(np.arange(0, length, _BLOCK) / SAMPLE_RATE, phases))
    fine = np.hstack(phasors(np.arange(_BLOCK) / SAMPLE_RATE, 0.0)[::-1])
    return (coarse * np.tile(gains, 2).astype(np.float32) @ fine.T).ravel()[:length]


def _pickups(rng: Rng) -> np.ndarray:
    coils = pick_weighted(
        rng,
        {(0.065,): 2, (0.155,): 1, (0.25,): 2, (0.05, 0.08): 2, (0.22, 0.25): 2, (0.065, 0.2): 1},
    )
    return np.array(coils) * rng.uniform(0.92, 1.08)


def _pickup_response(rng: Rng, hertz: np.ndarray) -> np.ndarray:
    ratio, sharpness = hertz / log_uniform(rng, 1800, 6000), rng.uniform(0.7, 2.5)
    return random_curve(rng, len(hertz), 2, 10) / np.hypot(1 - ratio**2, ratio / sharpness)


def _body(rng: Rng, hertz: np.ndarray) -> np.ndarray:
    """Air and top resonances, little below them, and a dense field of modes above."""
    air = rng.uniform(88, 125)
    response = 1 / np.sqrt(1 + (air / hertz) ** rng.uniform(2, 8))
    for centre in (air, air * rng.uniform(1.8, 2.2), rng.uniform(360, 460)):
        response *= 1 + rng.uniform(0, 2) / (1 + (12 * np.log(hertz / centre)) ** 2)
    return 0.7 * response * random_curve(rng, len(hertz), rng.uniform(2, 7), 130)
