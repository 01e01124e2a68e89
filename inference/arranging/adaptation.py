"""Rewrites a part for another instrument, as far as its range and its strings demand."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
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
_FEW = 0.05  # of the notes or strokes: so few are mended singly, and do not move the rest
_STRUM = 3  # notes
_EARLY = 0.1  # seconds by which a strum may start before its chord


def adapted(
    notes: Sequence[Note], part: Part, chords: Sequence[ChordSpan]
) -> tuple[tuple[Note, ...], Adaptation]:
    """The notes for `part`'s instrument, tuning and capo. What it can play as it is stays."""
    top = max(part.tuning) + _LAST_USABLE_FRET[part.instrument]
    lowest = min(part.tuning) + part.capo
    neck = range(lowest, max(top, lowest + 11) + 1)
    notes = [_as_heard(note) for note in notes]
    strokes = [[notes[index] for index in group] for group in group_strums(notes)]
    revoicing = _needs_revoicing(strokes, part, neck)
    is_riff = revoicing and part.instrument != Instrument.GUITAR and _is_riff(strokes)
    strums: list[Note] = []
    line: list[Note] = []
    starts = [span.start - _EARLY for span in chords]
    for index, stroke in enumerate(strokes):
        chord = chords[max(bisect_right(starts, stroke[0].onset) - 1, 0)].chord if chords else None
        if is_riff and (_is_power_chord(stroke) or not chord or chord.quality == "5"):
            line += sorted(stroke, key=attrgetter("midi"))[: 1 + part.instrument.plays_chords]
            continue
        around = strokes[max(index - 1, 0) : index + 2]
        is_strum = revoicing and _is_strum(stroke, around, chord, part)
        voiced = _revoiced(stroke, chord, part) if is_strum else []
        strums += voiced
        line += () if voiced else stroke

    # Runs between strums follow their bass notes down.
    usual = -1 if (strums or is_riff) and line and not part.instrument.plays_chords else 0
    octaves = min(_OCTAVES, key=lambda by: _outside(line, neck, by) + _FEW * (by != usual))
    if strums and part.instrument == Instrument.GUITAR:
        octaves = 0  # bass notes stay with their strums
    folded = sum(note.midi + 12 * octaves not in neck for note in line)
    moved = [replace(note, midi=_folded(note.midi + 12 * octaves, neck)) for note in line]
    written = sorted([*strums, *_without_unisons(moved)], key=attrgetter("onset", "midi"))
    return tuple(written), Adaptation(octaves, folded, revoiced=bool(strums), thinned=is_riff)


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


def _is_power_chord(stroke: Sequence[Note]) -> bool:
    root = min(note.midi for note in stroke)
    return {(note.midi - root) % 12 for note in stroke} == {0, 7}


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


def _revoiced(stroke: Sequence[Note], chord: Chord | None, part: Part) -> list[Note]:
    """A strum as the instrument would play it."""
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
    offset = max(note.offset for note in stroke)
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
