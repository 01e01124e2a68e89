"""Renders short songs once, as stems that training remixes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.bands import Band, Role, Stem, players
from tabbot.training.synthesis.bands.guitarists import any_guitarist
from tabbot.training.synthesis.bands.instruments import Orchestra
from tabbot.training.synthesis.bands.lead_sheet import lead_sheet_of, write_lead_sheet
from tabbot.training.synthesis.bands.mixing import any_room
from tabbot.training.synthesis.chance import Rng, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.corpus import Kind
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import accompaniment, any_instrument, effects, render
from tabbot.training.synthesis.rendering.filters import filtered, mix_in
from tabbot.training.synthesis.rendering.sampled import excerpt

SECONDS = 6
ROLES = tuple(Role)
_SAMPLES = SECONDS * SAMPLE_RATE
_ROOMY = {Role.GUITAR: 0.5, Role.BASS: 0.1, Role.DRUMS: 0.6, Role.KEYS: 0.5, Role.VOICE: 0.6}

# The band as it follows a guitarist, the guitar, and the bass if the guitarist decides it
_Lead = tuple[Band, np.ndarray, Stem | None]


def render_stems(orchestra: Orchestra, path: Path, hours: float, seed: int) -> None:
    """Writes (songs, len(ROLES), samples), each stem at unit level."""
    path.parent.mkdir(parents=True, exist_ok=True)
    shape = (max(1, round(hours * 3600 / SECONDS)), len(ROLES), _SAMPLES)
    songs = np.lib.format.open_memmap(path.with_suffix(".part"), "w+", np.float16, shape)
    for number in range(len(songs)):
        rng = np.random.default_rng([seed, number])
        for row, stem in enumerate(_song(orchestra, rng)):
            sound = effects.gain_control(stem.samples, rng) if rng.random() < 0.3 else stem.samples
            room = any_room(orchestra.corpus, rng) if rng.random() < _ROOMY[stem.role] else None
            sound = sound if room is None else filtered(sound, impulses=(room,))
            songs[number, row] = np.clip(effects.at_unit_level(sound), -100, 100)
    songs.flush()
    path.with_suffix(".part").replace(path)


def _song(orchestra: Orchestra, rng: Rng) -> list[Stem]:
    """In the order of ROLES."""
    corpus, sheet = orchestra.corpus, write_lead_sheet(rng, SECONDS)
    band, guitar, bass = pick_weighted(rng, _GUITARISTS)(
        Band(orchestra, sheet, _SAMPLES, rng.normal(0, 12), rng, 0.6)
    )
    if rng.random() < 0.12:
        second = band.guitar() if rng.random() < 0.5 else band.lead_guitar()
        guitar = effects.at_unit_level(guitar) + effects.at_unit_level(second.samples) * 0.8
    if rng.random() < 0.15:
        guitar = pick(rng, (effects.chorus, effects.delay))(guitar, rng)
    loop = accompaniment.drum_loop(sheet.as_piece(), _SAMPLES, rng, corpus)
    drums = Stem(Role.DRUMS, loop) if rng.random() < 0.12 else band.drums()
    voice = band.singer()
    if rng.random() < 0.06:  # rock singers are often overdriven, and still no guitar
        voice = replace(voice, samples=effects.amplifier(voice.samples, rng, rng.uniform(0.5, 2)))
    return [Stem(Role.GUITAR, guitar), bass or band.bass(), drums, band.keys(), voice]


def _comping(band: Band) -> _Lead:
    piece, sound = any_guitarist(band.orchestra.corpus, _SAMPLES, band.rng)
    return _joined(band, piece, band.amplified(sound) if band.rng.random() < 0.65 else sound)


def _recorded(band: Band) -> _Lead:
    """Nobody has labelled it, so the band plays in another key."""
    playing = band.orchestra.corpus.sound(Kind.PLAYING, band.rng)
    if playing is None:
        return _comping(band)
    sound = excerpt(playing, _SAMPLES, band.rng)
    return band, band.amplified(sound) if band.rng.random() < 0.55 else sound, None


def _soloing(band: Band) -> _Lead:
    """Bends and vibrato through a driven amp, which are the most like a singer."""
    rng, corpus = band.rng, band.orchestra.corpus
    piece = compose(rng, SECONDS, style=pick(rng, ("lick", "lick", "bends", "bends", "legato_run")))
    dry = render(piece, any_instrument("guitar", corpus, rng), SECONDS, rng, corpus=corpus)
    boosted = effects.amplifier(dry, rng, log_uniform(rng, 2, 30)) if rng.random() < 0.5 else dry
    return _joined(band, piece, band.amplified(boosted))


def _wall_of_guitars(band: Band) -> _Lead:
    """High gain, and often tracked twice, which leaves little of a string's steadiness."""
    rng, wall = band.rng, np.zeros(_SAMPLES, np.float32)
    piece = compose(rng, SECONDS, style=pick(rng, ("riff", "riff", "tremolo", "strumming")))
    for _ in range(pick(rng, (1, 1, 2))):
        guitar = any_instrument("guitar", band.orchestra.corpus, rng)
        dry = render(piece, guitar, SECONDS, rng, cents=rng.normal(0, 8))
        driven = band.amplified(effects.amplifier(dry, rng, log_uniform(rng, 2, 40)))
        mix_in(wall, effects.at_unit_level(driven), rng.normal(0, 0.012))
    return _joined(band, piece, wall)


def _power_chords(band: Band) -> _Lead:
    band = replace(band, sheet=band.sheet.in_power_chords())
    riff = players.riff(band.sheet, band.rng) if band.rng.random() < 0.4 else None
    return band, band.guitar(riff=riff).samples, band.bass(riff)


def _strumming(band: Band) -> _Lead:
    return band, band.guitar().samples, None


def _chopping(band: Band) -> _Lead:
    return band, band.chopping_guitar().samples, None


def _joined(band: Band, piece: Piece, guitar: np.ndarray) -> _Lead:
    """The band follows the guitarist's piece."""
    rng, bass = band.rng, None
    if rng.random() < 0.5 and piece.harmony:
        line = accompaniment.bass(piece, _SAMPLES, rng, band.orchestra.corpus)
        bass = Stem(Role.BASS, line) if line.any() else None
    return replace(band, sheet=lead_sheet_of(piece) or band.sheet, cents=0), guitar, bass


_GUITARISTS = {
    _comping: 27, _recorded: 15, _soloing: 16, _wall_of_guitars: 13, _power_chords: 8,
    _strumming: 10, _chopping: 11,
}  # fmt: skip
