"""What outlives a connection to Discord: the store, the workers and their models."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from tabbot.bot.metrics import Metrics
from tabbot.bot.settings import Settings
from tabbot.bot.store.database import Database
from tabbot.bot.store.preferences import Preferences
from tabbot.bot.store.replies import Replies
from tabbot.bot.store.results import Results
from tabbot.bot.store.scores import Scores
from tabbot.bot.work.drawings import Drawings
from tabbot.bot.work.model_registry import ModelRegistry
from tabbot.bot.work.pool import Pool

DAY = 86_400


class Services:
    def __init__(self, settings: Settings, database: Database, pool: Pool) -> None:
        self.settings = settings
        self.database = database
        self.preferences = Preferences(database)
        self.results = Results(database)
        self.replies = Replies(database)
        self.scores = Scores(database)
        self.pool = pool
        self.drawings = Drawings(pool)
        self.models = ModelRegistry(settings, pool)
        self.metrics = Metrics(pool)

    def expiry(self) -> float:
        """When a result made now expires."""
        return time.time() + self.settings.result_days * DAY


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    """Ready once every worker is warm."""
    with closing(Database(settings.database)) as database, closing(Pool(settings)) as pool:
        services = Services(settings, database, pool)
        await services.models.reload(await services.preferences.models_in_demand())
        yield services
