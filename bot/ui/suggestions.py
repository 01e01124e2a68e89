"""Autocomplete for tunings and a member's tabs."""

import time
from contextlib import suppress

import discord
from discord.app_commands import Choice

from tabbot.bot.store.results import Listing
from tabbot.inference.errors import OptionError
from tabbot.inference.music.tuning import TUNINGS, parse_tuning, string_names, tuning_name

MOST_CHOICES = 25  # Discord's limit


async def suggest_tunings(_: discord.Interaction, typed: str) -> list[Choice[str]]:
    """What the text would be read as, then the names that hold it."""
    tunings = [tuning for name, tuning in TUNINGS.items() if typed.lower() in name.lower()]
    with suppress(OptionError):
        tunings.insert(0, parse_tuning(typed))
    choices = []
    for tuning in dict.fromkeys(tunings):
        name = tuning_name(tuning)
        notes = f" ({' '.join(string_names(tuning))})" if name in TUNINGS else ""
        choices.append(Choice(name=name + notes, value=name))
    return choices[:MOST_CHOICES]


def suggest_tabs(listings: list[Listing], typed: str) -> list[Choice[str]]:
    choices = []
    for listing in listings:
        if typed.casefold() in listing.title.casefold():
            day = time.strftime("%d %b %Y", time.gmtime(listing.created))
            kept = ", kept" if listing.expires is None else ""
            choices.append(Choice(name=f"{listing.title} ({day}{kept})", value=listing.id))
    return choices[:MOST_CHOICES]
