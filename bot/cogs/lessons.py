"""`/exercise`, `/progress` and the Set as exercise message menu."""

from typing import cast

import discord
from discord import app_commands
from discord.app_commands import Choice, Range

from tabbot.bot.clips import Clip, Pasted, clips_in, likeliest, pasted_in, plain_name
from tabbot.bot.cogs.base import Feature
from tabbot.bot.errors import GONE, RefusedError, UnavailableError
from tabbot.bot.permissions import may_send, missing_permissions
from tabbot.bot.store.preferences import Mode
from tabbot.bot.store.results import Result
from tabbot.bot.teaching import Exercises
from tabbot.bot.ui.class_table import class_table
from tabbot.bot.ui.interactions import defer, joined_server_id, tell, tell_lines
from tabbot.bot.ui.responders import InteractionResponder
from tabbot.bot.ui.suggestions import MOST_CHOICES, suggest_tabs
from tabbot.inference.arranging.rhythm.edits import check_tempo

MOST_MEMBERS_A_QUERY = 100  # Discord's limit
NO_EXERCISE = "There is no exercise here. A teacher sets one with /exercise set."
WITHOUT_INTENT = (
    "⚠️ Without Message Content Intent I don't see posts here. "
    "Members must mention me, reply to the exercise or use `/exercise take`."
)
_IN_SERVERS = app_commands.AppCommandContext(guild=True, dm_channel=False, private_channel=False)
_INVITED = app_commands.AppInstallationType(guild=True, user=False)


