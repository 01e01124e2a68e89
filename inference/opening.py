"""The files that open without any listening: saved transcriptions and tab files."""

from pathlib import Path

from tabbot.inference.corrections import retune, set_tempo
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import storage
from tabbot.inference.formats.options import ReadOptions
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.music.transcription import Transcription


def read_saved_or_tab(source: bytes | Path, options: ReadOptions) -> Transcription | None:
    """None for anything else, such as a recording."""
    if (saved := storage.saved_bytes(source)) is None:
        return read_tab(source, options)
    if options.start or options.end:
        raise OptionError("A start and an end need the recording, not its saved tab.")
    transcription = storage.loads(saved)
    if options.tempo is not None:
        transcription = set_tempo(transcription, options.tempo)
    return retune(transcription, options.tuning, options.capo, instrument=options.instrument)
