"""Sounds and voices kept out of training, which should give no notes."""

from pathlib import Path

import numpy as np

from tabbot.inference.hearing.model import Model
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.training.evaluation.takes import fingered_notes
from tabbot.training.networks.multitask.clips import NO_NOTES
from tabbot.training.synthesis.chance import pick
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.corpus import Corpus

_CLIPS_EACH = 40
_SECONDS = 8
_STYLES = ("strumming", "fingerpicking", "lick")


def report(data: Path, model: Model, corpus: Corpus) -> dict[str, float]:
    rng, figures = np.random.default_rng(0), {}
    for player in NO_NOTES:
        pieces = (compose(rng, _SECONDS, style=pick(rng, _STYLES)) for _ in range(_CLIPS_EACH))
        clips = (player(piece, _SECONDS * SAMPLE_RATE, rng, corpus) for piece in pieces)
        refused = [not fingered_notes(model, clip) for clip in clips]
        figures[f"{player.__name__.replace('_', ' ')}: no notes"] = float(np.mean(refused))
    return {**figures, "all: no notes": float(np.mean(list(figures.values())))}
