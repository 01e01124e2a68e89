"""A training run's folder: its settings, how far it has come, and its learning curves."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tabbot.inference.errors import TabbotError

CHECKPOINT = "checkpoint.weights.h5"  # with the optimiser, to resume
WEIGHTS = "model.weights.h5"  # without, to export and to start later runs warm
_RECORD = "run.json"


@dataclass(frozen=True, slots=True)
class Recipe:
    minutes: float | None = None
    steps: int | None = None
    seed: int = 0
    width: int = 32
    batch: int = 8
    reuse: int = 1
    learning_rate: float = 4e-3
    frozen_norms: bool = False


@dataclass(slots=True)
class Run:
    recipe: Recipe
    step: int = 0
    seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)

    @property
    def progress(self) -> float:
        """From 0 to 1, by whichever of the time and the steps runs out first."""
        by_time = self.seconds / 60 / self.recipe.minutes if self.recipe.minutes else 0.0
        return min(1.0, max(by_time, self.step / self.recipe.steps if self.recipe.steps else 0.0))

    def save(self, folder: Path) -> None:
        draft = folder / f"draft.{_RECORD}"
        draft.write_bytes(msgspec.json.encode(self))
        draft.replace(folder / _RECORD)


def has_run(folder: Path) -> bool:
    return (folder / _RECORD).exists()


def read_run(folder: Path) -> Run:
    if not has_run(folder):
        raise TabbotError(f"There is no training run in {folder}.")
    return msgspec.json.decode((folder / _RECORD).read_bytes(), type=Run)


def draw_curves(run: Run, path: Path) -> None:
    from matplotlib.figure import Figure

    names = [name for name in run.history[0] if name.endswith("loss")]
    figure = Figure(figsize=(3 * len(names), 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        axes.plot([row["step"] for row in run.history], [row[name] for row in run.history])
        axes.set(title=name.replace("_", " "), xlabel="step", yscale="log")
    figure.savefig(path, dpi=100)
