"""Discord fails, and clicks overlap."""

import asyncio
import math

import pytest

from benchmarks.bot_discord import BOT_ROLE, FOREIGN, SERVERS
from benchmarks.bot_failures import run_failures
from benchmarks.bot_process import until
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.work.fair_queue import Ticket
from tests.bot.world import said, tab_lines, take

PLAYER, OTHER = 100, 101
EDIT = "PATCH /api/webhooks"


@pytest.mark.parametrize("failure", ["dropped", "dropped after"])
@pytest.mark.parametrize("control", [("fix", "halve_tempo"), ("keep",)])
async def test_a_change_that_cannot_be_shown_is_not_stored(loopback, discord, failure, control):
    reply = await loopback.tab(PLAYER)
    text, stored = reply.text, await loopback.stored(reply)
    discord.trap(EDIT, failure, times=3)

    click = await discord.use(PLAYER, reply, *control)
    await loopback.idle()
    await loopback.bot.get_cog("Retention").catch_up()

    assert "try that again" in click.answers[-1].text
    assert (reply.text, await loopback.stored(reply)) == (text, stored)


async def test_a_copy_that_cannot_be_shown_is_not_stored(loopback, discord):
    reply = await loopback.tab(PLAYER)
    discord.trap(EDIT, "dropped", times=3)

    assert "try that again" in await said(discord.use(OTHER, reply, "keep"))
    assert await loopback.count() == 1


@pytest.mark.parametrize("call", ["callback", EDIT, "/cdn/", "POST /api/channels"])
@pytest.mark.parametrize("failure", ["dropped", "dropped after"])
async def test_a_lost_call_still_gives_one_tab(loopback, discord, call, failure):
    await said(discord.admin("add"))
    trap = discord.trap(call, failure, times=2)

    await loopback.post(PLAYER)
    await loopback.tab(PLAYER)

    assert trap.sprung.is_set()
    assert [bool(tab_lines(reply.text)) for reply in discord.replies] == [True, True]
    assert await loopback.count("replies") == 2


async def test_a_reply_that_only_seemed_to_fail_is_taken_down(loopback, discord):
    await said(discord.admin("add"))
    discord.trap("POST /api/channels", "dropped after", times=3)

    await loopback.post(PLAYER)
    await loopback.idle()

    (reply,) = discord.replies
    assert "try that again" in reply.text
    assert await loopback.count() == 0


async def test_a_page_turned_during_a_fix_shows_the_fix(loopback, discord):
    reply = await loopback.tab(PLAYER, seconds=40)
    await discord.use(PLAYER, reply, "sheet")  # it opens on its chart
    await loopback.idle()
    held = discord.trap(EDIT)

    await discord.use(PLAYER, reply, "fix", "retune", capo="2")
    turn = await discord.use(PLAYER, reply, "next")
    await held.sprung.wait()
    await until(lambda: turn.acknowledged_after)
    held.release.set()
    await loopback.idle()

    assert "capo 2" in reply.text.lower()
    assert "Page 2" in reply.text


async def test_a_fix_in_a_private_view_reaches_the_public_reply(loopback, discord):
    reply = await loopback.tab(PLAYER)
    await said(discord.use(PLAYER, reply, "width"))
    opened = await discord.mytabs(PLAYER, "open", tab=(await loopback.stored(reply)).id)

    await discord.use(PLAYER, await opened.answer(), "fix", "retune", capo="2")
    await loopback.idle()

    assert "capo 2" in reply.text.lower()
    assert b"capo 2" in reply.files["riff.txt"].lower()
    assert ControlId.parse(reply.body["components"][-1]["components"][-1]["custom_id"]).layout.wide


async def test_a_dropped_progress_edit_does_not_end_the_job(loopback, discord, monkeypatch):
    monkeypatch.setattr("tabbot.bot.dispatcher.FIRST_PROGRESS_SECONDS", 0.01)
    dropped = discord.trap(EDIT, "dropped")

    async with loopback.services.pool.queue.turn(Ticket(None, 1, 0)):
        request = await discord.tab(PLAYER, *take())
        await dropped.sprung.wait()
        await asyncio.sleep(0.05)

    assert tab_lines((await request.answer()).text)


@pytest.mark.parametrize("control", [("keep",), ("fix", "halve_tempo")])
async def test_another_members_double_click_makes_one_copy(loopback, discord, control):
    reply = await loopback.tab(PLAYER)

    clicks = [await discord.use(OTHER, reply, *control) for _ in range(2)]
    await loopback.idle()

    assert clicks[0].answers[0].body["components"] == clicks[1].answers[0].body["components"]
    assert await loopback.count() == 2


@pytest.mark.parametrize("server", [SERVERS[0], FOREIGN])
async def test_a_menu_is_reset_whatever_came_of_the_choice(loopback, discord, server):
    reply = await loopback.tab(PLAYER, server=server)
    text, files = reply.text, reply.files
    choices = [
        (PLAYER, "fix", "retune"),  # a form, never submitted
        (PLAYER, "download", "midi"),
        (PLAYER, "download", "unknown"),
        (OTHER, "fix", "halve_tempo"),
    ]

    for member, *choice in choices:
        edits = reply.edits
        await discord.use(member, reply, *choice)
        await loopback.idle()
        assert (reply.edits, reply.text, reply.files) == (edits + 1, text, files), choice


async def test_a_mention_of_the_bots_role_is_answered(loopback, discord):
    await loopback.post(PLAYER, content="<@&9>", mention_roles=["9"])
    mention = loopback.post(PLAYER, content=f"<@&{BOT_ROLE}>", mention_roles=[str(BOT_ROLE)])

    assert tab_lines(await said(mention))
    await loopback.idle()
    assert len(discord.replies) == 1


async def test_a_hung_reply_holds_up_the_stop_only_for_the_grace(loopback, discord):
    hung = discord.trap(EDIT, times=math.inf)
    await discord.tab(PLAYER, *take())
    await hung.sprung.wait()

    await loopback.bot.dispatcher.close(0.01)

    assert not loopback.bot.dispatcher._requests  # so closing the client has nothing to wait for
    hung.release.set()


async def test_with_a_tenth_of_the_calls_failing_every_promise_holds(tmp_path):
    report = await run_failures(tmp_path, members=5, rounds=1, lengths=(3, 40), seed=0)

    assert report.faults == []
    assert report.calls.total() > report.calls["ok"]
    assert all(report.outcomes[kind] for kind in ("fix", "next", "erased", "opted out"))
    assert report.replies_checked
