"""Renders the bundled example with the string model: four strummed bars and a closing lick."""

from pathlib import Path

import numpy as np
import soundfile

from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING
from tabbot.training.synthesis.composing.song import Song
from tabbot.training.synthesis.rendering import render
from tabbot.training.synthesis.rendering.modelled import ModelledGuitar

_EIGHTH = 0.3  # seconds, for 100 bpm
_LEAD_IN = 0.3
_G, _EM = (3, 2, 0, 0, 0, 3), (0, 2, 2, 0, 0, 0)
_C, _D = (None, 3, 2, 0, 1, 0), (None, None, 0, 2, 3, 2)
_PATTERN = (0, 2, 3, 5, 6, 7)  # D DU UDU, in eighths
_LICK = ((6, 3), (5, 0), (5, 2), (4, 0), (4, 2), (4, 0), (3, 0), (3, 2))  # string, fret


def write_example(path: Path) -> None:
    rng = np.random.default_rng(0)
    seconds = _LEAD_IN + 48 * _EIGHTH
    song = Song(rng, seconds, STANDARD_TUNING)
    song.unevenness = 1.0

    def time(bar: int, eighth: int) -> float:
        return _LEAD_IN + (8 * bar + eighth) * _EIGHTH

    for bar, frets in enumerate((_G, _EM, _C, _D)):
        for eighth in _PATTERN:
            up = eighth % 2 == 1
            song.strum(time(bar, eighth), time(bar, 8) - 0.03, frets, 0.008, up=up, level=-3 * up)
    for eighth, (string, fret) in enumerate(_LICK):
        song.pluck(time(4, eighth), time(4, eighth + 1), string, fret, level=5)
    song.strum(time(5, 0), seconds - 0.1, _G, 0.015)
    song.piece.settle()
    audio = render(song.piece, ModelledGuitar(rng, "steel"), seconds, rng)
    soundfile.write(path, 0.8 * audio / np.abs(audio).max(), SAMPLE_RATE)
