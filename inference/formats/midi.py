"""A Standard MIDI File of the score as written, at the tempo played."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import cycle

import numpy as np
from mido import Message, MetaMessage, MidiFile, MidiTrack, bpm2tempo

from tabbot.inference.formats.options import RenderOptions
from tabbot.inference.formats.playback import Sound, clock, glide, sounds
from tabbot.inference.formats.values import quarters_per_minute, signature
from tabbot.inference.formats.words import key_of, key_symbol, title_in
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.score import TICKS_PER_QUARTER, Score

_RESOLUTION = 20  # file ticks a score tick
_BEND_RANGE = 12  # semitones
_BEND_STEP = 0.02  # seconds
_DRUMS = 9  # the channel that General MIDI keeps for them

Timed = tuple[int, Message | MetaMessage]


def write(score: Score, options: RenderOptions, others: Sequence[Score] = ()) -> bytes:
    file = MidiFile(ticks_per_beat=TICKS_PER_QUARTER * _RESOLUTION)
    end = sum(bar.ticks for bar in score.bars) * _RESOLUTION
    file.tracks.append(_track(list(_conductor(score)), end))
    free = cycle(channel for channel in range(16) if channel != _DRUMS)
    for part in (score, *others):
        notes = list(_notes(part))
        channels = dict(zip(sorted({message.channel for _, message in notes}), free, strict=False))
        for _, message in notes:
            message.channel = channels[message.channel]
        setup = [(0, message) for channel in channels.values() for message in _voice(channel, part)]
        name = MetaMessage("track_name", name=part.instrument.title())
        file.tracks.append(_track([(0, name), *setup, *notes], end))
    data = BytesIO()
    file.save(file=data)
    return data.getvalue()


def _track(timed: list[Timed], end: int) -> MidiTrack:
    # At one tick a note ends before the next begins, so that a repeated pitch is not cut off.
    timed.sort(key=lambda pair: (pair[0], pair[1].type != "note_off"))
    track, now = MidiTrack(), 0
    for tick, message in [*timed, (end, MetaMessage("end_of_track"))]:
        message.time, now = tick - now, tick
        track.append(message)
    return track


def _conductor(score: Score) -> Iterator[Timed]:
    yield 0, MetaMessage("track_name", name=title_in(score, "latin-1"))
    tempos = [bpm2tempo(quarters_per_minute(bar, played=True)) for bar in score.bars]
    yield 0, MetaMessage("set_tempo", tempo=tempos[0])
    yield 0, MetaMessage("key_signature", key=key_symbol(key_of(score)))
    tick, before = 0, None
    for index, bar in enumerate(score.bars):
        if index and tempos[index] != tempos[index - 1]:
            yield tick, MetaMessage("set_tempo", tempo=tempos[index])
        if (metre := signature(bar.ticks, bar.metre)) != before:
            fraction = {"numerator": metre.numerator, "denominator": metre.denominator}
            yield tick, MetaMessage("time_signature", **fraction)
        tick, before = tick + bar.ticks * _RESOLUTION, metre


def _voice(channel: int, score: Score) -> Iterator[Message]:
    yield Message("program_change", channel=channel, program=score.instrument.program)
    for control, value in ((101, 0), (100, 0), (6, _BEND_RANGE), (38, 0)):  # the bend range
        yield Message("control_change", channel=channel, control=control, value=value)


def _notes(score: Score) -> Iterator[Timed]:
    """One channel holds what it can; a bend or a unison takes the channel of its string."""
    busy_until: dict[int, float] = {}
    seconds = clock(score)
    for sound in sounds(score):
        if (note := sound.note) is None:
            continue
        channel = 0
        if sound.glides or busy_until.get(note.midi, 0) > sound.start:
            channel = sound.string or len(score.tuning) + 1
        else:
            busy_until[note.midi] = sound.end
        start, end = round(sound.start * _RESOLUTION), round(sound.end * _RESOLUTION)
        if sound.glides:
            yield from _bends(sound, note, channel, seconds(sound.end) - seconds(sound.start))
        soft = note.techniques & {Technique.LEGATO, Technique.SLIDE, Technique.PALM_MUTE}
        velocity = 68 if soft else 88
        yield start, Message("note_on", channel=channel, note=note.midi, velocity=velocity)
        yield end, Message("note_off", channel=channel, note=note.midi)


def _bends(sound: Sound, note: Note, channel: int, length: float) -> Iterator[Timed]:
    seconds = np.arange(0, length, _BEND_STEP)
    wheel = np.clip(np.rint(glide(note, seconds, length) * 8192 / _BEND_RANGE), -8192, 8191)
    for index in np.flatnonzero(np.diff(wheel, prepend=0)):
        tick = int(
            (sound.start + seconds[index] / length * (sound.end - sound.start)) * _RESOLUTION
        )
        yield tick, Message("pitchwheel", channel=channel, pitch=int(wheel[index]))
    yield round(sound.end * _RESOLUTION), Message("pitchwheel", channel=channel, pitch=0)
