"""Fits the weights by which onsets are judged again, on whole takes that are dry and amped."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from tabbot.inference.hearing.model import Model
from tabbot.inference.hearing.note_decoder import peaks
from tabbot.inference.hearing.note_grid import FAINTEST
from tabbot.inference.hearing.rescoring import CUES, cues_of
from tabbot.inference.hearing.windows import LEAD_IN
from tabbot.inference.music.constants import FRAME_RATE, SAMPLE_RATE
from tabbot.training.synthesis.bands.guitarists import any_guitarist
from tabbot.training.synthesis.chance import Rng
from tabbot.training.synthesis.corpus import Corpus
from tabbot.training.synthesis.rendering.effects import at_unit_level
from tabbot.training.synthesis.rendering.signal_chain import through_pedals, through_recorder

_SECONDS = 20
_AMPED_SHARE = 0.6
_TOLERANCE = 0.05  # seconds


def fit_rescoring(model: Model, corpus: Corpus, output: Path, takes: int) -> None:
    """Logistic regression from each onset's cues to whether a note was played there."""
    rng = np.random.default_rng(0)
    examples = [found for _ in range(takes) if (found := _examples(model, corpus, rng))]
    cues, offsets, played = map(np.concatenate, zip(*examples, strict=True))

    def loss(weights: np.ndarray) -> float:
        odds = cues @ weights + offsets
        return float(np.mean(np.logaddexp(0, odds) - played * odds))

    weights = minimize(loss, np.zeros(len(CUES))).x.round(2).tolist()
    output.write_text(json.dumps(dict(zip(CUES, weights, strict=True)), indent=1) + "\n")


def _examples(model: Model, corpus: Corpus, rng: Rng) -> tuple[np.ndarray, ...] | None:
    piece, sound = any_guitarist(corpus, _SECONDS * SAMPLE_RATE, rng, recorded=0.25)
    sound = at_unit_level(through_pedals(sound, rng, corpus, _AMPED_SHARE))
    sound = through_recorder(sound, rng, corpus)
    logits = model.activations(sound).notes.onset
    frames, pitches, exact = peaks(logits, FAINTEST)
    if len(frames) < 2:
        return None
    onset, midi = np.reshape([(n.onset, n.midi) for n in piece.notes if not n.dead], (-1, 2)).T
    in_time = np.abs((exact[:, None] - LEAD_IN) / FRAME_RATE - onset) <= _TOLERANCE
    odds = logits[frames, pitches]
    fits = in_time & (pitches[:, None] + model.classes.pitches.start == midi)
    played = np.zeros(len(odds), bool)  # each note claims the surest onset that fits it
    played[np.where(fits, odds[:, None], -np.inf).argmax(axis=0)[fits.any(axis=0)]] = True
    return *cues_of(frames, pitches, odds), played
