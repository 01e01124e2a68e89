"""The easiest way to play a chord in any tuning."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from tabbot.inference.arranging.fingering.hand import Frets, fingers_for, playable
from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.score import Shape
from tabbot.inference.music.tuning import Tuning, with_capo

_WINDOW = 4  # frets under the hand
_FEW_STRINGS = 4


def easy_shape(chord: Chord, name: str, tuning: Tuning, capo: int) -> Shape:
    """The open shape where there is one, or else the least effort near the nut or capo."""
    return as_shape(name, _easiest(chord, with_capo(tuning, capo)))


def as_shape(name: str, frets: Frets) -> Shape:
    return Shape(name, frets, fingers_for(frets) or (None,) * len(frets))


@lru_cache(maxsize=512)
def _easiest(chord: Chord, open_pitches: Tuning) -> Frets:
    if len(open_pitches) == _FEW_STRINGS:
        return _easiest_inversion(chord, open_pitches)
    bass = chord.root if chord.bass is None else chord.bass
    taught = [
        s for s in shapes_of(chord, open_pitches) if _classes(s.frets, open_pitches)[0] == bass
    ]
    found = [shape.frets for shape in taught]
    if taught and taught[0].open:
        return found[0]
    return min(
        found or _voicings(chord, open_pitches),
        key=lambda frets: _effort(frets, chord, open_pitches),
        default=(None,) * len(open_pitches),
    )


def _easiest_inversion(chord: Chord, open_pitches: Tuning) -> Frets:
    """With so few strings, all are strummed and any note may be the lowest."""
    if taught := shapes_of(chord, open_pitches):
        return taught[0].frets
    options = [[f for f in range(12) if (p + f) % 12 in chord.pitch_classes] for p in open_pitches]
    whole = (f for f in product(*options) if _needed(chord) <= set(_classes(f, open_pitches)))
    return min(
        filter(playable, whole),
        key=lambda frets: _effort(frets, chord, open_pitches),
        default=(None,) * len(open_pitches),
    )


def _needed(chord: Chord) -> frozenset[int]:
    tones = chord.pitch_classes
    return tones - {(chord.root + 7) % 12} if len(tones) > 3 else tones


def _voicings(chord: Chord, open_pitches: Tuning) -> Iterator[Frets]:
    """Playable shapes on neighbouring strings with the right bass, and every note that matters."""
    bass = chord.root if chord.bass is None else chord.bass
    tones, needed = chord.pitch_classes, _needed(chord)
    for lowest in range(len(open_pitches) - 2):
        bass_fret = (bass - open_pitches[lowest]) % 12
        near = range(max(bass_fret - _WINDOW + 1, 1), max(bass_fret, 1) + _WINDOW)
        options = [
            [f for f in (0, *near) if (p + f) % 12 in tones] for p in open_pitches[lowest + 1 :]
        ]
        for count in range(2, len(options) + 1):
            for upper in product(*options[:count]):
                frets = (*[None] * lowest, bass_fret, *upper, *[None] * (len(options) - count))
                if needed <= set(_classes(frets, open_pitches)) and playable(frets):
                    yield frets


def _effort(frets: Frets, chord: Chord, open_pitches: Tuning) -> float:
    stopped = [fret for fret in frets if fret] or [0]
    fingers = [finger for finger in fingers_for(frets) or () if finger]
    awkward_barre = len(set(fingers) - {1}) < len(fingers) - fingers.count(1)
    effort = 0.9 * max(stopped) + 0.7 * len(set(fingers)) + 0.3 * (max(stopped) - min(stopped)) ** 2
    silent = frets.count(None)
    thinness = 3 * abs(silent - 3) if chord.quality == "5" else silent + 1.5 * (frets[-1] is None)
    missing = len(chord.pitch_classes - set(_classes(frets, open_pitches)))
    return effort + 3 * awkward_barre + thinness + missing


def _classes(frets: Frets, open_pitches: Tuning) -> list[int]:
    return [(p + f) % 12 for p, f in zip(open_pitches, frets, strict=True) if f is not None]
