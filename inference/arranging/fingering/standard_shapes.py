"""The open and movable chord shapes that every method book teaches."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

from tabbot.inference.arranging.fingering.hand import Frets, pitches_of, playable
from tabbot.inference.music.chord import Chord
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.tuning import Tuning

# In standard tuning, the most usual first.
_OPEN = {
    "C:maj": "x32010 332010 x32013",
    "D:maj": "xx0232 x00232 200232 2x0232",
    "E:maj": "022100",
    "F:maj": "xx3211 x33211",
    "G:maj": "320003 320033 x20003 x20033",
    "A:maj": "x02220 002220",
    "D:min": "xx0231 x00231",
    "E:min": "022000 022003",
    "A:min": "x02210 002210",
    "D:5": "xx023x",
    "E:5": "022xxx",
    "A:5": "x022xx",
    "C:7": "x32310",
    "D:7": "xx0212",
    "E:7": "020100 022130",
    "G:7": "320001",
    "A:7": "x02020 x02223",
    "B:7": "x21202",
    "C:maj7": "x32000",
    "D:maj7": "xx0222",
    "E:maj7": "021100",
    "F:maj7": "xx3210 x33210",
    "G:maj7": "320002",
    "A:maj7": "x02120",
    "D:min7": "xx0211",
    "E:min7": "020000 022030 022033",
    "A:min7": "x02010 x02013",
    "B:min7": "x20202",
    "D:hdim7": "xx0111",
    "A:hdim7": "x0101x",
    "D:dim": "xx0131",
    "A:dim": "x0121x",
    "C:aug": "x3211x",
    "E:aug": "032110",
    "C:sus2": "x30013",
    "D:sus2": "xx0230",
    "F:sus2": "xx3011",
    "G:sus2": "300033",
    "A:sus2": "x02200",
    "C:sus4": "x33011",
    "D:sus4": "xx0233",
    "E:sus4": "022200",
    "G:sus4": "330013",
    "A:sus4": "x02230",
    "C:maj6": "x32210",
    "D:maj6": "xx0202",
    "E:maj6": "022120",
    "G:maj6": "320000",
    "A:maj6": "x02222",
    "D:min6": "xx0201",
    "E:min6": "022020",
    "A:min6": "x02212",
    "C:maj(9)": "x32030 x32033",
    "E:maj(9)": "022102",
    "F:maj(9)": "xx3213",
    "G:maj(9)": "320203",
    "A:maj(9)": "x02420",
    "E:min(9)": "022002",
    "A:min(9)": "x02410",
    "D:sus4(b7)": "xx0213",
    "E:sus4(b7)": "020200",
    "G:sus4(b7)": "330011",
    "A:sus4(b7)": "x02030 x02033",
    "D:dim7": "xx0101",
    "A:dim7": "x01212",
    "E:minmaj7": "021000",
    "A:minmaj7": "x02110",
    "E:9": "020102",
    "C:maj9": "x32430",
    "E:min9": "020002",
}
# Shown at the nut; each slides up the neck with its root on the lowest string played.
_MOVABLE = {
    "maj": "022100 x02220 xx2100 xx0232",
    "min": "022000 x02210 xx2000 xx0231",
    "5": "022xxx x022xx xx023x",
    "7": "020100 x02020 xx0212 0x010x x2120x",
    "maj7": "x02120 0x110x xx0222 021100",
    "min7": "020000 x02010 xx0211 0x000x",
    "hdim7": "x0101x 1x110x xx0111",
    "dim": "x0121x xx0131 0120xx",
    "aug": "x2100x xx2110",
    "sus2": "x02200 xx0230",
    "sus4": "022200 x02230 xx0233",
    "maj6": "x02222 1x021x xx0202",
    "min6": "1x011x x2x132 xx0201",
    "maj(9)": "xx2102 x3203x",
    "sus4(b7)": "020200 x02030 xx0213",
    "dim7": "x1202x xx0101 1x010x",
    "minmaj7": "x02110 021000",
    "aug(b7)": "0x011x",
    "9": "x10111 x1011x xx1021 020102",
    "maj9": "x1021x",
    "min9": "x2022x 020002",
    "7(b9)": "x1010x",
    "7(#9)": "x1012x",
    "13": "0x012x 020120 x10113",
}
_OPEN_WHEN_DROPPED = {
    "D:maj": "000232",
    "D:min": "000231",
    "D:5": "000xxx",
    "D#:5": "111xxx",
    "D:7": "000212",
    "D:sus2": "000230",
    "D:sus4": "000233",
}
_DROP = 2  # semitones
_GUITAR = Instrument.GUITAR.usual_tuning

# For G C E A, on each root from C up.
_UKULELE = {
    "maj": "0003 1114 2220 0331 1402 2010 3121 0232 5343 2100 3211 4322",
    "min": "0333 1104 2210 3321 0432 1013 2120 0231 4342 2000 3111 4222",
    "7": "0001 1112 2223 3334 1202 2313 3424 0212 1323 0100 1211 2322",
    "min7": "3333 4444 2213 3324 0202 1313 2424 0211 1322 0000 1111 2222",
    "sus2": "0233 1344 2200 3311 4422 0013 1124 0230 1341 2452 3011 4122",
    "sus4": "0013 1124 0230 1341 2452 3011 4122 0233 1344 2200 3311 4422",
    "maj7": "0002 1113 2224 3335 1302 2413 3524 0222 1333 1100 3210 3322",
}


@dataclass(frozen=True, slots=True)
class StandardShape:
    chord: Chord  # as it sounds
    frets: Frets
    open: bool  # a first-position chord that needs no full barre


def family(open_pitches: Tuning) -> tuple[int, bool] | None:
    """Semitones above standard, and whether the low string is dropped; None for other tunings."""
    if len(open_pitches) != len(_GUITAR):
        return None
    low, *upper = (pitch - usual for pitch, usual in zip(open_pitches, _GUITAR, strict=True))
    if len(set(upper)) > 1 or upper[0] - low not in (0, _DROP):
        return None
    return upper[0], upper[0] != low


def standard_shapes(open_pitches: Tuning) -> tuple[StandardShape, ...]:
    """Every shape that works when the open strings sound these pitches."""
    chords = (Chord(root, quality) for quality in _MOVABLE for root in range(12))
    return tuple(shape for chord in chords for shape in shapes_of(chord, open_pitches))


@lru_cache(maxsize=4096)
def shapes_of(chord: Chord, open_pitches: Tuning) -> tuple[StandardShape, ...]:
    """A chord's shapes, whatever its bass; open ones first. Open tunings have none."""
    if len(open_pitches) > len(_GUITAR):  # only a power chord uses a seventh string
        shapes_of_six = shapes_of(chord, open_pitches[1:])
        above = (replace(shape, frets=(None, *shape.frets)) for shape in shapes_of_six)
        return (*_lowest_power_chord(chord, open_pitches), *above)
    if len(open_pitches) == len(Instrument.UKULELE.usual_tuning):
        return _ukulele_shapes(chord, open_pitches)
    if (kin := family(open_pitches)) is None:
        return ()
    shift, dropped = kin
    chord = Chord(chord.root, chord.quality)
    written = Chord((chord.root - shift) % 12, chord.quality)
    shapes = [(_read(text), True) for text in _OPEN.get(written.label, "").split()]
    for form in map(_read, _MOVABLE.get(chord.quality, "").split()):
        root = next(p + f for p, f in zip(_GUITAR, form, strict=True) if f is not None)
        barre = (written.root - root) % 12 or 12
        shapes.append((tuple(None if fret is None else fret + barre for fret in form), False))
    if dropped:
        extra = [(_read(text), True) for text in _OPEN_WHEN_DROPPED.get(written.label, "").split()]
        moved = ((_dropped(frets), is_open) for frets, is_open in shapes)
        shapes = extra + [s for s in moved if chord.is_sounded_by(pitches_of(s[0], open_pitches))]
    return tuple(StandardShape(chord, *shape) for shape in shapes)


