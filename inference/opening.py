"""The files that open without any listening: saved transcriptions and tab files."""

import math
from collections.abc import Sequence
from pathlib import Path

from tabbot.inference.corrections import retune, set_tempo
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import storage
from tabbot.inference.formats.reading import read_tab
from tabbot.inference.music.transcription import Transcription


def read_saved_or_tab(
    source: bytes | Path,
    *,
    instrument: str | None = None,
    tuning: str | Sequence[int] | None = None,
    capo: int | None = None,
    tempo: float | None = None,
    start: float = 0,
    end: float | None = None,
    max_seconds: float = math.inf,
) -> Transcription | None:
    """None for anything else, such as a recording. The options are `transcribe`'s."""
    if (saved := storage.saved_bytes(source)) is None:
        return read_tab(
            source,
            instrument=instrument,
            tuning=tuning,
            capo=capo,
            tempo=tempo,
            start=start,
            end=end,
            max_seconds=max_seconds,
        )
    if start or end:
        raise OptionError("A start and an end need the recording, not its saved tab.")
    transcription = storage.loads(saved)
    if tempo is not None:
        transcription = set_tempo(transcription, tempo)
    return retune(transcription, tuning, capo, instrument=instrument)
