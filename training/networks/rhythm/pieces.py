"""Notes with known beats, from real takes and from the composer."""

from dataclasses import dataclass, field, replace

import numpy as np

from tabbot.inference.music.song import Metre
from tabbot.training.datasets.take import Annotation
from tabbot.training.synthesis.chance import Rng, pick, pick_weighted
from tabbot.training.synthesis.composing import compose
from tabbot.training.synthesis.composing.bass import bass_line
from tabbot.training.synthesis.composing.timing import Timing
from tabbot.training.synthesis.piece import Piece

SECONDS = 24
STYLES = {
    "plain_strumming": 18, "strumming": 10, "arpeggio": 16, "fingerpicking": 2, "melody": 24,
    "ostinato": 20, "riff": 2, "scale_pattern": 5, "lone_strums": 2, "scattered_notes": 1,
}  # fmt: skip
FEELS = {
    "4/4": 24, "sixteenths": 14, "shuffle": 12, "triplets": 3, "3/4": 21, "swung 3/4": 0.5,
    "6/8": 21, "5/4": 4, "7/4": 1, "7/8": 2.5, "5/8": 1,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class TimedNotes:
    notes: np.ndarray  # (n, 4): onset, offset, MIDI, string; by onset
    dead_notes: np.ndarray
    beats: np.ndarray  # the first is a downbeat
    metre: Metre = field(default_factory=Metre)
    swing: bool = False
    free_time: bool = False
    written: np.ndarray | None = None  # the beat on which each note is written, where known

    @property
    def tempo(self) -> float:
        return float(60 / np.diff(self.beats).mean())


def annotated_piece(annotation: Annotation) -> TimedNotes:
    notes = [(note.onset, note.offset, note.midi, note.string) for note in annotation.notes]
    return TimedNotes(np.array(notes), np.empty(0), np.array(annotation.beats))


def random_piece(rng: Rng) -> TimedNotes:
    """A composed guitar part, now and then with a bass line, or the bass line alone."""
    style, feel = pick_weighted(rng, STYLES), pick_weighted(rng, FEELS)
    if style == "scale_pattern":  # even notes hold no sign of an odd metre
        feel = pick(rng, ("4/4", "sixteenths", "triplets"))
    timing = Timing(pick(rng, (0, 0, 0.03, 0.06, 0.15)), rng.random() < 0.15, rng.random() < 0.09)
    piece = compose(rng, SECONDS, style=style, feel=feel, timing=timing)
    if "strumming" in style and rng.random() < 0.12:  # a light hand between the beats
        piece.notes = [n for n in piece.notes if n.string <= 3 or not (n.beat or 0) % 1]
    if rng.random() < 0.14 and len(bass := bass_line(piece, rng).notes) > 8:
        notes = bass if rng.random() < 0.4 else piece.notes + bass
        piece = replace(piece, notes=sorted(notes, key=lambda note: note.onset))
    return timed_notes(piece)


def timed_notes(piece: Piece) -> TimedNotes:
    sounding = [note for note in piece.notes if not note.dead]
    notes = np.array([(note.onset, note.offset, note.midi, note.string) for note in sounding])
    dead = np.array([note.onset for note in piece.notes if note.dead])
    dead = dead[np.diff(dead, prepend=-np.inf) > 0.07]  # one for each stroke
    if not piece.beats:
        return TimedNotes(notes, dead, np.arange(SECONDS), free_time=True)
    beats = np.array(piece.beats)
    beats = beats[: np.searchsorted(beats, notes[:, 1].max()) + 1]
    written = np.array([note.beat for note in sounding], dtype=float)
    return TimedNotes(notes, dead, beats, piece.metre, piece.swing, written=written)
