"""Rewrites a part for another instrument, as far as its range and its strings demand."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from operator import attrgetter
from statistics import fmean

from tabbot.inference.arranging.harmony import easy_shape
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.arranging.rhythm.strums import AT_ONCE
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.performance import Note, Technique
from tabbot.inference.music.transcription import Adaptation, Part
from tabbot.inference.music.tuning import with_capo

_OCTAVES = (0, -1, 1, -2, 2, -3, 3)  # the smallest move first
_LAST_USABLE_FRET = {Instrument.GUITAR: 22, Instrument.BASS: 20, Instrument.UKULELE: 15}
_LAST_RIFF_FRET = 9  # the first at which a ukulele has a power chord on every root
_LAST_BACKING_FRET = 5
_BACKING = 0.75  # of the notes belong to the chord in force
_FEW = 0.05  # of the notes or strokes: so few are mended singly, and do not move the rest
_FIFTH = 7
_STRUM = 3  # notes
_EARLY = 0.1  # seconds by which a strum may start before its chord


def adapted(
    notes: Sequence[Note], part: Part, chords: Sequence[ChordSpan], *, borrowed: bool
) -> tuple[tuple[Note, ...], Adaptation]:
    """The notes for `part`'s instrument, tuning and capo. What it can play as it is stays.

    `borrowed` says that they were played on another instrument.
    """
    neck = _neck(part, _LAST_USABLE_FRET[part.instrument] - part.capo)
    notes = [_as_heard(note) for note in notes]
    strokes = [[notes[index] for index in group] for group in group_strums(notes)]
    starts = [span.start - _EARLY for span in chords]
    harmony = [
        chords[max(bisect_right(starts, stroke[0].onset) - 1, 0)].chord if chords else None
        for stroke in strokes
    ]
    revoicing = _needs_revoicing(strokes, part, neck)
    # A tune must keep its shape, but what only backs one is kept under the hand.
    free = borrowed and part.instrument != Instrument.GUITAR
    is_riff = free and revoicing and _is_riff(strokes)
    if is_riff:
        neck = _neck(part, _LAST_RIFF_FRET)
    elif free and (revoicing or _outside(notes, neck, 0) > _FEW) and _is_backing(strokes, harmony):
        neck = _neck(part, _LAST_BACKING_FRET)

    strums: list[Note] = []
    line: list[list[Note]] = []  # the notes of each move together
    for index, (stroke, chord) in enumerate(zip(strokes, harmony, strict=True)):
        around = strokes[max(index - 1, 0) : index + 2]
        if is_riff and (_is_power_chord(stroke) or not chord or chord.quality == "5"):
            line += _thinned(stroke, part.instrument)
        elif revoicing and _is_strum(stroke, around, chord, part):
            following = strokes[index + 1][0].onset if stroke is not strokes[-1] else inf
            strums += _revoiced(stroke, chord, part, following)
        else:
            line += ([note] for note in stroke)

    # Runs between strums follow their bass notes down.
    singles = [note for unit in line for note in unit]
    usual = -1 if (strums or is_riff) and line and not part.instrument.plays_chords else 0
    octaves = min(_OCTAVES, key=lambda by: _outside(singles, neck, by) + _FEW * (by != usual))
    if strums and part.instrument == Instrument.GUITAR:
        octaves = 0  # bass notes stay with their strums
    moved = [note for unit in line for note in _moved(unit, octaves, neck)]
    folded = sum(
        new.midi != old.midi + 12 * octaves for new, old in zip(moved, singles, strict=True)
    )
    written = sorted([*strums, *_without_unisons(moved)], key=attrgetter("onset", "midi"))
    return tuple(written), Adaptation(octaves, folded, revoiced=bool(strums), thinned=is_riff)


def _neck(part: Part, last_fret: int) -> range:
    """The pitches up to a fret from the capo, and an octave of them at least."""
    open_pitches = with_capo(part.tuning, part.capo)
    lowest = min(open_pitches)
    return range(lowest, max(max(open_pitches) + last_fret, lowest + 11) + 1)


def _as_heard(note: Note) -> Note:
    """Without what held only on the other instrument's strings."""
    marks = note.techniques - {Technique.HARMONIC}
    return replace(note, string=None, fret=None, string_evidence=(), techniques=marks)


