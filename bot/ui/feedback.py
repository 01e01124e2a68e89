"""Feedback on a take as a message with its controls, and the words over a progress chart."""

from collections.abc import Sequence

import discord

from tabbot.bot.store.results import Result
from tabbot.bot.store.scores import WHOLE, Attempt, Piece
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.reply import Answer
from tabbot.bot.work.jobs import Tab
from tabbot.bot.work.pages import Layout
from tabbot.inference.formats.feedback.marks import percent

_BUTTONS = {"piece": "The piece", "heard": "What I heard", "progress": "My progress"}


def feedback_answer(take: Result, feedback: Tab, shared: bool) -> Answer:
    view = discord.ui.View(timeout=None)
    for action, label in (*_BUTTONS.items(), ("delete", "Delete")):
        custom_id = str(ControlId(action, take.id, take.owner_id, Layout()))
        view.add_item(discord.ui.Button(label=label, custom_id=custom_id))
    view.stop()
    footer = "Teachers see this score · " * shared + f"Expires <t:{take.expires:.0f}:R>"
    return Answer(f"{feedback.page.text}\n-# {footer}", feedback.uploads, view)


def progress_text(piece: Piece, attempts: Sequence[Attempt], days: float) -> str:
    """The chart's gist, also for those who cannot see it."""
    first, *later = attempts
    lines = [f"**`{piece.name}`**: {len(attempts)} take{'s' * bool(later)}"]
    lines.append(_described("First", first))
    if later:
        lines.append(_described("Last", later[-1]))
    whole = [one for one in attempts[::-1] if one.coverage >= WHOLE]
    best = max(whole, key=lambda one: one.accuracy, default=None)
    if best and best not in (first, attempts[-1]):
        lines.append(_described("Best", best))
    return "\n".join([*lines, f"-# Each score is stored for {days:g} days."])


def _described(name: str, attempt: Attempt) -> str:
    tempo = f" at {attempt.tempo:.0f} bpm" if attempt.tempo else ""
    part = " on part of it" if attempt.coverage < WHOLE else ""
    return f"{name}: {percent(attempt.accuracy)}%{tempo}{part}, <t:{attempt.created:.0f}:R>"
