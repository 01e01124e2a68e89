"""Deleting what the bot no longer has a reason to hold, and catching up on what it owes."""

import sqlite3
from collections.abc import Collection

import discord
from discord.ext import commands, tasks

from tabbot.bot.cogs.base import Feature
from tabbot.bot.deleting import reply_for
from tabbot.bot.services import DAY
from tabbot.bot.ui.control_ids import ControlId

# For a server that removed the bot while it was offline. Not at once: a start with another
# bot's token looks the same, and must not cost anybody their settings.
ABSENT_SERVER_DAYS = 7


class Retention(Feature):
    async def cog_load(self) -> None:
        for loop in (self.sweep, self.catch_up):
            loop.add_exception_type(sqlite3.Error)  # try again, rather than never again
            loop.start()

    async def cog_unload(self) -> None:
        self.sweep.cancel()
        self.catch_up.cancel()

    @tasks.loop(hours=1)
    async def sweep(self) -> None:
        await self.services.results.expire()
        if self.bot.is_ready():
            await self._forget_absent_servers()
        await self.services.database.checkpoint()

    @tasks.loop(minutes=2)
    async def catch_up(self) -> None:
        """Tries again the deletions and edits that Discord has not confirmed."""
        await self.deleter.delete_due(early=self.catch_up.current_loop == 0)
        for reply, result_id in await self.services.replies.stale():
            if self._serves(reply.server_id):
                await self.editor.refresh(reply, result_id)

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        """The gateway also shows the bot its own replies, even if the call seemed to fail."""
        own = message.author == self.bot.user and not message.flags.ephemeral
        if own and (control := ControlId.of_message(message)):
            await self.services.replies.add(reply_for(message), control.result_id)

    @commands.Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._messages_deleted({event.message_id})

    @commands.Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._messages_deleted(event.message_ids)

    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        post = event.message
        # Without the intent, a server's messages seem to have no attachments at all.
        hidden = event.guild_id and not self.bot.intents.message_content
        if post.author == self.bot.user:
            await self.on_message(post)
        elif not hidden and not post.flags.forwarded:
            remaining = (attachment.id for attachment in post.attachments)
            deleted = await self.services.results.delete_detached(post.id, remaining)
            await self.deleter.follow_through(deleted)

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self.services.preferences.remove_practice_channel(channel.guild.id, channel.id)
        await self._channel_deleted(channel.id)

    @commands.Cog.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._channel_deleted(event.thread_id)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.services.preferences.forget_server(guild.id)
        await self.services.database.checkpoint()

    async def _forget_absent_servers(self) -> None:
        preferences = self.services.preferences
        await preferences.mark_present(guild.id for guild in self.bot.guilds)
        for server_id in await preferences.servers_absent_for(ABSENT_SERVER_DAYS * DAY):
            if self._serves(server_id):
                await preferences.forget_server(server_id)

    def _serves(self, server_id: int | None) -> bool:
        """The rest belong to processes that share the database."""
        settings = self.services.settings
        shard = ((server_id or 0) >> 22) % (settings.shard_count or 1)  # Discord's formula
        return not settings.shard_ids or shard in settings.shard_ids

    async def _messages_deleted(self, ids: Collection[int]) -> None:
        deleted = await self.services.results.delete_with_messages(ids)
        await self.services.replies.forget(ids)
        await self.deleter.follow_through(deleted)

    async def _channel_deleted(self, channel_id: int) -> None:
        deleted = await self.services.results.delete_with_channel(channel_id)
        await self.services.replies.forget_channel(channel_id)
        await self.deleter.follow_through(deleted)
