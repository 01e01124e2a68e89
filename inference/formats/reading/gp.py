"""Guitar Pro 7 and 8: the `score.gpif` in a `.gp` file, whose elements refer to others by id."""

from collections.abc import Iterator
from copy import copy
from functools import cache
from typing import Literal
from xml.etree.ElementTree import Element

from tabbot.inference.formats.reading.repeats import add_direction
from tabbot.inference.formats.reading.sheet import (
    MOST_NOTES,
    BarHeader,
    Sheet,
    SheetBar,
    SheetNote,
    Track,
    bend_of,
    check_size,
    key_of_signature,
    quarters,
)
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.song import Metre

_VALUES = "Long DoubleWhole Whole Half Quarter Eighth 16th 32nd 64th 128th 256th".split()  # noqa: SIM905
_TEMPO_UNITS = {"1": 0.5, "2": 1, "3": 1.5, "4": 2, "5": 3}  # in quarter notes
_BEND_POINTS = ("BendOriginValue", "BendMiddleValue", "BendDestinationValue")
_SEMITONE = 50
_SLIDES_ON = 0b11  # to the next note, picked or not
_STROKES: dict[str, Literal["D", "U"]] = {"Down": "D", "Up": "U"}
_MOST_REFERENCES = 6 * MOST_NOTES  # in all tracks: a few bytes can refer to a whole voice


def read(root: Element) -> Sheet:
    masters = root.findall("MasterBars/MasterBar")
    check_size(bars=len(masters), tracks=len(root.findall("Tracks/Track")))
    headers = [_header(master) for master in masters]
    headers[0].partial = root.find("MasterTrack/Anacrusis") is not None
    for change in root.iterfind("MasterTrack/Automations/Automation[Type='Tempo']"):
        if (index := int(change.findtext("Bar", "0"))) in range(len(headers)):
            tempo, unit, *_ = *change.findtext("Value", "").split(), "2"
            place = float(change.findtext("Position", "0")) * quarters(headers[index].metre)
            headers[index].tempos.append((place, float(tempo) * _TEMPO_UNITS.get(unit, 1)))
    key = masters[0].findtext("Key/AccidentalCount", "0"), masters[0].findtext("Key/Mode", "")
    return Sheet(
        headers,
        list(_tracks(root, [master.findtext("Bars", "").split() for master in masters])),
        key=key_of_signature(int(key[0]), key[1].lower() == "minor"),
        key_is_signature=True,
        names_are_shapes=True,
    )


def _header(master: Element) -> BarHeader:
    repeat = next(master.iter("Repeat"), Element("Repeat"))
    numerator, denominator = master.findtext("Time", "4/4").split("/")
    header = BarHeader(
        Metre(int(numerator), int(denominator)),
        swing=master.findtext("TripletFeel") in ("Triplet8th", "Dotted8th"),
        opens_repeat=repeat.get("start") == "true",
        times=int(repeat.get("count", 2)) if repeat.get("end") == "true" else 0,
        endings=frozenset(map(int, master.findtext("AlternateEndings", "").split())),
    )
    for direction in master.iterfind("Directions/*"):
        add_direction(header, direction.text or "")
    return header


def _tracks(root: Element, bar_ids: list[list[str]]) -> Iterator[Track]:
    """A master bar lists one bar for each staff of each track."""
    reader, column = _BarReader(root), 0
    for track in root.iterfind("Tracks/Track"):
        staves = track.findall("Staves/Staff") or [track]
        first, column = column, column + len(staves)
        kind = track.findtext("InstrumentSet/Type", "")
        if "drum" in kind or track.findtext(".//PrimaryChannel") == "9":
            continue
        settings = _properties(staves[0])
        tuning = tuple(map(int, staves[0].findtext(".//Pitches", "").split()))
        items = track.iterfind(".//Property[@name='DiagramCollection']/Items/Item")
        names = {item.get("id", ""): item.get("name", "") for item in items}
        program = track.findtext(".//Program")
        yield Track(
            [reader.bar(ids[first:column], len(tuning), names) for ids in bar_ids],
            f"{track.findtext('Name', '')} {kind}",
            int(program) if program else None,
            tuning or None,
            int(settings.get("CapoFret") or 0),
        )


