"""Editing bars: which ones, a private draft of them, and the form that the draft opens.

A form must open within three seconds and cannot wait for a worker, so the draft's message holds
the text. It also keeps what was typed when an edit is refused.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import discord

from tabbot.bot.editing import Editor
from tabbot.bot.retries import CALL_FAILURES, retried
from tabbot.bot.ui.clicks import Click
from tabbot.bot.ui.forms import Question
from tabbot.bot.ui.reply import Answer
from tabbot.bot.work.drafts import Draft, draft_of, with_draft

_WHICH = Question("bars", "Bars, up to about four", "5 or 5-8", advice="In free time, a time: 0:12")
_MARKS = "Type over the dashes. Marks: 5h7 7p5 5/7 7b9 7b9r7 7~ <12> x. Two chords: C G"
_FENCE = "```"


async def open_bars(editor: Editor, click: Click) -> None:
    if (answers := await click.ask("bars", "Edit notes and chords", [_WHICH])) is None:
        return
    responder = click.aside()
    await editor.export(
        click.result,
        responder,
        lambda current: partial(draft_of, current.transcription, answers.get("bars", "")),
        lambda draft: responder.deliver(_message(draft, click)),
    )


async def edit_draft(editor: Editor, click: Click) -> None:
    interaction, argument = click.interaction, click.control.argument
    assert interaction.message
    shown = interaction.message.content.partition(_FENCE)[2].removesuffix(_FENCE).strip("\n")
    title = _bars(Draft.of(shown, argument))
    question = Question("text", "Tab", text=shown, advice=_MARKS)
    if (answers := await click.ask("edit", f"Edit {title.lower()}", [question])) is None:
        return
    draft = Draft.of(answers.get("text", ""), argument)
    failure = await editor.change(
        click.result,
        click.responder(),
        click.control.layout,
        correction=partial(with_draft, draft=draft),
        at_bar=draft.bars[0],
    )
    if failure:
        again = _message(draft, click).arguments("files", 0)
        updates = "update" in interaction.extras
        with suppress(*CALL_FAILURES):
            if updates:
                await retried(partial(interaction.edit_original_response, **again))
            else:
                await retried(partial(interaction.followup.send, ephemeral=True, **again))


def _message(draft: Draft, click: Click) -> Answer:
    control = replace(click.control, action="edit", argument=draft.argument)
    view = discord.ui.View(timeout=None)
    view.add_item(
        discord.ui.Button(label="Edit", custom_id=str(control), style=discord.ButtonStyle.primary)
    )
    view.stop()
    heading = f"{_bars(draft)} of `{click.result.title}`. A dot marks each beat."
    return Answer(f"{heading}\n{_FENCE}\n{draft.text.replace('`', '')}\n{_FENCE}", view=view)


def _bars(draft: Draft) -> str:
    first, last = draft.bars[0], draft.bars[-1]
    return f"Bar {first}" if first == last else f"Bars {first} to {last}"
