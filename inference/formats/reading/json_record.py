"""The line of JSON that tabbot itself writes."""

from dataclasses import dataclass, replace

import msgspec

from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading.chord_names import chord_named
from tabbot.inference.formats.reading.sheet import check_size
from tabbot.inference.music.chord import ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import HeardPart, Note, Performance
from tabbot.inference.music.song import Key, Metre, Rhythm
from tabbot.inference.music.tuning import checked_capo, checked_tuning, pitch_class, tuning_readings
from tabbot.inference.music.written import Written

_LATEST = 24 * 3600  # seconds


@dataclass(frozen=True, slots=True)
class _Chord:
    start: float
    end: float
    name: str


@dataclass(frozen=True, slots=True)
class _Record:
    start: float
    end: float
    tempo: float
    metre: str
    swing: bool
    free_time: bool
    key: str
    tuning: tuple[int, ...]
    capo: int
    beats: tuple[float, ...]
    downbeats: tuple[float, ...]
    notes: tuple[Note, ...]
    dead_notes: tuple[float, ...]
    chords: tuple[_Chord, ...]
    instrument: Instrument | None = Instrument.GUITAR
    has_rhythm: bool = True


def read(text: str) -> Performance | None:
    """Its times are as played, so its bars are laid out again as a recording's are."""
    if not (records := text.count('"downbeats"')):
        return None
    if records > 1:
        raise TabFileError("That file holds several transcriptions: give me one line of it.")
    try:
        record = msgspec.json.decode(text, type=_Record, strict=False)
    except msgspec.ValidationError:
        raise  # its message would repeat the file's own words
    except msgspec.DecodeError as error:
        raise TabFileError(f"That tab file is damaged ({error}).") from error
    check_size(notes=len(record.notes) + len(record.dead_notes) + len(record.chords))
    instrument = record.instrument or next(iter(tuning_readings(record.tuning)))
    tuning, capo = checked_tuning(record.tuning, instrument), checked_capo(record.capo)
    metre = Metre(*map(int, record.metre.split("/", 1)))
    _check(record, metre)
    notes = tuple(sorted(map(_unheard, record.notes), key=lambda note: (note.onset, note.midi)))
    part = HeardPart(instrument, notes, record.dead_notes, tuning=tuning, capo=capo, written=True)
    return Performance(
        record.start,
        record.end,
        (part,) if notes else (),
        tuple(ChordSpan(one.start, one.end, chord_named(one.name)[0]) for one in record.chords),
        rhythm=Rhythm(
            record.tempo, record.beats, record.downbeats, metre, record.swing, record.free_time
        ),
        written=Written(
            key=Key(pitch_class(record.key.split()[0]), "minor" in record.key),
            has_rhythm=record.has_rhythm,
            strummed_on=None if notes else (instrument, tuning, capo),
        ),
    )


def _unheard(note: Note) -> Note:
    return replace(note, string_evidence=(), fret=note.fret if note.string else None)


def _check(record: _Record, metre: Metre) -> None:
    times = [record.start, record.end, *record.beats, *record.dead_notes]
    times += [time for note in record.notes for time in (note.onset, note.offset)]
    times += [time for chord in record.chords for time in (chord.start, chord.end)]
    sound = (
        max(record.start - 60, -60) <= min(times) <= max(times) <= min(record.end + 60, _LATEST)
        and record.start < record.end
        and 10 <= record.tempo <= 1000
        and metre.numerator in range(1, 128)
        and metre.denominator in (2, 4, 8, 16)
        and list(record.beats) == sorted(set(record.beats))
        and all(_playable(note, len(record.tuning)) for note in record.notes)
    )
    if not sound:
        raise ValueError


def _playable(note: Note, strings: int) -> bool:
    placed = note.string is None or (
        note.string in range(1, strings + 1) and note.fret in range(37)
    )
    return (
        placed and note.midi in range(128) and note.bend in range(13) and note.onset <= note.offset
    )
