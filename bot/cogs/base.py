"""What every cog is built from."""

from discord.ext import commands

from tabbot.bot.coaching import Coach
from tabbot.bot.deleting import Deleter
from tabbot.bot.dispatcher import Dispatcher
from tabbot.bot.editing import Editor
from tabbot.bot.services import Services
from tabbot.bot.tabbing import Tabber


class Feature(commands.Cog):
    def __init__(
        self,
        bot: commands.AutoShardedBot,
        services: Services,
        dispatcher: Dispatcher,
        editor: Editor,
    ) -> None:
        self.bot = bot
        self.services = services
        self.dispatcher = dispatcher
        self.editor = editor
        self.deleter = Deleter(bot, services, dispatcher)
        self.tabber = Tabber(bot, services, dispatcher, self.deleter)
        self.coach = Coach(services, dispatcher, editor, self.tabber)
