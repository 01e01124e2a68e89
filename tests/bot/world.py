"""A small server, and the recordings that its members send."""

from functools import cache

import discord
import numpy as np

from benchmarks.load import wav
from tabbot.bot.client import Tabbot
from tabbot.bot.services import Services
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

    async def download(self, reply, name, member=None):
        result = await self.choose(reply, "download", name, member)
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
        services = Services(settings, old.database, Pool(settings, old.pool.workers))
        await self.env.restart_bot(Tabbot(services, message_content=message_content))

    def replies(self, channel=None):
        history = (channel or self.channel).history()
        return [message for message in history if message.author.id == self.env.bot.user.id]

    def channel_without(self, **denied):
        overwrite = discord.PermissionOverwrite(**dict.fromkeys(denied, False))
        return self.guild.create_text_channel("limited", overwrites={self.guild.me: overwrite})