def _needs_revoicing(strokes: Sequence[Sequence[Note]], part: Part, neck: range) -> bool:
    full = sum(len(stroke) > _STRUM for stroke in strokes)
    if part.instrument == Instrument.GUITAR and full <= len(strokes) / 4:
        return False
    most = len(part.tuning) if part.instrument.plays_chords else 1
    misfits = sum(
        len(stroke) > most or (len(stroke) > 1 and _outside(stroke, neck, 0) > 0)
        for stroke in strokes
    )
    return misfits > _FEW * len(strokes)


def _is_riff(strokes: Sequence[Sequence[Note]]) -> bool:
    """Power chords move faster than the chart's names, and are a tune: each keeps its own root."""
    chords = [stroke for stroke in strokes if len(stroke) > 1]
    return sum(map(_is_power_chord, chords)) > len(chords) / 2


def _is_backing(strokes: Sequence[Sequence[Note]], harmony: Sequence[Chord | None]) -> bool:
    in_chord = sum(
        note.midi % 12 in chord.pitch_classes
        for stroke, chord in zip(strokes, harmony, strict=True)
        if chord
        for note in stroke
    )
    return in_chord >= _BACKING * sum(map(len, strokes))


def _thinned(stroke: Sequence[Note], instrument: Instrument) -> list[list[Note]]:
    """The root, and on a ukulele the next other note. Only a fifth moves with its root."""
    kept = sorted(stroke, key=attrgetter("midi"))[: 1 + instrument.plays_chords]
    interval = kept[-1].midi - kept[0].midi
    return [kept] if interval == _FIFTH else [[note] for note in kept[: 1 + bool(interval % 12)]]


def _moved(notes: Sequence[Note], octaves: int, neck: range) -> list[Note]:
    """By some octaves, or by the nearest number that keeps them all on the neck."""
    lowest, width = notes[0].midi, notes[-1].midi - notes[0].midi
    step = _folded(lowest + 12 * octaves, range(neck.start, neck.stop - width)) - lowest
    return [replace(note, midi=note.midi + step) for note in notes]


def _is_power_chord(stroke: Sequence[Note]) -> bool:
    root = min(note.midi for note in stroke)
    return {(note.midi - root) % 12 for note in stroke} == {0, _FIFTH}


def _is_strum(
    stroke: Sequence[Note], around: Sequence[Sequence[Note]], chord: Chord | None, part: Part
) -> bool:
    """One that catches only some of its neighbour's strings must not leap to another octave."""
    fewest = _STRUM if part.instrument.plays_chords else 2
    if len(stroke) >= fewest:
        return bool(chord) or not part.instrument.plays_chords
    if not chord or len(stroke) < fewest - 1:
        return False
    tones = chord.pitch_classes if part.instrument.plays_chords else {chord.lowest}
    strummed = {note.midi for other in around if len(other) >= fewest for note in other}
    return all(note.midi in strummed and note.midi % 12 in tones for note in stroke)


def _revoiced(stroke: Sequence[Note], chord: Chord | None, part: Part, until: float) -> list[Note]:
    """A strum as the instrument would play it. Left ringing, it would join the next notes."""
    open_pitches = with_capo(part.tuning, part.capo)
    first, bass = stroke[0], min(note.midi for note in stroke)
    if chord and part.instrument.plays_chords:
        frets = easy_shape(chord, "", part.tuning, part.capo).frets
        pitches = [
            p + fret for p, fret in zip(open_pitches, frets, strict=True) if fret is not None
        ]
    else:
        lowest_octave = range(open_pitches[0], open_pitches[0] + 12)
        pitches = [_folded(chord.lowest if chord else bass, lowest_octave)]
    offset = min(max(note.offset for note in stroke), max(until, first.onset + AT_ONCE))
    confidence = fmean(note.confidence for note in stroke)
    muted = first.techniques & {Technique.PALM_MUTE}
    return [Note(first.onset, offset, midi, confidence, techniques=muted) for midi in pitches]


def _outside(notes: Sequence[Note], neck: range, octaves: int) -> float:
    return sum(note.midi + 12 * octaves not in neck for note in notes) / max(len(notes), 1)


def _folded(midi: int, neck: range) -> int:
    """The nearest octave of a pitch that is on the neck."""
    if midi < neck[0]:
        return neck[0] + (midi - neck[0]) % 12
    return neck[-1] - (neck[-1] - midi) % 12 if midi > neck[-1] else midi


def _without_unisons(notes: Sequence[Note]) -> Iterator[Note]:
    """An octave that was folded onto its twin is played once."""
    struck: dict[int, float] = {}
    for note in notes:
        if note.midi not in struck or note.onset - struck[note.midi] > AT_ONCE:
            struck[note.midi] = note.onset
            yield note
