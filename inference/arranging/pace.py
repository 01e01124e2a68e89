"""A tab file at another tempo. A recording's times are facts, but a tab's follow from its tempo."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from tabbot.inference.arranging.rhythm.edits import check_tempo
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.transcription import Transcription

_TIMES = {"start", "end", "onset", "offset", "time", "beats", "downbeats", "downbeat", "dead_notes"}


def follows_its_tempo(performance: Performance) -> bool:
    return bool(performance.written and performance.rhythm and not performance.rhythm.free_time)


def with_tempo(transcription: Transcription, bpm: float) -> Transcription:
    """Opens at this tempo, with any later changes in proportion."""
    paced = _stretched(transcription, transcription.rhythm.tempo / check_tempo(bpm))
    written = replace(paced.performance.written, has_tempo=True)
    return replace(paced, performance=replace(paced.performance, written=written))


def _stretched(value: Any, ratio: float, name: str = "") -> Any:
    if isinstance(value, tuple):
        return tuple(_stretched(item, ratio, name) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in fields(value))
        return replace(value, **{one: _stretched(getattr(value, one), ratio, one) for one in names})
    if isinstance(value, int | float) and name in _TIMES:
        return value * ratio
    return round(value / ratio, 6) if name == "tempo" and value else value
