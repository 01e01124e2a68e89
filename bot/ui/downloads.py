"""The Download menu."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from tabbot.bot.ui.forms import Question, number, whole
from tabbot.bot.work.pages import Layout
from tabbot.inference.formats import Format, RenderOptions
from tabbot.inference.music.times import parse_bars

RECORDING = "The recording"
_SOUND = Question(
    "sound", "Sound", RECORDING, ((RECORDING, ""), ("The tab's own", "")), required=False
)
_SPEEDS = tuple((f"{percent}%", "") for percent in (100, 90, 80, 75, 70, 60, 50))
_PRACTICE = (
    Question("speed", "Speed, at the same pitch", "100%", _SPEEDS, required=False),
    Question("bars", "Only these bars", "5-8", required=False),
    Question("loops", "Times through", "1", required=False),
)


class Sound(Enum):
    """What a download plays. One that can use the recording opens a form, and takes a while."""

    TAB = auto()
    EITHER = auto()
    RECORDING = auto()


@dataclass(frozen=True, slots=True)
class Download:
    label: str
    description: str
    format: Format
    practice_speed: float | None = None
    sound: Sound = Sound.TAB

    def named(self, instrument: str) -> str:
        return self.label.format(instrument=instrument.title()).rstrip("…")

    def questions(self, has_recording: bool) -> tuple[Question, ...]:
        return (_SOUND, *_PRACTICE) if has_recording and self.sound is Sound.EITHER else _PRACTICE

    def options(self, layout: Layout) -> RenderOptions:
        if self.practice_speed:
            return replace(layout.options, speed=self.practice_speed, count_in=True, click=True)
        return layout.options


def practice_options(
    layout: Layout, speed: str = "100", bars: str = "", loops: str = "1"
) -> RenderOptions:
    """From the answers to a download's form."""
    return replace(
        layout.options,
        speed=number(speed.removesuffix("%"), "speed") / 100,
        bars=parse_bars(bars) if bars else None,
        loops=whole(loops.lower().strip("x "), "number of times"),
        count_in=True,
    )


DOWNLOADS = {
    "video": Download(
        "Play-along video…",
        "A moving tab; slow it down or loop bars",
        Format.MP4,
        sound=Sound.EITHER,
    ),
    "ogg": Download("Play it back", "Check the tab by ear", Format.OGG),
    "ogg_100": Download("Play along", "With a count-in and a click", Format.OGG, 1),
    "ogg_75": Download("Play along at 75%", "With a count-in and a click", Format.OGG, 0.75),
    "ogg_50": Download("Play along at 50%", "With a count-in and a click", Format.OGG, 0.5),
    "stem": Download(
        "{instrument} turned up…",
        "The recording, to hear the part better; slow it down too",
        Format.STEM,
        sound=Sound.RECORDING,
    ),
    "backing": Download(
        "{instrument} turned down…",
        "The recording, to play over; slow it down too",
        Format.BACKING,
        sound=Sound.RECORDING,
    ),
    "png": Download("Sheet as a picture", "Engraved, with rhythm", Format.PNG),
    "pdf": Download("PDF", "Engraved, to print", Format.PDF),
    "gp5": Download("Guitar Pro", "Also opens in TuxGuitar and MuseScore", Format.GP5),
    "musicxml": Download("MusicXML", "For notation programs", Format.MUSICXML),
    "midi": Download("MIDI", "For a DAW", Format.MIDI),
    "chordpro": Download("ChordPro", "For songbook apps", Format.CHORDPRO),
    "text": Download("Text", "Every page, laid out as it is here", Format.TEXT),
    "json": Download("JSON", "Notes, chords and beats, with their times", Format.JSON),
}
