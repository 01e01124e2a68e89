"""The buttons, menus and forms under a tab."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import discord
from discord.ext import commands

from tabbot.bot.cogs.base import Feature
from tabbot.bot.deleting import reply_for
from tabbot.bot.downloading import Downloader
from tabbot.bot.drafting import edit_draft, open_bars
from tabbot.bot.editing import Revision
from tabbot.bot.errors import GONE, RefusedError
from tabbot.bot.retries import CALL_FAILURES
from tabbot.bot.sharing import post_copy
from tabbot.bot.store.results import Result
from tabbot.bot.ui.clicks import Click
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.downloads import DOWNLOADS, Sound
from tabbot.bot.ui.fixes import FIXES, Fix
from tabbot.bot.ui.interactions import (
    defer_update,
    explain,
    is_reachable,
    reset_menus,
    tell,
)
from tabbot.inference.music.instrument import Instrument

UNKNOWN_CONTROL = "I don't have that control. Open the tab again with /mytabs open."


class Controls(Feature):
    async def cog_load(self) -> None:
        self._downloader = Downloader(self.bot, self.services, self.editor)
        # By the action in a control's id, or by the choice in a menu.
        self._handlers: dict[str, Callable[[Click], Awaitable[None]]] = {
            **dict.fromkeys(("back", "next", "width", "sheet"), self._turn_page),
            **{name: partial(self._fix, name, fix) for name, fix in FIXES.items()},
            "fix": lambda click: self._handle(click.choice, click),
            "hand": partial(self._switch, "left_handed"),
            "shapes": partial(self._switch, "easy_shapes"),
            "keep": partial(self._revise, self._kept),
            "release": partial(self._revise, self._released),
            "undo": partial(self._revise, _undone),
            "part": self._turn_to_part,
            "bars": partial(open_bars, self.editor),
            "edit": partial(edit_draft, self.editor),
            "post": partial(post_copy, self.services, self.editor, self.deleter),
            "download": lambda click: self._download(click.choice, click),
            **{name: partial(self._download, name) for name in DOWNLOADS},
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

    async def _turn_to_part(self, click: Click) -> None:
        layout, part = click.control.layout.for_another_part(), int(click.control.argument or 0)
        await self.editor.change(click.result, click.responder(), layout, part=part)

    async def _fix(self, name: str, fix: Fix, click: Click) -> None:
        questions = fix.questions_for(Instrument(click.control.argument or Instrument.GUITAR))
        answers = await click.ask(name, fix.label, questions) if fix.questions else {}
        if answers is not None:
            layout, correction = click.control.layout, fix.build(**answers)
            await self.editor.change(click.result, click.responder(), layout, correction=correction)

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

    async def _download(self, name: str, click: Click) -> None:
        if not (download := DOWNLOADS.get(name)):
            raise RefusedError(UNKNOWN_CONTROL)
        if download.sound is Sound.TAB:
            await self._downloader.export(download, click)
        else:
            await self._downloader.practise(name, download, click)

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
