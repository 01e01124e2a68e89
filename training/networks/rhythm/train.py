"""Trains the beat network and exports it."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from tabbot.inference.music.song import Metre
from tabbot.training.datasets import mutopia
from tabbot.training.datasets.guitarset import read_annotation, take_names
from tabbot.training.networks.rhythm.clips import make_clip
from tabbot.training.networks.rhythm.pieces import TimedNotes, annotated_piece, random_piece
from tabbot.training.networks.rhythm.scores import barred, performed
from tabbot.training.networks.rhythm.splicing import as_line, in_other_metre, spliced_solo
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted

# Never trained on, so that the decoder can be tuned on tunes that the network does not know.
TUNING_SHEETS = ("BN3-119-G", "Funk2-108-Eb", "Jazz1-130-D", "Rock3-148-C", "SS2-88-F")
BATCH = 16
CLIPS_A_COMPOSITION = 6  # since composing takes longer than cutting a clip
OTHER_METRES = (*[Metre(3, 4)] * 3, Metre(5, 4), Metre(7, 8))


def is_for_tuning(take: str) -> bool:
    return take.split("_")[1] in TUNING_SHEETS


def train_rhythm(
    data: Path, output: Path, *, steps: int, seed: int = 0, start_from: Path | None = None
) -> None:
    """Writes the ONNX file `output`, and Keras weights beside it. Needs the TensorFlow back end."""
    import keras

    from tabbot.training.networks.onnx_export import to_onnx
    from tabbot.training.networks.rhythm.network import build_network, cross_entropy

    keras.utils.set_random_seed(seed)
    network = build_network()
    if start_from:
        network.load_weights(start_from)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps, warmup_target=3e-3 if start_from else 4e-3, warmup_steps=steps // 50 + 1
    )
    # The network itself stays uncompiled, so that its weights file holds no optimiser.
    model = keras.Model(network.input, network.output)
    optimizer = keras.optimizers.Muon(rate, weight_decay=0.1, momentum=0.9)
    model.compile(optimizer, cross_entropy, jit_compile=True)
    weights, reports = output.with_suffix(".weights.h5"), min(steps, 20)
    model.fit(
        batches(data, np.random.default_rng(seed)),
        epochs=reports,
        steps_per_epoch=steps // reports,
        callbacks=[
            keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: network.save_weights(weights))
        ],
        shuffle=False,
        verbose=2,
    )
    made_by = {"steps": steps, "seed": seed, "resumed": start_from is not None}
    to_onnx(network, {"kind": "rhythm", "training": made_by}, output)


def batches(data: Path, rng: Rng) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    sources = _sources(data, rng)
    while True:
        clips = (make_clip(pick_weighted(rng, sources)(), rng) for _ in range(BATCH))
        features, targets = zip(*clips, strict=True)
        yield np.stack(features), np.stack(targets)


def _sources(data: Path, rng: Rng) -> dict[Callable[[], TimedNotes], float]:
    """Ways to draw a piece, each with its share of the clips."""
    names = [name for name in take_names(data, validation=False) if not is_for_tuning(name)]
    takes = [read_annotation(data, name) for name in names]
    comping = [annotated_piece(take) for take in takes if take.comping]
    solos = [annotated_piece(take) for take in takes if not take.comping]
    comped_lines, solo_lines = list(map(as_line, comping)), list(map(as_line, solos))
    scores = [score for take in mutopia.takes(data) if (score := barred(take.annotation))]
    compositions: list[TimedNotes] = []

    def composition() -> TimedNotes:
        if len(compositions) < 200 or rng.random() < 1 / CLIPS_A_COMPOSITION:
            compositions.append(random_piece(rng))
            return compositions[-1]
        return pick(rng, compositions)

    return {
        composition: 50,
        lambda: pick(rng, comping): 15,
        lambda: in_other_metre(pick(rng, comped_lines), pick(rng, OTHER_METRES), rng): 2,
        lambda: pick(rng, solos): 14,
        lambda: spliced_solo(solo_lines, rng): 14,
        lambda: performed(pick(rng, scores), rng): 4 if scores else 0,
    }
