"""The MIDI or JSON file that labels the recording beside it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import mido
import mir_eval
import msgspec

from tabbot.inference.errors import TabbotError
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.performance import Note, Technique
from tabbot.training.datasets.take import Annotation, LabelledSpan

SUFFIXES = (".json", ".mid", ".midi")  # the first that is there is read
_DRUM_CHANNEL = 9

_Seconds = Annotated[float, msgspec.Meta(ge=0)]
_Midi = Annotated[int, msgspec.Meta(ge=0, le=127)]


class _NoteRecord(msgspec.Struct):
    onset: _Seconds
    offset: _Seconds
    midi: _Midi
    string: int | None = None
    techniques: list[str] | None = None
    bend: int = 0


class _ChordRecord(msgspec.Struct):
    start: float
    end: float
    label: str


class _Labels(msgspec.Struct):
    """Rows as lists, or the records that `tabbot transcribe --format json` writes."""

    notes: list[_NoteRecord | list[float | None]] = []
    techniques: list[list[str]] | None = None  # one list a note
    chords: list[_ChordRecord | LabelledSpan] = []
    beats: tuple[float, ...] = ()
    downbeats: tuple[float, ...] = ()
    tuning: tuple[_Midi, ...] = STANDARD_TUNING
    capo: int = 0


def read_labels(path: Path) -> Annotation:
    try:
        annotation = _read_json(path) if path.suffix.lower() == ".json" else _read_midi(path)
    except (OSError, EOFError, ValueError, mir_eval.chord.InvalidChordException) as error:
        reason = str(error).rstrip(".") or "it is cut short"
        raise TabbotError(f"I can't read the labels in {path}: {reason}.") from error
    return replace(annotation, notes=tuple(sorted(annotation.notes, key=lambda note: note.onset)))


def _read_json(path: Path) -> Annotation:
    labels = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Labels)
    tuning = tuple(pitch + labels.capo for pitch in labels.tuning)
    records = [_as_record(row) if isinstance(row, list) else row for row in labels.notes]
    if labels.techniques is not None:
        if len(labels.techniques) != len(records):
            raise ValueError("`techniques` needs one list for each note")
        for record, names in zip(records, labels.techniques, strict=True):
            record.techniques = names
    chords = tuple(c if isinstance(c, tuple) else (c.start, c.end, c.label) for c in labels.chords)
    for _, _, label in chords:
        mir_eval.chord.validate_chord_label(label)
    return Annotation(
        notes=tuple(_as_note(record, tuning) for record in records),
        beats=labels.beats,
        downbeats=labels.downbeats,
        played_chords=chords,
        tuning=tuning,
        has_techniques=any(record.techniques is not None for record in records),
    )


def _as_record(row: list[float | None]) -> _NoteRecord:
    fields = dict(zip(("onset", "offset", "midi", "string"), row, strict=False))
    return msgspec.convert(fields, _NoteRecord, strict=False)


def _as_note(record: _NoteRecord, tuning: tuple[int, ...]) -> Note:
    string = record.string
    if string is not None and not (1 <= string <= len(tuning) and tuning[-string] <= record.midi):
        raise ValueError(f"string {string} cannot play the note at {record.onset} s in this tuning")
    names = {name.replace("-", "_") for name in record.techniques or ()}
    return Note(
        record.onset,
        record.offset,
        record.midi,
        1.0,
        (),
        techniques=frozenset(technique for technique in Technique if technique in names),
        bend=record.bend,
        string=string,
        fret=record.midi - tuning[-string] if string else None,
    )


def _read_midi(path: Path) -> Annotation:
    notes, time = [], 0.0
    sounding: dict[tuple[int, int], float] = {}  # channel and pitch -> onset
    for message in mido.MidiFile(path):
        time += message.time
        if message.type in ("note_on", "note_off") and message.channel != _DRUM_CHANNEL:
            key = message.channel, message.note
            if key in sounding:
                notes.append(Note(sounding.pop(key), time, message.note, 1.0, ()))
            if message.type == "note_on" and message.velocity:
                sounding[key] = time
    notes += [Note(onset, time, midi, 1.0, ()) for (_, midi), onset in sounding.items()]
    return Annotation(notes=tuple(notes))
