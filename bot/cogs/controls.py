"""The buttons, menus and forms under a tab."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import discord
from discord.ext import commands

from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import RefusedError
from tabbot.bot.settings import MEGABYTE
from tabbot.bot.store.results import Result
from tabbot.bot.tabbing import delete_replies
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.downloads import DOWNLOADS, Download
from tabbot.bot.ui.fixes import FIXES, answers_in
from tabbot.bot.ui.reply import Answer, tab_answer
from tabbot.bot.ui.responders import InteractionResponder, Responder, UpdateResponder, explain
from tabbot.bot.work import jobs
from tabbot.bot.work.fair_queue import Ticket
from tabbot.bot.work.pages import Layout

GONE = "That tab has expired or been deleted. Send the recording again for a new one."


class Controls(Feature):
    async def cog_load(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @commands.Cog.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        if not (control := ControlId.parse(data.get("custom_id", ""))):
            return
        try:
            await self._route(interaction, control, data)
        except Exception as error:
            await explain(interaction, error)

    async def _route(
        self, interaction: discord.Interaction, control: ControlId, data: dict[str, Any]
    ) -> None:
        action, layout = control.action, control.layout
        if action == "delete":
            return await self._delete(interaction, control)
        result = await self._stored(control.result_id)
        if action == "download":
            return await self._download(interaction, result, DOWNLOADS[data["values"][0]], layout)
        if action == "fix":
            action = data["values"][0]
        responder = _responder_for(interaction, result)
        if fix := FIXES.get(action):
            if fix.questions and interaction.type is not discord.InteractionType.modal_submit:
                await interaction.response.send_modal(
                    fix.form(str(replace(control, action=action)))
                )
                return None
            correction = fix.build(**dict(answers_in(data.get("components", []))))
            return await self._change(responder, result, layout, action, correction)
        if action in ("keep", "release", "undo"):
            return await self._change(responder, result, layout, action)
        if action == "hand":
            layout = replace(layout, left_handed=not layout.left_handed)
        if action == "shapes":
            layout = replace(layout, easy_shapes=not layout.easy_shapes)
        same_picture = isinstance(responder, UpdateResponder) and action not in ("hand", "shapes")
        return await self.tabber.show(result, responder, layout, with_files=not same_picture)

    async def _change(
        self,
        responder: Responder,
        result: Result,
        layout: Layout,
        action: str,
        correction: jobs.Correction | None = None,
    ) -> None:
        """Changes the owner's result, or a new copy of it for anybody else."""
        services = self.services

        async def work(ticket: Ticket) -> Answer:
            # In turn and read afresh, so that the second of two quick fixes keeps the first.
            async with self._locks.setdefault(result.id, asyncio.Lock()):
                before = await self._stored(result.id)
                own = before.owner_id == responder.member_id
                after = before if own else before.copy_for(responder.member_id, services.expiry())
                after = await self._marked(after, action)
                job = partial(jobs.redraw, after.transcription, after.title, layout, correction)
                tab = await services.pool.run(ticket, job)
                if correction:
                    original = after.original or after.transcription
                    after = replace(after, transcription=tab.transcription, original=original)
                await self._stored(result.id)  # it may have been deleted during the wait
                await (services.results.update if own else services.results.add)(after)
                return tab_answer(after, tab)

        size = len(result.transcription)
        await self.dispatcher.serve(
            "fix", responder, work, responder.deliver, size=size, clip_id=result.clip_id
        )

    async def _marked(self, result: Result, action: str) -> Result:
        if action == "undo":
            original = result.original or result.transcription
            return replace(result, transcription=original, original=None)
        if action == "release":
            return replace(result, expires=self.services.expiry())
        if action == "keep" and result.expires is not None:
            most = self.services.settings.kept_per_member
            owned = await self.services.results.owned_by(result.owner_id)
            if sum(listing.expires is None for listing in owned) >= most:
                raise RefusedError(f"You can keep {most} tabs. Let one go first, in /mytabs open.")
            return replace(result, expires=None)
        return result

    async def _download(
        self, interaction: discord.Interaction, result: Result, download: Download, layout: Layout
    ) -> None:
        responder = InteractionResponder(interaction, private=True)
        options = download.options(layout)
        job = partial(
            jobs.export_file, result.transcription, result.title, download.format, options
        )

        async def deliver(upload: jobs.Upload) -> None:
            if len(upload.content) > responder.upload_limit:
                raise RefusedError(
                    f"That file is over the {responder.upload_limit / MEGABYTE:.3g} MB that "
                    "Discord lets me upload here. Try MIDI, or tab a shorter part with /tab start "
                    "and end."
                )
            await responder.deliver(Answer(f"`{result.title}`: {download.label}", (upload,)))

        work = partial(self.services.pool.run, job=job)
        await self.dispatcher.serve(
            "export", responder, work, deliver, size=len(result.transcription)
        )

    async def _delete(self, interaction: discord.Interaction, control: ControlId) -> None:
        result = await self.services.results.get(control.result_id)
        entitled = (control.owner_id, result.player_id if result else None)
        if interaction.user.id not in entitled and not interaction.permissions.manage_messages:
            raise RefusedError("Only whoever asked for this tab, or a moderator, can delete it.")
        await interaction.response.defer()
        replies = await self.services.results.delete(control.result_id)
        with suppress(discord.NotFound):
            await interaction.delete_original_response()
        clicked = interaction.message.id if interaction.message else None
        await delete_replies(self.bot, [r for r in replies if r.message_id != clicked])

    async def _stored(self, result_id: str) -> Result:
        if result := await self.services.results.get(result_id):
            return result
        raise RefusedError(GONE)


def _responder_for(interaction: discord.Interaction, result: Result) -> Responder:
    """Only its owner changes a public reply. Anybody else gets a view of their own."""
    private = interaction.message and interaction.message.flags.ephemeral
    if private or interaction.user.id == result.owner_id:
        return UpdateResponder(interaction)
    return InteractionResponder(interaction, private=True)
