"""Makes a chord agree with itself each time its place in a progression comes round.

In a band, the tune makes an Em sound like Em7 in one verse and E5 in the next. In any take, the
last chord may ring on and hide the first beat of the next.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.inference.music.song import Rhythm

_TRIAD = 3  # notes
_PLAIN = 1.25  # a triad is heard for this much longer, so that it wins a tie


def named_alike(spans: Sequence[ChordSpan]) -> Iterator[ChordSpan]:
    """Between the same two basses, a chord that only adds or lacks notes takes the usual name."""
    places = _places(spans)
    seconds: defaultdict[object, dict[Chord, float]] = defaultdict(lambda: defaultdict(float))
    for place, span in zip(places, spans, strict=True):
        if chord := span.chord:
            weight = _PLAIN if len(chord.pitch_classes) == _TRIAD else 1
            seconds[place][chord] += weight * (span.end - span.start)
    for place, span in zip(places, spans, strict=True):
        heard = seconds[place]
        variants = [chord for chord in heard if span.chord and _is_variant(chord, span.chord)]
        yield replace(span, chord=max(variants, key=heard.__getitem__, default=None))


def timed_alike(spans: Sequence[ChordSpan], rhythm: Rhythm) -> Iterator[ChordSpan]:
    """A change on beat two moves to the bar line, if it comes there at least as often."""
    downbeats = set(rhythm.downbeats)
    before = [rhythm.beats[max(bisect_left(rhythm.beats, span.start) - 1, 0)] for span in spans]
    changes = list(zip(_places(spans), (span.start for span in spans), before, strict=True))
    on_time = Counter(place for place, start, _ in changes if start in downbeats)
    late = Counter(place for place, start, beat in changes if beat in downbeats and beat < start)
    edges = [spans[0].start]
    for place, start, beat in changes[1:]:
        moves = beat in downbeats and edges[-1] < beat < start and on_time[place] >= late[place]
        edges.append(beat if moves else start)
    for span, start, end in zip(spans, edges, [*edges[1:], spans[-1].end], strict=True):
        yield ChordSpan(start, end, span.chord)


def _places(spans: Sequence[ChordSpan]) -> list[tuple[int | None, ...]]:
    """Each chord's bass note, between those of its neighbours."""
    basses = [None, *(span.chord.lowest if span.chord else None for span in spans), None]
    return list(zip(basses, basses[1:], basses[2:], strict=False))


def _is_variant(one: Chord, other: Chord) -> bool:
    first, second = one.pitch_classes, other.pitch_classes
    return one.root == other.root and (first <= second or second <= first)
