"""Showing and changing a stored result, so that every reply ends up showing what is stored."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import discord

from tabbot.bot.deleting import message_for
from tabbot.bot.dispatcher import Dispatcher, Kind
from tabbot.bot.errors import GONE, RefusedError
from tabbot.bot.retries import CALL_FAILURES, is_transient, retried
from tabbot.bot.services import Services
from tabbot.bot.store.replies import Reply
from tabbot.bot.store.results import Result
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.reply import tab_answer
from tabbot.bot.ui.responders import Responder
from tabbot.bot.work import jobs
from tabbot.bot.work.fair_queue import Ticket
from tabbot.bot.work.pages import Layout
from tabbot.bot.work.pool import Job
from tabbot.inference.corrections import show_part
from tabbot.inference.errors import TabbotError

log = logging.getLogger(__name__)

T = TypeVar("T")
Revision = Callable[[Result], Awaitable[Result]]  # a change that needs no worker


class Editor:
    def __init__(self, client: discord.Client, services: Services, dispatcher: Dispatcher) -> None:
        self._client = client
        self._services = services
        self._dispatcher = dispatcher
        self._locks: WeakValueDictionary[tuple[str, int], asyncio.Lock] = WeakValueDictionary()

    def lock(self, result: Result, member_id: int) -> asyncio.Lock:
        """Held from reading a result until this member's message shows it."""
        return self._locks.setdefault((result.root_id, member_id), asyncio.Lock())

    async def stored(self, result_id: str) -> Result:
        if result := await self._services.results.get(result_id):
            return result
        raise RefusedError(GONE)

    async def show(
        self,
        result: Result,
        responder: Responder,
        layout: Layout | None,
        *,
        with_files: bool = True,
    ) -> None:
        """With no layout, as it first opened."""
        work = partial(self._drawn, layout=layout, with_files=with_files)
        await self._serve_in_turn(
            "view", result, responder, work, lambda drawn: _deliver(responder, *drawn)
        )

    async def post(
        self,
        result: Result,
        responder: Responder,
        layout: Layout,
        check: Callable[[Result], Awaitable[None]],
        track: Callable[[discord.Message, Result], Awaitable[None]],
    ) -> None:
        """Shows it in a new public reply, if it still passes the `check` when its turn comes."""

        async def work(current: Result, ticket: Ticket) -> tuple[Result, jobs.Tab]:
            drawn = await self._drawn(current, ticket, layout=layout, with_files=True)
            await check(current)
            return drawn

        async def deliver(drawn: tuple[Result, jobs.Tab]) -> None:
            await track(await _deliver(responder, *drawn), drawn[0])

        await self._serve_in_turn("view", result, responder, work, deliver)

    async def change(
        self,
        result: Result,
        responder: Responder,
        layout: Layout,
        *,
        correction: jobs.Correction | None = None,
        revision: Revision | None = None,
        part: int | None = None,
        at_bar: int | None = None,
    ) -> Exception | None:
        """Changes the owner's result, or a copy for anybody else. If it can't be shown, neither.

        Turning to another `part` is stored too, but is nothing to undo.
        """
        services, results = self._services, self._services.results

        async def work(current: Result, ticket: Ticket) -> tuple[Result | None, Result, jobs.Tab]:
            own = current.owner_id == responder.member_id
            before = current if own else None
            after = before or current.copy_for(responder.member_id, services.expiry())
            if revision:
                if not own:  # a double click must not make two copies
                    before = await results.equal_copy(after)
                after = await revision(before or after)
            step = correction if part is None else partial(show_part, index=part)
            job = partial(jobs.redraw, after.transcription, after.title, layout, step)
            ready = None if part is None else services.drawings.get(current, layout, part)
            tab = ready or await services.pool.run(ticket, job)
            if at_bar is not None:
                tab = replace(tab, page=tab.page.turned_to_bar(at_bar))
            if step:
                if correction and tab.transcription != after.transcription:
                    after = replace(after, original=after.original or after.transcription)
                after = replace(after, transcription=tab.transcription)
                if not own and (before := await results.equal_copy(after)):
                    after = before
            return before, after, tab

        async def deliver(change: tuple[Result | None, Result, jobs.Tab]) -> None:
            before, after, tab = change
            # Stored first, so that the controls work from the moment they show.
            if not await (results.update if before else results.add)(after):
                raise RefusedError(GONE)
            try:
                message = await _deliver(responder, after, tab)
            except Exception:
                await (results.update(before) if before else results.delete(after.id))
                raise
            services.drawings.keep(after, tab)
            await services.replies.mark_fresh(message.id)

        if not (failure := await self._serve_in_turn("fix", result, responder, work, deliver)):
            for reply, result_id in await services.replies.stale(result.id):
                await self.refresh(reply, result_id)  # the change was made in a private view
        return failure

    async def export(
        self,
        result: Result,
        responder: Responder,
        make_job: Callable[[Result], Job[T]],
        deliver: Callable[[T], Awaitable[object]],
    ) -> None:
        """Waits for the member's earlier fixes, but does not hold up their later clicks."""
        pool = self._services.pool
        await self._export(
            result, responder, lambda now, ticket: pool.run(ticket, make_job(now)), deliver
        )

    async def export_in_background(
        self,
        result: Result,
        responder: Responder,
        make_job: Callable[[Result], Awaitable[Job[T]]],
        deliver: Callable[[T], Awaitable[object]],
    ) -> None:
        async def run(current: Result, ticket: Ticket) -> T:
            return await self._services.pool.run_in_background(ticket, partial(make_job, current))

        await self._export(result, responder, run, deliver)

    async def refresh(self, reply: Reply, result_id: str) -> None:
        """Redraws a stale reply in the layout that it has. It stays stale while Discord fails."""
        services = self._services
        if reply.reachable and (result := await services.results.get(result_id)):
            async with self.lock(result, result.owner_id):
                if (reply, result_id) not in await services.replies.stale(result_id):
                    return
                try:
                    await self._redraw(reply, await self.stored(result_id))
                except (*CALL_FAILURES, TabbotError) as error:
                    log.info("Reply %d was not redrawn: %s", reply.id, type(error).__name__)
                    if is_transient(error) or isinstance(error, TabbotError):
                        return
                await services.replies.mark_fresh(reply.id)
        else:
            await services.replies.mark_fresh(reply.id)

    async def _drawn(
        self, result: Result, ticket: Ticket, *, layout: Layout | None, with_files: bool
    ) -> tuple[Result, jobs.Tab]:
        drawings, stored, title = self._services.drawings, result.transcription, result.title
        tab = drawings.get(result, layout) if layout else None
        if tab and (tab.uploads or not with_files):
            return result, tab if with_files else replace(tab, uploads=None)
        job = partial(jobs.redraw, stored, title, layout)
        if layout and not with_files:
            job = partial(jobs.turn_page, stored, title, layout)
        drawings.keep(result, tab := await self._services.pool.run(ticket, job))
        return result, tab

    async def _export(
        self,
        result: Result,
        responder: Responder,
        run: Callable[[Result, Ticket], Awaitable[T]],
        deliver: Callable[[T], Awaitable[object]],
    ) -> None:
        async def work(ticket: Ticket) -> T:
            async with self.lock(result, responder.member_id):
                current = await self.stored(result.id)
            return await run(current, ticket)

        size = len(result.transcription)
        await self._dispatcher.serve(
            "export", responder, work, deliver, size=size, result_id=result.id
        )

    async def _redraw(self, reply: Reply, result: Result) -> None:
        message = await retried(message_for(self._client, reply).fetch)
        control = ControlId.of_message(message)
        job = partial(
            jobs.redraw, result.transcription, result.title, control.layout if control else Layout()
        )
        tab = await self._services.pool.run(Ticket(result.server_id, result.owner_id, 0), job)
        answer = tab_answer(result, tab if message.attachments else replace(tab, uploads=None))
        limit = discord.utils.DEFAULT_FILE_SIZE_LIMIT_BYTES
        await retried(lambda: message.edit(**answer.arguments("attachments", limit)))

    async def _serve_in_turn(
        self,
        kind: Kind,
        result: Result,
        responder: Responder,
        work: Callable[[Result, Ticket], Coroutine[Any, Any, T]],
        deliver: Callable[[T], Awaitable[object]],
    ) -> Exception | None:
        """Works on the result as it is once this member's earlier clicks have been answered."""
        async with AsyncExitStack() as until_answered:

            async def work_in_turn(ticket: Ticket) -> T:
                await until_answered.enter_async_context(self.lock(result, responder.member_id))
                return await work(await self.stored(result.id), ticket)

            size = len(result.transcription)
            return await self._dispatcher.serve(
                kind, responder, work_in_turn, deliver, size=size, result_id=result.id
            )


async def _deliver(responder: Responder, result: Result, tab: jobs.Tab) -> discord.Message:
    postable = responder.shows_in_private and responder.member_id == result.owner_id
    return await responder.deliver(tab_answer(result, tab, postable=postable))
