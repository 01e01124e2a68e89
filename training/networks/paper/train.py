"""SGD with momentum, a decaying rate and early stopping, as in the paper."""

import json
from pathlib import Path

import keras
import librosa
import numpy as np
from matplotlib.figure import Figure

from tabbot.inference.errors import TabbotError
from tabbot.inference.hearing.paper.slices import CLASSES, SLICE_SECONDS, STRING_OUTPUTS
from tabbot.inference.music.constants import HOP, SAMPLE_RATE
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.networks.paper.network import (
    BINS,
    LOWEST_NOTE,
    build_classifier,
    build_front_end,
    join,
)
from tabbot.training.networks.paper.slices import Piece, Slices, montefiore_slices, take_slices

WEIGHTS = "paper.weights.h5"
RECORD = "paper.json"
_BATCH = 32
_RATE = 0.01
_PATIENCE = 8
_MEL_BANDS = 128  # as librosa's beat tracker has


def train_paper(
    data: Path, run: Path, *, seed: int = 0, montefiore: bool = False, epochs: int = 80
) -> None:
    """Leaves the weights, a record of the run and the learning curves in the folder `run`."""
    keras.utils.set_random_seed(seed)
    recordings = [
        *take_slices(sorted(takes_of("guitarset", data), key=lambda take: take.rebuilt)),
        *(montefiore_slices(data) if montefiore else ()),
    ]
    if not recordings:
        raise TabbotError(f"There are no GuitarSet takes in {data}: run `tabbot-train fetch`.")
    front_end = build_front_end()
    fit, stop = (
        _examples(front_end, [slices.part(part, seed) for slices in recordings])
        for part in (Piece.FIT, Piece.STOP)
    )
    run.mkdir(parents=True, exist_ok=True)

    classifier = build_classifier()
    steps_an_epoch = max(len(fit[0]) // _BATCH, 1)
    rate = keras.optimizers.schedules.ExponentialDecay(_RATE, steps_an_epoch, decay_rate=0.96)
    classifier.compile(
        keras.optimizers.SGD(rate, momentum=0.9),
        loss=["sparse_categorical_crossentropy"] * len(STRING_OUTPUTS),
        metrics=[["accuracy"]] * len(STRING_OUTPUTS),
    )
    stopper = keras.callbacks.EarlyStopping(patience=_PATIENCE, restore_best_weights=True)
    history = classifier.fit(
        *fit, _BATCH, epochs, verbose=2, callbacks=[stopper], validation_data=stop
    ).history

    classifier.save_weights(run / WEIGHTS)
    record = {"seed": seed, "montefiore": montefiore, "slices": len(fit[0])}
    (run / RECORD).write_text(json.dumps({**record, "epochs": stopper.best_epoch + 1}))
    _draw_curves(history).savefig(run / "curves.png")


def export_paper(run: Path, output: Path) -> float:
    """Writes the ONNX file and returns its worst error against Keras."""
    from tabbot.training.networks.onnx_export import to_onnx

    if not (run / RECORD).exists():
        raise TabbotError(f"{run} holds no finished training run of the paper's model.")
    classifier = build_classifier()
    classifier.load_weights(run / WEIGHTS)
    mel_edges = librosa.mel_frequencies(_MEL_BANDS + 2, fmax=SAMPLE_RATE / 2)
    manifest = {
        "kind": "paper",
        "front_end": {
            "slice_on": "beats",
            "slice_seconds": SLICE_SECONDS,
            "sample_rate": SAMPLE_RATE,
            "hop": HOP,
            "lowest_note": LOWEST_NOTE,
            "bins": BINS,
            "mel_edges": mel_edges.tolist(),
        },
        "classes": {"frets": ["silent", *range(CLASSES - 1)]},
        "training": json.loads((run / RECORD).read_text()),
    }
    return to_onnx(join(build_front_end(), classifier), manifest, output)


def _examples(front_end: keras.Model, parts: list[Slices]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The spectra, and each string's labels, of the slices whose frets all have a class."""
    labels = np.concatenate([slices.labels for slices in parts])
    spectra = front_end.predict(np.concatenate([slices.audio for slices in parts]), verbose=0)
    known = ((labels >= 0) & (labels < CLASSES)).all(axis=1)
    return spectra[known], list(labels[known].T)


def _draw_curves(history: dict[str, list[float]]) -> Figure:
    figure = Figure((13, 6), layout="constrained")
    panels = figure.subplot_mosaic("123MM;456MM", sharey=True)
    for prefix, label in (("", "training"), ("val_", "held out")):
        strings = np.array([history[f"{prefix}{name}_accuracy"] for name in STRING_OUTPUTS])
        for key, curve in zip("123456M", [*strings, strings.mean(axis=0)], strict=True):
            panels[key].plot(np.arange(len(curve)) + 1, curve, label=label)
            panels[key].set(title="Mean" if key == "M" else f"String {key}", xlabel="epoch")
    panels["M"].legend(title="accuracy")
    panels["M"].tick_params(labelleft=True)
    return figure
