"""Lines whose shape shows the beat and the bar: melodies, repeated riffs and scale patterns."""

from itertools import pairwise

from tabbot.inference.music.chord import Chord, ChordSpan
from tabbot.training.synthesis.chance import between, pick
from tabbot.training.synthesis.composing.lines import SCALES, scale_box
from tabbot.training.synthesis.composing.song import MAJOR_SCALE, Song

Box = list[tuple[int, int]]  # string and fret, rising

_FORMS = ("AABA", "ABAB", "AABB", "ABAC", "ABCD", "ABCA", "AABC", "ABBA")
_DEGREES = (0, 0, 0, 0, 3, 3, 4, 4, 4, 5, 1)  # of the major scale, that chords stand on
_MOTIFS = {  # steps of the scale from a group's first note
    2: ((0, 2), (0, -2), (0, 1), (0, 0)),
    3: ((0, 1, 2), (0, -1, -2), (0, -1, -2), (0, 2, 4), (0, -2, -4), (0, -1, 0), (0, 2, 0)),
    4: ((0, 1, 2, 3), (0, -1, -2, -3), (0, 1, 2, 0), (0, -1, -2, 0), (0, 2, 1, 0), (0, 2, 4, 2)),
}  # fmt: skip


def melody(song: Song) -> None:
    """A song tune: phrases that come back, each from the same pickup to a long note."""
    rng, bar = song.rng, song.slots_per_bar
    box = _rising(song, scale_box(song, MAJOR_SCALE, between(rng, 0, 9)))[between(rng, 0, 4) :]
    pickup = pick(rng, song.feel.pickups) if rng.random() < 0.6 else ()
    bars = pick(rng, (2, 2, 2, 4, 4, 4, 4, 3))
    vocabulary = [song.marks(song.feel.lines) for _ in range(between(rng, 2, 5))]
    usual = _phrase_rhythm(song, vocabulary, bars, pickup)
    home = pick(rng, (0, 0, 5))  # major or minor
    phrases = {}
    for letter in "ABCD":
        slots = usual if rng.random() < 0.5 else _phrase_rhythm(song, vocabulary, bars, pickup)
        middle = [pick(rng, _DEGREES) for _ in range(bars - 2)]
        degrees = [pick(rng, (home, home, home, 3, 4)), *middle, pick(rng, (home, home, 4))]
        phrases[letter] = slots, degrees, _contour(song, box, slots, degrees)
    form, holds, breath = pick(rng, _FORMS), pick(rng, (1, 1, 1, 0.9, 0.7)), pick(rng, (1, 1, 0.6))
    start, number = bar if pickup else 0, 0
    while song.has_room(start):
        slots, degrees, places = phrases[form[number % len(form)]]
        for index, degree in enumerate(degrees):
            _under(song, start + index * bar, degree)
        end = bars * bar - max(pickup, default=0)
        for slot, following, place in zip(slots, [*slots[1:], end], places, strict=True):
            length = (following - slot) * (breath if following == end else holds)
            song.play(start + slot, length, *box[place])
        start, number = start + bars * bar, number + 1


def _phrase_rhythm(
    song: Song, vocabulary: list[list[float]], bars: int, pickup: tuple[float, ...]
) -> list[float]:
    """Slots from the phrase's first bar line; those of the pickup are negative."""
    rng, bar = song.rng, song.slots_per_bar
    slots = [-before for before in pickup]
    for index in range(bars - 1):
        slots += [index * bar + mark for mark in pick(rng, vocabulary)]
    # The last note falls on the bar line, or on a later beat that leaves it time to ring.
    room = bar - max(pickup, default=0)
    beats = range(0, int(room), song.division * (2 if song.beats_per_bar == 4 else 1))
    last = 0 if rng.random() < 0.5 else pick(rng, beats[:2] or (0,))
    closing = [mark for mark in pick(rng, vocabulary) if mark < last]
    return slots + [(bars - 1) * bar + mark for mark in (*closing, last)]


