"""Trains the separation network on remixed stems, and writes its ONNX file."""

from functools import partial
from pathlib import Path

from keras import KerasTensor as Tensor
from keras import ops

from tabbot.inference.hearing.separation import separator, spectrum
from tabbot.inference.music.constants import FRAME_RATE, HOP, SAMPLE_RATE
from tabbot.models import SEPARATION_MODEL
from tabbot.training.networks.fitting import begin, fit, trained
from tabbot.training.networks.multitask.run import Run
from tabbot.training.networks.onnx_export import to_onnx
from tabbot.training.networks.separation import network
from tabbot.training.networks.separation.batches import FRAMES, batches

# Powers that the masks are raised to. The network misses some real guitars, so theirs is lifted.
THRESHOLDS = {"guitar": 0.75, "bass": 1.0}
_COMPRESSION = 0.55  # of each cell's power, as its weight in the loss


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
        losses={"masks": mask_loss},
        clip_seconds=FRAMES / FRAME_RATE,
    )


def export_network(folder: Path) -> dict[Path, float]:
    """The file written, with its worst relative difference from Keras."""
    model, training = trained(folder, partial(network.build_network, frames=separator.FRAMES))
    manifest = {
        "kind": "separation",
        "front_end": {
            "sample_rate": SAMPLE_RATE,
            "hop": HOP,
            "frames": separator.FRAMES,
            "fine_bins": spectrum.FINE_BINS,
            "pooled_bins": spectrum.POOLED_BINS,
        },
        "classes": {"parts": network.PARTS},
        "thresholds": THRESHOLDS,
        "training": training,
    }
    path = folder / SEPARATION_MODEL.name
    return {path: to_onnx(model, manifest, path)}


def mask_loss(targets: Tensor, masks: Tensor) -> Tensor:
    """Cross-entropy with the ideal masks, weighted by loudness. `targets` come from `batches`.

    The error in decibels is what is scored, but it learns from only the few loudest cells, and
    most from mixes with hardly any guitar, which teaches the network to doubt every guitar.
    """
    mix = targets[:, :1] + 1e-7
    ideal, weights = ops.clip(targets[:, 1:] / mix, 0, 1), mix**_COMPRESSION
    masks = ops.clip(masks, 1e-6, 1 - 1e-6)
    errors = -ideal * ops.log(masks) - (1 - ideal) * ops.log(1 - masks)
    return ops.mean(weights * errors, axis=(1, 2, 3)) / ops.mean(weights, axis=(1, 2, 3))
