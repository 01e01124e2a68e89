"""A Standard MIDI File, through mido."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from io import BytesIO
from itertools import accumulate, groupby, islice
from math import ceil, inf
from numbers import Integral
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
from mido import MidiFile, tempo2bpm
from mido.messages import checks

from tabbot.inference.errors import TabFileError
from tabbot.inference.formats.reading.sheet import (
    BarHeader,
    Sheet,
    SheetBar,
    SheetNote,
    Timing,
    Track,
    bend_of,
    check_size,
    quarters,
)
from tabbot.inference.music.performance import Technique
from tabbot.inference.music.score import TICKS_PER_QUARTER
from tabbot.inference.music.song import Key, Metre
from tabbot.inference.music.tuning import pitch_class

# mido asks of every byte whether it is Integral, a quarter of its time. This is quicker.
checks.Integral = (int, Integral)

_DRUMS = 9
_MOST_BENT = 6  # notes at once
_CONTINUES = bytes(byte >> 7 for byte in range(256))  # 1 for a byte that does not end a number
_ON_THE_GRID = 0.95  # share of the onsets, for a file to count as written
_NEAR_THE_GRID = 0.5  # how closely onsets gather on sixteenths or triplets, from 0 to 1
_SIGNS = {"set_tempo", "time_signature", "key_signature"}
_VIBRATO = 0.1  # semitones to either side


@dataclass(slots=True)
class _Channel:
    program: int | None = None
    bend_range: int = 2
    parameter: dict[int, int] = field(default_factory=dict)
    bend: float = 0  # semitones
    sounding: dict[int, tuple[SheetNote, list[float]]] = field(default_factory=dict)  # by pitch


def read(content: bytes) -> Sheet:
    if b"\1" * 2000 in content.translate(_CONTINUES):  # mido would take minutes over such a number
        raise ValueError
    try:
        file = MidiFile(file=BytesIO(content[content.index(b"MThd") :]), clip=True)
    except MemoryError:
        raise
    except Exception as error:  # mido has no error of its own for damage
        raise ValueError from error
    if file.ticks_per_beat <= 0:
        raise TabFileError("That MIDI file is timed in frames: export it with beats and bars.")
    events = [
        (tick / file.ticks_per_beat, number, message)
        for number, track in enumerate(file.tracks)
        for tick, message in zip(accumulate([one.time for one in track]), track, strict=True)
    ]
    events.sort(key=itemgetter(0))
    voices = dict(sorted(_voices(events).items(), key=lambda pair: pair[0][0]))
    check_size(tracks=len(voices))
    notes = [note for voice in voices.values() for note in voice]
    timing = _timing(np.array([note.start for note in notes]))
    end = max((note.start + note.length * 0.8 for note in notes), default=0)
    signs = [(time, message) for time, _, message in events if message.type in _SIGNS]
    starts, headers = zip(*_headers(signs, end), strict=True)
    tracks = []
    for (number, program), voice in voices.items():
        bars = [SheetBar() for _ in headers]
        if timing == Timing.EXACT:
            _restore_lengths(voice)
        for start, chord in groupby(voice, attrgetter("start")):
            index = bisect_right(starts, start + 1e-6) - 1
            in_bar, bar = max(start - starts[index], 0), bars[index].notes
            for note in chord:
                note.start = in_bar
                bar.append(note)
        tracks.append(Track(bars, file.tracks[number].name, program))
    keys = [message.key for _, message in signs if message.type == "key_signature"]
    key = Key(pitch_class(keys[0]), keys[0].endswith("m")) if keys else None
    return Sheet(list(headers), tracks, timing, key, key_is_signature=True)


def _voices(events: list[tuple[float, int, Any]]) -> dict[tuple[int, int | None], list[SheetNote]]:
    """Notes by track and program, since a guitar often takes a channel for each string."""
    voices = defaultdict(list)
    channels: dict[int, _Channel] = defaultdict(_Channel)
    for time, track, message in events:
        if (number := getattr(message, "channel", _DRUMS)) == _DRUMS:
            continue
        channel, kind = channels[number], message.type
        if kind in ("note_on", "note_off"):
            struck = kind == "note_on" and message.velocity > 0
            before = channel.sounding.get(message.note)
            # The end of a note may be listed after the start of the next at the same moment.
            if before and before[0].start < time:
                _finish(*channel.sounding.pop(message.note), time)
            if struck:
                note = SheetNote(time, 1 / 4, midi=message.note)
                channel.sounding[message.note] = note, [channel.bend]
                voices[track, channel.program].append(note)
        elif kind == "pitchwheel":
            channel.bend = message.pitch / 8192 * channel.bend_range
            for note, curve in islice(reversed(channel.sounding.values()), _MOST_BENT):
                curve[:] = [channel.bend] if note.start == time else _outline(curve, channel.bend)
        elif kind == "program_change":
            channel.program = message.program
        elif kind == "control_change":
            channel.parameter[message.control] = message.value
            if (
                message.control == 6
                and channel.parameter.get(100) == channel.parameter.get(101) == 0
            ):
                channel.bend_range = message.value
    return voices


def _outline(curve: list[float], bend: float) -> list[float]:
    """The lowest, the highest and the last two of a note's bends."""
    return [min(*curve, bend), max(*curve, bend), curve[-1], bend]


def _finish(note: SheetNote, curve: list[float], time: float) -> None:
    note.length = time - note.start
    if len(curve) > 1:
        # The wheel is often centred in one jump as the note ends, which is no release.
        note.bend, note.bend_released = bend_of(curve[:-1])
        if not note.bend and curve[0] < -_VIBRATO and curve[1] > _VIBRATO:
            note.marks = frozenset({Technique.VIBRATO})


def _timing(onsets: np.ndarray) -> Timing:
    ticks = onsets * TICKS_PER_QUARTER
    if not len(ticks) or np.mean(np.abs(ticks - np.rint(ticks)) < 0.02) >= _ON_THE_GRID:
        return Timing.EXACT
    gathered = max(np.cos(2 * np.pi * parts * onsets).mean() for parts in (2, 3, 4))
    return Timing.TO_A_CLICK if gathered >= _NEAR_THE_GRID else Timing.PLAYED


def _restore_lengths(notes: list[SheetNote]) -> None:
    """Programs let notes go a little early, which is no rest."""
    onsets = sorted({inf, *(note.start for note in notes)})

    @cache  # the notes of a chord share theirs
    def written(start: float, length: float) -> float:
        step, end = 1 / 2 if length > 1 else 1 / 4, start + length
        rounded = max(ceil(end / step - 0.1) * step, start + length / 2)
        following = onsets[bisect_left(onsets, end - 1e-6)]
        return (following if following < max(rounded, end + length / 2) else rounded) - start

    for note in notes:
        note.length = written(note.start, note.length)


def _headers(signs: list[tuple[float, Any]], end: float) -> Iterator[tuple[float, BarHeader]]:
    changes = [(time, sign) for time, sign in reversed(signs) if sign.type != "key_signature"]
    start, count, metre, next_metre = 0.0, 0, Metre(), None
    while start < end or not count:
        header = BarHeader(next_metre or metre)
        while changes and changes[-1][0] < start + quarters(header.metre) - 1e-6:
            time, change = changes.pop()
            if change.type == "set_tempo":
                header.tempos.append((time - start, tempo2bpm(change.tempo)))
                continue
            next_metre = Metre(change.numerator, change.denominator)
            if time <= start + 1e-6:
                header.metre = next_metre
        yield start, header
        metre, start, count = header.metre, start + quarters(header.metre), count + 1
        check_size(bars=count)
