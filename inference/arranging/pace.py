"""A tab file at another tempo. A recording's times are facts, but a tab's follow from its tempo."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from tabbot.inference.arranging.arrange import rearranged
from tabbot.inference.arranging.rhythm.edits import beats_per_found_beat, check_tempo
from tabbot.inference.music.performance import Performance
from tabbot.inference.music.song import Metre
from tabbot.inference.music.transcription import Transcription

_TIMES = {"start", "end", "onset", "offset", "time", "beats", "downbeats", "downbeat", "dead_notes"}


def follows_its_tempo(performance: Performance) -> bool:
    return bool(performance.written and performance.rhythm and not performance.rhythm.free_time)


def with_tempo(transcription: Transcription, bpm: float) -> Transcription:
    """Opens at this tempo, with any later changes in proportion."""
    paced = _stretched(transcription, transcription.rhythm.tempo / check_tempo(bpm))
    written = replace(paced.performance.written, has_tempo=True)
    return replace(paced, performance=replace(paced.performance, written=written))


def chart_in_metre(chart: Transcription, metre: Metre) -> Transcription:
    """Chords alone with another number of beats in the same bars, at the same tempo."""
    found, before = chart.found_rhythm, chart.choices.counting
    beats = beats_per_found_beat(found, before) * metre.beats_per_bar
    counting = replace(before, metre=metre, factor=None)
    factor = beats / chart.rhythm.metre.beats_per_bar / beats_per_found_beat(found, counting)
    counting = replace(counting, factor=factor)
    recounted = rearranged(chart, replace(chart.choices, counting=counting))
    return _stretched(recounted, recounted.rhythm.tempo / chart.rhythm.tempo)


def _stretched(value: Any, ratio: float, name: str = "") -> Any:
    if isinstance(value, tuple):
        return tuple(_stretched(item, ratio, name) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in fields(value))
        return replace(value, **{one: _stretched(getattr(value, one), ratio, one) for one in names})
    if isinstance(value, int | float) and name in _TIMES:
        return value * ratio
    return round(value / ratio, 6) if name == "tempo" and value else value
