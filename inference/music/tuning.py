"""Tunings by name or by notes, in the spellings guitarists type."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import product

from tabbot.inference.errors import OptionError
from tabbot.inference.music.instrument import Instrument, Setup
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


_INSTRUMENT_WORDS = {
    Instrument.GUITAR: r"(?i)guitar",
    Instrument.BASS: r"(?i)bass(\s*guitar)?",
    Instrument.UKULELE: r"(?i)uk[ue]lele|uke",
}
_OTHER_NAMES = {
    Instrument.GUITAR: {
        "(6|six)strings?": "Standard",
        "(7|seven)strings?(standard)?": "Seven-string",
        "(7|seven)strings?dropa|dropa(7|seven)strings?": "Seven-string drop A",
        "baritone": "B standard",
    },
    Instrument.BASS: {
        "(4|four)strings?": "Standard",
        "(5|five)strings?(standard)?|lowb": "Five-string",
    },
    Instrument.UKULELE: {"highg|reentrant|soprano|concert|tenor": "Standard"},
}


def parse_instrument(text: str) -> Instrument:
    for instrument, words in _INSTRUMENT_WORDS.items():
        if re.fullmatch(words, str(text).strip()):
            return instrument
    raise OptionError(f"The instrument must be one of {', '.join(Instrument)}.")


def tuning_readings(
    given: str | Sequence[int], instrument: Instrument | None = None
) -> dict[Instrument, Tuning]:
    """What a tuning means on each instrument that it can be for, the likeliest first.

    "Drop D" is a guitar's or a bass's, but "GCEA", "five-string" and "bass drop D" leave no choice.
    """
    if instrument is None and isinstance(given, str):
        named = (one for one, words in _INSTRUMENT_WORDS.items() if re.search(words, given))
        instrument = [None, *named][-1]  # the last, since a "bass guitar" is a bass
    if instrument:
        return {instrument: checked_tuning(given, instrument)}
    readings = {}
    for one in Instrument:
        with suppress(OptionError):
            readings[one] = checked_tuning(given, one)
    if not readings:
        raise _unreadable(given)
    if isinstance(given, str) and _by_name(_tidied(given), Instrument.GUITAR):
        return readings
    if known := {one: t for one, t in readings.items() if t in one.tunings.values()}:
        return known
    if Instrument.GUITAR in readings:  # its letters can pass for fewer, with a B read as a flat
        return {Instrument.GUITAR: readings[Instrument.GUITAR]}
    return dict(sorted(readings.items(), key=lambda pair: _distance(pair[1], pair[0].usual_tuning)))


def choose_setup(
    instrument: str | None, tuning: str | Sequence[int] | None, heard: Sequence[Instrument] = ()
) -> Setup | None:
    """What a player's words ask for. A tuning of several instruments is for the first heard."""
    named = None if instrument is None else parse_instrument(instrument)
    if tuning is None:
        return Setup(named) if named else None
    readings = tuning_readings(tuning, named)
    chosen = next(one for one in (*heard, *readings) if one in readings)
    return Setup(chosen, readings[chosen])


def _unreadable(given: str | Sequence[int]) -> OptionError:
    if isinstance(given, str) and not any(_read(given, one) for one in Instrument):
        return OptionError(
            "I don't know that tuning: give a name such as drop D or half step down, or four to "
            "seven notes from low to high such as D A D G B E."
        )
    if isinstance(given, str) or 4 <= len(given) <= 7:
        return OptionError("Each string must be tuned within an octave of its standard pitch.")
    return OptionError("A tuning needs four to seven notes, from the low string to the high one.")


def parse_tuning(text: str, instrument: Instrument = Instrument.GUITAR) -> Tuning:
    """Reads a name ("drop d", "Eb standard") or notes ("DADGAD", "D2 A2 D3 G3 B3 E4")."""
    tuning = _read(text, instrument)
    if tuning is None:
        name, example = list(instrument.tunings.items())[1]
        raise OptionError(
            f"I don't know that tuning for a {instrument}: give a name such as "
            f"{name[0].lower()}{name[1:]} or half step down, or {_COUNTS[len(example)]} notes from "
            f"low to high such as {' '.join(_note_names(example))}."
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
    for name, pitches in named_tunings(instrument).items():
        if pitches == tuning:
            return name
    names = " ".join(_note_names(tuning))
    return names if _by_notes(names, instrument) == tuning else _with_octaves(tuning)


@cache
def named_tunings(instrument: Instrument) -> dict[str, Tuning]:
    """The instrument's own, then the drop and standard tunings that are named for a low string."""
    named = dict(instrument.tunings)
    if "Drop D" in named:
        for pattern, first in (("Drop {}", named["Drop D"]), ("{} standard", named["Standard"])):
            for lowered in (with_capo(first, -semitones) for semitones in range(10)):
                if lowered not in named.values():
                    named[pattern.format(_note_names(lowered)[0])] = lowered
    return named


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


def _read(text: str, instrument: Instrument) -> Tuning | None:
    text, mentions = re.subn(_INSTRUMENT_WORDS[instrument], "", text)
    text = _tidied(text)
    if mentions and not text:
        return instrument.usual_tuning
    if len(text.split()) in map(len, instrument.standards):
        text = text.lower()  # between spaces, EB can only be E flat
    return _by_name(text, instrument) or _by_notes(text, instrument)


def _tidied(text: str) -> str:
    text = re.sub(r"(?i)tuning|tuned|[():\[\]\"']", "", text.translate(_SIGNS)).strip()
    text = re.sub(r"(?i)(?<=[a-g])[\s-]?sharp", "#", text)
    return re.sub(r"(?i)(?<=[a-g])[\s-]?flat", "b", text)


def _by_name(text: str, instrument: Instrument) -> Tuning | None:
    word = _squeezed(text).replace("dropped", "drop")
    for name, tuning in instrument.tunings.items():
        if word == _squeezed(name):
            return tuning
    for pattern, name in _OTHER_NAMES[instrument].items():
        if re.fullmatch(pattern, word):
            return instrument.tunings[name]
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
        for tuning in named_tunings(instrument).values():
            if [pitch % 12 for pitch in tuning] == order:
                return tuning

    def oddness(tuning: Tuning) -> tuple[bool, int]:
        out_of_order = list(tuning) != sorted(tuning) and list(standard) == sorted(standard)
        return out_of_order, _distance(tuning, standard)

    below = [s - (s - c) % 12 for c, s in zip(classes, standard, strict=True)]
    return min(product(*((pitch, pitch + 12) for pitch in below)), key=oddness)


def _distance(tuning: Tuning, other: Tuning) -> int:
    return sum(abs(a - b) for a, b in zip(tuning, other, strict=False))


def _low_to_high(pitches: list[int]) -> Tuning:
    return tuple(pitches if pitches[0] <= pitches[-1] else reversed(pitches))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.lower())