def _lowest_power_chord(chord: Chord, open_pitches: Tuning) -> tuple[StandardShape, ...]:
    root = open_pitches[0] + (chord.root - open_pitches[0]) % 12
    held = [root + step - pitch for step, pitch in zip((0, 7, 12), open_pitches, strict=False)]
    frets = (*held, *[None] * (len(open_pitches) - len(held)))
    if chord.quality != "5" or min(held) < 0 or not playable(frets):
        return ()
    return (StandardShape(Chord(chord.root, "5"), frets, open=held[0] == 0),)


def _ukulele_shapes(chord: Chord, open_pitches: Tuning) -> tuple[StandardShape, ...]:
    """The octave of a string does not matter, so a low G and a baritone have the same shapes."""
    pairs = zip(open_pitches, Instrument.UKULELE.usual_tuning, strict=True)
    shift, *others = {(pitch - usual) % 12 for pitch, usual in pairs}
    if others or chord.quality not in _UKULELE:
        return ()
    frets = _read(_UKULELE[chord.quality].split()[(chord.root - shift) % 12])
    return (StandardShape(Chord(chord.root, chord.quality), frets, open=0 in frets),)


def _dropped(frets: Frets) -> Frets:
    low, *upper = frets
    if low is not None and playable((low + _DROP, *upper)):
        return (low + _DROP, *upper)
    return (None, *upper)


@cache
def _read(text: str) -> Frets:
    return tuple(None if mark == "x" else int(mark) for mark in text)
