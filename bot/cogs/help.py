"""`/help`."""

import discord
from discord import app_commands

from tabbot.bot.cogs.base import Feature
from tabbot.bot.ui.interactions import tell

TEXT = """\
**Send me a guitar, bass or ukulele recording and get chords, tab and a fretboard picture.**
- `/tab` with an audio file or a video. Add your instrument, tuning or capo if you like.
- Press and hold (or right-click) any recording, then **Apps > Get tab**.
- Send me a voice message or a file directly, or mention me with one.
- In a practice channel, just post it. "Capo 2" or "drop D" in your message counts.
A tab file or a pasted tab works too. \
I take up to {minutes:g} minutes and {megabytes:g} MB, and I don't open links. \
One guitar, close to the microphone, works best.

**Under each tab**
- **Wide** suits a computer, and **Chords** shows a chord sheet with the strumming.
- **Listen or download** has a play-along video, your part turned up or down, slowed playback, \
PDF, Guitar Pro, MIDI and more.
- **Fix or change** edits notes and chords, and sets the instrument, tuning, capo, key, tempo \
and bar lines. On somebody else's tab you get your own copy, which you can post.

**Practising**
- Reply to any of my tabs with a recording, and I'll say what to work on.
- Where there is an exercise (`/exercise show`), post a take, or use `/exercise take` in private.
- `/progress` charts your scores. Teachers: `/exercise set` and `/exercise class`.

**Your data**
I never keep audio. Tabs and scores are stored for {days:g} days, and go when their recording is \
deleted. **Keep** stops a tab from expiring.
- `/mytabs open` finds your tabs again.
- `/mytabs usual` tells me what you mostly play.
- `/mytabs opt-out` stops me from tabbing your posts unasked, and hides your scores from teachers.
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
