"""A MusicXML part on a tab staff, with each note's pitch, string and fret."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tabbot.inference.formats.events import (
    SPANS,
    Event,
    Fretted,
    Measure,
    events_of,
    read_measures,
    runs,
)
from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.values import quarters_per_minute, triplet_groups, value_of
from tabbot.inference.formats.words import (
    clean_title,
    note_name,
    setup,
    sounding_name,
    unplayable_text,
)
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.score import TICKS_PER_QUARTER, Bar, ChordMark, Score, Stroke, bar_ticks

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML {version} Partwise//EN"'
    ' "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
_TYPES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 16: "16th", 32: "32nd", 64: "64th"}
_KINDS = {
    "maj": "major",
    "min": "minor",
    "5": "power",
    "7": "dominant",
    "maj7": "major-seventh",
    "min7": "minor-seventh",
    "hdim7": "half-diminished",
    "dim": "diminished",
    "aug": "augmented",
    "sus2": "suspended-second",
    "sus4": "suspended-fourth",
    "maj6": "major-sixth",
    "min6": "minor-sixth",
    "maj(9)": "major",
    "min(9)": "minor",
    "sus4(b7)": "suspended-fourth",
    "dim7": "diminished-seventh",
    "minmaj7": "major-minor",
    "aug(b7)": "augmented-seventh",
    "9": "dominant-ninth",
    "maj9": "major-ninth",
    "min9": "minor-ninth",
    "7(b9)": "dominant",
    "7(#9)": "dominant",
    "13": "dominant-13th",
}
# The degree added to a kind, and its alteration from a dominant chord's.
_ADDED = {
    "maj(9)": (9, 0),
    "min(9)": (9, 0),
    "sus4(b7)": (7, 0),
    "7(b9)": (9, -1),
    "7(#9)": (9, 1),
}
_SOUNDS = {
    Instrument.GUITAR: "pluck.guitar.steel",
    Instrument.BASS: "pluck.bass.electric",
    Instrument.UKULELE: "pluck.ukulele",
}
_STROKES = {Stroke.DOWN: "down-bow", Stroke.UP: "up-bow"}
_LEGATO = {"h": "hammer-on", "p": "pull-off"}


def write(score: Score, options: RenderOptions, others: Sequence[Score] = ()) -> bytes:
    version = "4.0" if score.swing else "3.1"  # older programs know only 3.1, which has no swing
    root = Element("score-partwise", version=version)
    _add(root, "work/work-title", clean_title(score))
    about = _add(root, "identification")
    _add(about, "encoding/software", "tabbot")
    remarks = _add(about, "miscellaneous")
    for remark in score.remarks:
        _add(remarks, "miscellaneous-field", remark, name="remark")
    _add(root, "part-list")
    for number, part in enumerate([score, *others], start=1):
        _part(root, f"P{number}", part)
    indent(root, " ")
    return f"{_PROLOGUE.format(version=version)}{tostring(root, encoding='unicode')}\n".encode()


def _part(root: Element, name: str, score: Score) -> None:
    listed = _add(root.findall("part-list")[0], "score-part", id=name)
    _add(listed, "part-name", score.instrument.title())
    instrument = _add(listed, "score-instrument", id=f"{name}-I1")
    _add(instrument, "instrument-name", score.instrument.title())
    _add(instrument, "instrument-sound", _SOUNDS[score.instrument])
    _add(
        _add(listed, "midi-instrument", id=f"{name}-I1"),
        "midi-program",
        score.instrument.program + 1,
    )
    part = _add(root, "part", id=name)
    measures = read_measures(score)
    events = list(events_of(measures))
    labels = [
        (label, events[first]) for label, on in SPANS.items() for first, _ in runs(events, on)
    ]
    words: dict[Event, list[str]] = {}
    for label, event in labels:
        words.setdefault(event, []).append(label)
    for measure in measures:
        element = _add(part, "measure", number=str(measure.bar.number))
        if measure.bar.ticks < bar_ticks(measure.bar.metre):
            element.set("implicit", "yes")
        if measure is measures[0]:
            _opening(element, score)
        if measure.bar.new_metre:
            _time(_add(element, "attributes/time"), measure.bar)
        if measure.bar.new_tempo:
            _tempo(element, measure.bar)
        _fill(element, measure, score, words)
    _add(part[-1], "barline/bar-style", "light-heavy")


def _add(parent: Element, path: str, text: object = None, **attributes: str) -> Element:
    """Appends nested elements; the innermost takes the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.attrib.update(attributes)
    parent.text = None if text is None else str(text)
    return parent


