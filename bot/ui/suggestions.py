"""Choices and autocomplete for instruments, tunings and a member's tabs."""

import time
from contextlib import suppress

import discord
from discord.app_commands import Choice

from tabbot.bot.store.results import Listing
from tabbot.inference.errors import OptionError
from tabbot.inference.music.instrument import Instrument, Setup, Tuning
from tabbot.inference.music.tuning import string_names, tuning_name, tuning_readings

MOST_CHOICES = 25  # Discord's limit
INSTRUMENTS = [Choice(name=one.title(), value=one.value) for one in Instrument]


async def suggest_tunings(interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
    """What the text would be read as, then the names that hold it: of the instrument, if chosen."""
    chosen = next((one for one in Instrument if one == interaction.namespace.instrument), None)
    found: list[tuple[Instrument, Tuning]] = []
    with suppress(OptionError):
        found += tuning_readings(typed, chosen).items()
    found += (
        (one, tuning)
        for one in ([chosen] if chosen else Instrument)
        for name, tuning in one.tunings.items()
        if typed.lower() in f"{'' if one is Instrument.GUITAR else one} {name}".lower()
    )
    choices = []
    for instrument, tuning in dict.fromkeys(found):
        name = tuning_name(tuning, instrument)
        notes = f" ({' '.join(string_names(tuning))})" if name in instrument.tunings else ""
        if not chosen and instrument is not Instrument.GUITAR:
            name = f"{instrument.title()}: {name}"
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


def described(usual: Setup | None) -> str:
    if not usual:
        return "worked out from each recording"
    tuning = usual.tuning and tuning_name(usual.tuning, usual.instrument)
    return f"{usual.instrument.title()}, {tuning or 'its tuning worked out from each recording'}"
