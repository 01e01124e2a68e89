"""What is played in one training clip."""

from collections.abc import Callable
from dataclasses import replace

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.inference.music.performance import SLURS, Technique
from tabbot.training.networks.multitask.targets import SECONDS
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick
from tabbot.training.synthesis.composing import (
    EXTENDED_TUNINGS,
    compose,
)
from tabbot.training.synthesis.composing.lines import slur
from tabbot.training.synthesis.corpus import Corpus, Kind
from tabbot.training.synthesis.piece import Piece, PlayedNote

_MUTED = frozenset({Technique.PALM_MUTE})


def annotated_excerpt(corpus: Corpus, rng: Rng) -> Piece:
    unwritten = {takes[0].entry.group for takes in corpus.groups.get(Kind.MODEL_LABELLED_TAKE, [])}
    whole = pick(rng, [p for name, p in corpus.pieces.items() if p.notes and name not in unwritten])
    stretch = log_uniform(rng, 0.8, 1.45)
    start = rng.uniform(-2, max(0, whole.notes[-1].offset + 2 - SECONDS / stretch))
    piece = whole.cropped(start, SECONDS, stretch)
    frets = [piece.fret(note) for note in piece.notes] or [0]
    slackening = pick(rng, (1, 1, 2, 2, 3, 4, 5)) if rng.random() < 0.12 else 0
    piece.transpose(min(max(between(rng, -4, 4), -min(frets)), 22 - max(frets)) - slackening)
    piece.tuning = tuple(pitch - slackening for pitch in piece.tuning)
    unevenness, swell, slurs = rng.uniform(1.5, 5), 0.0, pick(rng, (0, 0.3, 0.6))
    for before, note in piece.with_predecessors():
        swell = 0.85 * swell + rng.normal(0, 1.6)
        note.level = swell + rng.normal(0, unevenness)
        if before and not (whole.chords or before.bend or note.marks) and rng.random() < slurs:
            slur(rng, before, note, piece.fret(note))
    return piece


def composed_excerpt(write: Callable[[Rng, float], Piece], rng: Rng) -> Piece:
    start = rng.uniform(-3, 4)
    piece = write(rng, start + SECONDS + rng.uniform(-3, 6))
    if rng.random() < 0.18 and piece.notes:  # a whole post may be one chord or one note
        if piece.instrument == "guitar" and rng.random() < 0.35:
            return compose(rng, 0.01, style="lone_strums").cropped(rng.uniform(-4, -0.1), SECONDS)
        if piece.instrument == "guitar" and rng.random() < 0.35:
            piece = compose(rng, 3, style="riff")
        piece = one_stroke(piece, rng)
        start = piece.notes[0].onset + rng.uniform(-4, -0.1)
    return piece.cropped(start, SECONDS)


def one_stroke(piece: Piece, rng: Rng) -> Piece:
    """Notes that the piece strikes together, alone, and held or cut short."""
    onset, length = pick(rng, piece.notes).onset, log_uniform(rng, 0.12, 4)
    notes = [
        replace(note, offset=note.onset + length, marks=note.marks - SLURS)
        for note in piece.notes
        if abs(note.onset - onset) < 0.04
    ]
    for note in notes:
        if Technique.PALM_MUTE in note.marks:
            note.offset = min(note.offset, note.onset + 0.3)
    chords = [
        replace(span, start=onset, end=notes[0].offset)
        for span in piece.chords
        if span.start <= onset + 0.05 < span.end
        and span.chord
        and span.chord.pitch_classes == {note.midi % 12 for note in notes}
    ]
    return Piece(notes, chords, tuning=piece.tuning, instrument=piece.instrument)


def lone_chugs(rng: Rng) -> Piece:
    """Muted power chords with silence between them, where no neighbour shows what they are."""
    piece = Piece(tuning=tuple(p - 2 * (p < 45) for p in STANDARD_TUNING))
    onset, pause = rng.uniform(0.1, 2), pick(rng, (0.6, 1.5, 4.0))
    while onset < SECONDS:
        low, fret, end = (
            pick(rng, (6, 6, 6, 5)),
            between(rng, 0, 14),
            onset + rng.uniform(0.15, 0.4),
        )
        root, gap = piece.tuning[-low] + fret, log_uniform(rng, 0.002, 0.02)
        piece.notes += [
            PlayedNote(onset + gap * i, end, root + step, low - i, rng.normal(-2 * i, 2), _MUTED)
            for i, step in enumerate((0, 7, 12)[: between(rng, 2, 3)])
        ]
        piece.chords.append(ChordSpan(onset, end, Chord(root % 12, "5")))
        onset = end + pause * rng.uniform(0.3, 1)
    return piece.cropped(0, SECONDS)


def low_notes(rng: Rng) -> Piece:
    """A few notes in a bass's range, where only the sound says that it is a guitar."""
    tuning = pick(rng, EXTENDED_TUNINGS)
    piece, onset = Piece(tuning=tuning), rng.uniform(0.1, 3)
    for _ in range(pick(rng, (1, 1, 3, 20))):
        string, end = len(tuning) - pick(rng, (0, 0, 1)), onset + log_uniform(rng, 0.15, 2.5)
        piece.notes.append(PlayedNote(onset, end, tuning[-string] + between(rng, 0, 7), string))
        onset = end + rng.uniform(0, 0.4)
    if rng.random() < 0.35:
        palm_mute(piece)
    return piece.cropped(0, SECONDS)


def palm_mute(piece: Piece) -> None:
    """Lines on any string can be palm-muted, not only riffs on the low ones."""
    for note in piece.notes:
        note.marks, note.bend = _MUTED, None
        note.offset = min(note.offset, note.onset + 0.2)
