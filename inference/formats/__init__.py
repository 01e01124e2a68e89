"""Everything a player sees or downloads. All of it is read from one `Score`."""

from dataclasses import replace
from importlib import import_module
from types import ModuleType

from tabbot.inference.errors import OptionError, memory_reported
from tabbot.inference.formats.json_record import json_line
from tabbot.inference.formats.options import (
    DEFAULTS,
    PHONE_WIDTH,
    SEPARATED,
    WIDE_WIDTH,
    Format,
    RenderOptions,
)
from tabbot.inference.music.score import Score
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation import build_score, build_tracks
from tabbot.inference.source import Source, bytes_or_path

__all__ = ["PHONE_WIDTH", "WIDE_WIDTH", "Format", "RenderOptions", "export", "export_score"]

_OVER_RECORDING = (Format.MP4, *SEPARATED)
_WITH_TRACKS = (Format.GP5, Format.MUSICXML, Format.MIDI)  # these hold every part


@memory_reported()
def export(
    transcription: Transcription,
    format: Format,
    *,
    title: str = "",
    options: RenderOptions = DEFAULTS,
    recording: Source | None = None,
) -> bytes:
    """The transcription as a file. In JSON the title is given as `file`.

    A video plays the `recording` that was transcribed, or else (also if transposed) the tab itself.
    A stem or a backing is made from it.
    """
    if format not in tuple(Format):
        raise OptionError(f"I don't write that format: the formats are {', '.join(Format)}.")
    if format in _WITH_TRACKS:
        shown, *others = build_tracks(transcription, title=title)
        return _writer(format).write(shown, options, others)
    score = build_score(transcription, title=title)
    if format == Format.JSON:
        return json_line(transcription, score)
    as_recorded = not (transcription.performance.written or transcription.choices.transpose)
    if format in _OVER_RECORDING and recording is not None and as_recorded:
        if format in SEPARATED:
            if not (instrument := transcription.recorded_instrument):
                raise OptionError("I heard only chords there, and no part to turn up or down.")
            score = replace(score, instrument=instrument)
        source = bytes_or_path(recording)
        return _writer(format).write_over(source, transcription.performance, score, options)
    return export_score(score, format, options)


def export_score(score: Score, format: Format, options: RenderOptions = DEFAULTS) -> bytes:
    """Any format but JSON, which holds times as played that a score does not keep."""
    return _writer(format).write(score, options)


def _writer(format: Format) -> ModuleType:
    """Each format is the module of its name, so its library loads only when it is asked for."""
    return import_module(f"{__name__}.{Format(format)}")
