"""`/mytabs`: a member's own results and privacy."""

import asyncio

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import RefusedError
from tabbot.bot.store.replies import Reply
from tabbot.bot.ui.interactions import defer, tell, tell_lines
from tabbot.bot.ui.responders import InteractionResponder
from tabbot.bot.ui.suggestions import INSTRUMENTS, described, suggest_tabs, suggest_tunings
from tabbot.inference.music.tuning import choose_setup

MOST_LINKS = 12  # about as many as one message holds


class MyTabs(Feature):
    mytabs = app_commands.Group(name="mytabs", description="Your tabs and your privacy")

    @mytabs.command()
    async def open(self, interaction: discord.Interaction, tab: str) -> None:
        """Open one of your tabs again, for your eyes only.

        Args:
            tab: Type part of its name, and pick it from the list
        """
        result = await self.services.results.get(tab)
        if not result or result.owner_id != interaction.user.id:
            raise RefusedError("Pick one of your tabs from the list that appears as you type.")
        await self.editor.show(result, InteractionResponder(interaction, private=True), None)

    @open.autocomplete("tab")
    async def suggest_tabs(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return suggest_tabs(await self.services.results.owned_by(interaction.user.id), typed)

    @mytabs.command()
    @app_commands.choices(instrument=INSTRUMENTS)
    @app_commands.autocomplete(tuning=suggest_tunings)
    async def usual(
        self,
        interaction: discord.Interaction,
        instrument: str | None = None,
        tuning: Range[str, 1, 60] | None = None,
    ) -> None:
        """Tell me what you mostly play, for when the sound leaves me in doubt.

        Args:
            instrument: Leave out both, and I forget what you told me
            tuning: A name, or the notes from low to high
        """
        usual = choose_setup(instrument, tuning)
        await self.services.preferences.set_member_setup(interaction.user.id, usual)
        await tell(interaction, f"Your usual instrument: {described(usual)}.")

    @mytabs.command(name="opt-out")
    async def opt_out(self, interaction: discord.Interaction) -> None:
        """Tab my recordings only when I ask, and hide my scores from teachers."""
        await self.services.preferences.set_opted_out(interaction.user.id, True)
        stopped = await self.services.results.delete_forbidden(interaction.user.id)
        await defer(interaction)
        await self.deleter.follow_through(stopped)
        await tell(
            interaction,
            "I'll leave your recordings alone unless you ask for a tab yourself, "
            "and teachers see none of your scores.",
        )

    @mytabs.command(name="opt-in")
    async def opt_in(self, interaction: discord.Interaction) -> None:
        """Tab my recordings in practice channels again."""
        await self.services.preferences.set_opted_out(interaction.user.id, False)
        await tell(interaction, "I'll answer your recordings in practice channels again.")

    @mytabs.command()
    async def erase(self, interaction: discord.Interaction, sure: bool) -> None:
        """Delete everything stored about you, kept tabs included.

        Args:
            sure: This cannot be undone
        """
        if not sure:
            return await tell(interaction, "Nothing was deleted.")
        member_id = interaction.user.id
        # At once, so that neither a job nor a failure of Discord's can get in first.
        _, left = await asyncio.gather(defer(interaction), self.deleter.erase(member_id))
        lines = ["Your tabs and scores are deleted, and so is every tab of a recording of yours."]
        if await self.services.preferences.opted_out(member_id):
            lines.append("I remember that you opted out; `/mytabs opt-in` deletes that too.")
        await tell_lines(interaction, lines + _still_up(left))
        # Nothing more can be done about these, now that the member knows of them.
        named = [reply.id for reply in left[:MOST_LINKS] if not reply.reachable]
        return await self.services.replies.forget(named)


def _still_up(replies: list[Reply]) -> list[str]:
    if not replies:
        return []
    lines = ["**These replies are still up.** Pressing **Delete** under one removes it."]
    for reply in replies[:MOST_LINKS]:
        state = "I'll keep trying" if reply.reachable else "I'm not in that channel"
        lines.append(f"- {reply.link} ({state})")
    if more := len(replies[MOST_LINKS:]):
        lines.append(f"There are {more} more: run this again later to list them.")
    return lines
