"""MusicXML, on a tab staff or an ordinary one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, zip_longest
from xml.etree.ElementTree import Element

from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading.repeats import CODA, FINE, SEGNO, START
from tabbot.inference.formats.reading.sheet import (
    NO_RHYTHM,
    BarHeader,
    Sheet,
    SheetBar,
    SheetNote,
    Timing,
    Track,
    bend_of,
    check_size,
    key_of_signature,
)
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.song import Metre
from tabbot.inference.music.tuning import pitch_class

_KINDS = {
    **{"major": "", "minor": "m", "augmented": "aug", "diminished": "dim", "power": "5"},
    **{"dominant": "7", "major-seventh": "maj7", "minor-seventh": "m7", "major-minor": "mmaj7"},
    **{"diminished-seventh": "dim7", "augmented-seventh": "7#5", "half-diminished": "m7b5"},
    **{"major-sixth": "6", "minor-sixth": "m6"},
    **{"suspended-second": "sus2", "suspended-fourth": "sus4"},
    **{
        f"{family}-{word}": f"{prefix}{number}"
        for family, prefix in (("dominant", ""), ("major", "maj"), ("minor", "m"))
        for word, number in (("ninth", 9), ("11th", 11), ("13th", 13))
    },
}
_BEAT_UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_TUNING_TAGS = "tuning-step", "tuning-alter", "tuning-octave"
_CAPO_IN_TUNING = re.compile(r"uning .*, capo (\d+)$")  # as our writer has it
_PALM_MUTE = re.compile(r"p\.?\s?m\.?|palm mute", re.IGNORECASE)


def read(root: Element) -> Sheet:
    if root.tag != "score-partwise":
        raise TabFileError("That MusicXML is not in the usual partwise form: export it again.")
    listed = {part.get("id"): part for part in root.iterfind("part-list/score-part")}
    headers: list[BarHeader] = []
    tracks = []
    check_size(tracks=len(parts := root.findall("part")))
    for part in parts:
        measures = part.findall("measure")
        check_size(bars=len(measures))
        reader = _PartReader()
        pairs = [reader.measure(measure) for measure in measures]
        headers = [_merged(*two) for two in zip_longest(headers, (head for head, _ in pairs))]
        about = listed.get(part.get("id"), part)
        if about.findtext("midi-instrument/midi-channel") != "10":
            tracks.append(reader.track([bar for _, bar in pairs], about))
    for track in tracks:
        track.bars += [SheetBar() for _ in headers[len(track.bars) :]]
    key = next(root.iter("key"), root)
    signature = key_of_signature(int(key.findtext("fifths", 0)), key.findtext("mode") == "minor")
    remarks = [one.text for one in root.iterfind("identification/miscellaneous/*")]
    timing = Timing.NONE if NO_RHYTHM in remarks else Timing.EXACT
    return Sheet(headers, tracks, timing, signature, key_is_signature=True)


def _merged(first: BarHeader | None, later: BarHeader | None) -> BarHeader:
    if first and later:
        first.tempos = first.tempos or later.tempos
    return first or later or BarHeader()


@dataclass(slots=True)
class _PartReader:
    """Holds what stays in force from one measure to the next."""

    divisions: float = 1
    transposition: int = 0
    tuning: tuple[int, ...] | None = None
    capo: int = 0
    tab_staff: str | None = None
    metre: Metre = field(default_factory=Metre)
    swing: bool = False
    endings: frozenset[int] = frozenset()
    palm_muted: bool = False

    def measure(self, measure: Element) -> tuple[BarHeader, SheetBar]:
        header, bar = BarHeader(endings=self.endings), SheetBar()
        now = start = 0.0
        graces = 0
        for element in measure:
            if element.tag == "note":
                parts = {child.tag: child for child in element}
                length = self._length(parts.get("duration"))
                if "chord" not in parts:
                    start, now = now, now + length
                    graces = graces + 1 if "grace" in parts else 0
                # A tab staff doubles the ordinary staff above it.
                staff = parts["staff"].text if "staff" in parts else "1"
                if "pitch" in parts and "cue" not in parts and self.tab_staff in (None, staff):
                    bar.notes.append(self._note(element, parts, start, length, graces))
            elif element.tag in ("backup", "forward"):
                length = self._length(element.find("duration"))
                now = max(now + (length if element.tag == "forward" else -length), 0)
            elif element.tag == "harmony":
                bar.chords.append((now + self._length(element.find("offset")), _chord(element)))
            elif element.tag == "attributes":
                self._attributes(element)
            elif element.tag == "barline":
                self._barline(element, header)
            elif element.tag in ("direction", "sound"):
                self._direction(element, header, now)
            if now > bar.filled:
                bar.filled = now
        # Two voices may share a note.
        bar.notes = list({(n.start, n.grace, n.string, n.midi): n for n in bar.notes}.values())
        header.metre, header.swing = self.metre, self.swing
        header.partial = measure.get("implicit") == "yes"
        return header, bar

    def track(self, bars: list[SheetBar], about: Element) -> Track:
        program = about.findtext("midi-instrument/midi-program")
        names = about.findtext("part-name", ""), about.findtext(".//instrument-sound", "")
        return Track(
            bars, " ".join(names), int(program) - 1 if program else None, self.tuning, self.capo
        )

    def _length(self, duration: Element | None) -> float:
        return 0 if duration is None else float(duration.text or 0) / self.divisions

    def _attributes(self, element: Element) -> None:
        self.divisions = float(element.findtext("divisions", self.divisions))
        if beats := element.findtext("time/beats"):
            count = sum(map(int, beats.split("+")))
            self.metre = Metre(count, int(element.findtext("time/beat-type", 4)))
        for transpose in element.findall("transpose")[:1]:
            octaves = int(transpose.findtext("octave-change", 0))
            self.transposition = int(transpose.findtext("chromatic", 0)) + 12 * octaves
        for clef in element.findall("clef[sign='TAB']")[:1]:
            self.tab_staff = clef.get("number", "1")
        for details in element.iterfind("staff-details[staff-tuning]"):
            lines = sorted(details.iter("staff-tuning"), key=lambda one: int(one.get("line", 0)))
            self.tuning = tuple(_midi(line, _TUNING_TAGS) for line in lines)
            self.capo = int(details.findtext("capo") or 0)

    def _barline(self, element: Element, header: BarHeader) -> None:
        for repeat in element.iter("repeat"):
            if repeat.get("direction") == "forward":
                header.opens_repeat = True
            else:
                header.times = int(repeat.get("times", 2))
        for ending in element.iter("ending"):
            header.endings = frozenset(map(int, re.findall(r"\d+", ending.get("number", ""))))
            self.endings = header.endings if ending.get("type") == "start" else frozenset()

    def _direction(self, element: Element, header: BarHeader, now: float) -> None:
        sounds = {name: value for sound in element.iter("sound") for name, value in sound.items()}
        if tempo := float(sounds.get("tempo") or 0) or _metronome(element):
            header.tempos.append((now, tempo))
        header.signs += tuple(sign for sign in (SEGNO, CODA, FINE) if sign in sounds)
        if "dalsegno" in sounds or sounds.get("dacapo") == "yes":
            header.back_to = SEGNO if "dalsegno" in sounds else START
        if "tocoda" in sounds:
            header.on_to = CODA
        for swing in element.iter("swing"):
            eighths = swing.findtext("swing-type", "eighth") == "eighth"
            self.swing = eighths and swing.findtext("first") != swing.findtext("second")
        words = "".join(one.text or "" for one in element.iter("words")).strip()[:200]
        self.swing = self.swing or words.lower() in ("swing", "shuffle")
        if (capo := _CAPO_IN_TUNING.search(words)) and self.tuning and not self.capo:
            self.capo = int(capo[1])
            self.tuning = tuple(pitch - self.capo for pitch in self.tuning)
        for line in (*element.iter("dashes"), *element.iter("bracket")):
            if line.get("type") == "stop" or _PALM_MUTE.fullmatch(words):
                self.palm_muted = line.get("type") != "stop"

    def _note(
        self, element: Element, parts: dict[str, Element], start: float, length: float, grace: int
    ) -> SheetNote:
        note = SheetNote(start, length, grace=grace)
        note.midi = _midi(parts["pitch"]) + self.transposition
        note.dead = "notehead" in parts and parts["notehead"].text in ("x", "cross")
        note.tied = "tie" in parts and any(tie.get("type") == "stop" for tie in element.iter("tie"))
        if self.palm_muted or ("play" in parts and parts["play"].findtext("mute") == "palm"):
            note.marks |= {Technique.PALM_MUTE}
        for notations in element.findall("notations"):
            _notate(note, notations.iter())
        return note


def _notate(note: SheetNote, marks: Iterator[Element]) -> None:
    string = fret = None
    bends: list[float] = []
    for mark in marks:
        match mark.tag:
            case "notations" | "technical":  # around nearly every note
                pass
            case "string":
                string = int(mark.text or "")
            case "fret":
                fret = int(mark.text or "")
            case "hammer-on" | "pull-off" | "slur" if mark.get("type") == "start":
                if mark.tag != "slur" or note.leads_to is None:
                    note.leads_to = Technique.LEGATO
            case "slide" | "glissando" if mark.get("type") == "start":
                note.leads_to = Technique.SLIDE
            case "wavy-line":
                note.marks |= {Technique.VIBRATO}
            case "bend":
                height = abs(float(mark.findtext("bend-alter") or 0))
                bends.append(height if mark.find("release") is None else -(height or sum(bends)))
            case "harmonic":
                note.harmonic = mark.find("artificial") is None
            case "down-bow" | "up-bow":
                note.stroke = "D" if mark.tag == "down-bow" else "U"
            case "tied" if mark.get("type") == "let-ring":
                note.let_ring = True
    if string is not None and fret is not None:
        note.string, note.fret = string, fret
    if bends:
        note.bend, note.bend_released = bend_of(list(accumulate(bends)))


def _midi(element: Element, tags: tuple[str, ...] = ("step", "alter", "octave")) -> int:
    return _pitch(*map(element.findtext, tags))


@lru_cache(maxsize=512)
def _pitch(step: str, alter: str | None, octave: str) -> int:
    return pitch_class((step or "").strip()) + round(float(alter or 0)) + 12 * (int(octave) + 1)


def _metronome(direction: Element) -> float:
    for mark in direction.iter("metronome"):
        if number := re.search(r"\d+\.?\d*", mark.findtext("per-minute", "")):
            unit = _BEAT_UNITS.get(mark.findtext("beat-unit", ""), 1)
            return float(number[0]) * unit * (1 if mark.find("beat-unit-dot") is None else 1.5)
    return 0


def _chord(harmony: Element) -> str:
    kind = harmony.findtext("kind", "").strip()
    if kind == "none":
        return "N.C."
    name = _spelled(harmony, "root") + _KINDS.get(kind, "") + "".join(_degrees(harmony))
    return name + (f"/{bass}" if (bass := _spelled(harmony, "bass")) else "")


def _degrees(harmony: Element) -> Iterator[str]:
    for degree in harmony.iter("degree"):
        if degree.findtext("degree-type") != "subtract":
            sign = _sign(degree.findtext("degree-alter"))
            yield f"{sign or 'add'}{degree.findtext('degree-value', '')}"


def _spelled(harmony: Element, tag: str) -> str:
    if (note := harmony.find(tag)) is None:
        return ""
    return note.findtext(f"{tag}-step", "").strip() + _sign(note.findtext(f"{tag}-alter"))


def _sign(alter: str | None) -> str:
    return {1: "#", -1: "b"}.get(round(float(alter or 0)), "")
