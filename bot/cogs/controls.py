"""The buttons, menus and forms under a tab."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import discord
from discord.ext import commands

from tabbot.bot.cogs.base import Feature
from tabbot.bot.deleting import reply_for
from tabbot.bot.editing import Revision
from tabbot.bot.errors import GONE, RefusedError
from tabbot.bot.retries import CALL_FAILURES
from tabbot.bot.settings import MEGABYTE
from tabbot.bot.store.results import Result
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.downloads import DOWNLOADS
from tabbot.bot.ui.fixes import FIXES, Fix, answers_in
from tabbot.bot.ui.interactions import (
    defer_update,
    explain,
    is_reachable,
    reset_menus,
    respond,
    tell,
)
from tabbot.bot.ui.reply import Answer
from tabbot.bot.ui.responders import (
    FollowUpResponder,
    InteractionResponder,
    Responder,
    UpdateResponder,
)
from tabbot.bot.work import jobs

UNKNOWN_CONTROL = "I don't have that control. Open the tab again with /mytabs open."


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


class Controls(Feature):
    async def cog_load(self) -> None:
        # By the action in a control's id, or by the choice in the Fix menu.
        self._handlers: dict[str, Callable[[Click], Awaitable[None]]] = {
            **dict.fromkeys(("back", "next", "width", "sheet"), self._turn_page),
            **{name: partial(self._fix, name, fix) for name, fix in FIXES.items()},
            "fix": lambda click: self._handle(click.choice, click),
            "hand": partial(self._switch, "left_handed"),
            "shapes": partial(self._switch, "easy_shapes"),
            "keep": partial(self._revise, self._kept),
            "release": partial(self._revise, self._released),
            "undo": partial(self._revise, _undone),
            "download": self._download,
            "piece": lambda click: self.coach.show_piece(click.interaction, click.result),
            "heard": lambda click: self.coach.show_heard(click.interaction, click.result),
            "progress": lambda click: self.coach.show_progress(
                click.interaction, click.result.reference_id
            ),
        }

    @commands.Cog.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        if not (control := ControlId.parse(data.get("custom_id", ""))):
            return
        click, clicked = None, interaction.message
        try:
            if control.action == "delete":
                await self._delete(interaction, control)
            elif result := await self.services.results.get(control.result_id):
                click = Click(interaction, control, result, data)
                await self._handle(control.action, click)
            elif clicked and await self.services.replies.is_owed(clicked.id):
                await self._delete(interaction, control)
            else:
                raise RefusedError(GONE)
        except Exception as error:
            await explain(interaction, error)
        if click and "values" in data and "edited" not in interaction.extras:
            editor_id = interaction.user.id if click.on_private_view else click.result.owner_id
            async with self.editor.lock(click.result, editor_id):
                await reset_menus(interaction)

    async def _handle(self, action: str, click: Click) -> None:
        if action not in self._handlers:
            raise RefusedError(UNKNOWN_CONTROL)
        await self._handlers[action](click)

    async def _turn_page(self, click: Click) -> None:
        same_files = click.changes_message and click.on_reachable_reply
        await self.editor.show(
            click.result, click.responder(), click.control.layout, with_files=not same_files
        )

    async def _switch(self, name: str, click: Click) -> None:
        layout = click.control.layout
        switched: dict[str, Any] = {name: not getattr(layout, name)}
        await self.editor.show(click.result, click.responder(), replace(layout, **switched))

    async def _fix(self, name: str, fix: Fix, click: Click) -> None:
        interaction = click.interaction
        if fix.questions and interaction.type is not discord.InteractionType.modal_submit:
            form = fix.form(str(replace(click.control, action=name)))
            await respond(interaction, partial(interaction.response.send_modal, form))
            return
        correction = fix.build(**dict(answers_in(click.data.get("components", []))))
        await self.editor.change(
            click.result, click.responder(), click.control.layout, correction=correction
        )

    async def _revise(self, revision: Revision, click: Click) -> None:
        await self.editor.change(
            click.result, click.responder(), click.control.layout, revision=revision
        )

    async def _kept(self, result: Result) -> Result:
        most = self.services.settings.kept_per_member
        owned = await self.services.results.owned_by(result.owner_id)
        if result.expires is not None and sum(tab.expires is None for tab in owned) >= most:
            raise RefusedError(f"You can keep {most} tabs. Let one go first, in /mytabs open.")
        return replace(result, expires=None)

    async def _released(self, result: Result) -> Result:
        return replace(result, expires=self.services.expiry())

    async def _download(self, click: Click) -> None:
        if click.choice not in DOWNLOADS:
            raise RefusedError(UNKNOWN_CONTROL)
        result, download, responder = click.result, DOWNLOADS[click.choice], click.aside()
        options = download.options(click.control.layout)

        def job(current: Result) -> Callable[[], jobs.Upload]:
            stored, title = current.transcription, current.title
            return partial(jobs.export_file, stored, title, download.format, options)

        async def deliver(upload: jobs.Upload) -> None:
            if len(upload.content) > responder.upload_limit:
                raise RefusedError(
                    f"That file is over the {responder.upload_limit / MEGABYTE:.3g} MB that "
                    "Discord lets me upload here. Try MIDI, or tab a shorter part with /tab start "
                    "and end."
                )
            await responder.deliver(Answer(f"`{result.title}`: {download.label}", (upload,)))

        await self.editor.export(result, responder, job, deliver)

    async def _delete(self, interaction: discord.Interaction, control: ControlId) -> None:
        clicked, replies = interaction.message, self.services.replies
        assert clicked
        if not await self._may_delete(interaction, control):
            raise RefusedError(
                "Only whoever asked for this tab, whoever posted the recording, or a moderator "
                "can delete it."
            )
        await defer_update(interaction)
        deleted = await self.services.results.delete(control.result_id)
        reply = reply_for(clicked, reachable=is_reachable(interaction))
        if not clicked.flags.ephemeral:
            await replies.owe(reply)  # it may be older than the record of replies
        confirmed = await self.deleter.delete(reply, interaction.delete_original_response)
        await self.deleter.follow_through(deleted)
        if not confirmed and (clicked.flags.ephemeral or await replies.is_owed(reply.id)):
            again = reply.reachable and not clicked.flags.ephemeral
            advice = "I'll keep trying." if again else "Please press Delete again."
            await tell(interaction, f"The tab is deleted, but Discord kept this message. {advice}")

    async def _may_delete(self, interaction: discord.Interaction, control: ControlId) -> bool:
        clicked, member_id = interaction.message, interaction.user.id
        assert clicked
        if member_id == control.owner_id or interaction.permissions.manage_messages:
            return True
        if result := await self.services.results.get_even_if_expired(control.result_id):
            return member_id in result.players
        if clicked.flags.ephemeral or await self.services.replies.is_owed(clicked.id):
            return True
        # Database version 1 kept nothing of an expired tab, but its reply points to the clip.
        if clicked.reference and clicked.reference.message_id:
            with suppress(*CALL_FAILURES):
                clip = await clicked.channel.fetch_message(clicked.reference.message_id)
                return clip.author.id == member_id
        return False


async def _undone(result: Result) -> Result:
    return replace(result, transcription=result.original or result.transcription, original=None)
