"""The Download menu's work. What needs the recording fetches it again from its message."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import discord

from tabbot.bot.clips import clips_in
from tabbot.bot.editing import Editor
from tabbot.bot.errors import OptedOutError, RefusedError
from tabbot.bot.retries import retried
from tabbot.bot.services import Services
from tabbot.bot.settings import MEGABYTE
from tabbot.bot.store.results import Result
from tabbot.bot.ui.clicks import Click
from tabbot.bot.ui.downloads import RECORDING, Download, Sound, practice_options
from tabbot.bot.ui.reply import Answer
from tabbot.bot.ui.responders import Responder
from tabbot.bot.work import jobs
from tabbot.inference.formats import RenderOptions

GONE_FROM_DISCORD = (
    "I keep no audio, and the message with that recording is gone or out of my sight. "
    "Post the recording again for a new tab."
)
NO_MESSAGE = (
    "I keep no audio, and a file sent with /tab has no message to fetch it from again. "
    "Post the recording, and use Apps > Get tab on it."
)


class Downloader:
    def __init__(self, client: discord.Client, services: Services, editor: Editor) -> None:
        self._client = client
        self._services = services
        self._editor = editor

    async def export(self, download: Download, click: Click) -> None:
        responder = click.aside()
        options = replace(download.options(click.control.layout), max_bytes=responder.upload_limit)

        def job(current: Result) -> Callable[[], jobs.Upload]:
            stored, title = current.transcription, current.title
            return partial(jobs.export_file, stored, title, download.format, options)

        deliver = partial(_deliver, responder, f"`{click.result.title}`: {download.label}")
        await self._editor.export(click.result, responder, job, deliver)

    async def practise(self, name: str, download: Download, click: Click) -> None:
        """A video or a remix, made in the background after a form."""
        result = click.result
        heard = click.control.argument  # empty for a tab file or a transposed take
        refusal = await self._refusal(click) if heard else None
        if download.sound is Sound.RECORDING and refusal:
            raise refusal
        title, questions = download.named(heard), download.questions(bool(heard and not refusal))
        if (answers := await click.ask(name, title, questions)) is None:
            return
        responder = click.aside()
        needed = answers.pop("sound", RECORDING) == RECORDING and bool(heard)
        options = practice_options(click.control.layout, **answers)
        options = replace(options, max_bytes=responder.upload_limit)
        label = f"`{result.title}`: {title}{_speed(options)}"
        if refusal:
            needed, label = False, f"{label}\n-# The sound is the tab's own. {refusal}"

        async def job(current: Result) -> Callable[[], jobs.Upload]:
            recording = await self._recording(current) if needed else None
            stored, name = current.transcription, current.title
            return partial(jobs.export_file, stored, name, download.format, options, recording)

        await self._editor.export_in_background(
            result, responder, job, partial(_deliver, responder, label)
        )

    async def _refusal(self, click: Click) -> RefusedError | None:
        """A recording goes only to its players, and to those who are where it was posted."""
        result, interaction = click.result, click.interaction
        if not result.clip_id:
            return RefusedError(NO_MESSAGE)
        if await self._services.preferences.opted_out(*result.players - {interaction.user.id}):
            return OptedOutError()
        # A thread has the id of the message that it starts from.
        there = interaction.channel_id in (result.clip_channel_id, result.clip_id)
        if not (there or interaction.user.id in result.players):
            return RefusedError("I use somebody else's recording only where they posted it.")
        return None

    async def _recording(self, result: Result) -> bytes:
        channel = self._client.get_partial_messageable(result.clip_channel_id or 0)
        try:
            message = await retried(partial(channel.fetch_message, result.clip_id or 0))
            for clip in clips_in(message):
                if clip.attachment.id == result.attachment_id:
                    return await retried(clip.attachment.read)
        except (discord.NotFound, discord.Forbidden):
            pass
        raise RefusedError(GONE_FROM_DISCORD)


async def _deliver(responder: Responder, text: str, upload: jobs.Upload) -> None:
    if len(upload.content) > responder.upload_limit:
        raise RefusedError(
            f"That file is over the {responder.upload_limit / MEGABYTE:.3g} MB that Discord lets "
            "me upload here. Try MIDI, or tab a shorter part with /tab start and end."
        )
    await responder.deliver(Answer(text, (upload,)))


def _speed(options: RenderOptions) -> str:
    return f" at {options.speed:.0%}" if options.speed != 1 else ""
