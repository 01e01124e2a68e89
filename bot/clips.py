"""The recordings and tabs in a message."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

import discord

from tabbot.bot.errors import SourceDeletedError
from tabbot.bot.retries import retried
from tabbot.bot.store.results import NO_ATTACHMENT
from tabbot.inference.formats.reading.chord_names import CHORD_NAME

TITLE_CHARACTERS = 60
UNKNOWN_MESSAGE = 10008  # Discord's error code
MOST_FORWARDS = 10
_RECORDING_TYPES = ("audio/", "video/", "application/ogg", "application/octet-stream")
_TAB_FILE = re.compile(
    r"\.(gp[345x]?|ptb|tg|mscz|mxl|musicxml|midi?|cho|chopro|chordpro|crd|tab)$", re.IGNORECASE
)
_STRING_LINE = re.compile(r"(?:--|\u2014|\|-?)\d|-\d\d?-\d\d?-")  # phones join two hyphens
_NOT_MUSIC = re.compile(r"<(?:@[!&]?|#)\d+>|https?://\S+")


@dataclass(frozen=True, slots=True)
class Pasted:
    """Text in the place of an attachment."""

    content: bytes
    id = NO_ATTACHMENT
    title = filename = "Pasted tab"
    content_type = "text/plain"

    @property
    def size(self) -> int:
        return len(self.content)

    def is_voice_message(self) -> bool:
        return False

    async def read(self) -> bytes:
        return self.content


@dataclass(frozen=True, slots=True)
class Clip:
    attachment: discord.Attachment | Pasted
    message: discord.Message | None = None  # None: it came with a command
    name: str | None = None  # given in place of the file's

    @property
    def title(self) -> str:
        """Safe inside inline code."""
        if self.name:
            return plain_name(self.name)
        if self.attachment.is_voice_message():
            return "Voice message"
        name = self.attachment.title or PurePosixPath(self.attachment.filename).stem
        return plain_name(name) or "Recording"

    @property
    def looks_like_recording(self) -> bool:
        """Only a hint, since the type follows the file's name: the decoder has the last word."""
        kind = self.attachment.content_type or _RECORDING_TYPES[0]
        return kind.startswith(_RECORDING_TYPES) and not self.looks_like_tab

    @property
    def looks_like_tab(self) -> bool:
        """Not a `.txt` or an `.xml`, most of which are something else."""
        return bool(_TAB_FILE.search(self.attachment.filename))

    @property
    def looks_like_music(self) -> bool:
        return self.looks_like_recording or self.looks_like_tab

    @property
    def is_text(self) -> bool:
        return (self.attachment.content_type or "").startswith("text/")


class Source(NamedTuple):
    """The message that a forward came from."""

    message_id: int
    channel_id: int
    author_id: int | None = None  # a forward does not say, so None where the bot can't look
    attachment_id: int | None = None


def plain_name(name: str) -> str:
    """One short line that is safe inside code."""
    kept = "".join(c if c.isprintable() and c != "`" else " " for c in name)
    return " ".join(kept.split())[:TITLE_CHARACTERS]


def clips_in(message: discord.Message) -> list[Clip]:
    """Its own and its forwarded attachments, but for those that Discord measured as pictures."""
    forwarded = [file for snapshot in message.message_snapshots for file in snapshot.attachments]
    return [
        Clip(file, message)
        for file in (*message.attachments, *forwarded)
        if not (file.width and (file.content_type or "").startswith("image/"))
    ]


def pasted_in(message: discord.Message) -> list[Clip]:
    """Its own or its forwarded text, if that may be a tab or chords. Only a hint."""
    for content in (message.content, *(one.content for one in message.message_snapshots)):
        text = _NOT_MUSIC.sub("", content)
        names = sum(bool(CHORD_NAME.fullmatch(word)) for word in re.split(r"[\s|,\[\]`-]+", text))
        if names > 1 or _STRING_LINE.search(text):
            return [Clip(Pasted(text.encode()), message)]
    return []


def likeliest(clips: list[Clip]) -> list[Clip]:
    """Leaves out a lyric sheet sent with a take, but not a lone take under an odd name."""
    return [clip for clip in clips if clip.looks_like_music] or clips


async def forward_source(client: discord.Client, clip: Clip) -> Source | None:
    """Follows a forward of a forward as far back as the bot can see. None if it is no forward."""
    message, source = clip.message, None
    for _ in range(MOST_FORWARDS):
        reference = message.reference if message and message.message_snapshots else None
        if not (reference and reference.message_id):
            return source
        source = Source(reference.message_id, reference.channel_id)
        channel = client.get_partial_messageable(source.channel_id)
        try:
            message = await retried(partial(channel.fetch_message, source.message_id))
        except (discord.Forbidden, discord.NotFound) as error:
            if error.code == UNKNOWN_MESSAGE:
                raise SourceDeletedError from None
            return source
        wanted = (clip.attachment.filename, clip.attachment.size)
        same = (file.id for file in message.attachments if (file.filename, file.size) == wanted)
        source = source._replace(author_id=message.author.id, attachment_id=next(same, None))
    return source
