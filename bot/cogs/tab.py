"""Asking for a tab: `/tab` and the Get tab message menu."""

import asyncio

import discord
from discord import app_commands
from discord.app_commands import Range

from tabbot.bot.clips import Clip, clips_in, likeliest, pasted_in
from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import OptedOutError, RefusedError
from tabbot.bot.permissions import may_send
from tabbot.bot.ui.interactions import is_reachable, tell
from tabbot.bot.ui.responders import InteractionResponder
from tabbot.bot.ui.suggestions import INSTRUMENTS, suggest_tunings
from tabbot.bot.work.jobs import TabOptions
from tabbot.inference.music.times import parse_time
from tabbot.inference.music.tuning import HIGHEST_CAPO

USER_INSTALL_FOLLOW_UPS = 5  # Discord's limit


class TabCommands(Feature):
    async def cog_load(self) -> None:
        self.bot.tree.add_command(app_commands.ContextMenu(name="Get tab", callback=self.get_tab))

    @app_commands.command()
    @app_commands.choices(instrument=INSTRUMENTS)
    @app_commands.autocomplete(tuning=suggest_tunings)
    async def tab(
        self,
        interaction: discord.Interaction,
        audio: discord.Attachment,
        instrument: str | None = None,
        tuning: Range[str, 1, 60] | None = None,
        capo: Range[int, 0, HIGHEST_CAPO] | None = None,  # type: ignore[valid-type]
        tempo: float | None = None,
        start: Range[str, 1, 20] | None = None,
        end: Range[str, 1, 20] | None = None,
        private: bool = False,
    ) -> None:
        """Get chords, tab and a fretboard picture from a recording.

        Args:
            audio: A recording, a video or a tab file
            instrument: The part to show, or what to arrange it for. Leave it out and I listen
            tuning: A name, or the notes from low to high. Leave it out and I work it out
            capo: The fret the capo is on
            tempo: Beats a minute, if you know it
            start: Where to start, such as 0:45
            end: Where to stop, such as 1:30
            private: Show the tab only to you
        """
        # Read before deferring, while a mistake can still be answered in private.
        options = TabOptions(
            instrument=instrument,
            tuning=tuning,
            capo=capo,
            tempo=tempo,
            start=parse_time(start) if start else 0,
            end=parse_time(end) if end else None,
        )
        await self.tabber.tab(
            Clip(audio), InteractionResponder(interaction, private=private), options
        )

    async def get_tab(self, interaction: discord.Interaction, message: discord.Message) -> None:
        clips = clips_in(message) or pasted_in(message)
        if not clips:
            raise RefusedError("That message has no recording or tab, and I don't open links.")
        own = message.author.id == interaction.user.id
        # Nobody gets to speak through the bot where they could not speak themselves.
        read_only = interaction.guild_id and not may_send(
            interaction.permissions, interaction.channel
        )
        # Where the bot could never delete it, a tab of somebody else's playing is not posted.
        reachable = is_reachable(interaction)
        private = read_only or not (reachable or (own and not message.message_snapshots))
        responder = InteractionResponder(interaction, private=bool(private))
        if not own and await self.services.preferences.opted_out(message.author.id):
            raise OptedOutError
        clips = likeliest(clips)
        taken = clips if reachable else clips[:USER_INSTALL_FOLLOW_UPS]
        await asyncio.gather(*(self.tabber.tab(clip, responder) for clip in taken))
        if len(taken) < len(clips):
            await tell(
                interaction,
                f"Here Discord lets me answer only {len(taken)} recordings at once. "
                "Send the rest with /tab.",
            )
