"""The forms that controls open, and their answers."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import discord

from tabbot.inference.errors import OptionError

ANSWER_CHARACTERS = 60
TEXT_CHARACTERS = 1750  # of a paragraph, which must fit a message again


@dataclass(frozen=True, slots=True)
class Question:
    name: str
    label: str
    example: str = ""
    choices: tuple[tuple[str, str], ...] = ()  # (value, description); none: typed text
    required: bool = True
    text: str = ""  # makes it a paragraph that opens with this
    advice: str = ""

    def widget(self) -> discord.ui.Label[Any]:
        common: dict[str, Any] = {
            "custom_id": self.name,
            "placeholder": self.example or None,
            "required": self.required,
        }
        options = [discord.SelectOption(label=v, description=d or None) for v, d in self.choices]
        entry: discord.ui.Item[Any]
        if options:
            entry = discord.ui.Select(options=options, min_values=int(self.required), **common)
        elif self.text:
            entry = discord.ui.TextInput(
                style=discord.TextStyle.paragraph,
                default=self.text,
                max_length=TEXT_CHARACTERS,
                **common,
            )
        else:
            entry = discord.ui.TextInput(max_length=ANSWER_CHARACTERS, **common)
        return discord.ui.Label(text=self.label, description=self.advice or None, component=entry)


def form(title: str, questions: Iterable[Question], custom_id: str) -> discord.ui.Modal:
    modal = discord.ui.Modal(title=title.rstrip("…"), custom_id=custom_id)
    for question in questions:
        modal.add_item(question.widget())
    modal.stop()  # the answer is routed by its id, so discord.py need not remember the form
    return modal


def answers_in(components: list[Any]) -> Iterator[tuple[str, str]]:
    """The (name, text) pairs of a submitted form, but for those left blank."""
    for label in components:
        entry = label["component"]
        if text := "".join(entry.get("values") or [entry.get("value") or ""]).strip():
            yield entry["custom_id"], text


def number(text: str, what: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise OptionError(f"The {what} must be a number.")
    return value


def whole(text: str, what: str) -> int:
    value = number(text, what)
    if not value.is_integer():
        raise OptionError(f"The {what} must be a whole number.")
    return int(value)
