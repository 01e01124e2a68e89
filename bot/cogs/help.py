"""`/help`."""

import discord
from discord import app_commands

from tabbot.bot.cogs.base import Feature
from tabbot.bot.ui.interactions import tell

TEXT = """\
**Send me a guitar recording and get chords, tab and a fretboard picture.**
- `/tab` with an audio file or a video. Add your tuning or capo if you know them.
- Press and hold (or right-click) any recording, then **Apps > Get tab**.
- Send me a voice message or a file directly, or mention me with one.
- In a practice channel, just post it.
I take up to {minutes:g} minutes and {megabytes:g} MB, and I don't open links. \
One guitar, close to the microphone, works best.

**Under each tab**
- **Wide** suits a computer, and **Chords** shows a chord sheet with the strumming.
- **Listen or download** has playback, slowed down too, PDF, Guitar Pro, MIDI and more.
- **Fix or change** sets the tuning, capo, tempo, bar lines, chord names and position. \
On somebody else's tab, you get your own copy.

**Your data**
I never keep audio. A tab is stored for {days:g} days unless you press **Keep**, \
and goes when its recording is deleted.
- `/mytabs open` finds your tabs again.
- `/mytabs opt-out` stops me from tabbing your posts unasked.
- `/mytabs erase` deletes everything of yours.

Admins: start with `/tabadmin add`."""


class Help(Feature):
    @app_commands.command()
    async def help(self, interaction: discord.Interaction) -> None:
        """How to get a tab, and what I store."""
        settings = self.services.settings
        text = TEXT.format(
            minutes=settings.max_minutes, megabytes=settings.max_file_mb, days=settings.result_days
        )
        await tell(interaction, text)
