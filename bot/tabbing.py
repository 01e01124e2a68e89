"""From a clip to a stored result and its reply. Every way in ends here."""

import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import discord

from tabbot.bot.captions import with_caption
from tabbot.bot.clips import Clip, forward_source
from tabbot.bot.deleting import Deleter
from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.errors import OptedOutError, RefusedError, WithdrawnError
from tabbot.bot.retries import CALL_FAILURES, retried
from tabbot.bot.services import Services
from tabbot.bot.settings import MEGABYTE
from tabbot.bot.store.results import Result, new_id
from tabbot.bot.ui.reply import Answer, tab_answer
from tabbot.bot.ui.responders import Responder
from tabbot.bot.work.fair_queue import Ticket
from tabbot.bot.work.jobs import (
    Presenter,
    Tab,
    TabOptions,
    first_page,
    fretted_page,
    transcribe_clip,
)
from tabbot.inference.errors import AudioError, TooLongError
from tabbot.inference.music.instrument import Setup

log = logging.getLogger(__name__)

Publisher = Callable[[Result, Tab, Responder], Awaitable[None]]

NO_OPTIONS = TabOptions()
NO_TAB_IN_TEXT = "I found no tab in that text, and no line of nothing but chord names."


class Tabber:
    def __init__(
        self, client: discord.Client, services: Services, dispatcher: Dispatcher, deleter: Deleter
    ) -> None:
        self._client = client
        self._services = services
        self._dispatcher = dispatcher
        self._deleter = deleter

    async def tab(
        self,
        clip: Clip,
        responder: Responder,
        options: TabOptions = NO_OPTIONS,
        *,
        present: Presenter | None = None,
        publish: Publisher | None = None,
    ) -> Exception | None:
        """`present` runs in the worker, and `publish` stores and posts what it made."""
        size, limit = clip.attachment.size, self._services.settings.max_file_mb
        if size > limit * MEGABYTE:
            sentence = f"That file is over my limit of {limit:g} MB. Try a shorter or smaller one."
            return await self._dispatcher.report_failure("tab", responder, RefusedError(sentence))
        pending = self._pending_result(clip, responder)
        present = present or (fretted_page if responder.unasked else first_page)

        async def work(ticket: Ticket) -> tuple[Result, Tab]:
            result = await self._reserve(pending, clip, responder.began)
            tab = await self._transcribe(clip, options, present, ticket)
            return replace(result, title=clip.title, transcription=tab.transcription), tab

        failure = await self._dispatcher.serve(
            "tab",
            responder,
            work,
            lambda made: (publish or self.publish)(*made, responder),
            size=size,
            result_id=pending.id,
        )
        if failure:
            await self._deleter.follow_through(await self._services.results.delete(pending.id))
        return failure

    async def _reserve(self, result: Result, clip: Clip, began: float) -> Result:
        """Stores who and where a job is from, so that any deletion or opt-out finds it."""
        results = self._services.results
        await results.add(result)
        if source := await forward_source(self._client, clip):
            result = replace(
                result,
                source_id=source.message_id,
                source_channel_id=source.channel_id,
                source_player_id=source.author_id,
                source_attachment_id=source.attachment_id,
            )
            await results.update_source(result)
        if await self._services.preferences.opted_out(*result.bystanders):
            raise OptedOutError
        if self._dispatcher.erased_since(began, {result.owner_id, *result.players}):
            raise WithdrawnError
        return result

    async def _transcribe(
        self, clip: Clip, options: TabOptions, present: Presenter, ticket: Ticket
    ) -> Tab:
        services = self._services
        try:
            recording = await retried(clip.attachment.read)  # before the wait: its address expires
        except CALL_FAILURES as error:
            log.warning("A download failed: %s", type(error).__name__)
            raise RefusedError("I couldn't download that file, so please send it again.") from None
        server = await services.preferences.server(ticket.server)
        name, model = services.models.resolve(server.model)
        options = await self._completed(options, clip, ticket.member, server.usual)
        options = replace(options, max_seconds=60 * services.settings.max_minutes)
        job = partial(transcribe_clip, recording, clip.title, model, options, present)
        try:
            tab = await services.pool.run(ticket, job)
        except AudioError as error:
            if clip.is_text and not isinstance(error, TooLongError):
                raise AudioError(NO_TAB_IN_TEXT) from None
            raise
        services.models.providers[name] = tab.provider
        return tab

    async def publish(self, result: Result, tab: Tab, responder: Responder) -> None:
        self._services.drawings.keep(result, tab)
        await self.post(result, tab_answer(result, tab), responder)

    async def post(self, result: Result, answer: Answer, responder: Responder) -> None:
        # Stored first, so that the controls work from the moment they show.
        if not await self._services.results.update(result):
            raise WithdrawnError
        message = await responder.deliver(answer)
        await self._deleter.track(message, result, reachable=responder.reachable)

    async def _completed(
        self, options: TabOptions, clip: Clip, member_id: int, server: Setup | None
    ) -> TabOptions:
        """With what the clip's message says, and what its player or the server mostly plays."""
        if post := clip.message:
            for text in (post.content, *(part.content for part in post.message_snapshots)):
                options = with_caption(options, text)
        own = await self._services.preferences.member_setup(post.author.id if post else member_id)
        return replace(options, usual=own or server, assume_usual_tuning=not own)

    def _pending_result(self, clip: Clip, responder: Responder) -> Result:
        result_id = new_id()
        result = Result(
            id=result_id,
            root_id=result_id,
            owner_id=responder.member_id,
            player_id=responder.member_id,
            server_id=responder.server_id,
            attachment_id=clip.attachment.id,
            unasked=responder.unasked,
            pending=True,
            created=time.time(),
            expires=self._services.expiry(),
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
