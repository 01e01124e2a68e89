"""Answering an interaction through Discord's failures, wherever the app is installed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import discord
from discord.ext import commands

from tabbot.bot.errors import explanation
from tabbot.bot.retries import CALL_FAILURES, retried

ALREADY_ACKNOWLEDGED = 40060  # Discord's error code
# Discord waits three seconds for the first response, and discord.py may sleep through them.
ATTEMPT_SECONDS = (0.8, 0.8)


def joined_server_id(interaction: discord.Interaction) -> int | None:
    """None in a direct message, and in a server that only a member's user install reaches."""
    joined = interaction.guild_id and interaction.client.get_guild(interaction.guild_id)
    return joined.id if joined else None


def is_reachable(interaction: discord.Interaction) -> bool:
    """Whether the bot is in the channel, and so can see and change its messages later."""
    if interaction.guild_id:
        return joined_server_id(interaction) is not None
    return not interaction.context.private_channel


def has_response(interaction: discord.Interaction) -> bool:
    return interaction.response.is_done() or "responded" in interaction.extras


async def respond(interaction: discord.Interaction, call: Callable[[], Awaitable[object]]) -> None:
    """Gives the first response, of which Discord accepts only one."""
    limits = iter(ATTEMPT_SECONDS)

    async def attempt() -> None:
        async with asyncio.timeout(next(limits, None)):
            await call()

    try:
        await retried(attempt)
    except discord.HTTPException as error:
        if error.code != ALREADY_ACKNOWLEDGED:  # by an attempt whose confirmation was lost
            raise
    interaction.extras["responded"] = True


async def defer(interaction: discord.Interaction, *, private: bool = True) -> None:
    """Shows a placeholder, which the next message replaces."""
    await respond(
        interaction, partial(interaction.response.defer, ephemeral=private, thinking=True)
    )
    interaction.extras["placeholder"] = True


async def defer_update(interaction: discord.Interaction) -> None:
    """Makes the message whose control was used the original response."""
    await respond(interaction, interaction.response.defer)
    interaction.extras["update"] = True


async def tell(interaction: discord.Interaction, text: str) -> None:
    """A line that only this member sees."""
    if not has_response(interaction):
        await respond(interaction, partial(interaction.response.send_message, text, ephemeral=True))
    elif interaction.extras.pop("placeholder", False):  # unlike a follow-up, an edit can't double
        await retried(partial(interaction.edit_original_response, content=text))
    else:
        await retried(partial(interaction.followup.send, text, ephemeral=True))


async def tell_lines(interaction: discord.Interaction, lines: list[str]) -> None:
    """In as many messages as they need."""
    paginator = commands.Paginator(prefix=None, suffix=None)
    for line in lines:
        paginator.add_line(line)
    for page in paginator.pages:
        await tell(interaction, page)


async def explain(interaction: discord.Interaction, error: BaseException) -> None:
    with suppress(*CALL_FAILURES):  # the interaction itself may be what failed
        await tell(interaction, explanation(error))


async def reset_menus(interaction: discord.Interaction) -> None:
    """A menu keeps its choice, and ignores the same one again, until its message is edited."""
    clicked = interaction.message
    assert clicked

    async def edit() -> None:
        # Fetched, because another click may have changed the controls since this one.
        message: discord.Message
        if "update" in interaction.extras:
            message = await interaction.original_response()
        elif is_reachable(interaction) and not clicked.flags.ephemeral:
            message = await clicked.fetch()
        else:
            message = await interaction.followup.fetch_message(clicked.id)
        view = discord.ui.View.from_message(message, timeout=None)
        view.stop()
        await message.edit(view=view)

    with suppress(*CALL_FAILURES):
        await retried(edit)
