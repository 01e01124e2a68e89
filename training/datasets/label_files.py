"""The MIDI or JSON file that labels the recording beside it."""

from pathlib import Path
from typing import Annotated

import mido
import mir_eval
import msgspec

from tabbot.inference.errors import TabbotError
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.performance import Note, Technique
from tabbot.training.datasets.take import Annotation, LabelledSpan

SUFFIXES = (".json", ".mid", ".midi")  # the first that is there is read
_DRUM_CHANNEL = 9
_BASS_PROGRAMS = range(32, 40)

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
    instrument: Instrument | None = None
    tuning: tuple[_Midi, ...] | None = None
    capo: int = 0


def read_labels(path: Path) -> Annotation:
    try:
        if path.suffix.lower() == ".json":
            text = path.read_text("utf-8-sig")
            return _annotation(msgspec.json.decode(text, type=_Labels, strict=False))
        return _annotation(_read_midi(path))
    except (OSError, EOFError, ValueError, mir_eval.chord.InvalidChordException) as error:
        reason = str(error).rstrip(".") or "it is cut short"
        raise TabbotError(f"I can't read the labels in {path}: {reason}.") from error


def _annotation(labels: _Labels) -> Annotation:
    records = [_as_record(row) if isinstance(row, list) else row for row in labels.notes]
    if labels.techniques is not None:
        if len(labels.techniques) != len(records):
            raise ValueError("`techniques` needs one list for each note")
        for record, names in zip(records, labels.techniques, strict=True):
            record.techniques = names
    records.sort(key=lambda record: record.onset)
    instrument, tuning = _set_up(labels, min((record.midi for record in records), default=127))
    tuning = tuple(pitch + labels.capo for pitch in tuning)
    chords = tuple(c if isinstance(c, tuple) else (c.start, c.end, c.label) for c in labels.chords)
    for _, _, label in chords:
        mir_eval.chord.validate_chord_label(label)
    return Annotation(
        notes=tuple(_as_note(record, tuning) for record in records),
        beats=labels.beats,
        downbeats=labels.downbeats,
        played_chords=chords,
        instrument=instrument,
        tuning=tuning,
        has_techniques=any(record.techniques is not None for record in records),
    )


def _set_up(labels: _Labels, lowest: int) -> tuple[Instrument, Tuning]:
    """What is not given is the most usual that fits the rest and reaches the lowest note."""
    for instrument in [labels.instrument] if labels.instrument else Instrument:
        for tuning in [labels.tuning] if labels.tuning else instrument.tunings.values():
            if instrument.can_be_tuned_to(tuning) and min(tuning) + labels.capo <= lowest:
                return instrument, tuning
    raise ValueError("the instrument, the tuning and the lowest note do not fit each other")


def _as_record(row: list[float | None]) -> _NoteRecord:
    fields = dict(zip(("onset", "offset", "midi", "string"), row, strict=False))
    return msgspec.convert(fields, _NoteRecord, strict=False)


def _as_note(record: _NoteRecord, tuning: Tuning) -> Note:
    if record.offset < record.onset:
        raise ValueError(f"the note at {record.onset} s ends before it starts")
    string = record.string
    if string is not None and not (1 <= string <= len(tuning) and tuning[-string] <= record.midi):
        raise ValueError(f"string {string} cannot play the note at {record.onset} s in this tuning")
    names = {name.replace("-", "_") for name in record.techniques or ()}
    return Note(
        record.onset,
        record.offset,
        record.midi,
        techniques=frozenset(technique for technique in Technique if technique in names),
        bend=record.bend,
        string=string,
        fret=record.midi - tuning[-string] if string else None,
    )


def _read_midi(path: Path) -> _Labels:
    labels, time, programs = _Labels(), 0.0, []
    sounding: dict[tuple[int, int], float] = {}  # channel and pitch -> onset
    for message in mido.MidiFile(path):
        time += message.time
        if getattr(message, "channel", None) == _DRUM_CHANNEL:
            continue
        if message.type == "program_change":
            programs.append(message.program)
        elif message.type in ("note_on", "note_off"):
            key = message.channel, message.note
            if key in sounding:
                labels.notes.append(_NoteRecord(sounding.pop(key), time, message.note))
            if message.type == "note_on" and message.velocity:
                sounding[key] = time
    labels.notes += [_NoteRecord(onset, time, midi) for (_, midi), onset in sounding.items()]
    if programs and all(program in _BASS_PROGRAMS for program in programs):
        labels.instrument = Instrument.BASS
    return labels
