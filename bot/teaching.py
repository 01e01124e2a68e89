"""Setting and ending exercises.

An exercise is a kept result that names its channel. So it has a tab's controls, a fix to it counts
from the next take, and every rule of deletion reaches it.
"""

import time
from dataclasses import replace
from functools import partial
from typing import Any

import discord

from tabbot.bot.clips import Clip
from tabbot.bot.deleting import Deleter
from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.editing import Editor
from tabbot.bot.errors import GONE, RefusedError, WithdrawnError
from tabbot.bot.services import Services
from tabbot.bot.sharing import check_players
from tabbot.bot.store.results import Result
from tabbot.bot.tabbing import Tabber
from tabbot.bot.ui.responders import Responder
from tabbot.bot.work import jobs
from tabbot.bot.work.fair_queue import Ticket


class Exercises:
    def __init__(
        self,
        services: Services,
        dispatcher: Dispatcher,
        editor: Editor,
        tabber: Tabber,
        deleter: Deleter,
    ) -> None:
        self._services = services
        self._dispatcher = dispatcher
        self._editor = editor
        self._tabber = tabber
        self._deleter = deleter

    async def set(
        self,
        source: Clip | Result,
        channel: discord.abc.Snowflake,
        responder: Responder,
        *,
        title: str | None,
        target_tempo: float | None,
    ) -> bool:
        """Posts it. The earlier one ends only then, so that a failure leaves that in force."""

        async def publish(result: Result, tab: jobs.Tab, responder: Responder) -> None:
            exercise = replace(
                result,
                exercise_channel_id=channel.id,
                exercise_parent_id=getattr(channel, "parent_id", None),
                target_tempo=target_tempo,
                expires=None,
            )
            if not await self._services.results.update_exercise(exercise):
                raise WithdrawnError
            await self._tabber.publish(exercise, tab, responder)

        if isinstance(source, Clip):
            named = replace(source, name=title)
            failure = await self._tabber.tab(named, responder, publish=publish)
        else:
            copy = self._copy_of(source, responder, title)
            await check_players(self._services, copy, channel.id)
            failure = await self._dispatcher.serve(
                "tab",
                responder,
                partial(self._draw, copy),
                lambda tab: publish(copy, tab, responder),
                size=len(copy.transcription),
                result_id=copy.id,
            )
            if failure:
                await self._deleter.follow_through(await self._services.results.delete(copy.id))
        await self.end((await self._services.results.exercises_in(channel.id))[1:])
        return not failure

    async def set_target(self, exercise: Result, tempo: float | None) -> None:
        await self._change(exercise, target_tempo=tempo)

    async def end(self, exercises: list[Result]) -> None:
        """Each becomes a plain tab. Its scores stay in their players' charts until they expire."""
        for exercise in exercises:
            await self._change(
                exercise,
                exercise_channel_id=None,
                exercise_parent_id=None,
                expires=self._services.expiry(),
            )

    def _copy_of(self, tab: Result, responder: Responder, title: str | None) -> Result:
        own = tab.players == {responder.member_id}
        copy = tab.copy_for(responder.member_id, self._services.expiry())
        return replace(
            copy,
            # A teacher who tidies their draft away must not take the class's scores with it.
            root_id=copy.id if own else copy.root_id,
            server_id=responder.server_id,
            title=title or tab.title,
            unasked=False,
            pending=True,
            created=time.time(),
            original=None,  # "Undo every fix" goes back to what was set
        )

    async def _draw(self, copy: Result, ticket: Ticket) -> jobs.Tab:
        if not await self._services.results.add(copy):
            raise RefusedError(GONE)
        job = partial(jobs.redraw, copy.transcription, copy.title, None)
        return await self._services.pool.run(ticket, job)

    async def _change(self, exercise: Result, **changes: Any) -> None:
        services = self._services
        async with self._editor.lock(exercise, exercise.owner_id):
            if current := await services.results.get(exercise.id):
                await services.results.update_exercise(replace(current, **changes))
        for reply, result_id in await services.replies.stale(exercise.id):
            await self._editor.refresh(reply, result_id)
