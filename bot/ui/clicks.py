"""A use of one of a tab's controls."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import discord

from tabbot.bot.store.results import Result
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.forms import Question, answers_in, form
from tabbot.bot.ui.interactions import is_reachable, respond
from tabbot.bot.ui.responders import (
    FollowUpResponder,
    InteractionResponder,
    Responder,
    UpdateResponder,
)


@dataclass(frozen=True, slots=True)
class Click:
    """A button pressed, a menu's choice or a submitted form."""

    interaction: discord.Interaction
    control: ControlId
    result: Result
    data: dict[str, Any]

    @property
    def choice(self) -> str:
        return self.data["values"][0]

    @property
    def on_private_view(self) -> bool:
        return bool(self.interaction.message and self.interaction.message.flags.ephemeral)

    @property
    def on_reachable_reply(self) -> bool:
        """Such a reply is kept up to date, and can be edited without the click's help."""
        return not self.on_private_view and is_reachable(self.interaction)

    @property
    def changes_message(self) -> bool:
        """Only its owner changes a public reply. Anybody else gets a view of their own."""
        return self.on_private_view or self.interaction.user.id == self.result.owner_id

    def responder(self) -> Responder:
        return UpdateResponder(self.interaction) if self.changes_message else self.aside()

    def aside(self) -> Responder:
        """For a new message that only this member sees."""
        if self.on_reachable_reply or "values" not in self.data:
            return InteractionResponder(self.interaction, private=True)
        return FollowUpResponder(self.interaction)  # the one sure way to reset this menu

    async def ask(
        self, action: str, title: str, questions: Iterable[Question]
    ) -> dict[str, str] | None:
        """Opens a form and gives None. Its submission comes as `action`, and gives the answers."""
        interaction = self.interaction
        if interaction.type is discord.InteractionType.modal_submit:
            return dict(answers_in(self.data.get("components", [])))
        modal = form(title, questions, str(replace(self.control, action=action)))
        await respond(interaction, partial(interaction.response.send_modal, modal))
        return None
