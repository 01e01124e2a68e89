"""Notices the capo on a recording, and finds one that would turn barre chords into open ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from tabbot.inference.arranging.fingering.hand import pitches_of
from tabbot.inference.arranging.fingering.standard_shapes import StandardShape, family, shapes_of
from tabbot.inference.arranging.harmony.naming import notes_within, strokes_of
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.performance import Note
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import Tuning, with_capo

HIGHEST = 7  # above this a capo leaves little neck and a thin sound
_FIRST_POSITION = 3  # frets
_MOSTLY = 0.7  # of the time
_WORTH_IT = 0.3  # more of the time in open shapes than without a capo
_FULL_GRIP = 4  # notes
_HELD = 0.3  # of the strokes on a grip's busiest pitch
_ODD_GRIPS = 0.2  # of the time: grips that no method book has without the capo
_USUAL, _DOUBT_A_FRET = 5, 0.08  # a capo above that fret is rare
_FEWEST_CHORDS = 3  # two make a vamp, which is played where it lies
_STRAYS = 0.02  # of the notes may lie below the capo
_SHORTEST = 4.0  # seconds of full grips


def noticed_capo(notes: Sequence[Note], chords: Sequence[ChordSpan], tuning: Tuning) -> int:
    """The fret at which the grips are open shapes, if some are odd without it; or else 0."""
    grips = _grips(notes, chords) if family(tuning) else {}
    total = sum(grips.values())
    named = sum(span.end - span.start for span in chords if span.chord)
    if total < max(_SHORTEST, named / 3) or len({chord.root for chord, _ in grips}) < 2:
        return 0

    def share(capo: int, *, only_open: bool) -> float:
        open_pitches = with_capo(tuning, capo)
        return sum(
            seconds / total
            for (chord, held), seconds in grips.items()
            if any(
                # The top of an open shape alone is also a small grip high on the neck.
                held <= shape
                and (min(held) == min(shape) or len(held) > _FULL_GRIP or not only_open)
                for shape in _voicings(chord, open_pitches, only_open)
            )
        )

    floor = sorted(note.midi for note in notes)[int(_STRAYS * len(notes))] - min(tuning)
    needed = share(0, only_open=False) + _ODD_GRIPS
    frets = range(1, min(floor, HIGHEST) + 1) if needed <= 1 else ()
    shares = {capo: share(capo, only_open=True) for capo in frets}
    likely = (
        c for c in shares if shares[c] >= max(needed, _MOSTLY + _DOUBT_A_FRET * max(c - _USUAL, 0))
    )
    return max(likely, key=shares.__getitem__, default=0)


def _grips(
    notes: Sequence[Note], chords: Sequence[ChordSpan]
) -> dict[tuple[Chord, frozenset[int]], float]:
    """For how long each chord was held on each set of pitches."""
    seconds: dict[tuple[Chord, frozenset[int]], float] = defaultdict(float)
    for span in chords:
        if chord := span.chord and replace(span.chord, bass=None):
            tones = chord.pitch_classes
            counts = Counter(n.midi for n in notes_within(notes, span) if n.midi % 12 in tones)
            least = _HELD * max(counts.values(), default=0)
            held = frozenset(pitch for pitch, count in counts.items() if count >= least)
            if len(held) >= _FULL_GRIP:
                seconds[chord, held] += span.end - span.start
    return seconds


@lru_cache(maxsize=1024)
def _voicings(chord: Chord, open_pitches: Tuning, only_open: bool) -> list[frozenset[int]]:
    shapes = [shape for shape in shapes_of(chord, open_pitches) if shape.open or not only_open]
    voicings = [pitches_of(shape.frets, open_pitches) for shape in shapes]
    if not only_open:  # a barre also lies over the fifth below an A or D shape
        voicings = [[*pitches, pitches[0] - 5] for pitches in voicings]
    return [frozenset(pitches) for pitches in voicings]


def suggested_capo(transcription: Transcription) -> tuple[int, list[Chord]] | None:
    """A fret, and the chords it makes open, longest first. None if there is little to gain."""
    seconds: dict[Chord, float] = defaultdict(float)
    for span in transcription.chords:
        if span.chord:
            seconds[replace(span.chord, bass=None)] += span.end - span.start
    total, part = sum(seconds.values()), transcription.part
    if part.capo or not part.instrument.plays_chords or len(seconds) < _FEWEST_CHORDS:
        return None

    def opened(capo: int) -> list[Chord]:
        open_pitches = with_capo(part.tuning, capo)
        return [
            chord
            for chord in seconds
            if chord.quality != "5"
            and any(_is_easy(shape) for shape in shapes_of(chord, open_pitches))
        ]

    shares = [sum(map(seconds.__getitem__, opened(c))) / total for c in range(HIGHEST + 1)]
    needed = max(_MOSTLY, shares[0] + _WORTH_IT)
    helpful = [capo for capo, share in enumerate(shares) if share >= needed]
    if not helpful or _is_riff(transcription):
        return None
    best = max(helpful, key=lambda capo: shares[capo] - 0.03 * capo)
    return best, sorted(opened(best), key=lambda chord: -seconds[chord])


def _is_easy(shape: StandardShape) -> bool:
    return (
        shape.open
        and 0 in shape.frets
        and max(fret or 0 for fret in shape.frets) <= _FIRST_POSITION
    )


def _is_riff(transcription: Transcription) -> bool:
    """Whether the part is mostly single notes and power chords, whatever harmony it implies."""
    if not transcription.notes:
        return False
    strokes = strokes_of(transcription.notes)
    full = (strokes.struck_at >= 0).sum(axis=1) > 2
    return strokes.seconds[full & (strokes.power_root < 0)].sum() < strokes.seconds.sum() / 2
