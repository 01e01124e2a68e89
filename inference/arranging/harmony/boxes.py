"""The chord boxes of a part: one for each chord, and every one sounds its name."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from tabbot.inference.arranging.fingering.hand import (
    FINGERS,
    Frets,
    frets_of,
    joined,
    pitches_of,
    playable,
    size,
)
from tabbot.inference.arranging.fingering.standard_shapes import shapes_of
from tabbot.inference.arranging.harmony.chart_names import chart_chord, chart_name
from tabbot.inference.arranging.harmony.easy_shapes import (
    as_shape,
    easy_frets,
    has_bass,
)
from tabbot.inference.arranging.harmony.naming import BASS_REGISTER, EARLY
from tabbot.inference.arranging.rhythm import group_strums
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.score import Shape
from tabbot.inference.music.transcription import Transcription
from tabbot.inference.music.tuning import Tuning, with_capo

_SEEDS = 4  # commonest strokes from which a grip is put together
_STRAY = 0.3  # of the strokes on a grip's busiest string
_UNHEARD = 0.2  # what each string costs a shape; one that is heard in every stroke earns 1
_TAUGHT = 0.9  # what a shape from the method books gains, in the same unit
_OTHER_VOICING = 0.2  # of a chord's strokes, and at least:
_FEWEST_STROKES = 3
_MOVED = 2  # strings on other frets

Strums = Counter[Frets]


def shape_of_each_span(transcription: Transcription) -> list[Shape | None]:
    """The box for each of the song's chord spans; None where there is no chord, or no box."""
    part, spans = transcription.part, transcription.chords
    if not part.instrument.plays_chords or not any(span.chord for span in spans):
        return [None] * len(spans)
    open_pitches = with_capo(part.tuning, part.capo)
    strums = _strums(transcription)
    places: dict[Chord, list[int]] = defaultdict(list)
    for index, span in enumerate(spans):
        if span.chord:
            places[chart_chord(span.chord, part)].append(index)

    heard = transcription.performance.parts
    capo_added = part.capo and heard and part.capo != heard[transcription.choices.shown].capo
    boxes: list[Shape | None] = [None] * len(spans)
    taken: set[Frets] = set()  # one grip has one name, and the commoner chord chooses first
    for chord in sorted(places, key=lambda chord: -len(places[chord])):
        grips = _grips(chord, [strums[index] for index in places[chord]], open_pitches, taken)
        # A capo is there to make the shapes easy, even if the recording seems to bar them.
        if capo_added or (part.capo and 0 in next(easy_frets(chord, open_pitches), ())):
            grips = [frets for frets in grips if 0 in frets]
        spare = (frets for frets in easy_frets(chord, open_pitches) if frets not in taken)
        if not (grips := grips or [frets for frets in [next(spare, None)] if frets]):
            continue
        taken.update(grips)
        name = chart_name(chord, transcription)
        for index in places[chord]:
            frets = max(grips, key=lambda frets: _notes_held(frets, strums[index]))
            boxes[index] = as_shape(chord, name, frets, part.tuning)
    return boxes


def _strums(transcription: Transcription) -> list[Strums]:
    """The chord tones of each stroke, span by span. A transposed part's grips are nobody's."""
    notes, spans, count = transcription.notes, transcription.chords, len(transcription.tuning)
    strums: list[Strums] = [Counter() for _ in spans]
    starts = [span.start - EARLY for span in spans]
    tones = [span.chord.pitch_classes | {span.chord.lowest} if span.chord else () for span in spans]
    for group in () if transcription.choices.transpose else group_strums(notes, count):
        index = max(bisect_right(starts, notes[group[0]].onset) - 1, 0)
        if struck := [notes[i] for i in group if notes[i].midi % 12 in tones[index]]:
            strums[index][frets_of(struck, count)] += 1
    return strums


