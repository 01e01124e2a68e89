"""The one path that every request takes: limits, the queue, progress, and exactly one answer."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import discord
from discord.ext import commands

from tabbot.bot.errors import RESTARTING, BusyError, WithdrawnError
from tabbot.bot.services import Services
from tabbot.bot.ui.responders import Responder
from tabbot.bot.work.fair_queue import Ticket
from tabbot.inference.errors import TabbotError

log = logging.getLogger(__name__)

T = TypeVar("T")
Kind = Literal["tab", "view", "fix", "export"]

FIRST_PROGRESS_SECONDS = 2
LATER_PROGRESS_SECONDS = 5
LAST_ANSWER_SECONDS = 2


@dataclass(eq=False)
class _Request:
    clip_id: int | None
    work: asyncio.Task[Any] | None = None
    stopped_by: TabbotError | None = None
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    def stop(self, reason: TabbotError) -> None:
        self.stopped_by = reason
        if self.work:
            self.work.cancel()


class Dispatcher:
    def __init__(self, services: Services) -> None:
        self._queue = services.pool.queue
        self._metrics = services.metrics
        self._clip_rate = _per_member(services.settings.clips_per_minute)
        self._click_rate = _per_member(services.settings.clicks_per_minute)
        self._requests: set[_Request] = set()
        self.closing = False

    async def serve(
        self,
        kind: Kind,
        responder: Responder,
        work: Callable[[Ticket], Coroutine[Any, Any, T]],
        deliver: Callable[[T], Awaitable[object]],
        *,
        size: int,
        clip_id: int | None = None,
    ) -> Exception | None:
        """Runs `work`, which may be stopped half way, and then `deliver`, which never is.

        Returns the failure that it has explained to the member, if there was one.
        """
        began = time.perf_counter()
        request = _Request(clip_id)
        self._requests.add(request)
        try:
            ticket = Ticket(responder.server_id, responder.member_id, size)
            if self.closing:
                raise BusyError(RESTARTING)
            with self._queue.admit(ticket):
                self._check_rate(kind, responder.member_id)
                request.work = asyncio.create_task(work(ticket))
                await self._report_progress(request.work, responder, ticket)
            if request.work.cancelled() and request.stopped_by:
                raise request.stopped_by
            await deliver(request.work.result())
            self._metrics.record_success(kind, time.perf_counter() - began)
            return None
        except Exception as error:
            return await self.report_failure(kind, responder, error)
        finally:
            self._requests.remove(request)
            request.answered.set()

    async def report_failure(self, kind: Kind, responder: Responder, error: Exception) -> Exception:
        self._metrics.record_failure(kind, error)
        if isinstance(error, discord.NotFound | discord.Forbidden):
            log.info("Nowhere to answer a request: %s", error)
            return error
        try:
            await responder.fail(error)
        except discord.HTTPException as failure:
            log.info("Nowhere to explain a failure: %s", failure)
        return error

    async def withdraw(self, clip_ids: Collection[int]) -> None:
        """Returns once nothing more will be stored or posted for these deleted messages."""
        requests = [request for request in self._requests if request.clip_id in clip_ids]
        for request in requests:
            request.stop(WithdrawnError("That recording was deleted."))
        for request in requests:
            await request.answered.wait()

    async def close(self, grace_seconds: float) -> None:
        """Takes no more requests. Those that do not finish in time are told why."""
        self.closing = True
        await self._until_idle(grace_seconds)
        for request in self._requests:
            request.stop(BusyError(RESTARTING))
        await self._until_idle(LAST_ANSWER_SECONDS)

    def _check_rate(self, kind: Kind, member_id: int) -> None:
        rate = self._clip_rate if kind == "tab" else self._click_rate
        if wait := rate.update_rate_limit(member_id):
            raise BusyError(f"That's a lot at once. Please try again in {wait + 1:.0f} seconds.")

    async def _report_progress(
        self, work: asyncio.Task[Any], responder: Responder, ticket: Ticket
    ) -> None:
        """Progress is posted from here, in turn, so it can never overwrite the answer."""
        try:
            await responder.acknowledge()
            shown, pause = "", FIRST_PROGRESS_SECONDS
            while not (await asyncio.wait([work], timeout=pause))[0]:
                position = self._queue.position(ticket)
                text = f"You're number {position} in the queue…" if position else "Working on it…"
                if text != shown:
                    with suppress(discord.HTTPException):
                        await responder.progress(text)
                shown, pause = text, LATER_PROGRESS_SECONDS
        except BaseException:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
            raise

    async def _until_idle(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._requests:
                    await next(iter(self._requests)).answered.wait()


def _per_member(per_minute: int) -> commands.CooldownMapping[int]:
    return commands.CooldownMapping.from_cooldown(per_minute, 60, lambda member_id: member_id)
