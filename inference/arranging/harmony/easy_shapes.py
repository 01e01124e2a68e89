"""The easiest way to play a chord in any tuning."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product

from tabbot.inference.arranging.fingering.hand import Frets, fingers_for, pitches_of, playable
from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.score import Shape
from tabbot.inference.music.tuning import Tuning, with_capo

_WINDOW = 4  # frets under the hand
_FEW_STRINGS = 4


def easy_shape(chord: Chord, name: str, tuning: Tuning, capo: int) -> Shape:
    """The open shape where there is one, or else the least effort near the nut or capo.

    No string is played if no hand can sound the chord.
    """
    return as_shape(chord, name, next(easy_frets(chord, with_capo(tuning, capo)), None), tuning)


def as_shape(chord: Chord, name: str, frets: Frets | None, tuning: Tuning) -> Shape:
    silent = (None,) * len(tuning)
    return Shape(chord, name, frets or silent, fingers_for(frets or silent) or silent)


def easy_frets(chord: Chord, open_pitches: Tuning) -> Iterator[Frets]:
    """Ways to sound the chord, the easiest first. Taught ones come before any search."""
    yield from _taught(chord, open_pitches)
    yield from _searched(chord, open_pitches, any_bass=not has_bass(open_pitches))
    yield from _searched(chord, open_pitches, any_bass=True)


def has_bass(open_pitches: Tuning) -> bool:
    """With a ukulele's few strings, all are strummed and any note may be the lowest."""
    return len(open_pitches) > _FEW_STRINGS


@lru_cache(maxsize=512)
def _taught(chord: Chord, open_pitches: Tuning) -> list[Frets]:
    shapes = [
        shape
        for shape in shapes_of(replace(chord, bass=None), open_pitches)
        if chord.is_sounded_by(pitches := pitches_of(shape.frets, open_pitches))
        and (min(pitches) % 12 == chord.lowest or not has_bass(open_pitches))
    ]
    movable = (shape.frets for shape in shapes if not shape.open)
    return [
        *(shape.frets for shape in shapes if shape.open),
        *sorted(movable, key=lambda frets: _effort(frets, chord, open_pitches)),
    ]


@lru_cache(maxsize=512)
def _searched(chord: Chord, open_pitches: Tuning, *, any_bass: bool) -> list[Frets]:
    found = dict.fromkeys(
        frets
        for frets in (_inversions if any_bass else _over_the_bass)(chord, open_pitches)
        if chord.is_sounded_by(pitches_of(frets, open_pitches)) and playable(frets)
    )
    return sorted(found, key=lambda frets: _effort(frets, chord, open_pitches))[:_WINDOW]


def _inversions(chord: Chord, open_pitches: Tuning) -> Iterator[Frets]:
    """On the top four strings, or on five if the chord needs them."""
    count = max(_FEW_STRINGS, len(chord.essential | {chord.lowest}))
    tones = chord.pitch_classes | {chord.lowest}
    options = [[f for f in range(12) if (p + f) % 12 in tones] for p in open_pitches[-count:]]
    return ((*[None] * (len(open_pitches) - count), *frets) for frets in product(*options))


def _over_the_bass(chord: Chord, open_pitches: Tuning) -> Iterator[Frets]:
    """On neighbouring strings, but for the one above the bass, which its finger can mute."""
    for lowest in range(len(open_pitches) - 2):
        bass_fret = (chord.lowest - open_pitches[lowest]) % 12
        near = range(max(bass_fret - _WINDOW + 1, 1), max(bass_fret, 1) + _WINDOW)
        options: list[list[int | None]] = [
            [f for f in (0, *near) if (p + f) % 12 in chord.pitch_classes]
            for p in open_pitches[lowest + 1 :]
        ]
        options[0] += [None] * bool(bass_fret)
        for count in range(2, len(options) + 1):
            for upper in product(*options[:count]):
                yield (*[None] * lowest, bass_fret, *upper, *[None] * (len(options) - count))


def _effort(frets: Frets, chord: Chord, open_pitches: Tuning) -> float:
    stopped = [fret for fret in frets if fret] or [0]
    fingers = [finger for finger in fingers_for(frets) or () if finger]
    awkward_barre = len(set(fingers) - {1}) < len(fingers) - fingers.count(1)
    effort = 0.9 * max(stopped) + 0.7 * len(set(fingers)) + 0.3 * (max(stopped) - min(stopped)) ** 2
    played = [string for string, fret in enumerate(frets) if fret is not None]
    gaps = played[-1] - played[0] + 1 - len(played)
    if chord.quality == "5":
        thinness = 3 * abs(len(played) - 3) + 3 * gaps + 1.5 * played[0]
    else:
        thinness = frets.count(None) + 2.5 * (frets[-1] is None) + gaps
        thinness += 3 * (len(played) < _FEW_STRINGS)  # too few to strum
    missing = len(chord.pitch_classes - {pitch % 12 for pitch in pitches_of(frets, open_pitches)})
    return effort + 3 * awkward_barre + thinness + missing
