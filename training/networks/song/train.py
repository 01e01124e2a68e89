"""Trains the song network on rendered examples, and writes its ONNX file."""

from pathlib import Path

import keras
from keras import KerasTensor as Tensor
from keras import ops

from tabbot.inference.hearing import heads, song_heads
from tabbot.inference.music.constants import FRAME_RATE
from tabbot.models import PLAYERS_MODEL, SONG_MODEL
from tabbot.training.networks.fitting import begin, fit, trained
from tabbot.training.networks.multitask.frontend import SETTINGS
from tabbot.training.networks.multitask.losses import class_loss
from tabbot.training.networks.multitask.run import Run
from tabbot.training.networks.onnx_export import to_onnx
from tabbot.training.networks.song.examples import EXCERPT_FRAMES, batches
from tabbot.training.networks.song.network import build_network, with_front_end

THRESHOLDS = {
    "player": 0.8,  # the probability at which a player counts as heard
    "company": 0.33,  # the share of the take in which somebody must be, beside a lone guitar
    "keys": 0.4,  # the mean probability that confirms the note network's suspicion of a keyboard
    "sure_chord": 0.03,  # no chord is less likely than this
    "chord_change": 10.0,
    "slash": 0.7,
    # Prior odds of no chord, and of plain triads, which a tune's passing notes would colour
    "odds_N": 0.25,
    "odds_maj": 3.0,
    "odds_min": 2.5,
    "odds_5": 1.5,  # or high gain, with its thirds among the partials, would always be major
}


def train(
    run: Run, folder: Path, examples: Path, *, start_from: Path | None, bfloat16: bool
) -> None:
    begin(run, bfloat16=bfloat16)
    network = build_network(run.recipe.width, EXCERPT_FRAMES)
    if start_from:
        network.load_weights(start_from)
    losses = {"events": _pulse_loss, "chords": class_loss, "bass": class_loss}
    fit(
        network,
        run,
        folder,
        batches(examples, run.recipe.batch, run.recipe.seed + run.step),
        losses=losses | {"players": keras.losses.BinaryCrossentropy(from_logits=True)},
        loss_weights={"events": 12.0, "chords": 1.0, "bass": 0.4, "players": 3.0},
        clip_seconds=EXCERPT_FRAMES / FRAME_RATE,
    )


def export_network(folder: Path) -> dict[Path, float]:
    """The files written, each with its worst relative difference from Keras.

    The players' branch is also written alone, since it loads and runs several times faster.
    """
    network, training = trained(folder, build_network)
    manifest = {
        "kind": "song",
        "front_end": SETTINGS,
        "classes": {"chords": heads.CLASSES["chords"], "players": song_heads.PLAYERS},
        "thresholds": THRESHOLDS,
        "training": training,
    }
    models = {
        folder / SONG_MODEL.name: with_front_end(network, song_heads.OUTPUTS),
        folder / PLAYERS_MODEL.name: with_front_end(network, ["players"], song_heads.EXCERPT),
    }
    return {path: to_onnx(model, manifest, path) for path, model in models.items()}


def _pulse_loss(wanted: Tensor, logits: Tensor) -> Tensor:
    return ops.mean((ops.softplus(logits) - wanted * logits) * ops.cast(wanted >= 0, "float32"), -1)
