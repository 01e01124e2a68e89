"""Bars that are out for editing. These functions run in the workers."""

import zlib
from dataclasses import dataclass

from tabbot.inference.corrections import chosen_bars
from tabbot.inference.editing.bars import bars_as_text, edit_bars, offered_text
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import storage
from tabbot.inference.music.score import Score
from tabbot.inference.music.times import parse_bars, parse_time
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.notation import build_score

OFFERED_CHARACTERS = 1450  # a message must hold the text with what is added to it


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    bars: range
    checksum: int  # of the text as it was offered

    @property
    def argument(self) -> str:
        """For a control's id."""
        return f"{self.bars[0]}-{self.bars[-1]}-{self.checksum}"

    @classmethod
    def of(cls, text: str, argument: str) -> "Draft":
        first, last, checksum = map(int, argument.split("-"))
        return cls(text, range(first, last + 1), checksum)


def draft_of(stored: bytes, wanted: str) -> Draft:
    """As many of the bars as a message holds."""
    score = build_score(storage.loads(stored))
    numbers = _bars_at(score, wanted) if ":" in wanted else parse_bars(wanted)
    offered, staves = offered_text(score), list[str]()
    for bar in chosen_bars(score, numbers[0], numbers[-1]):
        if len("\n\n".join([*staves, offered(bar.number)])) > OFFERED_CHARACTERS:
            break
        staves.append(offered(bar.number))
    if not staves:
        raise OptionError("That bar is too crowded for a message: double the tempo first.")
    text = "\n\n".join(staves)
    return Draft(text, numbers[: len(staves)], _checksum(text))


def with_draft(transcription: Transcription, draft: Draft) -> Transcription:
    """Frets typed for one tuning, part or count of the bars would be wrong in another."""
    if _checksum(bars_as_text(transcription, draft.bars[0], draft.bars[-1])) != draft.checksum:
        raise OptionError("Those bars have changed since, so open them again from Fix or change.")
    return edit_bars(transcription, draft.text, None if "[" in draft.text else draft.bars[0])


def _bars_at(score: Score, times: str) -> range:
    """Free time is labelled with times, rounded to the second."""
    seconds = [parse_time(time) for time in times.split("-")]
    numbers = [
        max((bar.number for bar in score.bars if round(bar.start) <= time), default=None)
        for time in seconds
    ]
    known = [score.bars[0].number if number is None else number for number in numbers]
    return range(min(known), max(known) + 1)


def _checksum(text: str) -> int:
    return zlib.crc32(text.strip().encode())
