"""Guitar parts that a band can join: recorded takes, and the renderer's own pieces."""

import numpy as np
import soxr

from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.piece import Piece
from tabbot.training.synthesis.rendering import any_instrument, render
from tabbot.training.synthesis.rendering.filters import mix_in


def any_guitarist(
    corpus: Corpus, length: int, rng: Rng, *, recorded: float = 0.6
) -> tuple[Piece, np.ndarray]:
    """A piece and its dry sound, at concert pitch. `recorded` is the chance of a real take."""
    seconds = length / SAMPLE_RATE
    groups = [*corpus.groups.get(Kind.TAKE, []) * 2, *corpus.groups.get(Kind.REBUILT_TAKE, [])]
    takes = [group[0] for group in groups if group[0].entry.harmony]
    if takes and rng.random() < recorded:
        take, shift = pick(rng, takes), between(rng, -4, 4)
        speed = 2 ** (shift / 12)
        crop = np.zeros(round(length * speed) + 8, np.float32)
        start = rng.uniform(0, max(0, len(take.samples) - len(crop)) / SAMPLE_RATE)
        mix_in(crop, take.samples, -start)
        piece = corpus.pieces[take.entry.group].cropped(start, seconds, 1 / speed)
        piece.transpose(shift)
        return piece, soxr.resample(crop, speed * SAMPLE_RATE, SAMPLE_RATE, "LQ")[:length]
    annotated = [piece for piece in corpus.pieces.values() if piece.harmony and piece.beats]
    if annotated and rng.random() < 0.5:
        piece = pick(rng, annotated).cropped(rng.uniform(0, 4), seconds, log_uniform(rng, 0.9, 1.2))
    else:
        piece = compose(rng, seconds)
    return piece, render(piece, any_instrument("guitar", corpus, rng), seconds, rng, corpus=corpus)
