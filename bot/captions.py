"""The tuning and capo that a message gives for its recording. Its words are never stored."""
# ruff: noqa: RUF001

import re
from contextlib import suppress
from dataclasses import replace

from tabbot.bot.work.jobs import TabOptions
from tabbot.inference.errors import OptionError
from tabbot.inference.music.capo_phrases import capo_of, capo_pattern
from tabbot.inference.music.tuning import HIGHEST_CAPO, tuning_readings

# What follows a setting, and not a number or an article in the midst of a sentence
_NEXT_WORD = r"(?:and|with|on|in|at|for|by|no|capo|drop|tuning|btw|please|pls|this|here|today)"
_ENDS = rf"(?=\s*(?:$|[^\w\s#'’:%/-]|[-/:]\s|{_NEXT_WORD}\b))"
_CAPO = capo_pattern(_ENDS)
_NOTE = r"[A-G](?:[#b♯♭]|[\s-](?:sharp|flat))?"
_STEP = r"(?:half|whole|full|1/2)[\s-](?:a\s)?step"
_UKE = r"(?:uk[ue]lele|uke)\b"
_BUILD = r"(?:(?:5|five)[\s-]?string\sbass|(?:7|seven)[\s-]?string\sguitar|baritone\sguitar)\b"
# Alone, "the low G" is as likely to be a note, and "5 string" a string.
_OWN_NAME = r"(?:(?:low|high)[\s-]?G|(?:5|five|7|seven)[\s-]?string)\b(?![#♯♭])"
_TUNING = re.compile(
    rf"\b(?:(?:double\s)?drop(?:ped)?[\s-]?(?!a\b){_NOTE}(?![\w#'’])(?!\s(?:maj|min|chord))"
    rf"|drop[\s-]?a{_ENDS}|open\s{_NOTE}(?=\stuning)|(?<=\bin\s)open\s{_NOTE}{_ENDS}"
    rf"|^open\s{_NOTE}$|(?!a\s){_NOTE}\sstandard\b|standard(?=\stuning)|dadgad\b"
    rf"|(?:low|high)[\s-]?G\s{_UKE}|baritone\s{_UKE}|{_BUILD}|{_OWN_NAME}(?=\stuning)"
    rf"|(?:^|(?<=\bin\s)|(?<=it's\s)|(?<=tuned\sto\s)|(?<=tuning:\s)|(?<=uke\s)"
    rf"|(?<=lele\s)|(?<=uke\swith\sa\s)|(?<=lele\swith\sa\s)){_OWN_NAME}{_ENDS}"
    # Without such a word, a step down is as likely to be the tune's.
    rf"|(?:^|(?<=tuned\s)|(?<=tuned\sa\s)|(?<=\bin\s)|(?<=it's\s)|(?<=\d\s)){_STEP}\sdown{_ENDS}"
    rf"|{_STEP}\sdown(?=\stuning)|(?<=tuned\s)down\s(?:a\s)?{_STEP}"
    r"|(?-i:(?:[A-G][#b]?\s?){4,7})(?=\s?tuning)"
    r"|(?:(?<=tuning\s)|(?<=tuning:\s)|(?<=tuned\sto\s))(?-i:(?:[A-G][#b]?\s?){4,7})(?!\w))",
    re.IGNORECASE,
)
# A sentence that asks, denies or speaks of another time says nothing sure of this take.
_UNSURE = re.compile(
    r"n['’]t\b|\b(?:not|never|dont|cant|instead|should|would|could|might|maybe|if|or|whether|next"
    r"|usually|normally|original(?:ly)?|supposed|meant|forgot|will|gonna|tomorrow|yesterday|try"
    r"|want|wish|need|hate|bought|buy|lost|think)\b|['’]ll\b|\?",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"(?i)\b(?:can|could|would|will) (?:you|u|someone|somebody|anyone) tab\b[^?]*\??"
)
_NOT_SAID = re.compile(r"(?m)^>.*$|https?://\S+|<[^<>\s]+>|[*_`~|]")
_LONGEST = 2000


def with_caption(options: TabOptions, text: str) -> TabOptions:
    """Fills in what the options leave open. Two different tunings, or capos, count as none."""
    text = _POLITE.sub(lambda asked: asked[0][5:].rstrip("?"), _NOT_SAID.sub("", text[:_LONGEST]))
    tunings, capos = {}, set()
    for sentence in re.findall(r"(?:[^.!?\n;]|\.(?=\d))+[.!?]*", text):
        if _UNSURE.search(sentence):
            continue
        for clause in (words.strip(" .!") for words in re.split(r"[,()]", sentence)):
            capos |= set(map(capo_of, _CAPO.finditer(clause)))
            for match in _TUNING.finditer(clause):
                with suppress(OptionError):
                    tunings[next(iter(tuning_readings(match[0]).values()))] = match[0].strip()
    if len(tunings) == 1 and not options.tuning:
        options = replace(options, tuning=tunings.popitem()[1])
    if len(capos) == 1 and min(capos) <= HIGHEST_CAPO and options.capo is None:
        options = replace(options, capo=min(capos))
    return options
