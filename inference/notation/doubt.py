"""How much of a passage is wrong or missing, by the network's own chances."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabbot.inference.music.performance import FaintOnset, Note
from tabbot.inference.music.score import Bar
from tabbot.inference.music.transcription import Transcription

# Expected shares of errors, chosen on the scoreboard
_DOUBTFUL_BAR = 0.14
_UNRELIABLE_TAKE = 0.33
_TAKE_WEIGHT = 2.0  # notes: a bar of one or two is judged partly by the take around it
_EARLY = 0.05  # seconds by which a bar's first note may come before its line


def is_unreliable(transcription: Transcription) -> bool:
    return _take_errors(transcription) > _UNRELIABLE_TAKE


def with_doubts(bars: Sequence[Bar], transcription: Transcription) -> Iterator[Bar]:
    starts, usual = [bar.start for bar in bars], _take_errors(transcription)
    faint: list[list[FaintOnset]] = [[] for _ in bars]
    for onset in _faint_onsets(transcription):
        faint[max(bisect_right(starts, onset.time + _EARLY) - 1, 0)].append(onset)
    for bar, onsets in zip(bars, faint, strict=True):
        struck = [note for column in bar.columns if not column.tied for note in column.notes]
        errors, notes = _expected(struck, onsets)
        share = (errors + _TAKE_WEIGHT * usual) / (notes + _TAKE_WEIGHT)
        yield replace(bar, doubtful=True) if errors and share > _DOUBTFUL_BAR else bar


def _take_errors(transcription: Transcription) -> float:
    errors, notes = _expected(transcription.notes, _faint_onsets(transcription))
    return errors / max(notes, 1)


def _expected(notes: Sequence[Note], faint: Sequence[FaintOnset]) -> tuple[float, float]:
    """Errors, and the notes that they are out of. A faint onset may be a note that is missing."""
    missing = sum(onset.confidence for onset in faint)
    return missing + sum(1 - note.confidence for note in notes), missing + len(notes)


def _faint_onsets(transcription: Transcription) -> tuple[FaintOnset, ...]:
    heard = transcription.performance.parts
    return heard[transcription.choices.shown].faint_onsets if heard else ()