class Lessons(Feature):
    exercise = app_commands.Group(
        name="exercise",
        description="The piece to practise in this channel or thread",
        allowed_contexts=_IN_SERVERS,
        allowed_installs=_INVITED,
    )

    async def cog_load(self) -> None:
        self._exercises = Exercises(
            self.services, self.dispatcher, self.editor, self.tabber, self.deleter
        )
        menu = app_commands.ContextMenu(
            name="Set as exercise",
            callback=self.set_from_message,
            allowed_contexts=_IN_SERVERS,
            allowed_installs=_INVITED,
        )
        self.bot.tree.add_command(menu)

    @exercise.command(name="set")
    async def set_exercise(
        self,
        interaction: discord.Interaction,
        file: discord.Attachment | None = None,
        tab: str | None = None,
        chords: Range[str, 1, 1000] | None = None,
        tempo: float | None = None,
        name: Range[str, 1, 60] | None = None,
    ) -> None:
        """Teachers: set the piece that takes posted here are compared with.

        Args:
            file: A tab file or a recording
            tab: Or one of your tabs, with its fixes: type part of its name
            chords: Or chords, such as | G | D | Em | C |
            tempo: The target, in beats a minute
            name: What to call it
        """
        await self._check_teacher(interaction)
        if [file, tab, chords].count(None) != 2:
            raise RefusedError("Give me one of file, tab and chords.")
        if tempo is not None:
            check_tempo(tempo)
        title = plain_name(name or "") or None
        source: Clip | Result | None
        if file:
            source = Clip(file)
        elif chords:
            source, title = Clip(Pasted(chords.encode())), title or plain_name(chords)
        else:
            source = await self.services.results.get(tab or "")
            if not source or source.owner_id != interaction.user.id:
                raise RefusedError("Pick one of your tabs from the list that appears as you type.")
        await self._set(interaction, source, title, tempo)

    @set_exercise.autocomplete("tab")
    async def suggest_tabs(self, interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
        return suggest_tabs(await self.services.results.owned_by(interaction.user.id), typed)

    async def set_from_message(
        self, interaction: discord.Interaction, message: discord.Message
    ) -> None:
        await self._check_teacher(interaction)
        if message.author == self.bot.user:
            piece = await self.coach.piece_shown_by(message.id)
            if piece and piece.expired:
                raise RefusedError(GONE)
            sources: list[Clip] | list[Result] = [piece] if piece else []
        else:
            clips = likeliest(clips_in(message)) or pasted_in(message)
            # A tab file is surer than the recording that came with it.
            sources = sorted(clips, key=lambda clip: not clip.looks_like_tab)
        if not sources:
            raise RefusedError("That message has no recording or tab, and I don't open links.")
        await self._set(interaction, sources[0], None, None)

    @exercise.command()
    async def tempo(self, interaction: discord.Interaction, bpm: float | None = None) -> None:
        """Teachers: change the target tempo. The scores so far stay.

        Args:
            bpm: Beats a minute. Leave it out for the tempo as written
        """
        await self._check_teacher(interaction)
        if bpm is not None:
            check_tempo(bpm)
        exercise, *_ = await self._own_exercises(interaction)
        await defer(interaction)
        await self._exercises.set_target(exercise, bpm)
        target = f"{bpm:.0f} bpm" if bpm else "the tempo as written"
        await tell(interaction, f"The target for `{exercise.title}` is now {target}.")

    @exercise.command()
    async def clear(self, interaction: discord.Interaction) -> None:
        """Teachers: end the exercise here."""
        await self._check_teacher(interaction)
        exercises = await self._own_exercises(interaction)
        await defer(interaction)
        await self._exercises.end(exercises)
        await tell(interaction, f"`{exercises[0].title}` is no longer the exercise here.")

    @exercise.command(name="class")
    async def show_class(self, interaction: discord.Interaction) -> None:
        """Teachers: see who has played the exercise, and which bars trip them."""
        await self._check_teacher(interaction)
        exercise, scores = await self._exercise(interaction), self.services.scores
        await defer(interaction)
        players = [one.member_id for one in await scores.standings(exercise.id)]
        names = await _names(cast(discord.Guild, interaction.guild), players)
        # Read again, since somebody may have erased or opted out while Discord answered.
        standings = [one for one in await scores.standings(exercise.id) if one.member_id in names]
        hard_bars = await scores.hard_bars(exercise.id, list(names))
        await tell_lines(interaction, class_table(exercise, standings, names, hard_bars))

    @exercise.command()
    async def show(self, interaction: discord.Interaction) -> None:
        """See the exercise here, to read, hear or download it."""
        responder = InteractionResponder(interaction, private=True)
        await self.editor.show(await self._exercise(interaction), responder, None)

    @exercise.command()
    async def take(
        self, interaction: discord.Interaction, audio: discord.Attachment, share: bool = False
    ) -> None:
        """Get feedback on the exercise that only you see.

        Args:
            audio: Your take: an audio file or a video
            share: Let the teachers see its score, but not the recording
        """
        responder = InteractionResponder(interaction, private=True)
        exercise = await self._exercise(interaction)
        await self.coach.review(Clip(audio), responder, exercise, share=share)

    @app_commands.command()
    async def progress(self, interaction: discord.Interaction, piece: str | None = None) -> None:
        """See a chart of your accuracy and tempo, for your eyes only.

        Args:
            piece: Leave it out for the exercise here, or else the last piece that you played
        """
        if not piece:
            played = [one.id for one in await self.services.scores.pieces(interaction.user.id)]
            here = interaction.channel and await self.coach.exercise_for(interaction.channel)
            piece = here.id if here and here.id in played else next(iter(played), None)
        await self.coach.show_progress(interaction, piece)

    @progress.autocomplete("piece")
    async def suggest_pieces(
        self, interaction: discord.Interaction, typed: str
    ) -> list[Choice[str]]:
        return [
            Choice(name=f"{one.name} ({one.takes} take{'s' * (one.takes > 1)})", value=one.id)
            for one in await self.services.scores.pieces(interaction.user.id)
            if typed.casefold() in one.name.casefold()
        ][:MOST_CHOICES]

    async def _set(
        self,
        interaction: discord.Interaction,
        source: Clip | Result,
        title: str | None,
        tempo: float | None,
    ) -> None:
        channel = interaction.channel
        assert channel
        if not may_send(interaction.permissions, channel):
            raise RefusedError("You can't post here, so I can't post an exercise for you.")
        responder = InteractionResponder(interaction, private=False)
        done = await self._exercises.set(
            source, channel, responder, title=title, target_tempo=tempo
        )
        if done:
            await tell_lines(interaction, self._warnings(interaction))

    def _warnings(self, interaction: discord.Interaction) -> list[str]:
        warnings = [] if self.bot.intents.message_content else [WITHOUT_INTENT]
        channel = self.bot.get_channel(interaction.channel_id or 0)
        place = channel.parent if isinstance(channel, discord.Thread) else channel
        if isinstance(place, discord.abc.GuildChannel) and (
            missing := missing_permissions(place, Mode.reply)
        ):
            warnings.append(f"⚠️ To answer takes here I need: {', '.join(missing)}.")
        return warnings

    async def _check_teacher(self, interaction: discord.Interaction) -> None:
        if not (server_id := joined_server_id(interaction)):
            raise RefusedError("That works only in a server that has invited me.")
        role_id = await self.services.preferences.teacher_role(server_id)
        roles = [role.id for role in cast(discord.Member, interaction.user).roles]
        if not (interaction.permissions.manage_messages or role_id in roles):
            raise RefusedError(
                "That is for teachers: members with Manage Messages, or with the role that an "
                "admin names in /tabadmin teachers."
            )

    async def _exercise(self, interaction: discord.Interaction) -> Result:
        if interaction.channel and (exercise := await self.coach.exercise_for(interaction.channel)):
            return exercise
        raise RefusedError(NO_EXERCISE)

    async def _own_exercises(self, interaction: discord.Interaction) -> list[Result]:
        """Not its channel's, which a command in one thread must not change for all."""
        if exercises := await self.services.results.exercises_in(interaction.channel_id or 0):
            return exercises
        await self._exercise(interaction)
        raise RefusedError("This thread follows its channel's exercise, so change it there.")


async def _names(guild: discord.Guild, member_ids: list[int]) -> dict[int, str]:
    """Of those who are still in the server. Names are asked for each time, and never stored."""
    names: dict[int, str] = {}
    for first in range(0, len(member_ids), MOST_MEMBERS_A_QUERY):
        batch = member_ids[first : first + MOST_MEMBERS_A_QUERY]
        try:
            members = await guild.query_members(user_ids=batch, limit=len(batch), cache=False)
        except TimeoutError:
            raise UnavailableError from None
        names |= {member.id: member.display_name for member in members}
    return names
