"""Ways to finger a chord: the taught shapes, and now and then any other that a hand can hold."""

from dataclasses import replace
from functools import cache
from itertools import product

from tabbot.inference.arranging.fingering.hand import Frets
from tabbot.inference.arranging.fingering.standard_shapes import standard_shapes
from tabbot.inference.music.chord import Chord
from tabbot.training.synthesis.chance import Rng, between, pick, pick_weighted

_standard_shapes = cache(standard_shapes)


class Voicer:
    """One player's way with chords through one part."""

    def __init__(self, rng: Rng, tuning: tuple[int, ...]) -> None:
        self.rng = rng
        self.tuning = tuning
        self.capo = between(rng, 1, 7) if rng.random() < 0.12 else 0
        self.open_share = pick(rng, (0.0, 0.4, 0.9, 1.0))
        self.inventiveness = pick(rng, (0.0, 0.0, 0.2, 0.7))
        self.lowest_strings = pick(rng, (None, None, None, 4, 4, 5))  # a hand that stops short

    def voice(self, chord: Chord) -> tuple[Chord, Frets]:
        """A player who keeps to open shapes may get another root. Frets count from the nut."""
        rng = self.rng
        strings = tuple(pitch + self.capo for pitch in self.tuning)
        if len(strings) == 4:
            return chord, tuple(fret + self.capo for fret in self._on_every_string(chord, strings))
        shapes = [s for s in _standard_shapes(strings) if s.chord.quality == chord.quality]
        opens = [shape for shape in shapes if shape.open]
        barres = [shape for shape in shapes if shape.chord == chord and not shape.open]
        if rng.random() < self.inventiveness or not barres:
            frets = self._invent(chord, strings)
        else:
            if opens and rng.random() < self.open_share:
                shape = pick(rng, [shape for shape in opens if shape.chord == chord] or opens)
            else:
                shape = pick_weighted(rng, {shape: _popularity(shape.frets) for shape in barres})
            chord, frets = shape.chord, shape.frets
            if chord.quality in ("maj", "min") and self.lowest_strings:
                thinned = keep_strings(frets, played_strings(frets)[: self.lowest_strings])
                frets = (
                    thinned if _pitch_classes(thinned, strings) == chord.pitch_classes else frets
                )
        bass = min(pitch + f for pitch, f in zip(strings, frets, strict=True) if f is not None)
        # Catching the open string below an A or D chord does not make it another chord.
        caught = bass in strings and (bass - chord.root) % 12 == 7
        if bass % 12 != chord.root and bass < 52 and not caught:
            chord = replace(chord, bass=bass % 12)
        return chord, tuple(None if fret is None else fret + self.capo for fret in frets)

    def _on_every_string(self, chord: Chord, strings: tuple[int, ...]) -> tuple[int, ...]:
        """A ukulele's way: all four strings, as near the nut as can be, in any inversion."""
        tones = chord.pitch_classes
        first = 0 if self.rng.random() < 0.8 else between(self.rng, 1, 7)
        options = [[f for f in range(first, first + 12) if (s + f) % 12 in tones] for s in strings]
        whole = (frets for frets in product(*options) if _pitch_classes(frets, strings) == tones)
        return min(whole, key=lambda frets: 2 * max(frets) - min(frets))

    def _invent(self, chord: Chord, strings: tuple[int, ...]) -> Frets:
        rng, tones = self.rng, chord.pitch_classes
        # These share their notes with another chord, so only the bass can name them.
        rooted = chord.quality not in ("maj", "min", "7", "maj7") or rng.random() < 0.6
        while True:
            position, lowest = between(rng, 1, 11), between(rng, 0, 3)
            reach = [*range(position, position + 4), *([0] if rng.random() < 0.3 else [])]
            frets: list[int | None] = [None] * len(strings)
            for index in range(lowest, min(len(strings), lowest + between(rng, 3, 6))):
                options = [fret for fret in reach if (strings[index] + fret) % 12 in tones]
                frets[index] = pick(rng, options) if options else None
            pitches = [p + fret for p, fret in zip(strings, frets, strict=True) if fret is not None]
            missing = tones - {pitch % 12 for pitch in pitches}
            if chord.quality in ("7", "maj7", "min7"):
                missing -= {(chord.root + 7) % 12}
            if not missing and (not rooted or min(pitches) % 12 == chord.root):
                return tuple(frets)


def played_strings(frets: Frets) -> list[int]:
    return [index for index, fret in enumerate(frets) if fret is not None]


def keep_strings(frets: Frets, indices: list[int]) -> Frets:
    return tuple(frets[index] if index in indices else None for index in range(len(frets)))


def _pitch_classes(frets: Frets, strings: tuple[int, ...]) -> set[int]:
    return {(p + fret) % 12 for p, fret in zip(strings, frets, strict=True) if fret is not None}


def _popularity(frets: Frets) -> float:
    fretted = [fret for fret in frets if fret is not None]
    return len(fretted) ** 2 * 0.88 ** min(fretted)
