"""A small server, and the recordings that its members send."""

import asyncio
from dataclasses import replace
from functools import cache

import discord
import numpy as np

from benchmarks.bot_discord import SERVERS, TOKEN, control_id
from benchmarks.bot_process import until
from benchmarks.load import wav
from tabbot.bot.client import Tabbot
from tabbot.bot.services import Services
from tabbot.bot.store.database import Database
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.work.pool import Pool
from tabbot.inference.audio.decoding import decode
from tabbot.inference.example import EXAMPLE
from tabbot.inference.formats import storage
from tabbot.inference.music.constants import SAMPLE_RATE


@cache
def playing(seconds=5):
    return wav(np.resize(decode(EXAMPLE).samples, seconds * SAMPLE_RATE))


@cache
def hiss():
    return wav(np.random.default_rng(0).normal(0, 0.05, 2 * SAMPLE_RATE))


def take(name="riff.wav", seconds=5):
    return name, playing(seconds)


def tab_lines(text):
    return text.split("```")[1].strip("\n").splitlines()


def controls(message):
    """Their ids by action."""
    rows = [row if isinstance(row, dict) else row.to_dict() for row in message.components]
    ids = [item["custom_id"] for row in rows for item in row["components"]]
    return {ControlId.parse(id).action: id for id in ids}


async def said(request):
    return (await (await request).answer()).text


class Loopback:
    """The bot in this process, against the Discord on loopback."""

    def __init__(self, discord, settings, workers):
        self.discord, self.settings, self._workers = discord, settings, workers

    async def start(self):
        pool = Pool(self.settings, self._workers)
        self.services = Services(self.settings, Database(self.settings.database), pool)
        self.bot = Tabbot(self.services)
        self.bot._connection.guild_ready_timeout = 0.02
        self._running = asyncio.create_task(self.bot.start(TOKEN))
        await until(lambda: self._running.done() or self._sees_servers())
        assert not self._running.done(), self._running.exception()

    async def stop(self):
        await self.idle()
        await self.bot.close()
        await self._running
        self.services.database.close()
        self.services.pool.background.close()

    async def idle(self):
        """Until every event sent so far has been handled."""
        seen = asyncio.ensure_future(self.bot.wait_for("message", check=lambda m: m.is_system()))
        await self.discord.post(0, type=discord.MessageType.pins_add.value)
        await seen
        handlers = ("discord.py: on_", "CommandTree-invoker")
        await until(lambda: not any(t.get_name().startswith(handlers) for t in asyncio.all_tasks()))

    async def tab(self, member, seconds=5, server=SERVERS[0]):
        request = await self.discord.tab(member, *take(seconds=seconds), server)
        await self.idle()
        return self.discord.messages[(await request.answer()).id]

    async def post(self, member, server=SERVERS[0], clips=1, **fields):
        files = [self.discord.attachment(*take()) for _ in range(clips)]
        return await self.discord.post(member, server, attachments=files, **fields)

    async def stored(self, reply):
        result_id = ControlId.parse(control_id(reply, "delete")).result_id
        return await self.services.results.get(result_id)

    async def count(self, table="results"):
        return (await self.services.database.run(f"SELECT count(*) FROM {table}"))[0][0]

    def _sees_servers(self):
        available = [guild for guild in self.bot.guilds if not guild.unavailable]
        return self.bot.is_ready() and len(available) == len(SERVERS)


class World:
    def __init__(self, env):
        self.env = env
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("practice")
        self.player = self.member("player")
        self.other = self.member("other")
        self.admin = self.member("admin", manage_guild=True)

    @property
    def services(self):
        return self.env.bot.services

    def member(self, name, guild=None, **permissions):
        guild = guild or self.guild
        role = guild.create_role(name, permissions=discord.Permissions(**permissions))
        return guild.add_member(self.env.create_user(name), roles=[role])

    async def tab(self, seconds=5, **options):
        options.setdefault("audio", take(seconds=seconds))
        return (await self.player.slash(self.channel, "tab", **options)).response

    async def tab_past_chart(self, seconds):
        """Several bars of strumming open on their chart."""
        reply = await self.tab(seconds)
        await self.player.click(reply, label="Tab")
        return reply

    async def administer(self, command, **options):
        result = await self.admin.slash(self.channel, f"tabadmin {command}", **options)
        assert result.ephemeral
        return result.response.content

    async def practise(self, mode="reply", channel=None):
        return await self.administer("add", channel=channel or self.channel, mode=mode)

    async def post(self, *files, channel=None, content=""):
        return await self.player.send(
            channel or self.channel, content, attachments=files or [take()]
        )

    async def send_dm(self, file):
        stored = self.env.backend.store_attachments(self.player.user.dm_channel.id, [file])
        await self.player.send_dm(attachments=stored)

    async def choose(self, reply, menu, value, member=None, **answers):
        member = member or self.player
        result = await member.select(reply, [value], custom_id=controls(reply)[menu])
        return await member.submit_modal(result, answers) if result.modal else result

    async def store(self, reply, transcription):
        """Puts other music behind a reply, and shows it."""
        result = await self.services.results.get(ControlId.parse(controls(reply)["fix"]).result_id)
        await self.services.results.update(
            replace(result, transcription=storage.dumps(transcription))
        )
        await self.player.click(reply, label="Keep")

    async def download(self, reply, name, member=None, **answers):
        result = await self.choose(reply, "download", name, member, **answers)
        assert result.ephemeral
        (file,) = result.response.attachments
        return file.filename, await file.read()

    async def stored(self, reply):
        result_id = ControlId.parse(controls(reply)["delete"]).result_id
        return storage.loads((await self.services.results.get(result_id)).transcription)

    async def count(self, table="results"):
        return (await self.services.database.run(f"SELECT count(*) FROM {table}"))[0][0]

    async def restart(self, *, message_content=True, **changes):
        """Only the database, and the workers for speed's sake, are carried over."""
        old = self.services
        settings = old.settings.model_copy(update=changes)
        services = Services(
            settings, old.database, Pool(settings, old.pool.workers, old.pool.background)
        )
        await self.env.restart_bot(Tabbot(services, message_content=message_content))

    def replies(self, channel=None):
        history = (channel or self.channel).history()
        return [message for message in history if message.author.id == self.env.bot.user.id]

    def channel_without(self, **denied):
        overwrite = discord.PermissionOverwrite(**dict.fromkeys(denied, False))
        return self.guild.create_text_channel("limited", overwrites={self.guild.me: overwrite})
