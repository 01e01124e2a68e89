"""Writes the default model's ONNX file."""

from dataclasses import asdict
from pathlib import Path

from tabbot.inference.hearing import heads
from tabbot.training.networks.multitask.frontend import SETTINGS
from tabbot.training.networks.multitask.network import build_network
from tabbot.training.networks.multitask.run import WEIGHTS, read_run
from tabbot.training.networks.onnx_export import to_onnx

THRESHOLDS = {
    "onset": 0.5,
    "sure_onset": 0.8,
    "likely_guitar": 0.8,
    "certain_guitar": 0.8,
    "sounding": 0.4,
    "dead_note": 0.7,
    "slide": 0.7,
    "legato": 0.7,
    "vibrato": 0.6,
    "palm_mute": 0.7,
    "harmonic": 0.7,
    "bend": 0.6,
    "sure_source": 0.85,
    "least_share": 0.08,
    "other": 0.85,
    "lone_bass": 0.5,
    "ukulele": 0.8,
    "chord_change": 16.0,
    "slash": 0.95,
    # Prior odds: of no chord where notes ring together, and of qualities, as thirds can be faint.
    "odds_N": 0.003,
    "odds_5": 0.1,
    "odds_maj": 1.5,
    "odds_min": 1.5,
}


def export_network(folder: Path, output: Path) -> float:
    """Returns the worst relative difference between ONNX Runtime and Keras."""
    run = read_run(folder)
    network = build_network(run.recipe.width)
    network.load_weights(folder / WEIGHTS)
    manifest = {
        "kind": "multitask",
        "front_end": SETTINGS,
        "classes": heads.CLASSES,
        "thresholds": THRESHOLDS,
        "training": {**asdict(run.recipe), "steps": run.step},
    }
    return to_onnx(network, manifest, output)
