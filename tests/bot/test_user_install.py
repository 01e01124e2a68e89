"""A member has added the app to their account, and uses it where the bot is no member."""

from benchmarks.bot_discord import FOREIGN
from tabbot.bot.services import DAY
from tests.bot.world import said, tab_lines

PLAYER, OTHER = 100, 101


async def test_commands_are_offered_everywhere_but_the_admins(loopback, discord):
    offered = {c["name"]: (c["contexts"], c["integration_types"]) for c in discord.commands}

    assert offered.pop("tabadmin") == ([0], [0])
    assert offered == dict.fromkeys(
        ("tab", "Get tab", "mytabs", "progress", "help"), ([0, 1, 2], None)
    ) | dict.fromkeys(("exercise", "Set as exercise"), ([0], [0]))
    assert "invited me" in await said(discord.admin("tuning", FOREIGN, tuning="drop d"))
    assert await loopback.count("servers") == 0


async def test_a_kept_tab_outlives_the_week_of_an_absent_server(loopback, discord):
    reply = await loopback.tab(PLAYER, server=FOREIGN)
    await said(discord.use(PLAYER, reply, "keep"))

    await loopback.services.database.run("UPDATE servers SET seen = seen - ?", 8 * DAY)
    await loopback.bot.get_cog("Retention").sweep()

    assert tab_lines(await said(discord.use(PLAYER, reply, "width")))


async def test_erasing_names_the_reply_that_only_its_button_can_delete(loopback, discord):
    reply = await loopback.tab(PLAYER, server=FOREIGN)

    answer = await said(discord.mytabs(PLAYER, "erase", sure=True))
    await discord.use(PLAYER, reply, "delete")
    await loopback.idle()

    assert f"/{FOREIGN}/{FOREIGN + 1}/{reply.id} (I'm not in that channel)" in answer
    assert not discord.replies
    assert await loopback.count("owed_deletions") == 0


async def test_only_a_members_own_recording_is_tabbed_in_public(loopback, discord):
    post = await loopback.post(PLAYER, FOREIGN)

    assert tab_lines(await said(discord.get_tab(OTHER, post)))
    assert not discord.replies
    assert tab_lines(await said(discord.get_tab(PLAYER, post)))
    assert len(discord.replies) == 1


async def test_no_more_follow_ups_are_sent_than_discord_allows(loopback, discord):
    request = await discord.get_tab(PLAYER, await loopback.post(PLAYER, FOREIGN, clips=7))
    await loopback.idle()

    assert len(request.answers) == 1 + 5
    assert "Send the rest" in request.answers[-1].text
