"""The paper's measure: how often a string's fret, or its silence, is right in a 0.2 s slice."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tabbot.inference.hearing.model import Model, load_model
from tabbot.inference.hearing.paper.slices import SILENT, classify
from tabbot.inference.pipeline import model_path
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.evaluation.metrics import NoteScores
from tabbot.training.evaluation.takes import fingered_notes
from tabbot.training.networks.paper.slices import (
    Piece,
    Slices,
    label_slices,
    montefiore_slices,
    take_slices,
)


def report(data: Path, model: Model) -> dict[str, float]:
    """Scores `model` beside the bundled model of the other kind."""
    paper = model if model.manifest.kind == "paper" else load_model(model_path("paper"))
    default = load_model() if model is paper else model
    seed = paper.manifest.training["seed"]

    def held_out(recordings: Iterable[Slices]) -> list[Slices]:
        return [slices.part(Piece.TEST, seed) for slices in recordings]

    # Rebuilt takes are trained on but never scored.
    split = held_out(take_slices(t for t in takes_of("guitarset", data) if not t.rebuilt))
    figures = _slice_figures("random split", paper, split)
    if paper.manifest.training["montefiore"]:
        split += held_out(montefiore_slices(data))
        figures |= _slice_figures("random split with Montefiore", paper, split)
    unseen = list(take_slices(takes_of("validation", data)))
    return {
        **figures,
        **_slice_figures("validation", paper, unseen),
        **_served_figures("validation, paper's model on beats", paper, data, unseen),
        **_served_figures("validation, default model", default, data, unseen),
    }


def _slice_figures(title: str, paper: Model, recordings: list[Slices]) -> dict[str, float]:
    truth = np.concatenate([slices.labels for slices in recordings])
    answers = classify(paper.session, np.concatenate([slices.audio for slices in recordings]))
    return {
        **_accuracy(f"{title}, paper's model on each slice", answers.argmax(axis=-1) == truth),
        **_accuracy(f"{title}, always silent", truth == SILENT),
    }


def _served_figures(title: str, model: Model, data: Path, takes: list[Slices]) -> dict[str, float]:
    """The same measure on the notes that a player is given."""
    truth = {slices.name: slices.labels for slices in takes}
    scores, right = NoteScores(), []
    for take in takes_of("validation", data):
        notes, labels = fingered_notes(model, take.samples()), truth[take.name]
        scores.add(take.annotation.notes, notes)
        right.append(label_slices(notes, len(labels)) == labels)
    return {**_accuracy(title, np.concatenate(right)), f"{title}: onset F1": scores.onsets.f1}


def _accuracy(title: str, right: np.ndarray) -> dict[str, float]:
    strings = {f"{title}: string {n}": share for n, share in enumerate(right.mean(0).tolist(), 1)}
    return {f"{title}: mean": float(right.mean()), **strings}
