"""The ids of buttons, menus and forms. They carry all the state, so controls outlive restarts."""

import re
from dataclasses import dataclass
from typing import Self

import discord

from tabbot.bot.work.pages import Layout

_SWITCHES = {"w": "wide", "c": "chord_sheet", "l": "left_handed", "e": "easy_shapes"}
_PATTERN = re.compile(
    r"tab1:([a-z_]{1,24}):([0-9a-f]{16}):([0-9]{1,20}):([0-9]{1,5}):(w?c?l?e?)"
    r"(?::([a-z0-9-]{1,24}))?",
)


@dataclass(frozen=True, slots=True)
class ControlId:
    action: str
    result_id: str
    owner_id: int  # lets the owner delete a reply whose result has expired
    layout: Layout  # what to show once the action is done
    argument: str = ""  # what else the action must know without opening the tab

    def __str__(self) -> str:
        switches = "".join(
            letter for letter, name in _SWITCHES.items() if getattr(self.layout, name)
        )
        text = f"tab1:{self.action}:{self.result_id}:{self.owner_id}:{self.layout.page}:{switches}"
        return f"{text}:{self.argument}" if self.argument else text

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not (match := _PATTERN.fullmatch(text)):
            return None
        action, result_id, owner_id, page, switches, argument = match.groups()
        layout = Layout(int(page), **{_SWITCHES[letter]: True for letter in switches})
        return cls(action, result_id, int(owner_id), layout, argument or "")

    @classmethod
    def of_message(cls, message: discord.Message) -> Self | None:
        """Its Delete button's, which every tab has and which holds the layout on show."""
        for row in getattr(message, "components", ()):  # unset if Discord sent none
            for item in getattr(row, "children", ()):
                control = cls.parse(getattr(item, "custom_id", None) or "")
                if control and control.action == "delete":
                    return control
        return None
