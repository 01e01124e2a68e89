"""From a clip to a stored result and its reply. Every way in ends here."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import aiohttp
import discord

from tabbot.bot.clips import Clip
from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.errors import RefusedError
from tabbot.bot.services import Services
from tabbot.bot.settings import MEGABYTE
from tabbot.bot.store.results import Reply, Result, new_id
from tabbot.bot.ui.reply import tab_answer
from tabbot.bot.ui.responders import Responder
from tabbot.bot.work.fair_queue import Ticket
from tabbot.bot.work.jobs import Tab, TabOptions, redraw, transcribe_clip, turn_page
from tabbot.bot.work.pages import Layout

NO_OPTIONS = TabOptions()


class Tabber:
    def __init__(self, services: Services, dispatcher: Dispatcher) -> None:
        self._services = services
        self._dispatcher = dispatcher

    async def tab(
        self, clip: Clip, responder: Responder, options: TabOptions = NO_OPTIONS
    ) -> Exception | None:
        size, limit = clip.attachment.size, self._services.settings.max_file_mb
        if size > limit * MEGABYTE:
            sentence = f"That file is over my limit of {limit:g} MB. Try a shorter or smaller one."
            return await self._dispatcher.report_failure("tab", responder, RefusedError(sentence))
        return await self._dispatcher.serve(
            "tab",
            responder,
            partial(self._transcribe, clip, options),
            partial(self._publish, clip, responder),
            size=size,
            clip_id=clip.message.id if clip.message else None,
        )

    async def show(
        self, result: Result, responder: Responder, layout: Layout, *, with_files: bool = True
    ) -> None:
        """A stored result again."""
        job = partial(
            redraw if with_files else turn_page, result.transcription, result.title, layout
        )
        await self._dispatcher.serve(
            "view",
            responder,
            partial(self._services.pool.run, job=job),
            lambda tab: responder.deliver(tab_answer(result, tab)),
            size=len(result.transcription),
        )

    async def _transcribe(self, clip: Clip, options: TabOptions, ticket: Ticket) -> Tab:
        services = self._services
        try:
            recording = await clip.attachment.read()  # before the wait, since its address expires
        except (discord.HTTPException, aiohttp.ClientError, TimeoutError):
            raise RefusedError("I couldn't download that file, so please send it again.") from None
        server = await services.preferences.server(ticket.server)
        name, model = services.models.resolve(server.model)
        options = replace(options, tuning=options.tuning or server.tuning)
        max_seconds = 60 * services.settings.max_minutes
        job = partial(transcribe_clip, recording, clip.title, model, options, max_seconds)
        tab = await services.pool.run(ticket, job)
        services.models.providers[name] = tab.provider
        return tab

    async def _publish(self, clip: Clip, responder: Responder, tab: Tab) -> None:
        results = self._services.results
        result = self._result(clip, responder, tab)
        await results.add(result)  # first, so that the controls work from the moment they show
        try:
            message = await responder.deliver(tab_answer(result, tab))
        except Exception:
            await results.delete(result.id)
            raise
        if not message.flags.ephemeral:
            await results.set_reply(result.id, Reply(message.channel.id, message.id))

    def _result(self, clip: Clip, responder: Responder, tab: Tab) -> Result:
        result_id = new_id()
        result = Result(
            id=result_id,
            root_id=result_id,
            owner_id=responder.member_id,
            player_id=responder.member_id,
            server_id=responder.server_id,
            attachment_id=clip.attachment.id,
            title=clip.title,
            created=time.time(),
            expires=self._services.expiry(),
            transcription=tab.transcription,
        )
        if not (post := clip.message):
            return result
        return replace(
            result,
            player_id=post.author.id,
            clip_id=post.id,
            clip_channel_id=post.channel.id,
            clip_parent_id=getattr(post.channel, "parent_id", None),
        )


async def delete_replies(client: discord.Client, replies: list[Reply]) -> None:
    for channel_id, message_id in replies:
        with suppress(discord.HTTPException):  # already gone, or out of the bot's reach
            await (
                client.get_partial_messageable(channel_id).get_partial_message(message_id).delete()
            )
