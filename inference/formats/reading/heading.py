"""What the words of a text tab say about the tuning, capo, tempo, metre and key."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tabbot.inference.errors import OptionError, TabFileError
from tabbot.inference.music.capo_phrases import capo_of, capo_pattern
from tabbot.inference.music.instrument import Instrument, Tuning
from tabbot.inference.music.song import Key, Metre
from tabbot.inference.music.tuning import checked_tuning, pitch_class

_OURS = re.compile(r"Key of [A-G]\S* m\w+, (?:\d+ bpm in|free time)|\{key: \S+\}.*\{comment: ")
_OUR_TUNING = re.compile(
    r"(?:(Guitar|Bass|Ukulele):|\d/\d+(?:, swung)?|free time|\{comment:) "
    r"(?:([^(){}:,]{1,40}) tuning \(([^)]*)\)|Tuning((?: [A-Ga-g][#b]?\d?\b#?){4,7}))"
    r"(?:, capo (\d+))?"
)
_TUNING = re.compile(
    r"\b(?:tun(?:ing|ed)\b(?: is| to| in)?|tune\b(?! in\b)(?: to)?)[\s:=-]*(?P<after>.*)"
    r"|(?P<name>(?:half|1/2|whole|full|\b1|\bone)[ -](?:a )?step down"
    r"|\bdrop(?:ped)?[ -](?!(?-i:a) (?!tuning)\w)[A-G][#b]?\b#?"  # but not "drop a comment"
    r"|\b(?!A )(?-i:[A-G][#b]?) standard\b|\bdadgad\b)",
    re.IGNORECASE,
)
_STANDARD = re.compile(r"standard|E ?A ?D ?G ?B ?E", re.IGNORECASE)
_CAPO = capo_pattern()
_TEMPO = re.compile(r"\b(\d{2,3})(?:\.\d+)? ?bpm|(?:tempo|bpm|♩|\bq ?=)[\s:=~]*(\d{2,3})\b", re.I)
_METRE = re.compile(
    r"(?:^|\bin|time|met[re]{2}|signature|,)[\s:=]*(\d\d?)/(2|4|8|16)\b(?! step|/\d)", re.I
)
_KEY = re.compile(
    r"(?i:\bkey)(?: of|\s*[:=])\s*([A-G][#b]?)\s?(m(?!aj)|)(?:in(?:or)?|aj(?:or)?)?(?!\w)"
)
_OUR_SHAPES = re.compile(r"Play the shapes of ([A-G][#b]?) (?:major|(m)inor);")
_INSTRUMENTS = {Instrument.UKULELE: r"\buk(ulele|e)\b", Instrument.BASS: r"\bbass\b"}


@dataclass(frozen=True, slots=True)
class Heading:
    ours: bool = False  # tabbot wrote it
    tunings: tuple[str, ...] = ()  # phrases that may name one
    instrument: Instrument | None = None
    capo: int = 0
    tempo: float | None = None
    metre: Metre | None = None
    swing: bool = False
    key: Key | None = None  # of the chord names
    names_sound: bool = False  # they are not named for their shapes


def read_heading(lines: Sequence[str]) -> Heading:
    """`lines` are all but the staves."""
    text = "\n".join(" ".join(line.split())[:200] for line in lines)
    flowed = " ".join(text[:2000].split())
    if ours := _OURS.search(flowed):  # its title and remarks may say anything
        text = flowed[ours.start() :]
    if setup := ours and _OUR_TUNING.search(text):
        tunings, capo = tuple(filter(None, setup.groups()[1:4])), int(setup[5] or 0)
        instrument: Instrument | None = Instrument((setup[1] or "guitar").lower())
    else:
        tunings, capo = tuple(_tuning_phrases(text)), _capo(text)
        named = (one for one, word in _INSTRUMENTS.items() if re.search(word, text[:500], re.I))
        instrument = next(named, None)
    shapes = _OUR_SHAPES.search(text) if ours else None
    tempo, key = _TEMPO.search(text), shapes or _KEY.search(text)
    metre = next(filter(None, map(_METRE.search, text.splitlines())), None)
    return Heading(
        bool(ours),
        tunings,
        instrument,
        capo,
        float(tempo[1] or tempo[2]) if tempo else None,
        Metre(int(metre[1]), int(metre[2])) if metre and 1 < int(metre[1]) <= 16 else None,
        bool(re.search(r", swung|\b(swing|shuffle|triplet) feel", text, re.IGNORECASE)),
        Key(pitch_class(key[1]), bool(key[2])) if key else None,
        names_sound=bool(ours) and not shapes,
    )


def strung(
    labels: Sequence[str], heading: Heading, wanted: Instrument | None, given: str | Tuning | None
) -> tuple[Instrument, Tuning, int]:
    """The instrument and tuning of a staff, and the string of its top line.

    Args:
        labels: From the top line down; empty where a line has none.
        given: The tuning to assume if neither the labels nor the heading names one.
    """
    count, names = len(labels), " ".join(reversed(labels)) if all(labels) else None
    preferred = dict.fromkeys(filter(None, (wanted, heading.instrument, *Instrument)))
    fitting = [one for one in preferred if count in map(len, one.standards)]
    labelled = [pair for one in fitting if (pair := _parsed(names, one, count))]
    known = [pair for pair in labelled if pair[1] in pair[0].tunings.values()]
    classes = [pitch_class(label) for label in labels] if names else []
    if not any(tuning in one.standards[:1] for one, tuning in known) and not heading.ours:
        guitar = [pitch % 12 for pitch in reversed(Instrument.GUITAR.usual_tuning)]
        tops = [top for top in range(len(guitar)) if guitar[top : top + count] == classes]
        if tops and not any(one in (wanted, heading.instrument) for one, _ in known):
            whole = strung([""] * len(guitar), heading, Instrument.GUITAR, given)
            return whole[0], whole[1], tops[0] + 1
    instruments = [one for one, _ in known or labelled] or fitting
    phrases = (*heading.tunings, *(() if names else (given,)))
    stated = [
        pair for text in phrases for one in instruments if (pair := _parsed(text, one, count))
    ]
    # People retune and leave the usual labels, so those count only if nothing else is said.
    usual_labels = not labelled or any(tuning in one.standards for one, tuning in known)
    agreeing = [pair for pair in stated if [p % 12 for p in reversed(pair[1])] == classes]
    builds = [(one, tuning) for one in fitting for tuning in one.standards if len(tuning) == count]
    choices = agreeing or (usual_labels and stated) or known or labelled or (not names and builds)
    if not choices:
        raise TabFileError(
            f"That tab has a staff of {count} strings that I can't tell the tuning of."
        )
    return *choices[0], 1


def _parsed(
    tuning: str | Tuning | None, instrument: Instrument, count: int
) -> tuple[Instrument, Tuning] | None:
    with suppress(OptionError):
        if tuning and len(pitches := checked_tuning(tuning, instrument)) == count:
            return instrument, pitches
    return None


def _tuning_phrases(text: str) -> Iterator[str]:
    for line in [line for line in text.splitlines() if _TUNING.search(line)][:4]:
        if (match := _TUNING.search(line)) and match["after"] is not None:
            around = re.split(
                r"[(),;{}]|\.\s|(?i:capo)", f"{match['after']},{line[: match.start()]}"
            )
            phrases = [phrase.strip(" :.-") for phrase in (match["after"], *around)][:6]
            lowered = "down" in line.lower()  # "Standard, half step down" is not standard
            yield from (one for one in phrases if not (lowered and _STANDARD.fullmatch(one)))
        elif match:
            yield match["name"]


def _capo(text: str) -> int:
    """The first that is named, since "no capo" may be offered as a choice."""
    return next(filter(None, map(capo_of, _CAPO.finditer(text))), 0)
