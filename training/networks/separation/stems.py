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
from tabbot.training.synthesis.chance import Rng, log_uniform, pick
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import accompaniment, any_instrument, effects, render
from tabbot.training.synthesis.rendering.filters import filtered, mix_in

SECONDS = 6
ROLES = tuple(Role)
_SAMPLES = SECONDS * SAMPLE_RATE
_ROOMY = {Role.GUITAR: 0.5, Role.BASS: 0.1, Role.DRUMS: 0.6, Role.KEYS: 0.5, Role.VOICE: 0.6}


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
    band, riff = Band(orchestra, sheet, _SAMPLES, rng.normal(0, 12), rng, 0.75), None
    if (draw := rng.random()) < 0.38:
        piece, sound = any_guitarist(corpus, _SAMPLES, rng)
        band = replace(band, sheet=lead_sheet_of(piece) or sheet, cents=0)
        guitar = band.amplified(sound) if rng.random() < 0.55 else sound
    elif draw < 0.62:
        piece = compose(rng, SECONDS, style=pick(rng, ("riff", "riff", "tremolo", "strumming")))
        band = replace(band, sheet=lead_sheet_of(piece) or sheet, cents=0)
        guitar = _wall_of_guitars(band, piece)
    elif draw < 0.74:
        band = replace(band, sheet=sheet.in_power_chords())
        riff = players.riff(sheet, rng) if rng.random() < 0.4 else None
        guitar = band.guitar(riff=riff).samples
    else:
        guitar = band.guitar().samples
    if rng.random() < 0.2:
        second = band.guitar(riff=riff) if rng.random() < 0.5 else band.lead_guitar()
        guitar = effects.at_unit_level(guitar) + effects.at_unit_level(second.samples) * 0.8
    loop = accompaniment.drum_loop(sheet.as_piece(), _SAMPLES, rng, corpus)
    drums = Stem(Role.DRUMS, loop) if rng.random() < 0.12 else band.drums()
    voice = band.singer()
    if rng.random() < 0.15:  # rock singers are often overdriven, and still no guitar
        voice = replace(voice, samples=effects.amplifier(voice.samples, rng, rng.uniform(0.5, 3)))
    keys = pick(rng, (band.keys, band.keys, band.keys, band.soloist))()
    return [Stem(Role.GUITAR, guitar), band.bass(riff), drums, keys, voice]


def _wall_of_guitars(band: Band, piece: Piece) -> np.ndarray:
    """High gain, and often tracked twice, which leaves little of a string's steadiness."""
    rng, wall = band.rng, np.zeros(_SAMPLES, np.float32)
    for _ in range(pick(rng, (1, 2, 2))):
        guitar = any_instrument("guitar", band.orchestra.corpus, rng)
        dry = render(piece, guitar, SECONDS, rng, cents=rng.normal(0, 8))
        driven = band.amplified(effects.amplifier(dry, rng, log_uniform(rng, 2, 40)))
        mix_in(wall, effects.at_unit_level(driven), rng.normal(0, 0.012))
    return wall
