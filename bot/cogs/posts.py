"""Recordings in ordinary messages: direct messages, mentions and practice channels."""

import asyncio
import time
from contextlib import suppress
from functools import partial

import discord
from discord.ext import commands

from tabbot.bot.clips import Clip, clips_in, likeliest
from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import BusyError
from tabbot.bot.permissions import can_answer
from tabbot.bot.retries import CALL_FAILURES, retried
from tabbot.bot.store.preferences import Mode
from tabbot.bot.ui.reply import Answer
from tabbot.bot.ui.responders import PostResponder, send

OFFER = "🎸"
HINT = (
    "Attach a guitar recording, a voice message or a video and I'll write it out. "
    "I don't open links. `/help` has more."
)
ROLE_HINT = (
    "That mentions my role, so Discord hides the message from me. "
    "Mention me instead, or use **Apps > Get tab** on it."
)


class Posts(Feature):
    async def cog_load(self) -> None:
        self._claimed: set[int] = set()  # posts whose reaction is being answered

    @commands.Cog.listener()
    async def on_message(self, post: discord.Message) -> None:
        if post.author.bot or post.is_system():
            return
        began = time.monotonic()
        if post.guild is None or _mentions(post, post.guild.me):
            await self._answer_request(post, began)
            return
        if not (clips := clips_in(post)) or not (mode := await self._practice_mode(post)):
            return
        if mode is not Mode.reaction:
            await self._answer(
                clips, post.author.id, began, unasked=True, in_thread=mode is Mode.thread
            )
        elif any(clip.looks_like_recording for clip in clips):
            with suppress(*CALL_FAILURES):  # `/tabadmin list` names a missing permission
                await retried(partial(post.add_reaction, OFFER))

    @commands.Cog.listener()
    async def on_raw_reaction_add(self, click: discord.RawReactionActionEvent) -> None:
        if str(click.emoji) != OFFER or not click.member or click.member.bot:
            return
        channel = self.bot.get_channel(click.channel_id)
        if not isinstance(channel, discord.abc.Messageable) or click.message_id in self._claimed:
            return
        self._claimed.add(click.message_id)
        began = time.monotonic()
        try:
            with suppress(*CALL_FAILURES):  # deleted, or no longer in the bot's sight
                if await self._mode_of(click.member.guild, channel) is Mode.reaction:
                    post = await retried(partial(channel.fetch_message, click.message_id))
                    await self._accept_offer(post, click.user_id, began)
        finally:
            self._claimed.remove(click.message_id)

    async def _accept_offer(self, post: discord.Message, member_id: int, began: float) -> None:
        """The bot's own reaction is the open offer, so a clip is answered once, restart or not."""
        offered = any(mark.me and mark.emoji == OFFER for mark in post.reactions)
        if not offered or not await self._practice_mode(post):
            return
        assert self.bot.user
        await retried(partial(post.remove_reaction, OFFER, self.bot.user))
        failures = await self._answer(likeliest(clips_in(post)), member_id, began)
        if any(isinstance(failure, BusyError) for failure in failures):
            await retried(partial(post.add_reaction, OFFER))

    async def _answer_request(self, post: discord.Message, began: float) -> None:
        if not can_answer(post):
            return
        if clips := likeliest(clips_in(post) or await self._clips_replied_to(post)):
            await self._answer(clips, post.author.id, began)
        else:
            # Without the intent, Discord hides the files of a post that mentions only the role.
            hidden = post.guild and not self.bot.intents.message_content and not post.content
            text = ROLE_HINT if hidden else HINT
            with suppress(*CALL_FAILURES):
                await send(post.channel, Answer(text), 0)

    async def _clips_replied_to(self, post: discord.Message) -> list[Clip]:
        earlier = post.reference.resolved if post.reference else None
        if not isinstance(earlier, discord.Message) or earlier.author.bot:
            return []
        player = earlier.author.id
        if player != post.author.id and await self.services.preferences.opted_out(player):
            return []
        return clips_in(earlier)

    async def _answer(
        self, clips: list[Clip], member_id: int, began: float, **manner: bool
    ) -> list[Exception | None]:
        return await asyncio.gather(
            *(
                self.tabber.tab(clip, PostResponder(clip, member_id, began, **manner))
                for clip in clips
            )
        )

    async def _practice_mode(self, post: discord.Message) -> Mode | None:
        """How this post is to be answered, if at all."""
        assert post.guild
        mode = await self._mode_of(post.guild, post.channel)
        if not mode or not can_answer(post):
            return None
        return None if await self.services.preferences.opted_out(post.author.id) else mode

    async def _mode_of(self, guild: discord.Guild, channel: discord.abc.Snowflake) -> Mode | None:
        modes = await self.services.preferences.practice_channels(guild.id)
        return modes.get(channel.parent_id if isinstance(channel, discord.Thread) else channel.id)


def _mentions(post: discord.Message, me: discord.Member) -> bool:
    """By name, or by the role of the same name that the invite made."""
    # Not `post.mentions`: that also holds the bot whenever somebody replies to a tab.
    own_role = any(role.managed and role in me.roles for role in post.role_mentions)
    return own_role or me.id in post.raw_mentions
