"""Tunings by name or by notes, in the spellings guitarists type."""

import re
from collections.abc import Sequence
from itertools import product

from tabbot.inference.errors import OptionError
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.instrument import Tuning as Tuning

HIGHEST_CAPO = 12

# The six-string guitar's
TUNINGS: dict[str, Tuning] = {
    name: tuning for name, tuning in Instrument.GUITAR.tunings.items() if len(tuning) == 6
}

_LETTERS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_SHARPS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_FLATS = ("C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B")
_SIGNS = str.maketrans({"♭": "b", "♯": "#", "½": "1/2"})
_GAP = r"[\s,;/|.\-–]*"  # noqa: RUF001
_NOTE = rf"([A-Ga-g][#b]?)(\d?){_GAP}"
_NUMBER = rf"(\d\d){_GAP}"
_COUNTS = {4: "four", 5: "five", 6: "six", 7: "seven"}
_STEPS_DOWN = {
    r"standard|std|normal|regular|default": 0,
    r"(down|flat)?a?(half|1/2)a?(step|tone)?(down|flat|lower)?": 1,
    r"(down)?(a|one|1)?semitone(down|lower)?": 1,
    r"(down)?(a|one|1)?(whole|full)?(step|tone)(down|lower)?|(whole|full)(down)?": 2,
}


def parse_tuning(text: str, instrument: Instrument = Instrument.GUITAR) -> Tuning:
    """Reads a name ("drop d", "Eb standard") or notes ("DADGAD", "D2 A2 D3 G3 B3 E4")."""
    text = re.sub(r"(?i)tuning|tuned|[()\[\]\"']", "", text.translate(_SIGNS)).strip()
    text = re.sub(r"(?i)(?<=[a-g])[\s-]?sharp", "#", text)
    text = re.sub(r"(?i)(?<=[a-g])[\s-]?flat", "b", text)
    if len(text.split()) in map(len, instrument.standards):
        text = text.lower()  # between spaces, EB can only be E flat
    tuning = _by_name(text, instrument) or _by_notes(text, instrument)
    if tuning is None:
        name, example = list(instrument.tunings.items())[1]
        raise OptionError(
            f"I don't know that tuning: give a name such as {name[0].lower()}{name[1:]} or half "
            f"step down, or {_COUNTS[len(example)]} notes from low to high such as "
            f"{' '.join(_note_names(example))}."
        )
    return checked_tuning(tuning, instrument)


def checked_tuning(
    pitches: str | Sequence[int], instrument: Instrument = Instrument.GUITAR
) -> Tuning:
    """From MIDI numbers, or from text that `parse_tuning` reads."""
    if isinstance(pitches, str):
        return parse_tuning(pitches, instrument)
    counts = dict.fromkeys(map(len, instrument.standards))
    if len(pitches) not in counts or not all(pitch in range(128) for pitch in pitches):
        needed = " or ".join(_COUNTS[count] for count in counts)
        raise OptionError(
            f"A {instrument} tuning needs {needed} notes, from the low string to the high one."
        )
    tuning = tuple(map(int, pitches))
    if not instrument.can_be_tuned_to(tuning):
        standard = _with_octaves(instrument.standard_for(tuning))
        raise OptionError(f"Each string must be tuned within an octave of {standard}.")
    return tuning


def checked_capo(capo: int) -> int:
    if capo not in range(HIGHEST_CAPO + 1):
        raise OptionError(f"The capo must be on a fret from 0 (none) to {HIGHEST_CAPO}.")
    return int(capo)


def tuning_name(tuning: Tuning, instrument: Instrument = Instrument.GUITAR) -> str:
    """The usual name, or else the notes. `parse_tuning` reads either back."""
    for name, pitches in instrument.tunings.items():
        if pitches == tuning:
            return name
    names = " ".join(_note_names(tuning))
    return names if _by_notes(names, instrument) == tuning else _with_octaves(tuning)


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


def _with_octaves(tuning: Tuning) -> str:
    names = zip(_note_names(tuning), tuning, strict=True)
    return " ".join(f"{name}{midi // 12 - 1}" for name, midi in names)


def _by_name(text: str, instrument: Instrument) -> Tuning | None:
    word = _squeezed(text).replace("dropped", "drop")
    for name, tuning in instrument.tunings.items():
        if word == _squeezed(name):
            return tuning
    for pattern, semitones in _STEPS_DOWN.items():
        if re.fullmatch(pattern, word):
            return with_capo(instrument.usual_tuning, -semitones)
    match = re.fullmatch(r"(drop|standard|std)?([a-g][#b]?)(standard|std)?", word)
    if match and "Drop D" in instrument.tunings:  # such tunings are named for the lowest string
        family = instrument.tunings["Drop D" if match[1] == "drop" else "Standard"]
        return with_capo(family, (pitch_class(match[2]) - family[0] + 9) % 12 - 9)
    return None


def _by_notes(text: str, instrument: Instrument) -> Tuning | None:
    for standard in instrument.standards:
        if match := re.fullmatch(_GAP + _NUMBER * len(standard), text):
            return _low_to_high([int(number) for number in match.groups()])
        # Backtracking settles whether a "b" is a flat or a string: the count must come out.
        if match := re.fullmatch(_GAP + _NOTE * len(standard), text):
            classes = [pitch_class(name) for name in match.groups()[::2]]
            if all(octaves := match.groups()[1::2]):
                pairs = zip(classes, octaves, strict=True)
                return _low_to_high([pitch + 12 * (int(octave) + 1) for pitch, octave in pairs])
            return _nearest(classes, standard, instrument)
    return None


def _nearest(classes: list[int], standard: Tuning, instrument: Instrument) -> Tuning:
    """The named tuning with these pitch classes, or else the octaves closest to standard."""
    for order in (classes, classes[::-1]):  # tabs list the strings from high to low
        for tuning in instrument.tunings.values():
            if [pitch % 12 for pitch in tuning] == order:
                return tuning

    def oddness(tuning: Tuning) -> tuple[bool, int]:
        out_of_order = list(tuning) != sorted(tuning) and list(standard) == sorted(standard)
        return out_of_order, sum(abs(a - b) for a, b in zip(tuning, standard, strict=True))

    below = [s - (s - c) % 12 for c, s in zip(classes, standard, strict=True)]
    return min(product(*((pitch, pitch + 12) for pitch in below)), key=oddness)


def _low_to_high(pitches: list[int]) -> Tuning:
    return tuple(pitches if pitches[0] <= pitches[-1] else reversed(pitches))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.lower())
