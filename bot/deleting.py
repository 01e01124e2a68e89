"""Carrying a deletion through: from the store to the jobs in progress and to Discord."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection

import discord

from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.retries import CALL_FAILURES, retried
from tabbot.bot.services import Services
from tabbot.bot.store.replies import Reply
from tabbot.bot.store.results import Result

log = logging.getLogger(__name__)


def reply_for(message: discord.Message, *, reachable: bool = True) -> Reply:
    server_id = message.guild.id if message.guild else None
    return Reply(message.id, message.channel.id, server_id, reachable)


def message_for(client: discord.Client, reply: Reply) -> discord.PartialMessage:
    return client.get_partial_messageable(reply.channel_id).get_partial_message(reply.id)


class Deleter:
    def __init__(self, client: discord.Client, services: Services, dispatcher: Dispatcher) -> None:
        self._client = client
        self._services = services
        self._replies = services.replies
        self._dispatcher = dispatcher

    async def follow_through(self, deleted: Collection[str]) -> None:
        """Takes the ids that one of the store's deletions returned."""
        if deleted:
            await self._dispatcher.withdraw(deleted)
            await self.delete_due()

    async def erase(self, member_id: int) -> list[Reply]:
        """Returns the replies that are still up."""
        results = self._services.results
        self._dispatcher.note_erase(member_id)
        await self._services.preferences.set_member_setup(member_id, None)
        await self._dispatcher.withdraw(await results.delete_member(member_id), member_id)
        await results.delete_member(member_id)  # a copy that one of those requests was storing
        # What is due includes the feedback that shows their tabs to other members.
        owed = {*await self._replies.owed_to(member_id), *await self._replies.claim_due()}
        await asyncio.gather(*(self.delete(reply) for reply in owed if reply.reachable))
        await self._services.database.checkpoint()
        return await self._replies.owed_to(member_id)

    async def track(self, message: discord.Message, result: Result, *, reachable: bool) -> None:
        """Ties a message that was just posted to a result, so that it goes when that does."""
        reply = None if message.flags.ephemeral else reply_for(message, reachable=reachable)
        if reply:
            await self._replies.add(reply, result.id)
        if not await self._services.results.mark_answered(result) and reply:
            await self._replies.owe(reply, result)
            await self.delete(reply, message.delete)

    async def delete_due(self, *, early: bool = False) -> None:
        await asyncio.gather(*map(self.delete, await self._replies.claim_due(early=early)))

    async def delete(
        self, reply: Reply, call: Callable[[], Awaitable[object]] | None = None
    ) -> bool:
        """It stays owed unless Discord confirms. `call` may use an interaction's own access."""
        try:
            await retried(call or message_for(self._client, reply).delete)
        except discord.NotFound:
            pass
        except CALL_FAILURES as error:
            log.warning("Reply %d is not deleted yet: %s", reply.id, type(error).__name__)
            return False
        await self._replies.forget([reply.id])
        return True
