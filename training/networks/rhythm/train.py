"""Trains the beat network and exports it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tabbot.training.datasets.guitarset import read_annotation, take_names
from tabbot.training.networks.rhythm.clips import make_clip
from tabbot.training.networks.rhythm.pieces import TimedNotes, annotated_piece, random_piece
from tabbot.training.synthesis.chance import Rng, pick

# Never trained on, so that the decoder can be tuned on tunes that the network does not know.
TUNING_SHEETS = ("BN3-119-G", "Funk2-108-Eb", "Jazz1-130-D", "Rock3-148-C", "SS2-88-F")
BATCH = 16
GENERATED_SHARE = 0.45
GENERATED_PIECES = 12_000
STEPS = 13_000


def is_for_tuning(take: str) -> bool:
    return take.split("_")[1] in TUNING_SHEETS


def train_rhythm(data: Path, output: Path, *, steps: int = STEPS, seed: int = 0) -> None:
    """Writes the ONNX file `output`. Needs the TensorFlow back end."""
    import keras

    from tabbot.training.networks.onnx_export import to_onnx
    from tabbot.training.networks.rhythm.network import build_network, cross_entropy

    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    names = [name for name in take_names(data, validation=False) if not is_for_tuning(name)]
    takes = [annotated_piece(read_annotation(data, name)) for name in names]
    generated = [random_piece(rng) for _ in range(min(GENERATED_PIECES, steps * BATCH))]

    network = build_network()
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps, warmup_target=4e-3, warmup_steps=steps // 50 + 1
    )
    optimizer = keras.optimizers.Muon(rate, weight_decay=0.1, momentum=0.9)
    network.compile(optimizer, cross_entropy, jit_compile=True)
    reports = min(steps, 20)
    network.fit(
        _batches(takes, generated, rng),
        epochs=reports,
        steps_per_epoch=steps // reports,
        shuffle=False,
        verbose=2,
    )
    made_by = {"steps": steps, "seed": seed, "takes": len(takes)}
    to_onnx(network, {"kind": "rhythm", "training": made_by}, output)


def _batches(
    takes: list[TimedNotes], generated: list[TimedNotes], rng: Rng
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    while True:
        pools = [generated if rng.random() < GENERATED_SHARE else takes for _ in range(BATCH)]
        features, targets = zip(*(make_clip(pick(rng, pool), rng) for pool in pools), strict=True)
        yield np.stack(features), np.stack(targets)
