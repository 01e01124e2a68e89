"""Trains the bass network on remixed stems, and writes its ONNX file."""

from functools import partial
from pathlib import Path

import keras

from tabbot.inference.hearing.bass_line import PITCHES
from tabbot.inference.hearing.note_decoder import softmax
from tabbot.inference.music.constants import FRAME_RATE
from tabbot.models import BASS_MODEL
from tabbot.training.networks.bass.batches import FRAMES, SAMPLES, batches
from tabbot.training.networks.bass.network import HEAD_LAYER, SEMITONES, build_network
from tabbot.training.networks.fitting import begin, fit, trained
from tabbot.training.networks.multitask.frontend import SETTINGS
from tabbot.training.networks.multitask.losses import class_loss
from tabbot.training.networks.multitask.run import Run
from tabbot.training.networks.onnx_export import to_onnx
from tabbot.training.networks.quantise import CLIPS, in_int8

THRESHOLDS = {
    "onset": 0.22,
    "change": 18.0,  # log odds against a new pitch without an attack
    "pitch": 0.4,  # the least mean chance of a note's pitch
}


def train(run: Run, folder: Path, stems: Path, *, start_from: Path | None, bfloat16: bool) -> None:
    begin(run, bfloat16=bfloat16)
    network = build_network(run.recipe.width, SAMPLES)
    if start_from:
        network.load_weights(start_from)
    attack_loss = keras.losses.BinaryCrossentropy(from_logits=True)
    fit(
        network,
        run,
        folder,
        batches(stems, run.recipe.batch, run.recipe.seed + run.step),
        losses={"pitches": class_loss, "attacks": attack_loss},
        loss_weights={"pitches": 1.0, "attacks": 6.0},
        clip_seconds=FRAMES / FRAME_RATE,
    )


def export_network(folder: Path, stems: Path) -> dict[Path, float]:
    """The file written, with its worst relative difference from Keras."""
    network, training = trained(folder, build_network)
    manifest = {
        "kind": "bass",
        "front_end": SETTINGS | {"lowest_midi": SEMITONES.start, "bins": 3 * len(SEMITONES)},
        "classes": {"pitches": list(PITCHES)},
        "thresholds": THRESHOLDS,
        "training": training,
    }
    path = folder / BASS_MODEL.name
    clips, _ = next(batches(stems, CLIPS, seed=0))
    for_cpu = partial(in_int8, clips=clips, heads=[HEAD_LAYER], output="pitches", chances=softmax)
    return {path: to_onnx(network, manifest, path, for_cpu)}
