"""What a guitar sounds besides its notes, which an amp brings up and a tab must leave out."""

import numpy as np

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.piece import Piece, PlayedNote
from tabbot.training.synthesis.rendering.filters import fade_out, gain_of, mix_in
from tabbot.training.synthesis.rendering.sampled import Guitar

_MOST_STRAYS = 12
_UNPICKED = int(0.06 * SAMPLE_RATE)  # a stray string has no pick's attack,
_BRUSHED = -23  # unless it is so many dB down that nobody would mean it


def add_strays(track: np.ndarray, piece: Piece, guitar: Guitar, rng: Rng, corpus: Corpus) -> None:
    if not piece.notes:
        return
    expected = min(len(piece.notes) * pick(rng, (0.05, 0.15, 0.3)) + 0.7, _MOST_STRAYS)
    for _ in range(rng.poisson(expected)):
        note, kind = pick(rng, piece.notes), rng.random()
        if kind < 0.2 and (squeak := corpus.sound(Kind.HANDLING, rng)):
            mix_in(track, squeak.samples, note.offset, gain_of(rng.uniform(-25, -4)))
        elif kind < 0.35:
            time = pick(rng, (note.onset, note.offset - rng.uniform(0, 0.1)))
            mix_in(track, _knock(rng), time, gain_of(note.level + rng.uniform(-28, -6)))
        else:
            string, fret, time, seconds = _disturbed(note, piece, rng)
            level = note.level + rng.triangular(-36, -22, -14)
            _ring(track, piece, guitar, rng, string, fret, time, seconds, level)
    if rng.random() < 0.25:  # open strings that were ringing already, or never stop
        for string in rng.choice(len(piece.tuning), between(rng, 1, 2), replace=False).tolist():
            time, level = piece.notes[0].onset - rng.uniform(0.3, 3), rng.uniform(-42, -20)
            _ring(track, piece, guitar, rng, string + 1, 0, time, rng.uniform(1, 5), level)


def _disturbed(note: PlayedNote, piece: Piece, rng: Rng) -> tuple[int, int, float, float]:
    """The string, fret, time and length of a sound that playing the note sets off."""
    kind, strings = rng.random(), len(piece.tuning)
    neighbour = min(max(note.string + pick(rng, (-2, -1, -1, 1, 1, 2)), 1), strings)
    if kind < 0.4:  # the finger leaves
        return note.string, 0, note.offset + rng.uniform(-0.01, 0.04), log_uniform(rng, 0.07, 1)
    if kind < 0.6:  # another lands early
        seconds = rng.uniform(0.06, 0.2)
        fret = max(piece.fret(note) + between(rng, -2, 3), 0)
        return neighbour, fret, note.onset - seconds, seconds
    if kind < 0.8:  # the pick brushes the next string
        return neighbour, 0, note.onset + rng.uniform(-0.02, 0.03), log_uniform(rng, 0.07, 0.4)
    return between(rng, 1, strings), 0, note.offset + rng.uniform(-0.3, 0.5), rng.uniform(0.2, 1.5)


def _ring(
    track: np.ndarray,
    piece: Piece,
    guitar: Guitar,
    rng: Rng,
    string: int,
    fret: int,
    time: float,
    seconds: float,
    level: float,
) -> None:
    """A string sounds unpicked, until a note needs it."""
    needed = [n.onset for n in piece.notes if n.string == string and n.offset > time + 0.02]
    length = int(min(seconds, min(needed, default=np.inf) - time) * SAMPLE_RATE)
    if length > 1024:
        midi = piece.tuning[-string] + fret
        skip = _UNPICKED if level > _BRUSHED or rng.random() < 0.4 else 0
        wave = guitar.tone(midi, string, fret, length + skip, -12)[skip:]
        fade_out(fade_out(wave, 0.03)[::-1], log_uniform(rng, 0.004, 0.05))
        mix_in(track, wave, time, gain_of(level))


def _knock(rng: Rng) -> np.ndarray:
    """The air in an acoustic's body rings at about a low note's pitch."""
    times = np.arange(SAMPLE_RATE // 2, dtype=np.float32) / SAMPLE_RATE
    air, seconds = rng.uniform(85, 125), log_uniform(rng, 0.03, 0.12)
    modes = np.sin(2 * np.pi * air * times) + rng.uniform(0, 0.7) * np.sin(
        2 * np.pi * air * rng.uniform(1.7, 2.3) * times
    )
    return (modes * np.exp(-times / seconds)).astype(np.float32)
