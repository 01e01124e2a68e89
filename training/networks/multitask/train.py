"""Trains the default model, on a GPU when the Keras back end has one."""

from collections.abc import Iterator
from pathlib import Path

from tabbot.training.networks.fitting import begin, fit, has_gpu
from tabbot.training.networks.multitask.batches import Batch
from tabbot.training.networks.multitask.fast_gradients import speed_up_gradients
from tabbot.training.networks.multitask.frozen_norms import freeze_norms
from tabbot.training.networks.multitask.losses import LOSS_WEIGHTS, LOSSES
from tabbot.training.networks.multitask.network import build_network
from tabbot.training.networks.multitask.run import Run
from tabbot.training.networks.multitask.targets import CLIP_SAMPLES, SECONDS


def train(
    run: Run, folder: Path, batches: Iterator[Batch], *, start_from: Path | None, bfloat16: bool
) -> None:
    recipe = run.recipe
    begin(run, bfloat16=bfloat16)
    network = build_network(recipe.width, CLIP_SAMPLES)
    if has_gpu():
        speed_up_gradients(network)
    if recipe.frozen_norms:
        freeze_norms(network)
    if start_from and not run.step:
        network.load_weights(start_from)
    fit(
        network,
        run,
        folder,
        batches,
        losses=LOSSES,
        loss_weights=LOSS_WEIGHTS,
        clip_seconds=SECONDS,
        # Live norms undo a kernel's shrinking, and frozen ones cannot.
        weight_decay=0.005 if recipe.frozen_norms else 0.05,
    )
