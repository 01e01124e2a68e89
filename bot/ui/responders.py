"""The places where a request is answered. Each hides Discord's rules for that place."""

import asyncio
import secrets
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import discord

from tabbot.bot.clips import Clip
from tabbot.bot.errors import PrivacyError, WithdrawnError, explanation
from tabbot.bot.permissions import own_permissions
from tabbot.bot.retries import CALL_FAILURES, retried
from tabbot.bot.ui.interactions import (
    defer,
    defer_update,
    has_response,
    is_reachable,
    joined_server_id,
    tell,
)
from tabbot.bot.ui.reply import Answer
from tabbot.inference.errors import AudioError, NoGuitarError, TabFileError, TooLongError

THREAD_EXISTS = 160004  # Discord's error code
MESSAGE_CHARACTERS = 2000
WORKING = "Working on it…"


class Responder(ABC):
    member_id: int  # who asked
    server_id: int | None  # None also in a server that the bot has not joined
    upload_limit: int
    began: float  # when the request arrived, on the monotonic clock
    reachable = True  # whether the bot can change or delete its answer later
    unasked = False

    @property
    def shows_in_private(self) -> bool:
        """Whether only this member sees the answer."""
        return False

    @abstractmethod
    async def acknowledge(self) -> None:
        """Called at once, when the request has passed the cheap checks."""

    @abstractmethod
    async def progress(self, text: str) -> None: ...

    @abstractmethod
    async def deliver(self, answer: Answer) -> discord.Message: ...

    @abstractmethod
    async def fail(self, error: Exception) -> None: ...


class _Status:
    """A progress message of its own, gone by the time the answer comes."""

    message: discord.Message | None = None

    async def clear(self) -> None:
        if self.message:
            with suppress(*CALL_FAILURES):
                await retried(self.message.delete)
            self.message = None


class InteractionResponder(Responder):
    """A new message for an interaction. Answers after the first are follow-ups."""

    def __init__(self, interaction: discord.Interaction, *, private: bool) -> None:
        self.member_id = interaction.user.id
        self.server_id = joined_server_id(interaction)
        self.upload_limit = interaction.filesize_limit
        self.began = time.monotonic()
        self.reachable = is_reachable(interaction)
        self._interaction = interaction
        self._private = private
        self._thinking = False
        self._one_at_a_time = asyncio.Lock()

    @property
    def shows_in_private(self) -> bool:
        return self._private

    async def acknowledge(self) -> None:
        async with self._one_at_a_time:
            if not has_response(self._interaction):
                await defer(self._interaction, private=self._private)
                self._thinking = True

    async def progress(self, text: str) -> None:
        async with self._one_at_a_time:
            if self._thinking:
                await self._interaction.edit_original_response(content=text)

    async def deliver(self, answer: Answer) -> discord.Message:
        async with self._one_at_a_time:
            if self._interaction.is_expired():  # after a quarter of an hour in the queue
                return await send(self._late_destination(), answer, self.upload_limit)
            if not self._thinking:
                return await self._follow_up(answer)
            message = await self._edit_original(answer)
            self._fill_placeholder()
            return message

    async def fail(self, error: Exception) -> None:
        interaction, text = self._interaction, explanation(error)
        async with self._one_at_a_time:
            if interaction.is_expired():
                await send(self._late_destination(), Answer(text), self.upload_limit)
            elif not self._thinking:
                await tell(interaction, text)
            elif isinstance(error, PrivacyError) and not self._private:  # not the channel's affair
                self._fill_placeholder()
                with suppress(discord.NotFound):
                    await retried(interaction.delete_original_response)
                await tell(interaction, text)
            else:  # an answer that seemed to fail may be showing
                edit = interaction.edit_original_response
                await retried(partial(edit, content=text, attachments=[], view=None))
                self._fill_placeholder()

    async def _edit_original(self, answer: Answer) -> discord.Message:
        edit = self._interaction.edit_original_response
        return await retried(lambda: edit(**answer.arguments("attachments", self.upload_limit)))

    async def _follow_up(self, answer: Answer) -> discord.Message:
        post = partial(self._interaction.followup.send, ephemeral=self._private, wait=True)
        if self._private:
            return await retried(lambda: post(**answer.arguments("files", self.upload_limit)))
        # A retried follow-up can post twice, so only a placeholder is sent that way.
        message = await retried(partial(post, WORKING))
        return await retried(
            lambda: message.edit(**answer.arguments("attachments", self.upload_limit))
        )

    def _fill_placeholder(self) -> None:
        self._thinking = False
        self._interaction.extras.pop("placeholder", None)

    def _late_destination(self) -> discord.abc.Messageable:
        interaction = self._interaction
        if self._private or not self.reachable:
            return interaction.user
        return interaction.client.get_partial_messageable(
            interaction.channel_id or 0, guild_id=interaction.guild_id
        )


