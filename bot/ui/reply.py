"""A result as a message with its controls."""

import io
from dataclasses import dataclass, replace
from typing import Any

import discord

from tabbot.bot.store.results import Result
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.downloads import DOWNLOADS, Sound
from tabbot.bot.ui.fixes import FIXES
from tabbot.bot.work.jobs import Tab, Upload
from tabbot.bot.work.pages import SONG, Layout, Page


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    uploads: tuple[Upload, ...] | None = None  # None: leave an edited message's files alone
    view: discord.ui.View | None = None

    def arguments(self, files_key: str, upload_limit: int) -> dict[str, Any]:
        """For discord.py's send (`files`) or edit (`attachments`) calls."""
        arguments: dict[str, Any] = {"content": self.text}
        if self.view:
            arguments["view"] = self.view
        if self.uploads is not None:
            arguments[files_key] = [
                discord.File(io.BytesIO(upload.content), upload.name)
                for upload in self.uploads
                if len(upload.content) <= upload_limit
            ]
        return arguments


def tab_answer(result: Result, tab: Tab, *, postable: bool = False) -> Answer:
    """`postable` is for a private view of the member's own tab."""
    page = tab.page
    footer = [f"Page {page.layout.page + 1} of {page.count}"] if page.count > 1 else []
    if result.id != result.root_id and result.original and not result.exercise_channel_id:
        footer.append(f"Corrected by <@{result.owner_id}>")
    footer.append("Kept" if result.expires is None else f"Expires <t:{result.expires:.0f}:R>")
    text = f"{_exercise_line(result)}{page.text}\n-# {' · '.join(footer)}"
    return Answer(text, tab.uploads, _controls(result, page, postable))


def _exercise_line(result: Result) -> str:
    if not result.exercise_channel_id:
        return ""
    target = f", at {result.target_tempo:.0f} bpm" if result.target_tempo else ""
    return f"🎯 **Exercise{target}.** Post your take here for feedback.\n"


def _controls(result: Result, page: Page, postable: bool) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    layout = page.layout

    def control_id(action: str, argument: str = "", **changes: Any) -> str:
        shown = replace(layout, **changes)
        return str(ControlId(action, result.id, result.owner_id, shown, argument))

    def button(label: str, custom_id: str, row: int, disabled: bool = False) -> None:
        view.add_item(
            discord.ui.Button(label=label, custom_id=custom_id, row=row, disabled=disabled)
        )

    def menu(prompt: str, custom_id: str, options: list[discord.SelectOption], row: int) -> None:
        view.add_item(
            discord.ui.Select(placeholder=prompt, custom_id=custom_id, options=options, row=row)
        )

    if page.count > 1:
        button("Back", control_id("back", page=max(layout.page - 1, 0)), 0, layout.page == 0)
        button("Next", control_id("next", page=layout.page + 1), 0, layout.page + 1 == page.count)
    button("Phone" if layout.wide else "Wide", control_id("width", page=0, wide=not layout.wide), 0)
    if page.has_chords and page.has_notes:
        sheet = control_id("sheet", page=0, chord_sheet=not layout.chord_sheet)
        button("Tab" if layout.chord_sheet else "Chords", sheet, 0)
    if page.next_part:
        index, instrument = page.next_part
        button(f"{instrument.title()} part", control_id("part", str(index)), 3)
    downloads = [
        discord.SelectOption(
            label=download.label.format(instrument=page.heard.title()),
            description=download.description,
            value=name,
        )
        for name, download in DOWNLOADS.items()
        if download.sound is not Sound.RECORDING or page.heard not in ("", SONG)
    ]
    menu("Listen or download…", control_id("download", page.heard), downloads, 1)
    fixes = {"bars": "Edit notes and chords…"} if page.has_notes else {}
    fixes |= {name: fix.label for name, fix in FIXES.items()} | _switches(layout, page.has_chords)
    if result.original:
        fixes["undo"] = "Undo every fix"
    options = [discord.SelectOption(label=label, value=name) for name, label in fixes.items()]
    menu("Fix or change…", control_id("fix", page.instrument), options, 2)
    is_exercise = result.exercise_channel_id is not None
    if postable and result.original and not is_exercise:
        button("Post to the channel", control_id("post"), 3)
    if result.expires is None and not is_exercise:  # there, Keep gives a student their own copy
        button("Stop keeping", control_id("release"), 3)
    else:
        button("Keep", control_id("keep"), 3)
    button("Delete", control_id("delete"), 3)
    view.stop()  # clicks are routed by their ids, so discord.py need not remember the view
    return view


def _switches(layout: Layout, has_chords: bool) -> dict[str, str]:
    switches = {"hand": f"Draw it {'right' if layout.left_handed else 'left'}-handed"}
    if has_chords:
        switches["shapes"] = "Show the shapes played" if layout.easy_shapes else "Show easy shapes"
    return switches
