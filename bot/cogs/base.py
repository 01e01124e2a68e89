"""What every cog is built from."""

from discord.ext import commands

from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.services import Services
from tabbot.bot.tabbing import Tabber


class Feature(commands.Cog):
    def __init__(
        self, bot: commands.AutoShardedBot, services: Services, dispatcher: Dispatcher
    ) -> None:
        self.bot = bot
        self.services = services
        self.dispatcher = dispatcher
        self.tabber = Tabber(services, dispatcher)
