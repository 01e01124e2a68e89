"""The `tabbot-train` command. Each step imports only what it needs: GPU hosts lack the rest."""

import os
import sys
from collections import Counter
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tabbot.cli import train_songs
from tabbot.inference.errors import TabbotError
from tabbot.inference.example import EXAMPLE
from tabbot.training.evaluation import NEED_CORPUS, SUITES
from tabbot.training.evaluation.scoreboard import SETS
from tabbot.training.networks.multitask.run import Recipe, Run, has_run, read_run

app = typer.Typer(
    help="Make tabbot's models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

app.add_typer(train_songs.app)

Data = Annotated[Path, Option(envvar="TABBOT_DATA", help="The folder of public data.")]
CorpusFile = Annotated[Path, Option(help="The file that `prepare` writes.")]
RunFolder = Annotated[Path, Option(help="The folder for checkpoints and learning curves.")]
_DATA, _CORPUS, _RUN = Path("data"), Path("corpus.zip"), Path("runs/default")


class Architecture(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


@app.command()
def fetch(
    data: Data = _DATA,
    mirror: Annotated[str | None, Option(help="Another address that holds the same zips.")] = None,
) -> None:
    """Download GuitarSet and check it."""
    from tabbot.training.datasets.fetch import GUITARSET_URL, fetch_guitarset

    fetch_guitarset(data, base_url=mirror or GUITARSET_URL)


@app.command()
def prepare(
    data: Data = _DATA,
    corpus: CorpusFile = _CORPUS,
    soundfont: Annotated[
        list[Path] | None,
        Option(exists=True, help="A General MIDI SoundFont to sample with FluidSynth; repeatable."),
    ] = None,
    sets: Annotated[
        list[str] | None,
        Option("--set", help="A data set's name, or a folder of labelled recordings; repeatable."),
    ] = None,
) -> None:
    """Turn whichever sources are present into one compact corpus."""
    from tabbot.training.synthesis import prepare

    entries = prepare.prepare(data, corpus, sets=sets or (), soundfonts=soundfont or ())
    for kind, number in Counter(entry.kind for entry in entries).items():
        print(f"{number:5} {kind}")
    print(f"Wrote {corpus} ({corpus.stat().st_size / 1e6:.1f} MB).")


@app.command()
def train(
    arch: Architecture = Architecture.DEFAULT,
    run: Annotated[Path | None, Option(help="Its folder; runs/ARCH unless given.")] = None,
    corpus: CorpusFile = _CORPUS,
    minutes: Annotated[float | None, Option(min=0.01, help="Stop after this long.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Stop after this many steps.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    width: Annotated[int, Option(min=4, help="Channels of the network.")] = 32,
    batch: Annotated[int, Option(min=1)] = 8,
    reuse: Annotated[int, Option(min=1, help="Times each rendered clip is heard.")] = 1,
    learning_rate: Annotated[float, Option(min=0)] = 4e-3,
    workers: Annotated[int | None, Option(min=1, help="Processes that render clips.")] = None,
    bfloat16: Annotated[
        bool, Option(help="Mixed precision, faster on a recent GPU or CPU.")
    ] = False,
    freeze_norms: Annotated[
        bool, Option(help="Keep the batch norms' statistics: faster for fine-tuning on a CPU.")
    ] = False,
    start_from: Annotated[Path | None, Option(exists=True, help="Weights to start warm.")] = None,
    data: Data = _DATA,
    montefiore: Annotated[bool, Option(help="Paper model: add the Montefiore chords.")] = False,
) -> None:
    """Train a model. Giving the same command again resumes it."""
    folder = run or Path("runs", arch)
    if arch is Architecture.PAPER:
        from tabbot.training.networks.paper import train_paper

        train_paper(data, folder, seed=seed, montefiore=montefiore)
        return

    from tabbot.training.networks.multitask.batches import ClipWorkers
    from tabbot.training.synthesis.corpus import load_corpus

    if not minutes and not steps:
        raise TabbotError("Say how long to train, with --minutes or --steps.")
    recipe = Recipe(minutes, steps, seed, width, batch, reuse, learning_rate, freeze_norms)
    state = read_run(folder) if has_run(folder) else Run(recipe)
    if state.recipe.width != width:
        raise TabbotError(
            f"The run in {folder} has width {state.recipe.width}: use another folder."
        )
    state.recipe = recipe
    if state.progress >= 1:
        raise TabbotError(f"The run in {folder} is finished: ask for more, or use another folder.")
    with ClipWorkers(load_corpus(corpus), workers or max(1, (os.cpu_count() or 1) - 1)) as pool:
        from tabbot.training.networks.multitask import train

        batches = pool.batches(seed=seed, first_step=state.step, size=batch, reuse=reuse)
        train.train(state, folder, batches, start_from=start_from, bfloat16=bfloat16)
    print(f"Saved the weights and learning curves in {folder}.")


@app.command()
def blend(
    run: RunFolder,
    start: Annotated[Path, Option(exists=True, help="The weights that the run started from.")],
    output: Annotated[Path, Option(help="A new folder, to export from.")],
    share: Annotated[float, Option(min=0, max=1, help="The run's part of the average.")] = 0.5,
) -> None:
    """Average a fine-tuned run with the weights it started from."""
    if has_run(output):
        raise TabbotError(f"{output} already holds a run: use another folder.")
    from tabbot.training.networks.multitask.blend import blend

    blend(run, start, output, share=share)


@app.command()
def export(
    run: RunFolder = _RUN,
    output: Annotated[Path | None, Option(help="RUN/model.onnx unless given.")] = None,
) -> None:
    """Write a run's model as ONNX with its manifest, and check it against Keras."""
    os.environ["KERAS_BACKEND"] = "tensorflow"  # tf2onnx reads nothing else
    from tabbot.training.networks.multitask.export import export_network
    from tabbot.training.networks.paper import export_paper

    output = output or run / "model.onnx"
    error = (export_paper if (run / "paper.json").exists() else export_network)(run, output)
    print(f"Wrote {output}; it differs from Keras by at most {error:.1e}.")


@app.command()
def evaluate(
    model: Annotated[
        Path | None,
        Argument(help="An ONNX file or a saved scoreboard; the bundled model unless given."),
    ] = None,
    sets: Annotated[
        list[str] | None, Option("--set", help=f"Only {', '.join(SETS)}; repeatable.")
    ] = None,
    against: Annotated[
        Path | None, Option(help="Show the change from this model or saved scoreboard.")
    ] = None,
    json: Annotated[Path | None, Option(help="Save the scoreboard, take by take.")] = None,
    suite: Annotated[
        list[str] | None,
        Option(help=f"Instead of the scoreboard: {', '.join(SUITES)} or all; repeatable."),
    ] = None,
    data: Data = _DATA,
    corpus: CorpusFile = _CORPUS,
) -> None:
    """Score a model on real recordings, through the code that serves users."""
    if suite:
        if sets or against or json:
            raise TabbotError("--set, --against and --json are for the scoreboard, not a suite.")
        _run_suites(model, suite, data, corpus)
        return

    from tabbot.training.evaluation.scoreboard.results import write_scoreboard
    from tabbot.training.evaluation.scoreboard.sets import scoreboard_of
    from tabbot.training.evaluation.scoreboard.table import format_scoreboard

    baseline = scoreboard_of(against, data, sets or ()) if against else None
    board = scoreboard_of(model, data, sets or ())
    print(format_scoreboard(board, baseline))
    if json:
        write_scoreboard(board, json)


def _run_suites(model: Path | None, suite: list[str], data: Path, corpus: Path) -> None:
    from tabbot.inference.hearing.model import load_model
    from tabbot.training.synthesis.corpus import load_corpus

    names = SUITES if suite == ["all"] else suite
    if unknown := set(names) - set(SUITES):
        raise TabbotError(f"There is no suite {unknown.pop()}: choose from {', '.join(SUITES)}.")
    loaded = load_model(model)
    for name in names:
        sounds = [load_corpus(corpus, held_out=True)] if name in NEED_CORPUS else []
        module = import_module(f"tabbot.training.evaluation.{name.replace('-', '_')}")
        print(f"[{name}]", flush=True)
        for measure, value in module.report(data, loaded, *sounds).items():
            print(f"{value:8.{0 if isinstance(value, int) else 3}f}  {measure}", flush=True)


@app.command()
def rhythm(
    data: Data = _DATA,
    output: Path = Path("runs/rhythm.onnx"),
    seed: int = 0,
    steps: Annotated[int, Option(min=1, help="Stop after this many steps.")] = 20_000,
    start_from: Annotated[Path | None, Option(exists=True, help="Weights to start warm.")] = None,
) -> None:
    """Train the small network that finds beats in notes."""
    from tabbot.training.networks.rhythm import train_rhythm

    output.parent.mkdir(parents=True, exist_ok=True)
    train_rhythm(data, output, steps=steps, seed=seed, start_from=start_from)


@app.command()
def hands(data: Data = _DATA, output: Path = Path("runs/hands.json")) -> None:
    """Fit the hand model that chooses strings."""
    from tabbot.training.networks.hands.fit import fit_hand_model

    output.parent.mkdir(parents=True, exist_ok=True)
    fit_hand_model(data, output)


@app.command()
def strings(
    corpus: CorpusFile = _CORPUS,
    output: Path = Path("runs/strings.onnx"),
    clips: Annotated[int, Option(min=10, help="How many to render.")] = 40_000,
    seed: int = 0,
) -> None:
    """Train the small network that names a note's string from its stiffness and timbre."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    from tabbot.training.networks.strings import train_strings
    from tabbot.training.synthesis.corpus import load_corpus

    output.parent.mkdir(parents=True, exist_ok=True)
    train_strings(load_corpus(corpus), output, clips=clips, seed=seed)


@app.command()
def rescoring(
    model: Annotated[Path | None, Argument(help="An ONNX file; the bundled model if none.")] = None,
    corpus: CorpusFile = _CORPUS,
    output: Path = Path("runs/rescoring.json"),
    takes: Annotated[int, Option(min=1, help="How many to render.")] = 300,
) -> None:
    """Fit how far the rest of a take counts for or against a doubtful onset."""
    from tabbot.inference.hearing.model import load_model
    from tabbot.training.networks.rescoring import fit_rescoring
    from tabbot.training.synthesis.corpus import load_corpus

    output.parent.mkdir(parents=True, exist_ok=True)
    fit_rescoring(load_model(model), load_corpus(corpus), output, takes)


@app.command()
def example(output: Path = EXAMPLE) -> None:
    """Render the bundled example recording."""
    from tabbot.training.synthesis.example import write_example

    write_example(output)


def main() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    try:
        app(prog_name="tabbot-train")
    except TabbotError as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f'This step needs {error.name}: install it with pip install ".[cpu,train]".')


if __name__ == "__main__":
    main()
