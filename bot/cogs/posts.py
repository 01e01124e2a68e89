"""Ordinary messages: direct messages, mentions, replies to a tab, and practice channels."""

import asyncio
import time
from contextlib import suppress
from functools import partial

import discord
from discord.ext import commands

from tabbot.bot.captions import with_caption
from tabbot.bot.clips import Clip, clips_in, likeliest, pasted_in
from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import BusyError
from tabbot.bot.permissions import can_answer
from tabbot.bot.retries import CALL_FAILURES, retried
from tabbot.bot.store.preferences import Mode
from tabbot.bot.store.results import Result
from tabbot.bot.tabbing import NO_OPTIONS
from tabbot.bot.ui.reply import Answer
from tabbot.bot.ui.responders import PostResponder, send
from tabbot.bot.work.jobs import TabOptions

OFFER = "🎸"
HINT = (
    "Attach a recording, a voice message, a video or a tab file, or paste a tab, "
    "and I'll write it out. "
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
        clips = clips_in(post)
        takes = [clip for clip in clips if clip.looks_like_recording]
        if takes and (piece := await self._piece_replied_to(post)):
            await self._answer(takes, post.author.id, began, piece)
            return
        if post.guild is None or _mentions(post, post.guild.me):
            await self._answer_request(post, began)
            return
        if not clips or not (mode := await self._practice_mode(post)):
            return
        if mode is not Mode.reaction:
            exercise, in_thread = await self.coach.exercise_for(post.channel), mode is Mode.thread
            await self._answer(
                clips, post.author.id, began, exercise, unasked=True, in_thread=in_thread
            )
        elif any(clip.looks_like_music for clip in clips):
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
        exercise = await self.coach.exercise_for(post.channel)
        failures = await self._answer(likeliest(clips_in(post)), member_id, began, exercise)
        if any(isinstance(failure, BusyError) for failure in failures):
            await retried(partial(post.add_reaction, OFFER))

    async def _answer_request(self, post: discord.Message, began: float) -> None:
        if not can_answer(post):
            return
        if clips := likeliest(clips_in(post)):
            exercise = await self.coach.exercise_for(post.channel)
            await self._answer(clips, post.author.id, began, exercise)
        elif clips := likeliest(await self._clips_meant(post)):
            options = with_caption(NO_OPTIONS, post.content)
            await self._answer(clips, post.author.id, began, options=options)
        else:
            # Without the intent, Discord hides the files of a post that mentions only the role.
            hidden = post.guild and not self.bot.intents.message_content and not post.content
            text = ROLE_HINT if hidden else HINT
            with suppress(*CALL_FAILURES):
                await send(post.channel, Answer(text), 0)

    async def _piece_replied_to(self, post: discord.Message) -> Result | None:
        reference = post.reference
        if not (reference and reference.message_id) or post.message_snapshots:
            return None
        return await self.coach.piece_shown_by(reference.message_id) if can_answer(post) else None

    async def _clips_meant(self, post: discord.Message) -> list[Clip]:
        """For a request with no attachment: its text, or the message that it replies to."""
        earlier = post.reference.resolved if post.reference else None
        if not isinstance(earlier, discord.Message) or earlier.author.bot:
            return pasted_in(post)
        player = earlier.author.id
        if player != post.author.id and await self.services.preferences.opted_out(player):
            return pasted_in(post)
        return clips_in(earlier) or pasted_in(post) or pasted_in(earlier)

    async def _answer(
        self,
        clips: list[Clip],
        member_id: int,
        began: float,
        piece: Result | None = None,
        *,
        options: TabOptions = NO_OPTIONS,
        **manner: bool,
    ) -> list[Exception | None]:
        """With feedback against the piece, if there is one."""

        async def answer(clip: Clip) -> Exception | None:
            assert clip.message
            responder = PostResponder(clip, member_id, began, **manner)
            if not piece:
                return await self.tabber.tab(clip, responder, options)
            share = _is_in_class(clip.message.channel, piece)
            return await self.coach.review(clip, responder, piece, share=share)

        return await asyncio.gather(*map(answer, clips))

    async def _practice_mode(self, post: discord.Message) -> Mode | None:
        """How this post is to be answered, if at all."""
        assert post.guild
        mode = await self._mode_of(post.guild, post.channel)
        if not mode or not can_answer(post):
            return None
        return None if await self.services.preferences.opted_out(post.author.id) else mode

    async def _mode_of(self, guild: discord.Guild, channel: discord.abc.Snowflake) -> Mode | None:
        modes = await self.services.preferences.practice_channels(guild.id)
        mode = modes.get(channel.parent_id if isinstance(channel, discord.Thread) else channel.id)
        return mode or (Mode.reply if await self.coach.exercise_for(channel) else None)


def _is_in_class(channel: discord.abc.Snowflake, piece: Result) -> bool:
    """Whether the piece is an exercise, all of whose teachers can see this channel."""
    open_thread = isinstance(channel, discord.Thread) and not channel.is_private()
    parents = [getattr(channel, "parent_id", 0)] if open_thread else []
    return piece.exercise_channel_id in (channel.id, *parents)


def _mentions(post: discord.Message, me: discord.Member) -> bool:
    """By name, or by the role of the same name that the invite made."""
    # Not `post.mentions`: that also holds the bot whenever somebody replies to a tab.
    own_role = any(role.managed and role in me.roles for role in post.role_mentions)
    return own_role or me.id in post.raw_mentions
