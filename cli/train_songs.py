"""The `tabbot-train` commands for the networks that hear whole songs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from tabbot.inference.errors import TabbotError
from tabbot.training.networks.multitask.run import Recipe, Run, has_run, read_run

if TYPE_CHECKING:
    from tabbot.training.synthesis.bands.instruments import Orchestra

app = typer.Typer()

RunFolder = Annotated[Path, Option(help="The folder for examples, checkpoints and the model.")]
CorpusFile = Annotated[Path, Option(help="The file that `prepare` writes.")]
StemsFolder = Annotated[Path, Option(help="The folder for the rendered stems.")]
SoundFonts = Annotated[
    list[Path] | None,
    Option(exists=True, help="A General MIDI SoundFont for the band to play on; repeatable."),
]
Hours = Annotated[float, Option(min=0, help="Of sound to render, once.")]
Steps = Annotated[int, Option(min=1, help="Stop after this many steps.")]
StartFrom = Annotated[Path | None, Option(exists=True, help="Weights to start warm.")]
Bfloat16 = Annotated[bool, Option(help="Mixed precision, faster on a recent GPU or CPU.")]


@app.command()
def song(
    run: RunFolder = Path("runs/song"),
    corpus: CorpusFile = Path("corpus.zip"),
    soundfont: SoundFonts = None,
    hours: Hours = 18,
    steps: Steps = 8000,
    seed: Annotated[int, Option(min=0)] = 0,
    start_from: StartFrom = None,
    bfloat16: Bfloat16 = False,
) -> None:
    """Train and export the network that hears chords and beats in a mix. It resumes."""
    os.environ["KERAS_BACKEND"] = "tensorflow"  # tf2onnx reads nothing else
    from tabbot.training.networks.song import examples, train

    if missing := examples.missing_shards(run / "examples", hours):
        examples.render_shards(_orchestra(corpus, soundfont), missing, seed)
    state = _resumed(run, Recipe(steps=steps, seed=seed, width=48, batch=8, learning_rate=3e-3))
    if state.progress < 1:
        train.train(state, run, run / "examples", start_from=start_from, bfloat16=bfloat16)
    _report(train.export_network(run))


@app.command()
def separation(
    run: RunFolder = Path("runs/separation"),
    stems: StemsFolder = Path("runs/stems"),
    corpus: CorpusFile = Path("corpus.zip"),
    soundfont: SoundFonts = None,
    hours: Hours = 6,
    steps: Steps = 8000,
    seed: Annotated[int, Option(min=0)] = 0,
    start_from: StartFrom = None,
    bfloat16: Bfloat16 = False,
) -> None:
    """Train and export the network that separates the guitar and the bass. It resumes."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    from tabbot.training.networks.separation import train

    _render_stems(stems, corpus, soundfont, hours, seed)
    state = _resumed(run, Recipe(steps=steps, seed=seed, width=64, batch=6, learning_rate=2e-3))
    if state.progress < 1:
        train.train(state, run, stems, start_from=start_from, bfloat16=bfloat16)
    _report(train.export_network(run))


@app.command()
def bass(
    run: RunFolder = Path("runs/bass"),
    stems: StemsFolder = Path("runs/stems"),
    corpus: CorpusFile = Path("corpus.zip"),
    soundfont: SoundFonts = None,
    hours: Hours = 6,
    steps: Steps = 12_000,
    seed: Annotated[int, Option(min=0)] = 0,
    start_from: StartFrom = None,
    bfloat16: Bfloat16 = False,
) -> None:
    """Train and export the network that hears the bass line in a mix. It resumes."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    from tabbot.training.networks.bass import train

    _render_stems(stems, corpus, soundfont, hours, seed)
    state = _resumed(run, Recipe(steps=steps, seed=seed, width=40, batch=8, learning_rate=3e-3))
    if state.progress < 1:
        train.train(state, run, stems, start_from=start_from, bfloat16=bfloat16)
    _report(train.export_network(run, stems))


def _render_stems(
    folder: Path, corpus: Path, soundfonts: list[Path] | None, hours: float, seed: int
) -> None:
    from tabbot.training.synthesis.bands.stems import has_stems, render_stems

    if not has_stems(folder):
        render_stems(_orchestra(corpus, soundfonts), folder, hours, seed)


def _orchestra(corpus: Path, soundfonts: list[Path] | None) -> "Orchestra":
    from tabbot.training.synthesis.bands.instruments import gather_orchestra
    from tabbot.training.synthesis.corpus import load_corpus

    if not soundfonts:
        raise TabbotError("The band needs instruments: name a SoundFont with --soundfont.")
    return gather_orchestra(load_corpus(corpus), soundfonts)


def _resumed(folder: Path, recipe: Recipe) -> Run:
    state = read_run(folder) if has_run(folder) else Run(recipe)
    state.recipe = recipe
    return state


def _report(errors: dict[Path, float]) -> None:
    for output, error in errors.items():
        print(f"Wrote {output}; it differs from Keras by at most {error:.1e}.")
