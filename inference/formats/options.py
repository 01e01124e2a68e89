"""What can be asked of the renderers."""

from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral

from tabbot.inference.errors import OptionError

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


DEFAULTS = RenderOptions()
