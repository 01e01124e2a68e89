"""Tunings by name or by notes, in the spellings guitarists type."""

import re
from collections.abc import Sequence
from itertools import product

from tabbot.inference.errors import OptionError
from tabbot.inference.music.constants import STANDARD_TUNING, STRINGS

Tuning = tuple[int, ...]  # MIDI, low to high

HIGHEST_CAPO = 12
TUNINGS: dict[str, Tuning] = {
    "Standard": STANDARD_TUNING,
    "Drop D": (38, 45, 50, 55, 59, 64),
    "Half step down": (39, 44, 49, 54, 58, 63),
    "Whole step down": (38, 43, 48, 53, 57, 62),
    "Drop C#": (37, 44, 49, 54, 58, 63),
    "Drop C": (36, 43, 48, 53, 57, 62),
    "Drop B": (35, 42, 47, 52, 56, 61),
    "DADGAD": (38, 45, 50, 55, 57, 62),
    "Open G": (38, 43, 50, 55, 59, 62),
    "Open D": (38, 45, 50, 54, 57, 62),
    "Open E": (40, 47, 52, 56, 59, 64),
    "Open A": (40, 45, 52, 57, 61, 64),
    "Open C": (36, 43, 48, 55, 60, 64),
    "Double drop D": (38, 45, 50, 55, 59, 62),
    "C# standard": (37, 42, 47, 52, 56, 61),
    "C standard": (36, 41, 46, 51, 55, 60),
    "B standard": (35, 40, 45, 50, 54, 59),
}

_LETTERS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_SHARPS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_FLATS = ("C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B")
_SIGNS = str.maketrans({"♭": "b", "♯": "#", "½": "1/2"})
_GAP = r"[\s,;/|.\-–]*"  # noqa: RUF001
# Backtracking settles whether a "b" is a flat or a string: there must be six notes.
_SIX_NOTES = re.compile(_GAP + rf"([A-Ga-g][#b]?)(\d?){_GAP}" * STRINGS)
_SIX_NUMBERS = re.compile(_GAP + rf"(\d\d){_GAP}" * STRINGS)
_STEPS_DOWN = {
    r"standard|std|normal|regular|default": 0,
    r"(down|flat)?a?(half|1/2)a?(step|tone)?(down|flat|lower)?": 1,
    r"(down)?(a|one|1)?semitone(down|lower)?": 1,
    r"(down)?(a|one|1)?(whole|full)?(step|tone)(down|lower)?|(whole|full)(down)?": 2,
}
_FURTHEST_FROM_STANDARD = 12  # semitones


def parse_tuning(text: str) -> Tuning:
    """Reads a name ("drop d", "Eb standard") or six notes ("DADGAD", "D2 A2 D3 G3 B3 E4")."""
    text = re.sub(r"(?i)tuning|tuned|[()\[\]\"']", "", text.translate(_SIGNS)).strip()
    text = re.sub(r"(?i)(?<=[a-g])[\s-]?sharp", "#", text)
    text = re.sub(r"(?i)(?<=[a-g])[\s-]?flat", "b", text)
    if len(text.split()) == STRINGS:
        text = text.lower()  # between spaces, EB can only be E flat
    tuning = _by_name(text) or _by_notes(text)
    if tuning is None:
        raise OptionError(
            "I don't know that tuning: give a name such as drop D or half step down, "
            "or six notes from low to high such as D A D G B E."
        )
    return checked_tuning(tuning)


def checked_tuning(pitches: Sequence[int]) -> Tuning:
    if len(pitches) != STRINGS:
        raise OptionError("A tuning needs six notes, from the low string to the high one.")
    if max(_distances(pitches)) > _FURTHEST_FROM_STANDARD:
        raise OptionError("Each string must be tuned within an octave of E2 A2 D3 G3 B3 E4.")
    return tuple(pitches)


def checked_capo(capo: int) -> int:
    if not 0 <= capo <= HIGHEST_CAPO:
        raise OptionError(f"The capo must be on a fret from 0 (none) to {HIGHEST_CAPO}.")
    return capo


def tuning_name(tuning: Tuning) -> str:
    """The usual name, or else the notes. `parse_tuning` reads either back."""
    for name, pitches in TUNINGS.items():
        if pitches == tuning:
            return name
    names = _note_names(tuning)
    if _by_notes(" ".join(names)) != tuning:
        names = [f"{name}{midi // 12 - 1}" for name, midi in zip(names, tuning, strict=True)]
    return " ".join(names)


def string_names(tuning: Tuning) -> tuple[str, ...]:
    """The labels of a tab's lines, low to high, such as E A D G B e."""
    *lower, top = _note_names(tuning)
    return (*lower, top.lower() if top in (*lower, "E") else top)


def with_capo(tuning: Tuning, capo: int) -> Tuning:
    """What the open strings sound."""
    return tuple(pitch + capo for pitch in tuning)


def pitch_class(name: str) -> int:
    """The pitch class of a letter with an optional # or b."""
    return (_LETTERS[name[0].lower()] + name[1:].count("#") - name[1:].count("b")) % 12


def _note_names(tuning: Tuning) -> list[str]:
    flat = tuning[0] % 12 in (3, 5, 10) or (tuning[0] % 12 == 0 and tuning[1] % 12 == 5)
    return [(_FLATS if flat else _SHARPS)[pitch % 12] for pitch in tuning]


def _by_name(text: str) -> Tuning | None:
    word = _squeezed(text).replace("dropped", "drop")
    for name, tuning in TUNINGS.items():
        if word == _squeezed(name):
            return tuning
    for pattern, semitones in _STEPS_DOWN.items():
        if re.fullmatch(pattern, word):
            return with_capo(STANDARD_TUNING, -semitones)
    if match := re.fullmatch(r"(drop|standard|std)?([a-g][#b]?)(standard|std)?", word):
        family = TUNINGS["Drop D" if match[1] == "drop" else "Standard"]
        return with_capo(family, (pitch_class(match[2]) - family[0] + 9) % 12 - 9)
    return None


def _by_notes(text: str) -> Tuning | None:
    if match := _SIX_NUMBERS.fullmatch(text):
        return _low_to_high([int(number) for number in match.groups()])
    if not (match := _SIX_NOTES.fullmatch(text)):
        return None
    classes = [pitch_class(name) for name in match.groups()[::2]]
    octaves = match.groups()[1::2]
    if all(octaves):
        return _low_to_high([c + 12 * (int(o) + 1) for c, o in zip(classes, octaves, strict=True)])
    for order in (classes, classes[::-1]):  # tabs list the strings from high to low
        for tuning in TUNINGS.values():
            if [pitch % 12 for pitch in tuning] == order:
                return tuning
    below = [s - (s - c) % 12 for c, s in zip(classes, STANDARD_TUNING, strict=True)]
    choices = product(*((pitch, pitch + 12) for pitch in below))
    return min(choices, key=lambda t: (list(t) != sorted(t), sum(_distances(t))))


def _low_to_high(pitches: list[int]) -> Tuning:
    return tuple(pitches if pitches[0] <= pitches[-1] else reversed(pitches))


def _distances(pitches: Sequence[int]) -> list[int]:
    return [abs(pitch - usual) for pitch, usual in zip(pitches, STANDARD_TUNING, strict=True)]


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.lower())
