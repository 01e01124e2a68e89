"""A database that release 3fa35a0 wrote, and the replies that it posted, from the bundled example.

Member 100 made `fixed` with /tab, set capo 2 and kept it, and 101 kept a copy. 102 posted `posted`
in a practice channel. 103 kept `elsewhere` through a user install. 104 opted out.
"""

import json
import shutil
from pathlib import Path

import pytest

from benchmarks.bot_discord import BOT, Message, control_id
from tabbot.bot.services import DAY
from tabbot.bot.ui.downloads import DOWNLOADS
from tabbot.inference.formats import storage
from tests.bot.world import said, tab_lines

FOLDER = Path(__file__).with_name("release_1")


@pytest.fixture
def replies(discord, tmp_path):
    """By title. Ask for it before `loopback`, so that the bot starts on the old file."""
    shutil.copy(FOLDER / "tabbot.sqlite3", tmp_path)
    for fields in json.loads((FOLDER / "messages.json").read_text()):
        discord.messages[fields["id"]] = Message(**fields)
    return {m.text.split("`")[1]: m for m in discord.messages.values() if m.author == BOT}


def frets(text):
    return [line for line in tab_lines(text) if line[1:3].strip().startswith("|")]


async def test_the_settings_are_kept(replies, loopback, discord):
    status = await said(discord.admin("status"))

    assert "**paper**" in status
    assert "Standard" in status
    assert "reply in place" in await said(discord.admin("list"))
    assert await loopback.services.preferences.opted_out(104)
    assert len(await loopback.services.results.owned_by(101)) == 1


async def test_every_control_on_an_old_reply_works(replies, loopback, discord):
    reply = replies["fixed"]
    old = Message(reply.id, BOT, reply.server, dict(reply.body))
    items = [item for row in old.body["components"] for item in row["components"]]
    offered = {
        item["custom_id"].split(":")[1]: [option["value"] for option in item.get("options", ())]
        for item in items
    }

    assert frets(old.text)
    shown = frets(await said(discord.use(100, old, "back")))
    assert shown and shown == frets(old.text)[: len(shown)]  # a repeat is now written once
    for action in ("next", "width", "sheet", "release"):
        assert tab_lines(await said(discord.use(100, old, action))), action
    assert set(offered["download"]) <= DOWNLOADS.keys()
    assert (await (await discord.use(100, old, "download", "midi")).answer()).files
    assert set(offered["fix"]) <= loopback.bot.get_cog("Controls")._handlers.keys()
    assert "3/4" in await said(discord.use(100, old, "fix", "set_metre", metre="3/4"))
    assert storage.loads((await loopback.stored(old)).transcription).capo == 2
    await said(discord.use(100, old, "fix", "undo"))
    assert storage.loads((await loopback.stored(old)).transcription).capo == 0

    await discord.use(100, old, "delete")
    await loopback.idle()
    assert reply not in discord.replies
    assert not await loopback.services.results.owned_by(101)


async def test_an_erase_finds_an_old_reply(replies, loopback, discord):
    await said(discord.mytabs(102, "erase", sure=True))

    assert discord.replies == [replies["fixed"], replies["elsewhere"]]


async def test_the_player_can_delete_a_reply_whose_row_the_release_dropped(
    replies, loopback, discord
):
    reply = replies["posted"]
    await loopback.services.replies.forget([reply.id])
    await loopback.services.results.delete((await loopback.stored(reply)).id)
    asked_by_another = control_id(reply, "delete").replace(":102:", ":101:")
    reply.body["components"][-1]["components"][-1]["custom_id"] = asked_by_another

    assert "moderator" in await said(discord.use(100, reply, "delete"))
    await discord.use(102, reply, "delete")
    await loopback.idle()

    assert reply not in discord.replies


async def test_a_user_installs_tab_no_longer_goes_with_the_server(replies, loopback):
    await loopback.services.database.run("UPDATE servers SET seen = seen - ?", 8 * DAY)

    await loopback.bot.get_cog("Retention").sweep()

    assert (await loopback.stored(replies["elsewhere"])).server_id is None
    assert (await loopback.stored(replies["fixed"])).server_id