def _spelled(parent: Element, prefix: str, name: str, octave: int | None = None) -> None:
    _add(parent, f"{prefix}step", name[0])
    if alter := {"#": 1, "b": -1}.get(name[1:2]):
        _add(parent, f"{prefix}alter", alter)
    if octave is not None:
        _add(parent, f"{prefix}octave", octave)


def _pitch(parent: Element, prefix: str, midi: int, score: Score) -> None:
    _spelled(parent, prefix, note_name(midi, score, octave=False), midi // 12 - 1)


def _opening(measure: Element, score: Score) -> None:
    attributes = _add(measure, "attributes")
    _add(attributes, "divisions", TICKS_PER_QUARTER)
    key, time, clef, staff = (
        _add(attributes, tag) for tag in ("key", "time", "clef", "staff-details")
    )
    _add(key, "fifths", score.key_fifths)
    _add(key, "mode", "minor" if score.key_minor else "major")
    _time(time, score.bars[0])
    _add(clef, "sign", "TAB")
    _add(clef, "line", 5)
    _add(staff, "staff-lines", len(score.tuning))
    # The capo is written into the tuning, since MuseScore ignores <capo> and would move the frets.
    for line, midi in enumerate(score.tuning, start=1):
        _pitch(_add(staff, "staff-tuning", line=str(line)), "tuning-", midi + score.capo, score)
    if score.capo:
        _words(measure, setup(score))
    _tempo(measure, score.bars[0])
    if score.swing or score.free_time:
        _words(measure, "Swing" if score.swing else "Free time")
    if score.swing:  # outside the direction, where alphaTab would not look for it
        swing = _add(measure, "sound/swing")
        for tag, value in (("first", 2), ("second", 1), ("swing-type", "eighth")):
            _add(swing, tag, value)


def _time(time: Element, bar: Bar) -> None:
    _add(time, "beats", bar.metre.numerator)
    _add(time, "beat-type", bar.metre.denominator)


def _tempo(measure: Element, bar: Bar) -> None:
    direction = _add(measure, "direction", placement="above")
    metronome, metre = _add(direction, "direction-type/metronome"), bar.metre
    _add(metronome, "beat-unit", "quarter" if metre.compound else _TYPES[metre.denominator])
    if metre.compound:
        _add(metronome, "beat-unit-dot")
    _add(metronome, "per-minute", round(bar.tempo))
    _add(direction, "sound", tempo=f"{quarters_per_minute(bar):.2f}")


def _words(measure: Element, text: str) -> None:
    _add(_add(measure, "direction", placement="above"), "direction-type/words", text)


def _fill(element: Element, measure: Measure, score: Score, words: dict[Event, list[str]]) -> None:
    brackets: dict[int, list[str]] = {}
    for group in triplet_groups(measure.events):
        brackets[group[0]] = ["start"]
        brackets.setdefault(group[-1], []).append("stop")
    if measure.bar.doubtful:
        _words(element, "(?)")
    for index, event in enumerate(measure.events):
        for mark in event.chords:
            _harmony(element, mark, mark.tick - event.column.tick, score)
        for label in words.get(event, ()):
            _words(element, label)
        if event.struck and event.unplayable:
            _words(element, unplayable_text(event.unplayable, score))
        if event.dead_strings and not event.fretted:
            _words(element, "x")
        _column(element, event, score, brackets.get(index, ()))


def _harmony(measure: Element, mark: ChordMark, offset: int, score: Score) -> None:
    harmony = _add(measure, "harmony")
    if mark.chord is None:
        _add(harmony, "root/root-step", "C").set("text", "")
        _add(harmony, "kind", "none").set("text", mark.name)
    else:
        name, _, bass = sounding_name(mark.chord, score).partition("/")
        _spelled(_add(harmony, "root"), "root-", name)
        _add(harmony, "kind", _KINDS[mark.chord.quality])
        if bass:
            _spelled(_add(harmony, "bass"), "bass-", bass)
        if added := _ADDED.get(mark.chord.quality):
            degree = _add(harmony, "degree")
            for part, value in zip(("value", "alter", "type"), (*added, "add"), strict=True):
                _add(degree, f"degree-{part}", value)
    if offset:
        _add(harmony, "offset", offset)


def _column(measure: Element, event: Event, score: Score, brackets: Sequence[str]) -> None:
    first = len(measure)

    def add_note(midi: int | None, *, dead: bool = False) -> Element:
        return _note(measure, event, score, midi, in_chord=len(measure) > first, dead=dead)

    for one in event.fretted:
        _techniques(add_note(one.note.midi), one, event)
    for note in event.unplayable:
        add_note(note.midi)
    for string in event.dead_strings:
        _place(add_note(score.tuning[-string] + score.capo, dead=True), string, 0)
    if event.is_rest:
        add_note(None)
    notations = measure[first][-1]
    for kind in brackets:
        _add(notations, "tuplet", type=kind)
    if event.column.stroke:
        _add(notations, f"technical/{_STROKES[event.column.stroke]}")
    for element in measure[first:]:
        if len(element[-1]) == 0:
            del element[-1]
        if event.palm_muted:
            _add(element, "play/mute", "palm")


def _note(
    measure: Element, event: Event, score: Score, midi: int | None, *, in_chord: bool, dead: bool
) -> Element:
    """Adds a note or a rest, and returns its notations."""
    value, note = value_of(event), _add(measure, "note")
    if in_chord:
        _add(note, "chord")
    if midi is None:
        _add(note, "rest")
    else:
        _pitch(_add(note, "pitch"), "", midi, score)
    _add(note, "duration", event.column.ticks)
    ties = [] if dead else ["stop"] * event.column.tied + ["start"] * event.held_on
    for kind in ties:
        _add(note, "tie", type=kind)
    _add(note, "voice", 1)
    _add(note, "type", _TYPES[value.denominator])
    if value.dotted:
        _add(note, "dot")
    if value.triplet:
        modification = _add(note, "time-modification")
        _add(modification, "actual-notes", 3)
        _add(modification, "normal-notes", 2)
    if dead:
        _add(note, "notehead", "x")
        # alphaTab and MuseScore ignore that on a tab staff, and would show and play an open string.
        note.attrib |= {"print-object": "no", "dynamics": "2"}
    notations = _add(note, "notations")
    for kind in ties:
        _add(notations, "tied", type=kind)
    return notations


def _place(notations: Element, string: int, fret: int) -> Element:
    technical = _add(notations, "technical")
    _add(technical, "string", string)
    _add(technical, "fret", fret)
    return technical


def _techniques(notations: Element, one: Fretted, event: Event) -> None:
    technical, number = _place(notations, one.string, one.fret), str(one.string)
    if one.harmonic:
        harmonic = _add(technical, "harmonic")
        for tag in ("natural", "sounding-pitch"):
            _add(harmonic, tag)
    for link, kind in ((one.link_in, "stop"), (one.link_out, "start")):
        if link and link.is_slide:
            _add(notations, "slide", type=kind, number=number)
        elif link:
            letter = link.upper() if kind == "start" else None
            _add(technical, _LEGATO[link], letter, type=kind, number=number)
            _add(notations, "slur", type=kind, number=number)
    if not event.struck:
        return
    if one.note.bend:
        _add(technical, "bend/bend-alter", one.note.bend)
        if one.note.bend_released:
            release = _add(technical, "bend")
            _add(release, "bend-alter", -one.note.bend)
            _add(release, "release")
    if one.vibrato:
        ornaments = _add(notations, "ornaments")
        for kind in ("start", "stop"):
            _add(ornaments, "wavy-line", type=kind, number=number)
