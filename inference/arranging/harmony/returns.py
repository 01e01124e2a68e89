"""Gives a chord one name each time its place in a progression comes round.

In a band, the tune makes an Em sound like Em7 in one verse and E5 in the next.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabbot.inference.music.chord import Chord, ChordSpan

_TRIAD = 3  # notes
_PLAIN = 1.25  # a triad is heard for this much longer, so that it wins a tie


def named_alike(spans: Sequence[ChordSpan]) -> Iterator[ChordSpan]:
    """Between the same two roots, a chord that only adds or lacks notes takes the usual name."""
    roots = [None, *(span.chord and span.chord.lowest for span in spans), None]
    places = list(zip(roots, roots[1:], roots[2:], strict=False))
    seconds: defaultdict[object, dict[Chord, float]] = defaultdict(lambda: defaultdict(float))
    for place, span in zip(places, spans, strict=True):
        if chord := span.chord:
            weight = _PLAIN if len(chord.pitch_classes) == _TRIAD else 1
            seconds[place][chord] += weight * (span.end - span.start)
    for place, span in zip(places, spans, strict=True):
        heard = seconds[place]
        variants = [chord for chord in heard if span.chord and _is_variant(chord, span.chord)]
        yield replace(span, chord=max(variants, key=heard.__getitem__, default=None))


def _is_variant(one: Chord, other: Chord) -> bool:
    first, second = one.pitch_classes, other.pitch_classes
    return one.root == other.root and (first <= second or second <= first)
