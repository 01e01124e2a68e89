"""Trains the separation network on remixed stems, and writes its ONNX file."""

from dataclasses import asdict
from pathlib import Path

import keras
from keras import KerasTensor as Tensor
from keras import ops

from tabbot.inference.music.constants import FRAME_RATE, HOP, SAMPLE_RATE
from tabbot.models import SEPARATION_MODEL
from tabbot.training.networks.fitting import begin, fit
from tabbot.training.networks.multitask.run import WEIGHTS, Run, read_run
from tabbot.training.networks.onnx_export import to_onnx
from tabbot.training.networks.separation import network
from tabbot.training.networks.separation.batches import FRAMES, batches

# Powers that the masks are raised to. The network doubts real guitars, so theirs is lifted.
THRESHOLDS = {"guitar": 0.55, "bass": 1.0}
_SERVED_FRAMES = 512
_FLOOR = 0.003  # of the mix's power: an error smaller than this earns little


def train(run: Run, folder: Path, stems: Path, *, start_from: Path | None, bfloat16: bool) -> None:
    begin(run, bfloat16=bfloat16)
    model = network.build_network(run.recipe.width, FRAMES)
    if start_from:
        model.load_weights(start_from)
    fit(
        model,
        run,
        folder,
        batches(stems, run.recipe.batch, run.recipe.seed + run.step),
        losses={"masks": distortion},
        clip_seconds=FRAMES / FRAME_RATE,
    )


def export_network(folder: Path) -> dict[Path, float]:
    """The file written, with its worst relative difference from Keras."""
    run = read_run(folder)
    keras.mixed_precision.set_global_policy("float32")
    model = network.build_network(run.recipe.width, _SERVED_FRAMES)
    model.load_weights(folder / WEIGHTS)
    manifest = {
        "kind": "separation",
        "front_end": {
            "sample_rate": SAMPLE_RATE,
            "hop": HOP,
            "frames": _SERVED_FRAMES,
            "fine_bins": network.FINE_BINS,
            "pooled_bins": network.POOLED_BINS,
        },
        "classes": {"parts": network.PARTS},
        "thresholds": THRESHOLDS,
        "training": {**asdict(run.recipe), "steps": run.step},
    }
    path = folder / SEPARATION_MODEL.name
    return {path: to_onnx(model, manifest, path)}


def distortion(targets: Tensor, masks: Tensor) -> Tensor:
    """The error of the masked mix in bels, against the mix. `targets` come from `batches`.

    It is taken twice: as it is, and with the faint treble turned up as the ear does.
    """
    mix, products, powers = targets[:, :1], targets[:, 1:3], targets[:, 3:]
    errors = ops.mean(masks * (masks * mix - 2 * products) + powers, axis=2)
    mix = ops.mean(mix, axis=2) + 1e-6
    bels = [
        ops.log10(ops.sum(errors * weights, axis=2) / ops.sum(mix * weights, axis=2) + _FLOOR)
        for weights in (ops.ones_like(mix), (mix + 1e-3) ** -0.6)
    ]
    return ops.mean(2 + 0.7 * bels[0] + 0.3 * bels[1], axis=1)
