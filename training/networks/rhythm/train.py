"""Trains the beat network and exports it."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from tabbot.inference.music.song import Metre
from tabbot.training.datasets import mutopia
from tabbot.training.datasets.guitarset import read_annotation, take_names
from tabbot.training.networks.rhythm import splicing
from tabbot.training.networks.rhythm.clips import STROKES, make_clip
from tabbot.training.networks.rhythm.pieces import TimedNotes, annotated_piece, random_piece
from tabbot.training.networks.rhythm.scores import barred, performed
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted

# Never trained on, so that the decoder can be tuned on tunes that the network does not know.
TUNING_SHEETS = ("BN3-119-G", "Funk2-108-Eb", "Jazz1-130-D", "Rock3-148-C", "SS2-88-F")
BATCH = 24
# Making a clip takes about as long as learning from it, and composing a piece longer still.
NEW_CLIPS, KEPT_CLIPS = 8, 4000  # in each batch; and to draw the rest of it from
CLIPS_A_COMPOSITION, KEPT_COMPOSITIONS = 3, 6000
OTHER_METRES = (*[Metre(3, 4)] * 4, Metre(5, 4), Metre(7, 8))


def is_for_tuning(take: str) -> bool:
    return take.split("_")[1] in TUNING_SHEETS


def train_rhythm(
    data: Path, output: Path, *, steps: int, seed: int = 0, start_from: Path | None = None
) -> None:
    """Writes the ONNX file `output`, and Keras weights beside it. Needs the TensorFlow back end."""
    import keras

    from tabbot.training.networks.onnx_export import to_onnx
    from tabbot.training.networks.rhythm.network import build_network, loss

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
    model.compile(optimizer, loss, jit_compile=True)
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
    to_onnx(network, {"kind": "rhythm", "training": made_by}, output, probe_length=STROKES)


def batches(data: Path, rng: Rng) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    sources = _sources(data, rng)
    kept: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=KEPT_CLIPS)
    while True:
        new = [make_clip(pick_weighted(rng, sources)(), rng) for _ in range(NEW_CLIPS)]
        kept += new
        features, targets = zip(
            *new, *(pick(rng, kept) for _ in range(BATCH - NEW_CLIPS)), strict=True
        )
        yield np.concatenate(features), np.repeat(targets, 2, axis=0)


def _sources(data: Path, rng: Rng) -> dict[Callable[[], TimedNotes], float]:
    """Ways to draw a piece, each with its share of the clips."""
    names = [name for name in take_names(data, validation=False) if not is_for_tuning(name)]
    takes = [read_annotation(data, name) for name in names]
    comping = [annotated_piece(take) for take in takes if take.comping]
    solos = [annotated_piece(take) for take in takes if not take.comping]
    comped_lines, solo_lines = ([splicing.as_line(t) for t in one] for one in (comping, solos))
    straight, swung = (
        [line for line in comped_lines + solo_lines if splicing.keeps_to(line, n)] for n in (2, 3)
    )
    scores = [score for take in mutopia.takes(data) if (score := barred(take.annotation))]
    compositions: deque[TimedNotes] = deque(maxlen=KEPT_COMPOSITIONS)

    def composition() -> TimedNotes:
        if len(compositions) < 200 or rng.random() < 1 / CLIPS_A_COMPOSITION:
            compositions.append(random_piece(rng))
            return compositions[-1]
        return pick(rng, compositions)

    def in_odd_metre() -> TimedNotes:
        take = pick(rng, comped_lines if rng.random() < 0.7 else solo_lines)
        return splicing.in_other_metre(take, pick(rng, OTHER_METRES), rng)

    return {
        composition: 58,
        lambda: pick(rng, comping): 12,
        lambda: pick(rng, solos): 5,
        lambda: splicing.spliced_solo(solo_lines, rng): 19,
        lambda: splicing.repitched(pick(rng, solos), solo_lines, rng): 4,
        lambda: splicing.as_melody(pick(rng, comping), solo_lines, rng): 3,
        lambda: splicing.slow_shuffle(pick(rng, swung), rng): 4,
        in_odd_metre: 3,
        lambda: splicing.in_other_metre(pick(rng, straight), Metre(6, 8), rng): 2,
        lambda: performed(pick(rng, scores), rng): 4 if scores else 0,
    }
