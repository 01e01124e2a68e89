"""Finds slash chords from the lowest notes of an instrument that plays alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.arranging.harmony.naming import BASS_REGISTER, Strokes
from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.instrument import Tuning

_STEADY = 0.7  # of the strokes that reach the bass strings
_HELD = 0.8  # seconds for which a bass note must be the lowest
_FIFTH, _WHOLE_TONE = 7, 2


def with_inversions(
    spans: Sequence[ChordSpan], strokes: Strokes, bar_lines: Sequence[float], open_pitches: Tuning
) -> Iterator[ChordSpan]:
    """The spans cut at bar lines, since a bass may move under one chord, each with its bass."""
    pieces = [
        replace(span, start=start, end=end)
        for span in spans
        for inner in [
            bar_lines[bisect_right(bar_lines, span.start) : bisect_left(bar_lines, span.end)]
        ]
        for start, end in pairwise([span.start, *inner, span.end])
    ]
    basses = [_steady_bass(piece, strokes) for piece in pieces]
    for index, (piece, bass) in enumerate(zip(pieces, basses, strict=True)):
        chord = piece.chord
        if not chord or bass is None or not _can_stand_on(chord, bass):
            yield piece
        elif bass % 12 == chord.root:
            yield replace(piece, chord=replace(chord, bass=None))
        else:
            after = pieces[index + 1].chord if index + 1 < len(pieces) else None
            goals = (after.lowest, basses[index + 1] or after.lowest) if after else ()
            steps = any(0 < abs((goal - bass + 6) % 12 - 6) <= _WHOLE_TONE for goal in goals)
            if _is_meant(bass, chord, open_pitches, steps=steps):
                piece = replace(piece, chord=_over(chord, bass, piece, strokes))
            yield piece


def _can_stand_on(chord: Chord, bass: int) -> bool:
    """On one of its own notes, or for a triad on one that a bass line walks through."""
    walking = chord.quality in ("maj", "min") and (bass - chord.root) % 12 in (2, 10, 11)
    return chord.quality != "5" and (walking or bass % 12 in chord.pitch_classes)


def _is_meant(bass: int, chord: Chord, open_pitches: Tuning, *, steps: bool) -> bool:
    """A doubtful bass counts only if it `steps` to the next one."""
    degree = (bass - chord.root) % 12
    if degree == _FIFTH and not any(shape.open for shape in shapes_of(chord, open_pitches)):
        return False  # the barre lies over that string anyway
    root_unheard = bass - degree >= min(open_pitches)
    caught = bass in open_pitches
    return not (root_unheard or caught) or (steps and degree != _FIFTH)


def _steady_bass(span: ChordSpan, strokes: Strokes) -> int | None:
    """The pitch that opens the span and stays lowest in it. An alternating bass has none."""
    rows = strokes.within(span)
    lowest = strokes.lowest[rows].tolist()
    if not lowest or (bass := min(lowest)) >= BASS_REGISTER or bass not in lowest[:2]:
        return None
    reaching = sum(pitch <= bass + _FIFTH for pitch in lowest)
    rings = strokes.seconds[rows] @ strokes.sounding(rows)[:, bass % 12]
    return bass if lowest.count(bass) >= _STEADY * reaching and rings >= _HELD else None


def _over(chord: Chord, bass: int, span: ChordSpan, strokes: Strokes) -> Chord:
    """A seventh or ninth that only the bass plays leaves a triad above it: Am/G, not Am7/G."""
    above = {
        pitch % 12
        for pitches in strokes.pitches[strokes.within(span)]
        for pitch in pitches
        if pitch != bass
    }
    for quality in ("maj", "min"):
        triad = Chord(chord.root, quality, bass % 12)
        if triad.pitch_classes == chord.pitch_classes - {bass % 12} and bass % 12 not in above:
            return triad
    return replace(chord, bass=bass % 12)
