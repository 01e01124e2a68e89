"""Fits how far the stiffness comb can be believed, on takes and rendered guitars, dry and amped."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from tabbot.inference.hearing.stiffness import CUES, measure, trust_in
from tabbot.inference.music.constants import SAMPLE_RATE, STANDARD_TUNING, STRINGS
from tabbot.inference.music.performance import Note
from tabbot.training.synthesis.chance import Rng, pick
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import any_instrument, effects, render

_CLIPS, _SECONDS = 400, 8
_REAL_SHARE, _AMPED_SHARE = 0.45, 0.45
_HIGHEST_FRET = 20
_SHRINK = 1e-4


def fit_stiffness_trust(corpus: Corpus, output: Path) -> None:
    """Maximises the likelihood of each note's string among those that could play it."""
    rng = np.random.default_rng(0)
    rows = [row for _ in range(_CLIPS) for row in _examples(*_clip(corpus, rng))]
    cues, fits, playable, truth, shares = map(np.array, zip(*rows, strict=True))

    def loss(weights: np.ndarray) -> float:
        scores = trust_in(cues, weights)[:, None] * np.log(fits) + np.log(playable + 1e-6)
        chosen = log_softmax(scores, axis=1)[np.arange(len(truth)), truth]
        return float(_SHRINK * weights @ weights - np.average(chosen, weights=shares))

    weights = minimize(loss, np.zeros(len(CUES))).x.round(2).tolist()
    output.write_text(json.dumps(dict(zip(CUES, weights, strict=True)), indent=1) + "\n")


def _clip(corpus: Corpus, rng: Rng) -> tuple[Piece, np.ndarray]:
    take = corpus.sound(Kind.TAKE, rng)
    if take and take.entry.string_trust == 1 and rng.random() < _REAL_SHARE:
        start = int(rng.uniform(0, max(len(take.samples) / SAMPLE_RATE - _SECONDS, 0)))
        piece = corpus.pieces[take.entry.group].cropped(start, _SECONDS)
        audio = take.samples[start * SAMPLE_RATE :][: _SECONDS * SAMPLE_RATE]
    else:
        style = pick(rng, ("lick", "lick", "riff", "fingerpicking", "strumming"))
        piece = compose(rng, _SECONDS, style=style, tuning=STANDARD_TUNING)
        audio = render(piece, any_instrument("guitar", corpus, rng), _SECONDS, rng, corpus=corpus)
    if rng.random() < _AMPED_SHARE:
        audio = effects.real_amplifier(audio, rng, corpus)
    hiss = effects.hiss(rng, len(audio)) * 10 ** rng.uniform(-4, -2)
    return piece, effects.at_unit_level(audio) + hiss


def _examples(
    piece: Piece, audio: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, int, float]]:
    played = [n for n in piece.notes if 0 <= n.onset < _SECONDS - 0.3 and not (n.dead or n.bend)]
    frets = np.array([n.midi for n in played])[:, None] - piece.tuning[::-1]
    playable = (frets >= 0) & (frets <= _HIGHEST_FRET)
    # As a network that is right about half of the time would say
    evidence = 0.3 * np.eye(STRINGS)[[n.string - 1 for n in played]] + 0.2 * playable
    notes = [
        Note(n.onset, n.offset, n.midi, 1.0, tuple(row), n.marks)
        for n, row in zip(played, evidence, strict=True)
    ]
    if found := measure(notes, audio, SAMPLE_RATE):
        for pool, cues, fit in zip(found.pools, found.cues, found.fits, strict=True):
            first = pool[0]
            yield cues, fit, playable[first], played[first].string - 1, len(found.pools) ** -0.5
