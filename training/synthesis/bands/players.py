"""What the pitched players make of a lead sheet: bass lines, accompaniments and tunes."""

from collections.abc import Callable

from tabbot.inference.music.chord import Chord
from tabbot.inference.music.constants import STANDARD_TUNING
from tabbot.training.synthesis.bands.lead_sheet import LeadSheet
from tabbot.training.synthesis.bands.patterns import Event, accent, strokes
from tabbot.training.synthesis.chance import Rng, between, log_uniform, pick, pick_weighted

Voicing = Callable[[Chord], list[int]]  # MIDI, from low to high

_HELD = "7000 0000 0000 0000"
_BASS_RHYTHMS = {
    _HELD: 3, "9000 0000 9000 0000": 3, "9000": 4, "9090": 5, "9000 0090 9000 0030": 4,
    "9020 2060 5040 4040": 5, "9134 2253 5253 3242": 4, "9009 0090 0030 5030": 2, "0090": 0.7,
    "6066 6060 0060 6000": 1, "9099": 0.5,
}  # fmt: skip
_CHORD_RHYTHMS = {
    _HELD: 4, "9000 0000 9000 0000": 2, "9000": 4, "9090": 5, "9000 9090 0090 9090": 4,
    "9030 8060 5060 8060": 5, "9155 8256 5565 8366": 4, "9009 0090 0050 5030": 3,
    "9000 0090 0000 3000": 2, "4143 3253 3253 3242": 2, "9999": 1,
}  # fmt: skip
_CHOPS = ("0000 9000", "0000 9000", "0090", "0090", "0099", "0000 9090", "0000 9000 9000 0000")
_PENTATONIC = (0, 0, 0, 3, 5, 7, 7, 10, 12, -2, -5, 6)


def bass_part(sheet: LeadSheet, rng: Rng, lowest: int | None = None) -> list[Event]:
    lowest = lowest or pick(rng, (26, 28, 28, 28, 28, 31, 33, 36, 41, 46))
    wander, approach = pick(rng, (0, 0, 0.25, 0.5, 0.85)), pick(rng, (0, 0.3, 0.8))
    leap = pick(rng, (None, None, None, None, 7, -5, 12))  # on every other note
    rhythm, hold = pick_weighted(rng, _BASS_RHYTHMS), pick(rng, (1, 1, 0.9, 0.7, 0.45))
    events, count = [], 0
    for at, length in strokes(sheet, rhythm, rng, hold=hold, on_changes=rng.random() < 0.9):
        chord, change = sheet.chord_at(at), sheet.next_change(at)
        count = 0 if at in sheet.changes or at % sheet.beats_per_bar == 0 else count + 1
        midi = _above(lowest, _bass_of(chord))
        if count and change - at <= 1 and rng.random() < approach:
            midi = _above(lowest, _bass_of(sheet.chord_at(change))) + pick(rng, (-2, -1, 1, 2))
        elif count and rng.random() < wander:
            tones = chord.pitch_classes if rng.random() < 0.65 else _scale_over(sheet, chord)
            midi = _above(midi - pick(rng, (0, 0, 5)), pick(rng, sorted(tones)))
        elif count % 2 and leap and chord.bass is None:
            midi += leap
        events.append(Event(at, length, max(midi, 23), accent(at, 2)))
    return events


def keyboard_voicing(rng: Rng, *, left_hand: bool) -> Voicing:
    lowest, doubled, low = between(rng, 48, 66), between(rng, 0, 2), between(rng, 33, 45)
    under = pick(rng, ((0,), (0, 12), (0, 12))) if left_hand else ()
    spread, ninths = rng.random() < 0.25, rng.random() < 0.15

    def voicing(chord: Chord) -> list[int]:
        tones = set(chord.pitch_classes)
        if ninths and chord.quality in ("7", "maj7", "min7"):
            tones.add((chord.root + 2) % 12)
        left = [_above(low, _bass_of(chord)) + step for step in under]
        hand = sorted(_above(max([lowest, *left[:1]]), tone) for tone in tones)
        hand += [midi + 12 for midi in hand[:doubled]]
        hand[1] += 12 * spread
        return sorted({*hand, *left})

    return voicing


def guitar_voicing(rng: Rng, *, whole: bool) -> Voicing:
    """A chord tone on each string near one position. `whole` grips reach down to the bass note."""
    position, first = pick(rng, (-2, -1, 0, 0, 0, 0, 2, 3, 5, 7)), between(rng, 1, 3)

    def voicing(chord: Chord) -> list[int]:
        strings = [pitch + position for pitch in STANDARD_TUNING]
        grip = [_above(strings[0], _bass_of(chord))] if whole else []
        if chord.quality == "5":
            root = _above(strings[0], chord.root)
            return [root, root + 7, root + 12][: 2 + first % 2]
        for string in strings[1 if whole else first :]:
            near = [m for m in range(string, string + 5) if m % 12 in chord.pitch_classes]
            new = [m for m in near if m % 12 not in {held % 12 for held in grip}]
            grip += [midi for midi in (new or near)[:1] if not grip or midi > grip[-1]]
        missing = chord.pitch_classes - {midi % 12 for midi in grip} - {(chord.root + 7) % 12}
        return sorted(grip + [_above(strings[3], tone) for tone in missing])

    return voicing


def held(sheet: LeadSheet, voicing: Voicing, rng: Rng) -> list[Event]:
    return [
        Event(at, length, midi)
        for at, length in strokes(sheet, _HELD, rng)
        for midi in voicing(sheet.chord_at(at))
    ]


