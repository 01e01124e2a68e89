"""Takes each file of a command line from recording or saved transcription to output."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tabbot.cli.destinations import STANDARD_STREAM, Destination
from tabbot.inference.corrections import retune, set_tempo
from tabbot.inference.errors import ModelError, OptionError, TabbotError, memory_reported
from tabbot.inference.formats import Format, RenderOptions, export, storage
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.music.transcription import Transcription

if TYPE_CHECKING:
    from tabbot.inference.hearing.model import Model

Correction = Callable[[Transcription], Transcription]


@dataclass(kw_only=True)
class Batch:
    model: str | None
    device: Literal["auto", "cpu"]
    instrument: str | None
    tuning: str | None
    capo: int | None
    tempo: float | None
    start: float
    end: float | None
    max_seconds: float
    corrections: Sequence[Correction]
    format: Format
    title: str | None
    options: RenderOptions
    _loaded: "Model | None" = field(default=None, init=False)

    def run(self, names: Sequence[str], exports: Destination, saves: Destination | None) -> bool:
        """Whether every file succeeded. One that fails gets a sentence, and the rest go on."""
        failures = 0
        for name in names:
            try:
                self._process(name, exports, saves)
            except ModelError:
                raise  # no other file would fare better
            except TabbotError as error:
                print(f"{name}: {error}", file=sys.stderr)
                failures += 1
        if self._loaded and not failures:
            print(f"Ran on {self._loaded.provider}.", file=sys.stderr)
        return not failures

    @memory_reported()
    def _process(self, name: str, exports: Destination, saves: Destination | None) -> None:
        source = _source(name)
        saved = storage.saved_bytes(source)
        transcription = self._transcribe(source) if saved is None else self._reopen(saved)
        for correct in self.corrections:
            transcription = correct(transcription)
        if saves:
            saves.write(name, storage.dumps(transcription))
        title = name if self.format == Format.JSON else self.title or Path(name).stem
        title = os.fsencode(title).decode(errors="replace")  # a name need not be valid Unicode
        exports.write(name, export(transcription, self.format, title=title, options=self.options))

    def _transcribe(self, source: bytes | Path) -> Transcription:
        options: dict[str, Any] = {
            "instrument": self.instrument,
            "tuning": self.tuning,
            "capo": self.capo,
            "tempo": self.tempo,
            "start": self.start,
            "end": self.end,
            "max_seconds": self.max_seconds,
        }
        if tab := read_tab(source, **options):
            return tab
        # Imported here, since only a recording needs PyAV and ONNX Runtime.
        from tabbot.inference.hearing.model import load_model
        from tabbot.inference.pipeline import model_path, transcribe

        self._loaded = self._loaded or load_model(model_path(self.model), device=self.device)
        return transcribe(source, model=self._loaded, **options)

    def _reopen(self, saved: bytes) -> Transcription:
        if self.start or self.end or self.model:
            raise OptionError("--start, --end and --model need the recording, not its saved tab.")
        transcription = storage.loads(saved)
        if self.tempo is not None:
            transcription = set_tempo(transcription, self.tempo)
        return retune(transcription, self.tuning, self.capo, instrument=self.instrument)


def _source(name: str) -> bytes | Path:
    """A pipe is read at once, since its first bytes could not be looked at twice."""
    if name == STANDARD_STREAM:
        return sys.stdin.buffer.read()
    with suppress(OSError):  # the decoder says why a file cannot be opened
        if Path(name).is_fifo():
            return Path(name).read_bytes()
    return Path(name)
