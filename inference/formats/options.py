"""What can be asked of the readers and the renderers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral

from tabbot.inference.arranging.rhythm.edits import check_tempo
from tabbot.inference.errors import OptionError
from tabbot.inference.music.instrument import Setup
from tabbot.inference.music.times import check_span
from tabbot.inference.music.tuning import checked_capo, choose_setup

PHONE_WIDTH = 38  # Discord wraps code blocks near 40 columns on a phone
WIDE_WIDTH = 80
NARROWEST = 20  # room for the longest chord name or bend
SLOWEST, FASTEST = 0.25, 2.0
MOST_LOOPS = 32


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    PNG = "png"
    PDF = "pdf"
    MIDI = "midi"
    GP5 = "gp5"
    MUSICXML = "musicxml"
    CHORDPRO = "chordpro"
    OGG = "ogg"
    MP4 = "mp4"
    STEM = "stem"  # the recording with the part turned up
    BACKING = "backing"  # and with it turned down

    @property
    def suffix(self) -> str:
        if self in SEPARATED:
            return Format.OGG.suffix
        return {"text": ".txt", "midi": ".mid", "chordpro": ".cho"}.get(self, f".{self}")


SEPARATED = (Format.STEM, Format.BACKING)  # made from the recording, not from the score


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Those of `transcribe`. Nonsense is refused here, before any file is opened."""

    instrument: str | None = None
    tuning: str | Sequence[int] | None = None  # as typed: whose drop D it is depends on the sound
    capo: int | None = None
    tempo: float | None = None
    start: float = 0
    end: float | None = None
    max_seconds: float = math.inf
    usual: Setup | None = None  # settles only what the sound leaves in doubt

    def __post_init__(self) -> None:
        check_span(self.start, self.end)
        choose_setup(self.instrument, self.tuning)
        if self.capo is not None:
            checked_capo(self.capo)
        if self.tempo is not None:
            check_tempo(self.tempo)


@dataclass(frozen=True, slots=True)
class RenderOptions:
    width: int = WIDE_WIDTH  # text: the longest line
    chord_sheet: bool = False  # bars of chord names instead of tab
    easy_shapes: bool = False  # the simplest shape of each chord instead of those played
    left_handed: bool = False  # pictures: mirror the chord boxes and the neck map
    fretboard_only: bool = False  # PNG: leave out the engraved sheet
    speed: float = 1.0  # playback, as a share of the tempo played
    count_in: bool = False
    click: bool = False
    bars: range | None = None  # playback: only these, by their printed numbers
    loops: int = 1  # playback: times through
    max_bytes: int = 8_000_000  # playback: a long one gets fewer bits, so that it can be uploaded

    def __post_init__(self) -> None:
        if not isinstance(self.width, Integral) or self.width < NARROWEST:
            raise OptionError(f"A tab needs a width of at least {NARROWEST} columns.")
        if not SLOWEST <= self.speed <= FASTEST:
            raise OptionError(f"The playback speed must be between {SLOWEST} and {FASTEST:g}.")
        if not (isinstance(self.loops, Integral) and 1 <= self.loops <= MOST_LOOPS):
            raise OptionError(f"A playback can loop 1 to {MOST_LOOPS} times.")


NOTHING_SAID = ReadOptions()
DEFAULTS = RenderOptions()