def _grips(
    chord: Chord, spans: list[Strums], open_pitches: Tuning, taken: set[Frets]
) -> list[Frets]:
    """The grip that explains the strokes, and another if the player keeps to it for a span."""
    everything = sum(spans, Strums())
    if not (first := _best_grip(chord, everything, open_pitches, taken)):
        return []
    moved = sum((span for span in spans if 2 * _strokes_off(first, span) > span.total()), Strums())
    second = _best_grip(chord, moved, open_pitches, {*taken, first})
    if not second or _strokes_off(first, Counter([second])) == 0:
        return [first]
    whole = sum(n for frets, n in moved.items() if _shared(second, frets) >= size(second) - 1)
    enough = whole >= _FEWEST_STROKES and moved.total() >= _OTHER_VOICING * everything.total()
    return [first, second] if enough else [first]


def _best_grip(
    chord: Chord, strums: Strums, open_pitches: Tuning, taken: set[Frets]
) -> Frets | None:
    """None if too little of any shape was heard."""
    uses: Counter[tuple[int, int]] = Counter()
    for frets, count in strums.items():
        uses.update(
            {(string, fret): count for string, fret in enumerate(frets) if fret is not None}
        )
    if not uses:
        return None
    busiest = max(uses.values())
    taught = [shape.frets for shape in shapes_of(replace(chord, bass=None), open_pitches)]

    def shares(frets: Frets) -> list[float]:
        return [uses[s, fret] / busiest for s, fret in enumerate(frets) if fret is not None]

    def merit(frets: Frets) -> float:
        if frets in taught:
            return sum(shares(frets)) - _UNHEARD * size(frets) + _TAUGHT
        return sum(shares(frets)) - _UNHEARD * size(frets)

    put_together = (
        tuple(
            fret if fret is not None and uses[s, fret] >= _STRAY * busiest else None
            for s, fret in enumerate(frets)
        )
        for frets in _put_together(strums)
    )
    candidates = (
        frets
        for frets in dict.fromkeys(chain(taught, put_together))
        if frets not in taken
        and sum(map(bool, shares(frets))) >= max(min(len(chord.pitch_classes), 3), size(frets) / 2)
        and _sounds(chord, frets, open_pitches)
        and (frets in taught or _is_comfortable(frets, open_pitches))
    )
    return max(candidates, key=merit, default=None)


def _put_together(strums: Strums) -> Iterator[Frets]:
    """Strums that touch only some strings, and the notes of an arpeggio, make up whole grips."""
    commonest = sorted(strums, key=lambda frets: -strums[frets] * size(frets) ** 2)
    for grip in filter(playable, commonest[:_SEEDS]):
        for frets in commonest:
            if (grown := joined(grip, frets)) and playable(grown):
                grip = grown
        yield grip


def _sounds(chord: Chord, frets: Frets, open_pitches: Tuning) -> bool:
    """Only a grip above the bass strings may be an inversion that its name does not show."""
    pitches = pitches_of(frets, open_pitches)
    if not chord.is_sounded_by(pitches):
        return False
    if has_bass(open_pitches) and min(pitches) < BASS_REGISTER:
        return min(pitches) % 12 == chord.lowest
    return chord.bass is None or not has_bass(open_pitches)


def _is_comfortable(frets: Frets, open_pitches: Tuning) -> bool:
    """No wide barre, and no muted inner string but above the bass: others only went unheard."""
    stopped = [fret for fret in frets if fret]
    if len(stopped) > FINGERS and max(stopped) - min(stopped) > 2:
        return False
    played = [string for string, fret in enumerate(frets) if fret is not None]
    gaps = set(range(played[0], played[-1])) - set(played)
    return playable(frets) and gaps <= ({played[0] + 1} if has_bass(open_pitches) else set())


def _shared(grip: Frets, frets: Frets) -> int:
    return sum(fret is not None and fret == held for fret, held in zip(frets, grip, strict=True))


def _notes_held(grip: Frets, strums: Strums) -> int:
    return sum(_shared(grip, frets) * count for frets, count in strums.items())


def _strokes_off(grip: Frets, strums: Strums) -> int:
    """How many strokes need the hand to leave the grip."""
    return sum(
        count
        for frets, count in strums.items()
        if sum(None not in pair and pair[0] != pair[1] for pair in zip(frets, grip, strict=True))
        >= _MOVED
    )