class _BarReader:
    def __init__(self, root: Element) -> None:
        bars, voices, beats, notes, rhythms = (
            {element.get("id"): element for element in root.iterfind(f"{tag}s/{tag}")}
            for tag in ("Bar", "Voice", "Beat", "Note", "Rhythm")
        )
        self._voices = cache(lambda id_: bars[id_].findtext("Voices", "").split())
        self._beats = cache(lambda id_: voices[id_].findtext("Beats", "").split())
        length = cache(lambda id_: _length(rhythms[id_]))
        note = cache(lambda id_: _note(notes[id_]))

        @cache
        def beat(id_: str) -> tuple[float, bool, str | None, list[SheetNote]]:
            element = beats[id_]
            settings = _properties(element)
            stroke = _STROKES.get(settings.get("PickStroke") or settings.get("Brush", ""))
            struck = [
                copy(note(one)) for one in self._counted(element.findtext("Notes", "").split())
            ]
            for one in struck:
                one.stroke = stroke
            value = length(next(element.iter("Rhythm")).get("ref"))
            return value, element.find("GraceNotes") is not None, element.findtext("Chord"), struck

        self._beat = beat
        self._references = 0

    def bar(self, ids: list[str], strings: int, chord_names: dict[str, str]) -> SheetBar:
        bar = SheetBar()
        for id_ in self._counted(ids):
            for voice in self._counted(self._voices(id_)):
                if voice != "-1":
                    self._add_voice(bar, voice, strings, chord_names)
        return bar

    def _add_voice(self, bar: SheetBar, id_: str, strings: int, names: dict[str, str]) -> None:
        start, graces = 0.0, 0
        for length, grace, chord, notes in map(self._beat, self._counted(self._beats(id_))):
            graces = graces + 1 if grace else 0
            if chord in names:
                bar.chords.append((start, names[chord]))
            for note in self._counted(notes):
                bar.notes.append(_placed(note, start, length, graces, strings))
            start += 0 if grace else length
        bar.filled = max(bar.filled, start)

    def _counted(self, references: list) -> list:
        self._references += len(references) + 1
        if self._references > _MOST_REFERENCES:
            check_size(notes=self._references)
        return references


def _placed(note: SheetNote, start: float, length: float, grace: int, strings: int) -> SheetNote:
    string = None if note.string is None or not strings else strings - note.string
    return SheetNote(
        *(start, length, string, note.fret, note.midi if string is None else None, note.marks),
        *(note.leads_to, note.bend, note.bend_released, note.harmonic, note.tied, note.dead),
        *(grace, note.let_ring, note.stroke),
    )


def _length(rhythm: Element) -> float:
    length = 16 / 2 ** _VALUES.index(rhythm.findtext("NoteValue", ""))
    for dot in rhythm.iterfind("AugmentationDot"):
        length *= 2 - 0.5 ** int(dot.get("count", 1))
    for tuplet in (*rhythm.iterfind("PrimaryTuplet"), *rhythm.iterfind("SecondaryTuplet")):
        length *= int(tuplet.get("den", 1)) / int(tuplet.get("num", 1))
    return length


def _note(element: Element) -> SheetNote:
    """Its string still counts from 0 at the low one."""
    given = _properties(element)
    note = SheetNote(0, 0, fret=int(given.get("Fret", 0)), dead="Muted" in given)
    note.string = int(given["String"]) if "String" in given else None
    note.midi = int(given["Midi"]) if "Midi" in given else None
    note.tied = any(tie.get("destination") == "true" for tie in element.iter("Tie"))
    note.let_ring = element.find("LetRing") is not None
    if element.find("Vibrato") is not None:
        note.marks |= {Technique.VIBRATO}
    if "PalmMuted" in given:
        note.marks |= {Technique.PALM_MUTE}
    if "HopoOrigin" in given or int(given.get("Slide", 0)) & _SLIDES_ON:
        note.leads_to = Technique.LEGATO if "HopoOrigin" in given else Technique.SLIDE
    if "Bended" in given:
        curve = [float(given[point]) / _SEMITONE for point in _BEND_POINTS if point in given]
        note.bend, note.bend_released = bend_of(curve)
    note.harmonic = given.get("HarmonicType") == "Natural"
    return note


def _properties(element: Element) -> dict[str, str]:
    """The first value of each."""
    return {
        one.get("name", ""): (one[0].text or "").strip()
        for properties in element.findall("Properties")
        for one in properties
        if len(one)
    }
