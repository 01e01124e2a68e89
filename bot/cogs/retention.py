"""Deleting what the bot no longer has a reason to hold."""

import sqlite3
from collections.abc import Collection

import discord
from discord.ext import commands, tasks

from tabbot.bot.cogs.base import Feature
from tabbot.bot.services import DAY
from tabbot.bot.tabbing import delete_replies

# For a server that removed the bot while it was offline. Not at once: a start with another
# bot's token looks the same, and must not cost anybody their settings.
ABSENT_SERVER_DAYS = 7


class Retention(Feature):
    async def cog_load(self) -> None:
        self.sweep.add_exception_type(sqlite3.Error)  # try again, rather than never again
        self.sweep.start()

    async def cog_unload(self) -> None:
        self.sweep.cancel()

    @tasks.loop(hours=1)
    async def sweep(self) -> None:
        await self.services.results.delete_expired()
        if self.bot.is_ready():
            await self._forget_absent_servers()
        await self.services.database.checkpoint()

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
        if not hidden and not post.flags.forwarded:
            remaining = (attachment.id for attachment in post.attachments)
            replies = await self.services.results.delete_detached(post.id, remaining)
            await delete_replies(self.bot, replies)

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self.services.preferences.remove_practice_channel(channel.guild.id, channel.id)
        await self.services.results.delete_with_channel(channel.guild.id, channel.id)

    @commands.Cog.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self.services.results.delete_with_channel(event.guild_id, event.thread_id)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.services.preferences.forget_server(guild.id)
        await self.services.database.checkpoint()

    async def _forget_absent_servers(self) -> None:
        preferences = self.services.preferences
        await preferences.mark_present(guild.id for guild in self.bot.guilds)
        for server_id in await preferences.servers_absent_for(ABSENT_SERVER_DAYS * DAY):
            shard = (server_id >> 22) % (self.bot.shard_count or 1)  # Discord's formula
            if shard in self.bot.shards:  # the rest belong to processes that share the database
                await preferences.forget_server(server_id)

    async def _messages_deleted(self, ids: Collection[int]) -> None:
        await self.dispatcher.withdraw(ids)
        await delete_replies(self.bot, await self.services.results.delete_with_messages(ids))
