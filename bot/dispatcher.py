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

from tabbot.bot.errors import RESTARTING, BusyError, UnavailableError, WithdrawnError
from tabbot.bot.retries import CALL_FAILURES, is_transient
from tabbot.bot.services import Services
from tabbot.bot.ui.responders import WORKING, Responder
from tabbot.bot.work.fair_queue import Ticket
from tabbot.inference.errors import TabbotError

log = logging.getLogger(__name__)

T = TypeVar("T")
Kind = Literal["tab", "view", "fix", "export"]

FIRST_PROGRESS_SECONDS = 2
LATER_PROGRESS_SECONDS = 5
LAST_ANSWER_SECONDS = 2
ERASE_MEMORY_SECONDS = 900


@dataclass(eq=False)
class _Request:
    member_id: int
    result_id: str
    task: asyncio.Task[Any] | None = field(default_factory=asyncio.current_task)
    work: asyncio.Task[Any] | None = None
    stopped_by: TabbotError | None = None
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    def stop(self, reason: TabbotError) -> bool:
        """False if its work is done, so that only the answer is left."""
        self.stopped_by = reason
        return bool(self.work and self.work.cancel())


class Dispatcher:
    def __init__(self, services: Services) -> None:
        self._queue = services.pool.queue
        self._position = services.pool.position
        self._drawings = services.drawings
        self._metrics = services.metrics
        self._clip_rate = _per_member(services.settings.clips_per_minute)
        self._click_rate = _per_member(services.settings.clicks_per_minute)
        self._requests: set[_Request] = set()
        self._erased_at: dict[int, float] = {}  # by member
        self.closing = False

    async def serve(
        self,
        kind: Kind,
        responder: Responder,
        work: Callable[[Ticket], Coroutine[Any, Any, T]],
        deliver: Callable[[T], Awaitable[object]],
        *,
        size: int,
        result_id: str,
    ) -> Exception | None:
        """Runs `work`, which may be stopped half way, and then `deliver`, which is not.

        Returns the failure that it has explained to the member, if there was one.
        """
        began = time.perf_counter()
        request = _Request(responder.member_id, result_id)
        self._requests.add(request)
        try:
            ticket = Ticket(responder.server_id, responder.member_id, size)
            if self.closing:
                raise BusyError(RESTARTING)
            with self._queue.admit(ticket):
                self._check_rate(kind, responder.member_id)
                request.work = asyncio.create_task(work(ticket))
                await self._report_progress(request.work, responder, ticket)
            withdrawn = isinstance(request.stopped_by, WithdrawnError)
            if request.stopped_by and (request.work.cancelled() or withdrawn):
                await asyncio.gather(request.work, return_exceptions=True)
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
        if is_transient(error):
            # Not its text, which may hold an interaction's token.
            log.warning("Discord kept failing: %s", type(error).__name__)
            error = UnavailableError()
        try:
            await responder.fail(error)
        except CALL_FAILURES as failure:
            log.info("Nowhere to explain a failure: %s", type(failure).__name__)
        return error

    async def withdraw(self, result_ids: Collection[str], member_id: int | None = None) -> None:
        """Stops the requests for these results or by this member, and waits until they end."""
        self._drawings.forget(result_ids)
        requests = [
            request
            for request in self._requests
            if request.result_id in result_ids or request.member_id == member_id
        ]
        for request in requests:
            request.stop(WithdrawnError())
        for request in requests:
            await request.answered.wait()

    def note_erase(self, member_id: int) -> None:
        """For the requests that have arrived, but are not yet known to be this member's."""
        now = time.monotonic()
        recent = {id: at for id, at in self._erased_at.items() if at > now - ERASE_MEMORY_SECONDS}
        self._erased_at = recent | {member_id: now}

    def erased_since(self, began: float, member_ids: Collection[int]) -> bool:
        return any(self._erased_at.get(id, began) > began for id in member_ids)

    async def close(self, grace_seconds: float) -> None:
        """Takes no more requests. Those that do not finish in time are told why."""
        if self.closing:
            return
        self.closing = True
        await self._until_idle(grace_seconds)
        for request in self._requests:
            if not request.stop(BusyError(RESTARTING)) and request.task:
                request.task.cancel()  # Discord is not taking its answer, so an apology would hang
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
                position = self._position(ticket)
                text = f"You're number {position} in the queue…" if position else WORKING
                if text != shown:
                    with suppress(*CALL_FAILURES):
                        await responder.progress(text)
                        shown = text
                pause = LATER_PROGRESS_SECONDS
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