class FollowUpResponder(InteractionResponder):
    """A private follow-up to a click, which leaves the bot able to edit the clicked message."""

    def __init__(self, interaction: discord.Interaction) -> None:
        super().__init__(interaction, private=True)
        self._status = _Status()

    async def acknowledge(self) -> None:
        await defer_update(self._interaction)

    async def progress(self, text: str) -> None:
        if self._status.message:
            await self._status.message.edit(content=text)
        else:
            followup = self._interaction.followup
            self._status.message = await followup.send(text, ephemeral=True, wait=True)

    async def deliver(self, answer: Answer) -> discord.Message:
        await self._status.clear()
        return await super().deliver(answer)

    async def fail(self, error: Exception) -> None:
        await self._status.clear()
        await super().fail(error)


class UpdateResponder(FollowUpResponder):
    """The message whose control was used, changed in place."""

    @property
    def shows_in_private(self) -> bool:
        return bool(self._interaction.message and self._interaction.message.flags.ephemeral)

    async def deliver(self, answer: Answer) -> discord.Message:
        await self._status.clear()
        message = await self._edit_original(answer)
        self._interaction.extras["edited"] = True
        return message


class PostResponder(Responder):
    """A reply to a posted clip."""

    def __init__(
        self,
        clip: Clip,
        member_id: int,
        began: float,
        *,
        unasked: bool = False,
        in_thread: bool = False,
    ) -> None:
        assert clip.message
        self._clip = clip
        self._post = post = clip.message
        self._in_thread = in_thread and isinstance(post.channel, discord.TextChannel)
        self._status = _Status()
        self.unasked = unasked
        self.began = began
        self.member_id = member_id
        self.server_id = post.guild.id if post.guild else None
        self.upload_limit = (
            post.guild.filesize_limit if post.guild else discord.utils.DEFAULT_FILE_SIZE_LIMIT_BYTES
        )

    async def acknowledge(self) -> None:
        """A post has no deadline, and most are answered sooner than a typing notice shows."""

    async def progress(self, text: str) -> None:
        if self._status.message:
            await self._status.message.edit(content=text)
        elif self._clip.looks_like_music:
            with suppress(WithdrawnError):
                self._status.message = await self._reply(Answer(text))

    async def deliver(self, answer: Answer) -> discord.Message:
        await self._status.clear()
        if not own_permissions(self._post).attach_files:
            note = " · I need Attach Files here to show the picture"
            answer = replace(answer, text=(answer.text + note)[:MESSAGE_CHARACTERS], uploads=None)
        if self._in_thread and (thread := await self._thread()):
            return await send(thread, answer, self.upload_limit)
        return await self._reply(answer)

    async def fail(self, error: Exception) -> None:
        await self._status.clear()
        text = f"`{self._clip.title}`: {explanation(error)}"
        no_music = isinstance(error, NoGuitarError | AudioError) and not isinstance(
            error, TooLongError
        )
        other_file = isinstance(error, TabFileError) and not self._clip.looks_like_tab
        unwanted = no_music or other_file or isinstance(error, PrivacyError)
        keep_quiet = self.unasked and (unwanted or not self._clip.looks_like_music)
        if not keep_quiet and not isinstance(error, WithdrawnError):
            with suppress(WithdrawnError):
                await self._reply(Answer(text))

    async def _reply(self, answer: Answer) -> discord.Message:
        post = self._post
        reference = post.to_reference() if own_permissions(post).read_message_history else None
        try:
            return await send(post.channel, answer, self.upload_limit, reference=reference)
        except discord.HTTPException as error:
            if "message_reference" in error.text:  # Discord takes no reply to a deleted post
                raise WithdrawnError from None
            raise

    async def _thread(self) -> discord.abc.Messageable | None:
        """None where the bot may not use threads, so that the answer comes in place instead."""
        allowed = own_permissions(self._post)
        if not (allowed.create_public_threads and allowed.send_messages_in_threads):
            return None
        try:
            return await retried(partial(self._post.create_thread, name=f"Tab: {self._clip.title}"))
        except discord.HTTPException as error:
            if error.code != THREAD_EXISTS:
                return None
        assert self._post.guild
        # A thread has the id of the message it starts from.
        return self._post.guild.get_thread(self._post.id) or await retried(self._post.fetch_thread)


async def send(
    destination: discord.abc.Messageable, answer: Answer, upload_limit: int, **options: Any
) -> discord.Message:
    nonce = secrets.randbits(64)  # Discord posts once however often the same one is sent
    return await retried(
        lambda: destination.send(**answer.arguments("files", upload_limit), nonce=nonce, **options)
    )
