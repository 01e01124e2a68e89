"""The training loop: a schedule, reports and checkpoints, for as long as a run's recipe says."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import keras

from tabbot.inference.errors import TabbotError
from tabbot.training.networks.multitask.run import CHECKPOINT, WEIGHTS, Run, draw_curves, read_run

_WARM_UP_STEPS = 400
_REPORT_SECONDS = 15
_SAVE_SECONDS = 120


def begin(run: Run, *, bfloat16: bool) -> None:
    """Call this before the network is built."""
    keras.utils.set_random_seed(run.recipe.seed + run.step)
    keras.mixed_precision.set_global_policy("mixed_bfloat16" if bfloat16 else "float32")


def fit(
    network: keras.Model,
    run: Run,
    folder: Path,
    batches: Iterator[Any],
    *,
    losses: Mapping[str, Any],
    loss_weights: Mapping[str, float] | None = None,
    clip_seconds: float,
    weight_decay: float = 0.05,
) -> None:
    """Continues the run until its time or its steps are spent."""
    recipe = run.recipe
    folder.mkdir(parents=True, exist_ok=True)
    # The network itself stays uncompiled, so that its weights file holds no optimiser.
    model = keras.Model(
        network.input, dict(zip(network.output_names, network.outputs, strict=True))
    )
    optimiser = keras.optimizers.AdamW(weight_decay=weight_decay, beta_2=0.99, global_clipnorm=2.0)
    optimiser.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    optimiser.build(model.trainable_variables)
    model.compile(optimiser, loss=losses, loss_weights=loss_weights)
    if run.step:
        model.load_weights(folder / CHECKPOINT)
    # The rate is set and the clock read once a round. A GPU would notice a pause every ten steps.
    steps = math.gcd(100 if has_gpu() else 10, recipe.steps - run.step if recipe.steps else 0)
    model.fit(
        batches,
        steps_per_epoch=steps,
        epochs=10**9,
        callbacks=[_Supervisor(run, folder, network, steps, clip_seconds)],
        shuffle=False,
        verbose=0,
    )
    draw_curves(run, folder / "curves.png")


def trained(
    folder: Path, build: Callable[[int], keras.Model]
) -> tuple[keras.Model, dict[str, Any]]:
    """A run's network in float32, from what builds one of a width, and how it was trained."""
    run = read_run(folder)
    keras.mixed_precision.set_global_policy("float32")
    network = build(run.recipe.width)
    network.load_weights(folder / WEIGHTS)
    return network, {**asdict(run.recipe), "steps": run.step}


def has_gpu() -> bool:
    if keras.backend.backend() == "tensorflow":
        return bool(import_module("tensorflow").config.list_physical_devices("GPU"))
    return not keras.distribution.list_devices()[0].startswith("cpu")


class _Supervisor(keras.callbacks.Callback):
    """Sets the learning rate, reports, saves, and stops the run."""

    def __init__(
        self, run: Run, folder: Path, network: keras.Model, steps: int, clip_seconds: float
    ) -> None:
        super().__init__()
        self.clip_seconds = clip_seconds
        self.run, self.folder, self.network, self.steps = run, folder, network, steps
        self.clock = self.reported = self.saved = time.monotonic()

    def on_epoch_begin(self, epoch: int, logs: dict[str, float] | None = None) -> None:
        warmth = min(1, (self.run.step + self.steps) / _WARM_UP_STEPS)
        decay = min(1, 1.5 * (1 - self.run.progress))
        self.model.optimizer.learning_rate = self.run.recipe.learning_rate * warmth * decay

    def on_epoch_end(self, epoch: int, logs: dict[str, float] | None = None) -> None:
        run, now = self.run, time.monotonic()
        losses = {name: round(float(value), 5) for name, value in (logs or {}).items()}
        if not math.isfinite(losses["loss"]):
            raise TabbotError("Training diverged: resume it with a lower --learning-rate.")
        run.step += self.steps
        run.seconds += now - self.clock
        run.history.append({"step": run.step, **losses})
        self.clock, done = now, run.progress >= 1
        if done or not epoch or now - self.reported > _REPORT_SECONDS:
            self.reported = now
            hours = run.step * run.recipe.batch * self.clip_seconds / 3600
            figures = "  ".join(f"{name} {value:.3f}" for name, value in losses.items())
            print(
                f"{run.progress:4.0%}  step {run.step}  {hours:.1f} h heard  {figures}", flush=True
            )
        if done or now - self.saved > _SAVE_SECONDS:
            self.saved = now
            self._save()
        self.model.stop_training = done

    def _save(self) -> None:
        for model, name in ((self.model, CHECKPOINT), (self.network, WEIGHTS)):
            draft = self.folder / f"draft.{name}"
            model.save_weights(draft)
            draft.replace(self.folder / name)
        self.run.save(self.folder)