def struck(sheet: LeadSheet, voicing: Voicing, rng: Rng) -> list[Event]:
    """Block chords or strums, with now and then a neighbouring note on top."""
    rhythm, hold = pick_weighted(rng, _CHORD_RHYTHMS), pick(rng, (1, 1, 1, 1.3, 0.8, 0.5))
    gap, depth = pick(rng, (0.001, log_uniform(rng, 0.002, 0.014))), rng.uniform(0, 7)
    ornaments, events = pick(rng, (0, 0, 0.12)), []
    for at, length in strokes(sheet, rhythm, rng, hold=hold):
        chord = sheet.chord_at(at)
        pitches = voicing(chord)
        if length <= 1 and rng.random() < ornaments:
            pitches[-1] = _step(pitches[-1], pick(rng, (1, -1)), _scale_over(sheet, chord))
        pitches = pitches[:0:-1] if at % 1 and gap > 0.002 and len(pitches) > 3 else pitches
        events += [
            Event(at, length, midi, accent(at, depth), gap * (order - 1.5))
            for order, midi in enumerate(pitches)
        ]
    return events


def chopped(sheet: LeadSheet, voicing: Voicing, rng: Rng) -> list[Event]:
    """Short chords off the beat, as in reggae, ska, country and waltzes."""
    longest = log_uniform(rng, 0.12, 0.7)
    return [
        Event(at, min(length, longest), midi, 0, 0.003 * order)
        for at, length in strokes(sheet, pick(rng, _CHOPS), rng, on_changes=False)
        for order, midi in enumerate(voicing(sheet.chord_at(at))[-4:])
    ]


def broken(sheet: LeadSheet, voicing: Voicing, rng: Rng) -> list[Event]:
    """Arpeggios, which start on the lowest note."""
    order = pick(rng, ((0, 1, 2, 3, 4, 3, 2, 1), (0, -1, -2, -3), (0, *rng.permutation(5) + 1)))
    ring, rhythm = pick(rng, (1, 2, 4, 8)), pick(rng, ("9990", "9090", "9090", "9999", "9080 8070"))
    events, count = [], 0
    for at, length in strokes(sheet, rhythm, rng):
        count = 0 if at in sheet.changes or at % sheet.beats_per_bar == 0 else count + 1
        pitches = voicing(sheet.chord_at(at))
        midi = pitches[order[count % len(order)] % len(pitches)]
        length = min(length * ring, sheet.next_change(at) - at + 0.1)
        events.append(Event(at, length, midi, 2.0 * (not count)))
    return events


def boogie(sheet: LeadSheet, voicing: Voicing, rng: Rng) -> list[Event]:
    """A root under a fifth that rocks to the sixth."""
    lowest, hold, events = between(rng, 38, 48), rng.uniform(0.5, 1), []
    for at, length in strokes(sheet, "9090", rng, hold=hold):
        chord = sheet.chord_at(at)
        root, rocks = _above(lowest, chord.root), chord.quality in ("maj", "7", "5", "maj6")
        upper = root + 9 if rocks and int(at) % 2 else _above(root + 6, _fifth_of(chord))
        events += [Event(at, length, midi, accent(at, 3)) for midi in (root, upper)]
    return events


def riff(sheet: LeadSheet, rng: Rng) -> list[Event]:
    """A bar of the minor pentatonic, moved to each root."""
    steps = [0, *(pick(rng, _PENTATONIC) for _ in range(4 * sheet.beats_per_bar))]
    rhythm = pick(rng, ("9090", "9060 6060", "9355 6365"))
    return [
        Event(at, length, _above(40, sheet.chord_at(at).root) + step)
        for at, length in strokes(sheet, rhythm, rng, hold=rng.uniform(0.6, 1))
        for step in [0 if at in sheet.changes else steps[int(at % sheet.beats_per_bar * 4)]]
    ]


def tune(sheet: LeadSheet, rng: Rng) -> list[Event]:
    """Phrases of chord tones, scale steps and blue notes, with rests between them."""
    centre, foreign = between(rng, 55, 78), rng.uniform(0.25, 0.65)
    rhythm = pick(rng, ("6040 5050", "6252 5353", "7000 3020", "8080", "4131"))
    blue = {(sheet.tonic + step) % 12 for step in (0, 3, 5, 7, 10)} if rng.random() < 0.2 else None
    events, midi, rest_ends = [], centre, 0.0
    for at, length in strokes(sheet, rhythm, rng, on_changes=False):
        if at < rest_ends:
            continue
        chord = sheet.chord_at(at)
        passing = rng.random() < foreign * (0.6 if length > 1 else 1)
        tones = frozenset(blue or _scale_over(sheet, chord)) if passing else chord.pitch_classes
        direction = 1 if rng.normal(centre, 5) > midi else -1
        midi = _step(midi - direction * (rng.random() < 0.3), direction, tones)
        if rng.random() < 0.12:
            length = rng.uniform(0.5, 3)
            rest_ends = at + length + rng.uniform(0, 4)
        events.append(Event(at, length, midi))
    return events


def _above(lowest: int, pitch_class: int) -> int:
    return lowest + (pitch_class - lowest) % 12


def _bass_of(chord: Chord) -> int:
    return chord.root if chord.bass is None else chord.bass


def _fifth_of(chord: Chord) -> int:
    fifths = ((chord.root + step) % 12 for step in (7, 6, 8))
    return next((fifth for fifth in fifths if fifth in chord.pitch_classes), chord.root)


def _scale_over(sheet: LeadSheet, chord: Chord) -> frozenset[int]:
    """The key's scale, in which a borrowed chord tone displaces its neighbours."""
    borrowed = chord.pitch_classes - sheet.scale
    return chord.pitch_classes | sheet.scale - {(t + s) % 12 for t in borrowed for s in (1, -1)}


def _step(midi: int, direction: int, tones: frozenset[int]) -> int:
    return next(
        m for m in range(midi + direction, midi + 13 * direction, direction) if m % 12 in tones
    )
