"""The data sets by name, and the one gate through which takes reach training."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tabbot.inference.errors import TabbotError
from tabbot.training.datasets import guitarset, held_out, montefiore, mutopia
from tabbot.training.datasets.folder import audio_files, folder_takes
from tabbot.training.datasets.take import DataSet, Split, Take

DATA_SETS: dict[str, DataSet] = {
    "guitarset": guitarset.training_side,
    "mutopia": mutopia.takes,
    "validation": guitarset.validation_side,
    "montefiore": montefiore.strums,
    "notes": held_out.single_notes,
    "power-chords": held_out.power_chords,
    "electric": held_out.electric,
    "amped": held_out.amped,
    "multitracks": held_out.multitracks,
    "unlabelled": held_out.unlabelled,
    "classtab": held_out.classtab,
}


def takes_of(name: str, data: Path) -> Iterator[Take]:
    """The takes of a set that must be there."""
    takes = DATA_SETS[name](data)
    if first := next(takes, None):
        yield first
        yield from takes
    elif name in ("guitarset", "validation"):
        raise TabbotError(f"There is no GuitarSet in {data}: run `tabbot-train fetch` first.")
    else:
        raise TabbotError(f"The data set {name} is not in {data}.")


def takes_to_train_on(data: Path, sources: Iterable[str | Path]) -> Iterator[Take]:
    """Text names a data set if it can, and otherwise a folder."""
    for source in sources:
        named = isinstance(source, str) and source in DATA_SETS
        for take in takes_of(str(source), data) if named else _own_takes(Path(source), data):
            if take.split is not Split.TRAINING:
                raise TabbotError(f"{source} is kept for {take.split}: it cannot be trained on.")
            yield take


def unlabelled_to_train_on(data: Path) -> list[Path]:
    """The recordings in `playing`."""
    recordings = audio_files(data / "playing")
    _refuse_held_out(recordings, data)
    return recordings


def _own_takes(folder: Path, data: Path) -> list[Take]:
    if not folder.is_dir():
        raise TabbotError(f"{folder} is neither a folder nor a data set, such as guitarset.")
    _refuse_held_out(audio_files(folder), data)
    takes = [t for t in folder_takes(folder, Split.TRAINING, "its owner's") if t.annotation.notes]
    if not takes:
        raise TabbotError(f"No recording in {folder} has notes in MIDI or JSON beside it.")
    return [replace(take, name=f"{folder.as_posix()}/{take.name}") for take in takes]


def _refuse_held_out(recordings: Iterable[Path], data: Path) -> None:
    """Knows a file by its content, and a validation take by its name too, in case it was cut."""
    kept = [*audio_files(data / held_out.FOLDER), *audio_files(data / "montefiore")]
    kept += filter(None, (guitarset.audio_path(data, name) for name in guitarset.VALIDATION_TAKES))
    by_size = defaultdict(list)
    for path in kept:
        by_size[path.stat().st_size].append(path)
    for path in recordings:
        if any(name in path.name for name in guitarset.VALIDATION_TAKES) or any(
            filecmp.cmp(path, other, shallow=False) for other in by_size[path.stat().st_size]
        ):
            raise TabbotError(f"{path} is kept for scoring: it cannot be trained on.")
