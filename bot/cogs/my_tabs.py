"""`/mytabs`: a member's own results and privacy."""

import time

import discord
from discord import app_commands
from discord.app_commands import Choice

from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import RefusedError
from tabbot.bot.tabbing import delete_replies
from tabbot.bot.ui.responders import InteractionResponder, tell
from tabbot.bot.ui.suggestions import MOST_CHOICES
from tabbot.bot.work.pages import Layout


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
        await self.tabber.show(result, InteractionResponder(interaction, private=True), Layout())

    @open.autocomplete("tab")
    async def suggest_tabs(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        choices = []
        for listing in await self.services.results.owned_by(interaction.user.id):
            if typed.casefold() in listing.title.casefold():
                day = time.strftime("%d %b %Y", time.gmtime(listing.created))
                kept = ", kept" if listing.expires is None else ""
                choices.append(Choice(name=f"{listing.title} ({day}{kept})", value=listing.id))
        return choices[:MOST_CHOICES]

    @mytabs.command(name="opt-out")
    async def opt_out(self, interaction: discord.Interaction) -> None:
        """Tab my recordings only when I ask."""
        await self.services.preferences.set_opted_out(interaction.user.id, True)
        await tell(
            interaction, "I'll leave your recordings alone unless you ask for a tab yourself."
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
        await interaction.response.defer(ephemeral=True)
        replies = await self.services.results.delete_member(interaction.user.id)
        await self.services.database.checkpoint()
        text = "Your tabs are deleted, and so is every tab made from a recording of yours."
        if await self.services.preferences.opted_out(interaction.user.id):
            text += " I remember only that you opted out; `/mytabs opt-in` deletes that too."
        await interaction.edit_original_response(content=text)
        return await delete_replies(self.bot, replies)
