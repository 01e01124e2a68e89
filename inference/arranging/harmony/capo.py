"""Finds a capo position that turns a take's barre chords into open ones."""

from collections import defaultdict

from tabbot.inference.arranging.fingering.hand import contains
from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.arranging.harmony.played_shapes import held_shapes
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import with_capo

_HIGHEST = 7  # above this a capo leaves little neck and a thin sound
_MOSTLY_OPEN = 0.7  # of the time
_WORTH_IT = 0.3  # more of the time in open shapes than without a capo


def suggested_capo(transcription: Transcription) -> tuple[int, list[Chord]] | None:
    """A fret, and the chords it makes open, longest first. None if there is little to gain."""
    seconds: dict[Chord, float] = defaultdict(float)
    for span in transcription.chords:
        if span.chord:
            seconds[Chord(span.chord.root, span.chord.quality)] += span.end - span.start
    total = sum(seconds.values())
    power = sum(length for chord, length in seconds.items() if chord.quality == "5")
    if transcription.capo or len(seconds) < 2 or power > total / 2:
        return None

    def open_frets(chord: Chord, capo: int) -> list[tuple[int | None, ...]]:
        shapes = shapes_of(chord, with_capo(transcription.tuning, capo))
        return [shape.frets for shape in shapes if shape.open and 0 in shape.frets]

    def opened(capo: int) -> list[Chord]:
        return [chord for chord in seconds if open_frets(chord, capo)]

    shares = [sum(map(seconds.__getitem__, opened(c))) / total for c in range(_HIGHEST + 1)]
    helpful = [
        c for c, share in enumerate(shares) if share >= max(_MOSTLY_OPEN, shares[0] + _WORTH_IT)
    ]
    if not helpful:
        return None
    held = held_shapes(transcription)

    def merit(capo: int) -> float:
        """Best of all is a capo that the recording already has: its shapes stay as played."""
        unchanged = sum(
            contains(whole, tuple(fret and fret - capo for fret in frets))
            for chord, frets in held
            for whole in open_frets(chord, capo)[:1]
        )
        return shares[capo] + 0.3 * unchanged / max(len(held), 1) - 0.03 * capo

    best = max(helpful, key=merit)
    return best, sorted(opened(best), key=lambda chord: -seconds[chord])
