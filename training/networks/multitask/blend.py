"""Averages a fine-tuned run's weights with those it started from, which keeps the best of each."""

from pathlib import Path

from tabbot.training.networks.multitask.network import build_network
from tabbot.training.networks.multitask.run import WEIGHTS, read_run


def blend(tuned: Path, start: Path, output: Path, *, share: float) -> None:
    """Writes a run folder that can be exported. `share` is the tuned run's part, from 0 to 1."""
    run = read_run(tuned)
    network = build_network(run.recipe.width)
    network.load_weights(start)
    before = network.get_weights()
    network.load_weights(tuned / WEIGHTS)
    pairs = zip(before, network.get_weights(), strict=True)
    network.set_weights([old + share * (new - old) for old, new in pairs])
    output.mkdir(parents=True, exist_ok=True)
    network.save_weights(output / WEIGHTS)
    run.save(output)
