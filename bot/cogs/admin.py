"""`/tabadmin`: a server's settings."""

import math
from statistics import median

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import RefusedError
from tabbot.bot.markdown import escape
from tabbot.bot.permissions import INTENT_ADVICE, PracticeChannel, missing_permissions
from tabbot.bot.settings import MEGABYTE
from tabbot.bot.store.preferences import Mode
from tabbot.bot.ui.interactions import defer, joined_server_id, tell, tell_lines
from tabbot.bot.ui.suggestions import INSTRUMENTS, MOST_CHOICES, described, suggest_tunings
from tabbot.inference.music.instrument import Setup
from tabbot.inference.music.tuning import choose_setup


class NotAdminError(RefusedError, app_commands.CheckFailure):
    """From a check, discord.py passes only its own errors to the tree's handler."""


class Admin(Feature):
    tabadmin = app_commands.Group(
        name="tabadmin",
        description="Set up tabbot for this server",
        allowed_contexts=app_commands.AppCommandContext(
            guild=True, dm_channel=False, private_channel=False
        ),
        allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
        default_permissions=discord.Permissions(manage_guild=True),
    )

    async def cog_load(self) -> None:
        # One for the whole host, since its workers serve every server.
        self._reload_cooldown = app_commands.Cooldown(1, self.services.settings.reload_seconds)

    def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        """A server can open the command to anybody, whatever its default says."""
        if not joined_server_id(interaction):
            raise NotAdminError("That works only in a server that has invited me.")
        if not interaction.permissions.manage_guild:
            raise NotAdminError("Only members with Manage Server can do that.")
        return True

    @tabadmin.command()
    @app_commands.choices(mode=[Choice(name=mode.value, value=mode.name) for mode in Mode])
    async def add(
        self, interaction: discord.Interaction, channel: PracticeChannel, mode: str = "reply"
    ) -> None:
        """Answer every recording posted in a channel, its threads and its forum posts.

        Args:
            channel: The practice channel
            mode: How to answer there
        """
        await self.services.preferences.add_practice_channel(
            channel.guild.id, channel.id, Mode[mode]
        )
        lines = ["Added a practice channel.", _described(channel, Mode[mode])]
        await tell_lines(interaction, lines + self._intent_warning())

    @tabadmin.command()
    async def remove(self, interaction: discord.Interaction, channel: PracticeChannel) -> None:
        """Stop answering recordings in a channel.

        Args:
            channel: The practice channel
        """
        was = await self.services.preferences.remove_practice_channel(channel.guild.id, channel.id)
        state = "no longer" if was else "not"
        lines = [f"{channel.mention} is {state} a practice channel."]
        if await self.coach.exercise_for(channel):
            lines.append("It has an exercise, so I answer takes there until `/exercise clear`.")
        await tell_lines(interaction, lines)

    @tabadmin.command(name="list")
    async def list_channels(self, interaction: discord.Interaction) -> None:
        """List the practice channels, and any permission I lack in them."""
        guild = _guild(interaction)
        modes = await self.services.preferences.practice_channels(guild.id)
        lines = [_described(c, modes[c.id]) for c in guild.channels if c.id in modes]
        lines = lines or ["There are no practice channels yet. Add one with `/tabadmin add`."]
        await tell_lines(interaction, lines + self._intent_warning())

    @tabadmin.command()
    @app_commands.choices(instrument=INSTRUMENTS)
    @app_commands.autocomplete(tuning=suggest_tunings)
    async def tuning(
        self,
        interaction: discord.Interaction,
        tuning: Range[str, 1, 60] | None = None,
        instrument: str | None = None,
    ) -> None:
        """Set this server's usual instrument, and the tuning to assume for it.

        Args:
            tuning: Leave it out and I work it out from each recording
            instrument: What to take a recording for when the sound leaves me in doubt
        """
        usual = choose_setup(instrument, tuning)
        await self.services.preferences.set_server_setup(_guild(interaction).id, usual)
        await tell(interaction, _usual_line(usual))

    @tabadmin.command()
    async def teachers(
        self, interaction: discord.Interaction, role: discord.Role | None = None
    ) -> None:
        """Name a role that may set exercises and see the class's scores.

        Args:
            role: Leave it out and only members with Manage Messages may
        """
        role_id = role.id if role else None
        await self.services.preferences.set_teacher_role(_guild(interaction).id, role_id)
        others = f" or the role {role.mention}" if role else ""
        await tell(interaction, f"Teachers are members with Manage Messages{others}.")

    @tabadmin.command()
    async def model(self, interaction: discord.Interaction, name: str) -> None:
        """Choose this server's model.

        Args:
            name: One of the operator's models
        """
        models, preferences = self.services.models, self.services.preferences
        if name not in models.names:
            raise RefusedError(f"Choose one of these models: {', '.join(models.names)}.")
        await defer(interaction)
        await preferences.set_model(_guild(interaction).id, name)
        await models.warm(await preferences.models_in_demand())
        await tell(interaction, f"This server now uses the model **{escape(name)}**.")

    @model.autocomplete("name")
    async def suggest_models(self, _: discord.Interaction, typed: str) -> list[Choice[str]]:
        names = [name for name in self.services.models.names if typed.lower() in name.lower()]
        return [Choice(name=name, value=name) for name in names[:MOST_CHOICES]]

    @tabadmin.command()
    async def reload(self, interaction: discord.Interaction) -> None:
        """Re-read the operator's model folder."""
        if wait := self._reload_cooldown.update_rate_limit():
            raise RefusedError(
                f"The models were just reloaded. Try again in {wait + 1:.0f} seconds."
            )
        await defer(interaction)
        report = await self.services.models.reload(
            await self.services.preferences.models_in_demand()
        )
        changes = [
            *(f"- **{escape(name)}** is new or changed, and serving." for name in report.swapped),
            *(f"- **{escape(name)}** is gone." for name in report.removed),
            *(
                f"- The file for **{escape(name)}** was rejected, so nothing changed for it. "
                + escape(reason)
                for name, reason in report.rejected.items()
            ),
        ]
        heading = f"Reloaded the models on {self._host()}."
        await tell_lines(interaction, [heading, *(changes or ["Nothing had changed."])])

    @tabadmin.command()
    async def status(self, interaction: discord.Interaction) -> None:
        """Show the model, what it runs on, the queue and the latency."""
        services, queue = self.services, self.services.pool.queue
        server = await services.preferences.server(interaction.guild_id)
        name, _ = services.models.resolve(server.model)
        provider = services.models.providers.get(name, "nothing until its first job")
        gone = (
            f", while {escape(server.model)} is missing" if server.model not in (None, name) else ""
        )
        recent = services.metrics.recent_tab_seconds
        lines = [
            f"Host: {self._host()}",
            f"Model: **{escape(name)}**{gone}, running on {provider}",
            _usual_line(server.usual),
            f"Queue: {queue.waiting} waiting, {queue.jobs - queue.waiting} under way, "
            f"{queue.bytes / MEGABYTE:.0f} MB; workers: {len(services.pool.workers)}",
            f"Latency: {median(recent):.2f} s to a tab (median of the last {len(recent)})"
            if recent
            else "Latency: no tab yet",
        ]
        if math.isfinite(self.bot.latency):
            lines[-1] += f"; {1000 * self.bot.latency:.0f} ms to Discord"
        await tell_lines(interaction, lines + self._intent_warning())

    def _host(self) -> str:
        shards = ", ".join(map(str, self.bot.shard_ids or ()))
        part = f" (shards {shards} of {self.bot.shard_count})" if shards else ""
        return f"**{escape(self.services.settings.host_name)}**{part}"

    def _intent_warning(self) -> list[str]:
        return [] if self.bot.intents.message_content else [f"⚠️ {INTENT_ADVICE}"]


def _guild(interaction: discord.Interaction) -> discord.Guild:
    assert interaction.guild  # `interaction_check` saw to it
    return interaction.guild


def _described(channel: discord.abc.GuildChannel, mode: Mode) -> str:
    missing = ", ".join(missing_permissions(channel, mode))
    warning = f" ⚠️ Give me these permissions there: {missing}." if missing else ""
    return f"- {channel.mention}: {mode.value}.{warning}"


def _usual_line(usual: Setup | None) -> str:
    return f"Usual instrument and tuning: {described(usual)}"
