"""Renders short songs once, as stems that training remixes."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.signal import iirpeak, lfilter

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.bands import Band, Role, Stem, players
from tabbot.training.synthesis.bands.guitarists import any_guitarist
from tabbot.training.synthesis.bands.instruments import Orchestra
from tabbot.training.synthesis.bands.lead_sheet import lead_sheet_of, write_lead_sheet
from tabbot.training.synthesis.bands.mixing import any_room
from tabbot.training.synthesis.chance import Rng, log_uniform, pick, pick_weighted
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.composing.bass import bass_line, doubling
from tabbot.training.synthesis.corpus import Kind
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import accompaniment, any_instrument, effects, render
from tabbot.training.synthesis.rendering.filters import filtered, gain_of, mix_in
from tabbot.training.synthesis.rendering.sampled import excerpt

SECONDS = 6
ROLES = tuple(Role)
_SAMPLES = SECONDS * SAMPLE_RATE
_SOUNDS, _BASS_NOTES = "stems.npy", "bass_notes.npy"
_ROOMY = {Role.GUITAR: 0.5, Role.BASS: 0.1, Role.DRUMS: 0.6, Role.KEYS: 0.5, Role.VOICE: 0.6}
_BURIED = 0.1  # of the guitars lie far under the band
# How often each plays, and its mean level in dB
_PRESENCE = {
    Role.GUITAR: (0.95, -1),
    Role.BASS: (0.88, -1),
    Role.DRUMS: (0.88, 1),
    Role.KEYS: (0.14, -4),
    Role.VOICE: (0.65, 1),
}
# What most resembles a bass: a kick drum that booms, and the low strings of a guitar close to its
# cabinet. The lowest and highest hertz of each, and the highest Q.
_RESONANCES = {Role.DRUMS: (35, 75, 14), Role.GUITAR: (85, 220, 2)}
_RESONANT_SHARE = 0.4

# The band as it follows a guitarist, the guitar, and the bass if the guitarist decides it
_Lead = tuple[Band, np.ndarray, Stem | None]


@dataclass(frozen=True, slots=True)
class Stems:
    sounds: np.ndarray  # (songs, len(ROLES), samples), each at unit level
    bass_notes: np.ndarray  # a row each: song, onset, offset and MIDI pitch

    def excerpt(self, length: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
        """The guitar, the bass and the rest at a fresh balance, mostly from one song.

        Also the rows of `bass_notes` that are played, without the song and timed from the start.
        """
        song, start = rng.integers(len(self.sounds)), rng.integers(_SAMPLES - length)
        sounds, bass = np.zeros((3, length), np.float32), -1
        sparse = rng.random() < 0.15  # as in an introduction, or at the sides of a stereo mix
        for row, role in enumerate(ROLES):
            chance, level = _PRESENCE[role]
            if rng.random() < (chance / 3 if sparse and role is not Role.GUITAR else chance):
                own = role is not Role.VOICE and rng.random() < 0.85
                source = song if own else rng.integers(len(self.sounds))
                bass = int(source) if role is Role.BASS else bass
                if role is Role.GUITAR and rng.random() < _BURIED:
                    level -= 10
                stem = self.sounds[source, row, start : start + length].astype(np.float32)
                if role in _RESONANCES and rng.random() < _RESONANT_SHARE:
                    stem = _resonant(stem, *_RESONANCES[role], rng)
                sounds[min(row, 2)] += stem * np.float32(gain_of(rng.normal(level, 3.5)))
        first, last = np.searchsorted(self.bass_notes[:, 0], [bass, bass + 1])
        seconds = start / SAMPLE_RATE
        return sounds, self.bass_notes[first:last, 1:] - (seconds, seconds, 0)


def _resonant(sound: np.ndarray, lowest: int, highest: int, sharpest: int, rng: Rng) -> np.ndarray:
    """With a peak between two frequencies, at the same level."""
    peak = iirpeak(log_uniform(rng, lowest, highest), rng.uniform(1, sharpest), SAMPLE_RATE)
    rung = sound + log_uniform(rng, 1, 8) * lfilter(*peak, sound)
    return (rung * (sound.std() / (rung.std() + 1e-9))).astype(np.float32)


def has_stems(folder: Path) -> bool:
    return (folder / _BASS_NOTES).exists()


def load_stems(folder: Path) -> Stems:
    return Stems(np.load(folder / _SOUNDS, mmap_mode="r"), np.load(folder / _BASS_NOTES))


def render_stems(orchestra: Orchestra, folder: Path, hours: float, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shape = (max(1, round(hours * 3600 / SECONDS)), len(ROLES), _SAMPLES)
    songs, notes = np.lib.format.open_memmap(folder / _SOUNDS, "w+", np.float16, shape), []
    for number in range(len(songs)):
        rng = np.random.default_rng([seed, number])
        for row, stem in enumerate(_song(orchestra, rng)):
            sound = effects.gain_control(stem.samples, rng) if rng.random() < 0.3 else stem.samples
            room = any_room(orchestra.corpus, rng) if rng.random() < _ROOMY[stem.role] else None
            sound = sound if room is None else filtered(sound, impulses=(room,))
            songs[number, row] = np.clip(effects.at_unit_level(sound), -100, 100)
            notes += [(number, note.onset, note.offset, note.midi) for note in stem.notes]
    songs.flush()
    np.save(folder / _BASS_NOTES, np.array(notes))  # last, since it marks the folder as whole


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
    band = replace(band, sheet=lead_sheet_of(piece) or band.sheet, cents=0)
    line = pick(band.rng, (bass_line, bass_line, bass_line, doubling))(piece, band.rng)
    return band, guitar, band.bassist(line) if line.notes and band.rng.random() < 0.55 else None


_GUITARISTS = {
    _comping: 27, _recorded: 15, _soloing: 16, _wall_of_guitars: 13, _power_chords: 8,
    _strumming: 10, _chopping: 11,
}  # fmt: skip
