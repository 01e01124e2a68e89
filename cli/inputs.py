"""Opens the files of a command line: recordings, tab files and saved transcriptions."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tabbot.cli.destinations import STANDARD_STREAM
from tabbot.inference.errors import ModelError, TabbotError, memory_reported
from tabbot.inference.formats import Format
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.opening import read_saved_or_tab

if TYPE_CHECKING:
    from tabbot.inference.hearing.model import Model


@dataclass(kw_only=True)
class Inputs:
    model: str | None
    device: Literal["auto", "cpu"]
    options: ReadOptions
    _loaded: "Model | None" = field(default=None, init=False)

    def for_each(self, names: Sequence[str], process: Callable[[str], None]) -> bool:
        """Whether every file succeeded. One that fails gets a sentence, and the rest go on."""
        failures = 0
        for index, name in enumerate(names):
            if index:
                gc.collect(0)  # PyAV leaves 600 kB a file in a cycle, and `main` collects seldom
            try:
                with memory_reported():
                    process(name)
            except ModelError:
                raise  # no other file would fare better
            except TabbotError as error:
                print(f"{name}: {error}", file=sys.stderr)
                failures += 1
        if self._loaded and not failures:
            print(f"Ran on {self._loaded.provider}.", file=sys.stderr)
        return not failures

    def open(self, source: bytes | Path) -> Transcription:
        if tab := read_saved_or_tab(source, self.options):
            return tab
        # Imported here, since only a recording needs PyAV and ONNX Runtime.
        from tabbot.inference.hearing.model import load_model
        from tabbot.inference.pipeline import model_path, transcribe_recording

        self._loaded = self._loaded or load_model(model_path(self.model), device=self.device)
        return transcribe_recording(source, self.options, self._loaded)


def source_of(name: str) -> bytes | Path:
    """A pipe is read at once, since its first bytes could not be looked at twice."""
    if name == STANDARD_STREAM:
        return sys.stdin.buffer.read()
    with suppress(OSError):  # the decoder says why a file cannot be opened
        if Path(name).is_fifo():
            return Path(name).read_bytes()
    return Path(name)


def title_of(name: str, format: Format, given: str | None = None) -> str:
    title = name if format == Format.JSON else given or Path(name).stem
    return os.fsencode(title).decode(errors="replace")  # a name need not be valid Unicode
