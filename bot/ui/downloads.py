"""The Download menu."""

from dataclasses import dataclass, replace

from tabbot.bot.work.pages import Layout
from tabbot.inference.formats import Format, RenderOptions


@dataclass(frozen=True, slots=True)
class Download:
    label: str
    description: str
    format: Format
    practice_speed: float | None = None

    def options(self, layout: Layout) -> RenderOptions:
        if self.practice_speed:
            return replace(layout.options, speed=self.practice_speed, count_in=True, click=True)
        return layout.options


DOWNLOADS = {
    "ogg": Download("Play it back", "Check the tab by ear", Format.OGG),
    "ogg_100": Download("Play along", "With a count-in and a click", Format.OGG, 1),
    "ogg_75": Download("Play along at 75%", "With a count-in and a click", Format.OGG, 0.75),
    "ogg_50": Download("Play along at 50%", "With a count-in and a click", Format.OGG, 0.5),
    "png": Download("Sheet as a picture", "Engraved, with rhythm", Format.PNG),
    "pdf": Download("PDF", "Engraved, to print", Format.PDF),
    "gp5": Download("Guitar Pro", "Also opens in TuxGuitar and MuseScore", Format.GP5),
    "musicxml": Download("MusicXML", "For notation programs", Format.MUSICXML),
    "midi": Download("MIDI", "For a DAW", Format.MIDI),
    "chordpro": Download("ChordPro", "For songbook apps", Format.CHORDPRO),
    "text": Download("Text", "Every page, laid out as it is here", Format.TEXT),
    "json": Download("JSON", "Notes, chords and beats, with their times", Format.JSON),
}
