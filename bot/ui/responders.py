"""The places where a request is answered. Each hides Discord's rules for that place."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace

import discord
from discord.ext import commands

from tabbot.bot.clips import Clip
from tabbot.bot.errors import WithdrawnError, sentence_for
from tabbot.bot.markdown import escape
from tabbot.bot.permissions import own_permissions
from tabbot.bot.ui.reply import Answer
from tabbot.inference.errors import AudioError, NoGuitarError, TooLongError

THREAD_EXISTS = 160004  # Discord's error code
SENTENCE_CHARACTERS = 500


class Responder(ABC):
    member_id: int  # who asked
    server_id: int | None
    upload_limit: int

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
            with suppress(discord.HTTPException):
                await self.message.delete()
            self.message = None


class InteractionResponder(Responder):
    """A new message for an interaction. Answers after the first are follow-ups."""

    def __init__(self, interaction: discord.Interaction, *, private: bool) -> None:
        self.member_id = interaction.user.id
        self.server_id = interaction.guild_id
        self.upload_limit = interaction.filesize_limit
        self._interaction = interaction
        self._private = private
        self._thinking = False
        self._one_at_a_time = asyncio.Lock()

    async def acknowledge(self) -> None:
        async with self._one_at_a_time:
            if not self._interaction.response.is_done():
                await self._interaction.response.defer(ephemeral=self._private, thinking=True)
                self._thinking = True

    async def progress(self, text: str) -> None:
        async with self._one_at_a_time:
            if self._thinking:
                await self._interaction.edit_original_response(content=text)

    async def deliver(self, answer: Answer) -> discord.Message:
        interaction = self._interaction
        async with self._one_at_a_time:
            if interaction.is_expired():  # after a quarter of an hour in the queue
                channel = interaction.client.get_partial_messageable(interaction.channel_id or 0)
                place = interaction.user if self._private else channel
                return await place.send(**answer.arguments("files", self.upload_limit))
            if not self._thinking:
                arguments = answer.arguments("files", self.upload_limit)
                return await interaction.followup.send(
                    **arguments, ephemeral=self._private, wait=True
                )
            arguments = answer.arguments("attachments", self.upload_limit)
            message = await interaction.edit_original_response(**arguments)
            self._thinking = False
            return message

    async def fail(self, error: Exception) -> None:
        async with self._one_at_a_time:
            if not self._thinking:
                await tell(self._interaction, _explanation(error))
                return
        await self.deliver(Answer(_explanation(error)))


class UpdateResponder(InteractionResponder):
    """The message whose control was used, changed in place."""

    def __init__(self, interaction: discord.Interaction) -> None:
        super().__init__(interaction, private=True)
        self._status = _Status()

    async def acknowledge(self) -> None:
        await self._interaction.response.defer()

    async def progress(self, text: str) -> None:
        if self._status.message:
            await self._status.message.edit(content=text)
        else:
            followup = self._interaction.followup
            self._status.message = await followup.send(text, ephemeral=True, wait=True)

    async def deliver(self, answer: Answer) -> discord.Message:
        await self._status.clear()
        arguments = answer.arguments("attachments", self.upload_limit)
        return await self._interaction.edit_original_response(**arguments)

    async def fail(self, error: Exception) -> None:
        await self._status.clear()
        await super().fail(error)


class PostResponder(Responder):
    """A reply to a posted clip."""

    def __init__(
        self, clip: Clip, member_id: int, *, unasked: bool = False, in_thread: bool = False
    ) -> None:
        assert clip.message
        self._clip = clip
        self._post = post = clip.message
        self._unasked = unasked
        self._in_thread = in_thread and isinstance(post.channel, discord.TextChannel)
        self._status = _Status()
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
        elif self._clip.looks_like_recording:
            self._status.message = await self._reply(Answer(text))

    async def deliver(self, answer: Answer) -> discord.Message:
        await self._status.clear()
        if not own_permissions(self._post).attach_files:
            note = " · I need Attach Files here to show the picture"
            answer = replace(answer, text=answer.text + note, uploads=None)
        if self._in_thread and (thread := await self._thread()):
            return await thread.send(**answer.arguments("files", self.upload_limit))
        return await self._reply(answer)

    async def fail(self, error: Exception) -> None:
        await self._status.clear()
        text = f"`{self._clip.title}`: {_explanation(error)}"
        no_music = isinstance(error, NoGuitarError | AudioError) and not isinstance(
            error, TooLongError
        )
        unrelated = self._unasked and (no_music or not self._clip.looks_like_recording)
        if not unrelated and not isinstance(error, WithdrawnError):
            await self._reply(Answer(text))

    async def _reply(self, answer: Answer) -> discord.Message:
        arguments = answer.arguments("files", self.upload_limit)
        if own_permissions(self._post).read_message_history:
            arguments["reference"] = self._post.to_reference(fail_if_not_exists=False)
        return await self._post.channel.send(**arguments)

    async def _thread(self) -> discord.abc.Messageable | None:
        """None where the bot may not use threads, so that the answer comes in place instead."""
        allowed = own_permissions(self._post)
        if not (allowed.create_public_threads and allowed.send_messages_in_threads):
            return None
        try:
            return await self._post.create_thread(name=f"Tab: {self._clip.title}")
        except discord.HTTPException as error:
            if error.code != THREAD_EXISTS:
                return None
        assert self._post.guild
        # A thread has the id of the message it starts from.
        return self._post.guild.get_thread(self._post.id) or await self._post.fetch_thread()


async def tell(interaction: discord.Interaction, text: str) -> None:
    """A line that only this member sees."""
    if interaction.response.is_done():
        await interaction.followup.send(text, ephemeral=True)
    else:
        await interaction.response.send_message(text, ephemeral=True)


async def tell_lines(interaction: discord.Interaction, lines: list[str]) -> None:
    """In as many messages as they need."""
    paginator = commands.Paginator(prefix=None, suffix=None)
    for line in lines:
        paginator.add_line(line)
    for page in paginator.pages:
        await tell(interaction, page)


async def explain(interaction: discord.Interaction, error: BaseException) -> None:
    with suppress(discord.HTTPException):  # the interaction itself may be what failed
        await tell(interaction, _explanation(error))


def _explanation(error: BaseException) -> str:
    return escape(sentence_for(error)[:SENTENCE_CHARACTERS])  # some quote what was typed
