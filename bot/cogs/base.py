"""What every cog is built from."""

from discord.ext import commands

from tabbot.bot.desk import Desk
from tabbot.bot.services import Services
from tabbot.bot.tabbing import Tabber


class Feature(commands.Cog):
    def __init__(self, bot: commands.AutoShardedBot, services: Services, desk: Desk) -> None:
        self.bot = bot
        self.services = services
        self.desk = desk
        self.tabber = Tabber(services, desk)
