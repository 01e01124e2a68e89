"""Each promise of docs/privacy.md, when things go wrong."""

import math
import time

import pytest

from benchmarks.bot_discord import FOREIGN, SERVERS
from tabbot.bot.services import DAY
from tests.bot.world import said, tab_lines, take

PLAYER, OTHER, THIRD = 100, 101, 102
ELSEWHERE = SERVERS[1]  # has no practice channel


@pytest.fixture(autouse=True)
async def practice_channel(loopback, discord):
    await said(discord.admin("add"))


async def erase(discord, member=PLAYER):
    return await said(discord.mytabs(member, "erase", sure=True))


async def assert_nothing_is_left(loopback):
    await loopback.idle()
    assert not [reply for reply in loopback.discord.replies if "riff" in reply.text]
    assert [await loopback.count(t) for t in ("results", "replies", "owed_deletions")] == [0, 0, 0]


@pytest.mark.parametrize("way", ["button", "erase", "recording"])
async def test_the_player_can_still_delete_an_expired_reply(loopback, discord, monkeypatch, way):
    post = await loopback.post(PLAYER, ELSEWHERE)
    reply = await (await discord.get_tab(OTHER, post)).answer()
    await loopback.idle()
    later = time.time() + 31 * DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        await loopback.services.results.expire()
    assert "expired" in await said(discord.use(OTHER, reply, "width"))
    assert "moderator" in await said(discord.use(THIRD, reply, "delete"))

    await {
        "button": lambda: discord.use(PLAYER, reply, "delete"),
        "erase": lambda: erase(discord),
        "recording": lambda: discord.delete(post),
    }[way]()

    await assert_nothing_is_left(loopback)


async def test_one_failure_does_not_stop_an_erase(loopback, discord):
    await loopback.tab(PLAYER)
    discord.trap("DELETE", "503")

    assert "still up" not in await erase(discord)
    await assert_nothing_is_left(loopback)


async def test_a_deletion_is_owed_across_a_restart_and_the_member_is_told(loopback, discord):
    reply = await loopback.tab(PLAYER)
    outage = discord.trap("DELETE", "503", times=math.inf)

    for _ in range(2):
        assert f"/{reply.id} (I'll keep trying)" in await erase(discord)
    await loopback.stop()
    outage.times = 0
    await loopback.start()

    await assert_nothing_is_left(loopback)


async def test_delete_says_so_when_discord_keeps_the_message(loopback, discord):
    reply = await loopback.tab(PLAYER)
    outage = discord.trap("DELETE", "dropped", times=math.inf)

    assert "I'll keep trying" in await said(discord.use(PLAYER, reply, "delete"))
    outage.times = 0
    await discord.use(OTHER, reply, "width")  # any click settles it

    await assert_nothing_is_left(loopback)


@pytest.mark.parametrize("command", ["erase", "opt-out"])
@pytest.mark.parametrize(
    ("way", "held_at"),
    [
        ("post", None),
        ("post", "/cdn/"),
        ("post", "POST /api/channels"),
        ("menu", "/cdn/"),
        ("menu", "PATCH"),
        ("forward", "GET /api/channels"),
        ("forward", "/cdn/"),
    ],
)
async def test_a_job_in_progress_is_withdrawn(loopback, discord, command, way, held_at):
    held = discord.trap(held_at or "/cdn/")
    post = await loopback.post(PLAYER, SERVERS[0] if way == "post" else ELSEWHERE)
    if way != "post":
        await (discord.get_tab if way == "menu" else discord.forward)(OTHER, post)
    if held_at:
        await held.sprung.wait()

    request = await discord.mytabs(
        PLAYER, command, **({"sure": True} if command == "erase" else {})
    )
    await said(discord.admin("list"))  # by now the command has reached the store
    held.release.set()
    await request.answer()

    await assert_nothing_is_left(loopback)


async def test_opting_out_spares_what_the_member_asked_for(loopback, discord):
    held = discord.trap("/cdn/")
    request = await discord.tab(PLAYER, *take())
    await held.sprung.wait()

    await said(discord.mytabs(PLAYER, "opt-out"))
    held.release.set()

    assert tab_lines((await request.answer()).text)


async def test_a_forward_does_not_get_round_an_opt_out(loopback, discord):
    await said(discord.mytabs(PLAYER, "opt-out"))
    forward = await discord.forward(OTHER, await loopback.post(PLAYER))
    await discord.forward(THIRD, forward)

    refusal = await (await discord.get_tab(OTHER, forward)).answer()

    await assert_nothing_is_left(loopback)
    assert "leave their recordings alone" in refusal.text
    assert not discord.replies
    assert not discord.downloads
    assert tab_lines(await said(discord.get_tab(PLAYER, forward)))


@pytest.mark.parametrize("way", ["erase", "deletion", "forwarder's erase"])
async def test_a_forwards_tab_goes_with_its_source(loopback, discord, way):
    post = await loopback.post(PLAYER, ELSEWHERE)
    reply = await (await discord.forward(OTHER, post)).answer()
    await said(discord.use(THIRD, reply, "keep"))

    if way == "deletion":
        await discord.delete(post)
    else:
        await erase(discord, PLAYER if way == "erase" else OTHER)

    await assert_nothing_is_left(loopback)


async def test_a_source_that_is_gone_or_cannot_be_checked_is_not_tabbed(loopback, discord):
    post = await loopback.post(PLAYER, ELSEWHERE)
    discord.trap("GET /api/channels", "503", times=3)
    forward = await discord.forward(OTHER, post)
    assert "try that again" in (await forward.answer()).text

    await discord.delete(post)

    assert "was deleted" in await said(discord.get_tab(OTHER, forward))
    assert not discord.downloads


async def test_a_source_out_of_the_bots_sight_counts_as_the_forwarders(loopback, discord):
    forward = await discord.forward(OTHER, await loopback.post(PLAYER, FOREIGN))

    assert (await loopback.stored(await forward.answer())).players == {OTHER}