def _contour(song: Song, box: Box, slots: list[float], degrees: list[int]) -> list[int]:
    """Mostly steps and repeated notes, with chord notes on long notes and strong beats."""
    rng, bar = song.rng, song.slots_per_bar
    classes = [(song.piece.tuning[-string] + fret - song.key) % 12 for string, fret in box]
    repeats, leaps = pick(rng, (0.03, 0.15, 0.3)), pick(rng, (0.1, 0.2, 0.5))
    place, direction = between(rng, 2, len(box) - 3), 1
    places: list[int] = []
    for slot, following in pairwise([*slots, slots[-1] + bar]):
        strong = slot % bar == 0
        if not places or rng.random() >= repeats * (0.6 if strong else 1.2):
            direction = -direction if rng.random() < 0.35 else direction
            direction = 1 if place < 2 else -1 if place > len(box) - 3 else direction
            leap = rng.random() < leaps or (slot == 0 and rng.random() < 0.4)
            place += direction * (pick(rng, (2, 2, 3, 3, 4)) if leap else 1)
            place = min(max(place, 0), len(box) - 1)
        on_beat = slot % song.division == 0
        if rng.random() < (0.85 if strong or following - slot > song.division else 0.4 * on_beat):
            degree = degrees[max(int(slot // bar), 0)]
            triad = [MAJOR_SCALE[(degree + step) % 7] for step in (0, 2, 4)]
            tones = [index for index, pitch in enumerate(classes) if pitch in triad] or [place]
            aim = place + 0.1 * direction
            place = min((abs(tone - aim), tone) for tone in tones)[1]
        places.append(place)
    return places


def ostinato(song: Song) -> None:
    """A riff of one or two bars on the low strings, over and over, moved with the chord or not."""
    rng, bar, tuning = song.rng, song.slots_per_bar, song.piece.tuning
    low = _rising(song, scale_box(song, pick(rng, SCALES[:5]), between(rng, 0, 7)))[:7]
    first, bars = song.marks(song.feel.lines), pick(rng, (1, 2, 2))
    second = first if rng.random() < 0.4 else song.marks(song.feel.lines)
    if rng.random() < 0.5:
        first, second = (song.marks_by_lot(rng.uniform(0.4, 0.7)) for _ in range(2))
    slots = [*first, *(bar + mark for mark in second)] if bars == 2 else first
    power, pedal, holds = rng.random() < 0.4, pick(rng, (0, 0.3, 0.7)), rng.uniform(0.5, 1)
    places = [
        0 if not slot or rng.random() < pedal else between(rng, 0, len(low) - 1) for slot in slots
    ]
    moves = [0, *(pick(rng, (0, 0, 5, 7, 3, 2)) for _ in range(3))] if rng.random() < 0.5 else [0]
    start = 0
    while song.has_room(start):
        move = moves[start // (bars * bar) % len(moves)]
        root = Chord((tuning[-low[0][0]] + low[0][1] + move) % 12, "5")
        song.piece.harmony.append(ChordSpan(song.time(start), song.time(start + bars * bar), root))
        for slot, following, place in zip(slots, [*slots[1:], bars * bar], places, strict=True):
            string, fret = low[place]
            note = song.play(start + slot, (following - slot) * holds, string, fret + move)
            if power and string > 1:
                fifth = note.midi + 7 - tuning[1 - string]
                song.pluck(note.onset + 0.005, note.offset, string - 1, max(fifth, 0))
        start += bars * bar


def scale_pattern(song: Song) -> None:
    """Even practice runs: a scale up and down, or a group of notes moved through it by step."""
    rng = song.rng
    box = _rising(song, scale_box(song, pick(rng, SCALES[:5]), between(rng, 0, 12)))
    size = max(song.division, 2)
    size = 4 if size == 2 and song.beats_per_bar == 4 and rng.random() < 0.6 else size
    straight = rng.random() < (0.05 if size == 3 else 0.3)
    motif = (0,) if straight else pick(rng, _MOTIFS[size])
    firsts = range(-min(motif), len(box) - max(motif))[:: pick(rng, (1, -1))]
    if not straight and rng.random() < 0.5:  # whole bars, and then from the start again
        run = list(firsts[: pick(rng, (4, 6, 8, 8))])
    else:
        run = [*firsts, *firsts[-2:0:-1]]
    slot = 0
    while song.has_room(slot):
        group, step = divmod(slot, len(motif))
        song.play(slot, 1, *box[run[group % len(run)] + motif[step]])
        slot += 1


def _rising(song: Song, box: Box) -> Box:
    """Each pitch once."""
    by_pitch = {song.piece.tuning[-string] + fret: (string, fret) for string, fret in box}
    return [by_pitch[pitch] for pitch in sorted(by_pitch)]


def _under(song: Song, first: int, degree: int) -> None:
    chord = Chord((song.key + MAJOR_SCALE[degree]) % 12, "maj" if degree in (0, 3, 4) else "min")
    span = ChordSpan(song.time(first), song.time(first + song.slots_per_bar), chord)
    song.piece.harmony.append(span)
