"""Takes each file of `tabbot transcribe` from input to output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tabbot.cli.destinations import Destination
from tabbot.cli.inputs import Inputs, source_of, title_of
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import Format, RenderOptions, export, storage
from tabbot.inference.music.transcription import Transcription

Correction = Callable[[Transcription], Transcription]


@dataclass(kw_only=True)
class Batch:
    inputs: Inputs
    corrections: Sequence[Correction]
    format: Format
    title: str | None
    options: RenderOptions
    synthetic: bool
    to_edit: range | None  # bars

    def run(self, names: Sequence[str], exports: Destination, saves: Destination | None) -> bool:
        """Whether every file succeeded."""
        return self.inputs.for_each(names, lambda name: self._process(name, exports, saves))

    def _process(self, name: str, exports: Destination, saves: Destination | None) -> None:
        source = source_of(name)
        saved = storage.saved_bytes(source) is not None
        if saved and self.inputs.model:
            raise OptionError("--model needs the recording, not its saved tab.")
        transcription = self.inputs.open(source)
        for correct in self.corrections:
            transcription = correct(transcription)
        if saves:
            saves.write(name, storage.dumps(transcription))
        if self.to_edit:
            from tabbot.inference.editing import bars_as_text

            text = bars_as_text(transcription, self.to_edit[0], self.to_edit[-1])
            exports.write(name, text.encode())
            return
        content = export(
            transcription,
            self.format,
            title=title_of(name, self.format, self.title),
            options=self.options,
            recording=None if saved or self.synthetic else source,
        )
        exports.write(name, content)
