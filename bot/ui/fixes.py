"""The corrections in the Fix menu, and the forms that some of them open."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import discord

from tabbot.bot.work.jobs import Correction
from tabbot.inference import corrections
from tabbot.inference.errors import OptionError
from tabbot.inference.music.tuning import HIGHEST_CAPO, TUNINGS, parse_tuning, string_names

ANSWER_CHARACTERS = 60


@dataclass(frozen=True, slots=True)
class Question:
    name: str
    label: str
    example: str = ""
    choices: tuple[tuple[str, str], ...] = ()  # (value, description); none: typed text
    required: bool = True

    def widget(self) -> discord.ui.Label[Any]:
        common: dict[str, Any] = {
            "custom_id": self.name,
            "placeholder": self.example or None,
            "required": self.required,
        }
        options = [discord.SelectOption(label=v, description=d or None) for v, d in self.choices]
        entry: discord.ui.Item[Any] = (
            discord.ui.Select(options=options, min_values=int(self.required), **common)
            if options
            else discord.ui.TextInput(max_length=ANSWER_CHARACTERS, **common)
        )
        return discord.ui.Label(text=self.label, component=entry)


@dataclass(frozen=True, slots=True)
class Fix:
    label: str
    build: Callable[..., Correction]  # takes the answers by name
    questions: tuple[Question, ...] = ()

    def form(self, custom_id: str) -> discord.ui.Modal:
        form = discord.ui.Modal(title=self.label.rstrip("…"), custom_id=custom_id)
        for question in self.questions:
            form.add_item(question.widget())
        form.stop()  # the answer is routed by its id, so discord.py need not remember the form
        return form


def answers_in(components: list[Any]) -> Iterator[tuple[str, str]]:
    """The (name, text) pairs of a submitted form, but for those left blank."""
    for label in components:
        entry = label["component"]
        if text := "".join(entry.get("values") or [entry.get("value") or ""]).strip():
            yield entry["custom_id"], text


def _retune(tuning: str = "", notes: str = "", capo: str = "") -> Correction:
    if not (tuning or notes or capo):
        raise OptionError("Choose a tuning or a capo to change.")
    return partial(
        corrections.retune,
        tuning=parse_tuning(notes or tuning) if notes or tuning else None,
        capo=_whole(capo, "capo") if capo else None,
    )


def _set_tempo(bpm: str = "") -> Correction:
    return partial(corrections.set_tempo, bpm=_number(bpm.lower().removesuffix("bpm"), "tempo"))


def _set_metre(metre: str = "") -> Correction:
    return partial(corrections.set_metre, text=metre)


def _rename_chord(bar: str = "", name: str = "") -> Correction:
    return partial(corrections.rename_chord, bar=_whole(bar, "bar"), name=name, as_shape=True)


def _play_near(first: str = "", last: str = "", fret: str = "") -> Correction:
    return partial(
        corrections.play_near,
        first_bar=_whole(first, "first bar"),
        last_bar=_whole(last or first, "last bar"),
        fret=_whole(fret, "fret"),
    )


def _number(text: str, what: str) -> float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise OptionError(f"The {what} must be a number.")
    return number


def _whole(text: str, what: str) -> int:
    number = _number(text, what)
    if not number.is_integer():
        raise OptionError(f"The {what} must be a whole number.")
    return int(number)


_TUNING_CHOICES = tuple((name, " ".join(string_names(t))) for name, t in TUNINGS.items())
_CAPO_CHOICES = tuple((str(fret), "" if fret else "No capo") for fret in range(HIGHEST_CAPO + 1))

FIXES = {
    "retune": Fix(
        "Change tuning or capo…",
        _retune,
        (
            Question("tuning", "Tuning", "Leave as it is", _TUNING_CHOICES, required=False),
            Question("notes", "Or six notes, low to high", "C G D G B D", required=False),
            Question("capo", "Capo", "Leave as it is", _CAPO_CHOICES, required=False),
        ),
    ),
    "play_near": Fix(
        "Play some bars near a fret…",
        _play_near,
        (
            Question("first", "From bar", "3"),
            Question("last", "To bar", "The same bar", required=False),
            Question("fret", "Near fret", "7"),
        ),
    ),
    "rename_chord": Fix(
        "Rename a bar's chord…",
        _rename_chord,
        (Question("bar", "Bar", "5"), Question("name", "Chord", "Am7, D/F# or N.C.")),
    ),
    "halve_tempo": Fix("Halve the tempo", lambda: partial(corrections.scale_tempo, factor=0.5)),
    "double_tempo": Fix("Double the tempo", lambda: partial(corrections.scale_tempo, factor=2)),
    "set_tempo": Fix("Set the tempo…", _set_tempo, (Question("bpm", "Beats a minute", "96"),)),
    "set_metre": Fix(
        "Set the time signature…",
        _set_metre,
        (Question("metre", "Time signature", "4/4, 3/4 or 6/8"),),
    ),
    "beat_earlier": Fix(
        "Move beat one a beat earlier", lambda: partial(corrections.move_beat_one, beats=-1)
    ),
    "beat_later": Fix(
        "Move beat one a beat later", lambda: partial(corrections.move_beat_one, beats=1)
    ),
}
