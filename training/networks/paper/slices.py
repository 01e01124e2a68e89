"""Labelled 0.2 s slices: what the paper's model trains on, and what its accuracy counts."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from pathlib import Path

import numpy as np

from tabbot.inference.audio.level import playing_level
from tabbot.inference.hearing.paper.slices import SILENT, SLICE_SAMPLES, SLICE_SECONDS, cut_slices
from tabbot.inference.music.constants import STRINGS
from tabbot.inference.music.performance import Note
from tabbot.training.datasets.catalogue import takes_of
from tabbot.training.datasets.take import Take

# Montefiore labels only the chord, so each gets its usual shape, from the low string up.
_SHAPES = {
    "a": "x02220",
    "am": "x02210",
    "bm": "x24432",
    "c": "x32010",
    "d": "xx0232",
    "dm": "xx0231",
    "e": "022100",
    "em": "022000",
    "f": "133211",
    "g": "320003",
}


class Piece(IntEnum):
    FIT = 0
    STOP = 1  # watched by early stopping
    TEST = 2


@dataclass(frozen=True, slots=True)
class Slices:
    name: str
    audio: np.ndarray  # (slices, SLICE_SAMPLES)
    labels: np.ndarray  # (slices, STRINGS), high e first: 0 is silent, then the fret plus one

    def part(self, part: Piece, seed: int) -> "Slices":
        """One share of a random split, which no other recording's presence can change."""
        random = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        chosen = random.choice(len(Piece), len(self.labels), p=(0.7, 0.1, 0.2)) == part
        return Slices(self.name, self.audio[chosen], self.labels[chosen])


def label_slices(notes: Iterable[Note], count: int) -> np.ndarray:
    """What each string sounds at the middle of each of `count` consecutive slices."""
    middles = (np.arange(count) + 0.5) * SLICE_SECONDS
    labels = np.full((count, STRINGS), SILENT)
    for note in notes:
        if note.string is not None and note.fret is not None:
            labels[(note.onset <= middles) & (middles < note.offset), note.string - 1] = (
                note.fret + 1
            )
    return labels


def take_slices(takes: Iterable[Take]) -> Iterator[Slices]:
    for take in takes:
        if take.audio:
            audio = _consecutive_slices(take)
            yield Slices(take.name, audio, label_slices(take.annotation.notes, len(audio)))


def montefiore_slices(data: Path) -> Iterator[Slices]:
    """One slice a strum: the one after the loudest, when every string is ringing."""
    for chord, takes in groupby(takes_of("montefiore", data), lambda t: t.name.partition("/")[0]):
        strums = map(_consecutive_slices, takes)
        audio = np.array([strum[strum[:-1].std(axis=1).argmax() + 1] for strum in strums])
        label = [SILENT if fret == "x" else int(fret) + 1 for fret in reversed(_SHAPES[chord])]
        yield Slices(chord, audio, np.tile(label, (len(audio), 1)))


def _consecutive_slices(take: Take) -> np.ndarray:
    samples = take.samples()
    starts = np.arange(len(samples) // SLICE_SAMPLES) * SLICE_SAMPLES
    return cut_slices(samples / playing_level(samples), starts)
