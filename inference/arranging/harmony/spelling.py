"""Names of keys, chords and notes, as a guitarist writes them.

A spelling is a place on the line of fifths: ... Bb = -2, F = -1, C = 0, G = 1 ... F# = 6 ...
"""

import re

from tabbot.inference.errors import OptionError
from tabbot.inference.music.chord import QUALITIES, Chord
from tabbot.inference.music.song import Key
from tabbot.inference.music.tuning import pitch_class

NO_CHORD = "N.C."

# The first spelling is written; all are read.
_SUFFIXES = {
    "maj": ("", "maj", "major", "M"),
    "min": ("m", "min", "minor", "mi", "-"),
    "5": ("5", "power"),
    "7": ("7", "dom7"),
    "maj7": ("maj7", "M7", "major7", "ma7", "Δ", "Δ7"),
    "min7": ("m7", "min7", "minor7", "mi7", "-7"),
    "hdim7": ("m7b5", "min7b5", "m7-5", "-7b5", "hdim7", "ø", "ø7"),
    "dim": ("dim", "diminished", "°", "o"),
    "aug": ("aug", "augmented", "+"),
    "sus2": ("sus2",),
    "sus4": ("sus4", "sus"),
    "maj6": ("6", "maj6", "M6"),
    "min6": ("m6", "min6", "-6"),
    "maj(9)": ("add9", "add2", "2"),
    "min(9)": ("madd9", "minadd9", "madd2"),
    "sus4(b7)": ("7sus4", "7sus"),
    "dim7": ("dim7", "°7", "o7"),
    "minmaj7": ("mMaj7", "mmaj7", "minmaj7", "mM7"),
    "aug(b7)": ("7#5", "aug7", "+7", "7+", "7+5"),
    "9": ("9", "dom9"),
    "maj9": ("maj9", "M9", "Δ9"),
    "min9": ("m9", "min9", "-9"),
    "7(b9)": ("7b9", "7-9"),
    "7(#9)": ("7#9", "7+9"),
    "13": ("13", "dom13", "7add13"),
}
_QUALITY_OF = {suffix: quality for quality, all_ in _SUFFIXES.items() for suffix in all_}
_CHORD = re.compile(r"([A-Ga-g][#b]?)(.*?)(?:/([A-Ga-g][#b]?))?")
_FLATTEST, _SHARPEST = -6, 10  # Gb and A#: chord charts write B and F, not Cb and E#


def key_fifths(key: Key) -> int:
    """Sharps in the key signature, or minus the flats."""
    if key.minor:
        return _place(key.tonic + 3, flattest=-6)  # Eb minor, but F# major
    return _place(key.tonic, flattest=-5)


def key_name(key: Key) -> str:
    return f"{_spell(key_fifths(key) + 3 * key.minor)} {'minor' if key.minor else 'major'}"


def note_name(midi: int, key: Key) -> str:
    """Such as Eb2."""
    return f"{_spell(_place(midi, key_fifths(key) - 3))}{midi // 12 - 1}"


def chord_name(chord: Chord | None, key: Key) -> str:
    if chord is None:
        return NO_CHORD
    # Outside the key, major chords are borrowed from the flat side and minor ones lead upward.
    if chord.third == 3:
        flattest = max(key_fifths(key) - 3, -5)
        leading = 6 in QUALITIES[chord.quality] or key_fifths(key) > 4
        flattest += 2 * (chord.quality == "dim7")  # it passes upward: D#dim7 in C
        root = _place(chord.root, flattest if leading else min(flattest, -2))  # Bbm, but A#dim
    else:
        root = _place(chord.root, min(key_fifths(key) - 5, -2))
    name = _spell(root) + _SUFFIXES[chord.quality][0]
    if chord.bass is None:
        return name
    flattest = root - 3 if chord.quality.startswith("aug") else root - 6
    return f"{name}/{_spell(_place(chord.bass, flattest))}"


def parse_chord(name: str) -> Chord | None:
    """Reads a name such as F#m7 or D/F#. "N.C." gives None."""
    text = re.sub(r"[\s():]", "", name).replace("♭", "b").replace("♯", "#")
    if text.replace(".", "").lower() in ("n", "nc", "none", "nochord"):
        return None
    match = _CHORD.fullmatch(text)
    quality = match and _QUALITY_OF.get(match[2], _QUALITY_OF.get(match[2].lower()))
    if not match or not quality:
        known = ", ".join(f"C{suffixes[0]}" for suffixes in _SUFFIXES.values())
        raise OptionError(f"I don't know that chord: write it like {known}, C/G or {NO_CHORD}")
    root = pitch_class(match[1])
    bass = pitch_class(match[3]) if match[3] else root
    return Chord(root, quality, None if bass == root else bass)


def _place(pitch: int, flattest: int) -> int:
    """The pitch's place among the twelve that start at `flattest`."""
    flattest = min(max(flattest, _FLATTEST), _SHARPEST - 11)
    return (7 * pitch - flattest) % 12 + flattest


def _spell(place: int) -> str:
    sharps, letter = divmod(place + 1, 7)
    return "FCGDAEB"[letter] + ("#" * sharps or "b" * -sharps)
