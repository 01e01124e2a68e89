"""The Discord client: the cogs, put together."""

import logging

import discord
from discord import app_commands
from discord.ext import commands

from tabbot.bot.cogs.admin import Admin
from tabbot.bot.cogs.controls import Controls
from tabbot.bot.cogs.help import Help
from tabbot.bot.cogs.lessons import Lessons
from tabbot.bot.cogs.my_tabs import MyTabs
from tabbot.bot.cogs.posts import Posts
from tabbot.bot.cogs.retention import Retention
from tabbot.bot.cogs.tab import TabCommands
from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.editing import Editor
from tabbot.bot.retries import retried
from tabbot.bot.services import Services
from tabbot.bot.ui.interactions import explain

log = logging.getLogger(__name__)

FEATURES = (TabCommands, Posts, Controls, Lessons, MyTabs, Admin, Help, Retention)


class CommandTree(app_commands.CommandTree):
    async def on_error(
        self, interaction: discord.Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        await explain(interaction, getattr(error, "original", error))


class Tabbot(commands.AutoShardedBot):
    def __init__(self, services: Services, *, message_content: bool = True) -> None:
        settings = services.settings
        super().__init__(
            command_prefix=(),
            help_command=None,
            tree_cls=CommandTree,
            # Commands name no install types, and so take those that the app has switched on.
            allowed_contexts=app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=True
            ),
            intents=discord.Intents(
                guilds=True, messages=True, guild_reactions=True, message_content=message_content
            ),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,  # the bot has no use for what people say
            shard_count=settings.shard_count,
            shard_ids=settings.shard_ids,  # type: ignore[arg-type]
        )
        self.services = services
        self.dispatcher = Dispatcher(services)

    async def setup_hook(self) -> None:
        editor = Editor(self, self.services, self.dispatcher)
        for feature in FEATURES:
            await self.add_cog(feature(self, self.services, self.dispatcher, editor))
        if 0 in (self.shard_ids or [0]):  # commands are global, so one host is enough
            await retried(self.tree.sync)

    async def on_ready(self) -> None:
        log.info("Ready as %s; servers: %d", self.user, len(self.guilds))

    async def close(self) -> None:
        """Accepted requests are answered first, while there is still a connection."""
        await self.dispatcher.close(self.services.settings.shutdown_seconds)
        await super().close()
