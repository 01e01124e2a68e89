"""The chord shapes that a take's fingering holds."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import eq

from tabbot.inference.arranging.fingering.hand import (
    Frets,
    contains,
    frets_of,
    joined,
    playable,
    size,
)
from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.arranging.harmony.easy_shapes import as_shape, easy_shape
from tabbot.inference.arranging.harmony.spelling import chord_name
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.performance import Note
from tabbot.inference.music.score import Shape
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import Tuning, with_capo

_EARLY = 0.1  # seconds by which a strum may start before its beat
_FEWEST = 3  # notes that make a chord
_STRAY = 0.4  # of the strokes on a shape's busiest string
_RARE = 0.2  # a chord's other shapes are shown from this share of its commonest one's notes


def played_shapes(transcription: Transcription) -> tuple[Shape, ...]:
    """Each shape once, in order of first use, named at sounding pitch."""
    part, key = transcription.part, transcription.key
    if not part.instrument.plays_chords:
        return ()
    if not part.notes:  # nobody was heard holding the chords
        chords = dict.fromkeys(span.chord for span in transcription.chords if span.chord)
        return tuple(easy_shape(c, chord_name(c, key), part.tuning, part.capo) for c in chords)
    return tuple(
        as_shape(chord_name(chord, key), frets) for chord, frets in held_shapes(transcription)
    )


def held_shapes(transcription: Transcription) -> list[tuple[Chord, Frets]]:
    """Strums that touch only some strings, and the notes of an arpeggio, make up whole shapes."""
    notes, spans = transcription.notes, transcription.chords
    count = len(transcription.tuning)
    starts = [span.start - _EARLY for span in spans]
    strokes: dict[Chord, dict[Frets, list[float]]] = defaultdict(lambda: defaultdict(list))
    for group in group_strums(notes, count) if any(span.chord for span in spans) else ():
        struck = [notes[index] for index in group]
        if chord := spans[max(bisect_right(starts, struck[0].onset) - 1, 0)].chord:
            strokes[chord][_stroke(struck, chord, count)].append(struck[0].onset)

    open_pitches = with_capo(transcription.tuning, transcription.capo)
    first_uses: dict[tuple[Chord, Frets], float] = {}
    for chord, times in strokes.items():
        for frets, time in _shapes(times, chord, open_pitches):
            first_uses.setdefault((chord, frets), time)
    return sorted(first_uses, key=first_uses.__getitem__)


def _stroke(struck: Sequence[Note], chord: Chord, count: int) -> Frets:
    """A strum counts whole if it is mostly the chord; passing notes do not count."""
    tones = [note for note in struck if note.midi % 12 in (*chord.pitch_classes, chord.bass)]
    return frets_of(struck if len(tones) >= _FEWEST else tones, count)


def _shapes(
    times: dict[Frets, list[float]], chord: Chord, open_pitches: Tuning
) -> Iterator[tuple[Frets, float]]:
    """The shapes that explain a chord's strokes, commonest first, and when each is first used."""
    left = Counter({frets: len(times[frets]) * size(frets) for frets in filter(playable, times)})
    fewest = min(len(chord.pitch_classes), _FEWEST)
    most = 0
    while left := +left:
        seed = max(left, key=lambda frets: (left[frets] * size(frets), size(frets)))
        shape = seed
        for frets, _ in left.most_common():
            if (grown := joined(shape, frets)) and playable(grown):
                shape = grown
        inside = [frets for frets in left if contains(shape, frets)]
        notes = sum(left.pop(frets) for frets in inside)
        shape = _grip(shape, {frets: len(times[frets]) for frets in inside}, chord, open_pitches)
        strummed = size(seed) >= fewest and notes > max(size(shape), _RARE * most)
        if size(shape) >= fewest and (strummed or not most):
            most = max(most, notes)
            yield shape, min(times[frets][0] for frets in inside)


def _grip(shape: Frets, strokes: dict[Frets, int], chord: Chord, open_pitches: Tuning) -> Frets:
    """What the hand holds throughout, without the melody notes and slips that come and go.

    Within a standard shape, strings heard twice stay and unheard inner ones are filled in.
    """
    uses = [
        sum(n for frets, n in strokes.items() if frets[s] is not None) for s in range(len(shape))
    ]
    core = tuple(f if n >= _STRAY * max(uses) else None for f, n in zip(shape, uses, strict=True))
    if size(core) < min(size(shape), _FEWEST):
        core = shape
    taught = [each.frets for each in shapes_of(chord, open_pitches) if contains(each.frets, core)]
    if not taught:
        return core
    whole = max(taught, key=lambda frets: (sum(map(eq, frets, shape)), -size(frets)))
    heard = [s for s, fret in enumerate(shape) if fret is not None and fret == whole[s]]
    played = [s for s in heard if uses[s] > 1 or core[s] is not None]
    return tuple(fret if played[0] <= s <= played[-1] else None for s, fret in enumerate(whole))
