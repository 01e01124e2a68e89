"""The real bot, store, workers and models, against simcord's Discord."""

import asyncio
from contextlib import closing

import discord as discord_py
import pytest
import simcord
import yarl

from benchmarks.bot_discord import LoopbackDiscord
from tabbot.bot.client import Tabbot
from tabbot.bot.services import Services
from tabbot.bot.settings import Settings
from tabbot.bot.store.database import Database
from tabbot.bot.work.model_registry import ModelRegistry
from tabbot.bot.work.pool import Pool, Worker
from tabbot.inference.errors import TabbotError
from tests.bot.pupil import Lesson, study_file
from tests.bot.world import Loopback, World


def settings_in(folder):
    defaults = {"workers": 1, "device": "cpu", "shard_count": 1, "host_name": "host-a"}
    return Settings(_env_file=None, state_dir=folder, **defaults)


@pytest.fixture(scope="session")
def warm_workers(tmp_path_factory):
    settings = settings_in(tmp_path_factory.mktemp("workers"))
    with closing(Pool(settings)) as pool:
        asyncio.run(ModelRegistry(settings, pool).warm(()))
        yield pool.workers


@pytest.fixture(scope="session")
def background_worker():
    with closing(Worker()) as worker:
        yield worker


@pytest.fixture
async def world(warm_workers, background_worker, tmp_path):
    settings = settings_in(tmp_path)
    with closing(Database(settings.database)) as database:
        bot = Tabbot(Services(settings, database, Pool(settings, warm_workers, background_worker)))
        env = simcord.Env(bot, settle_timeout=60)
        await env.start()
        world = World(env)
        await env.settle()
        yield world
        await env.shutdown()
    # simcord also records the refusals that commands raise for the tree to explain.
    assert all(isinstance(getattr(e, "original", e), TabbotError) for e in env.errors), env.errors


@pytest.fixture
async def lesson(world):
    """A world whose channel has the study as its exercise."""
    lesson = Lesson(world)
    await lesson.teach("set", file=study_file())
    return lesson


@pytest.fixture
async def discord():
    async with (discord := LoopbackDiscord()).serving():
        yield discord


@pytest.fixture
async def loopback(discord, warm_workers, tmp_path, monkeypatch):
    """Over real HTTP, where requests can overlap and calls can fail half way."""

    async def at_once(*_, **__):
        """The real gateway wants five seconds between logins."""

    gateway = yarl.URL(f"{discord.url}/gateway")
    monkeypatch.setattr(discord_py.http.Route, "BASE", f"{discord.url}/api")
    monkeypatch.setattr(discord_py.Asset, "BASE", f"{discord.url}/cdn")
    monkeypatch.setattr(discord_py.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", gateway)
    monkeypatch.setattr(discord_py.Client, "before_identify_hook", at_once)
    monkeypatch.setattr("tabbot.bot.retries.PAUSES", (0, 0))
    loopback = Loopback(discord, settings_in(tmp_path), warm_workers)
    await loopback.start()
    yield loopback
    await loopback.stop()


@pytest.fixture(autouse=True)
def nothing_is_logged_as_an_error(caplog):
    yield
    assert not [r.getMessage() for r in caplog.get_records("call") if r.levelname == "ERROR"]
