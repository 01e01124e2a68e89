import discord
import pytest

from tabbot.bot.work.fair_queue import Ticket
from tests.bot.world import tab_lines, take


async def test_an_oversized_file_is_refused_before_it_is_downloaded(world, monkeypatch):
    await world.restart(max_file_mb=0.1)
    monkeypatch.delattr(discord.Attachment, "read")

    reply = await world.tab()

    assert reply.ephemeral
    assert "0.1 MB" in reply.content


async def test_length_is_limited_but_a_part_may_be_chosen(world):
    await world.restart(max_minutes=0.1)

    assert "```" not in (await world.tab(seconds=10)).content
    assert tab_lines((await world.tab(seconds=10, end="5")).content)


async def test_the_rate_is_limited_for_each_member(world):
    await world.restart(clips_per_minute=1, clicks_per_minute=1)
    reply = await world.tab()
    await world.player.click(reply, label="Wide")

    assert "try again in" in (await world.tab()).content
    assert "try again in" in (await world.player.click(reply, label="Phone")).response.content
    assert tab_lines((await world.other.slash(world.channel, "tab", audio=take())).response.content)


async def test_a_full_queue_politely_refuses_clips_exports_and_fixes(world):
    await world.restart(queue_jobs=1)
    reply = await world.tab()

    with world.services.pool.queue.admit(Ticket(None, 1, 0)):
        refusals = [
            await world.tab(),
            (await world.choose(reply, "download", "midi")).response,
            (await world.choose(reply, "fix", "halve_tempo")).response,
        ]

    assert all(said.ephemeral and "queue is full" in said.content for said in refusals)


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("POST", "/interactions/*/callback", 404, 10062),  # too late to acknowledge
        ("PATCH", "/webhooks/*/@original", 404, 10008),  # the placeholder was deleted
        ("PATCH", "/webhooks/*/@original", 403, 50013),
    ],
)
async def test_an_answer_with_nowhere_to_go_is_dropped_whole(world, method, path, status, code):
    world.env.inject_error(method, path, status=status, code=code)

    await world.tab()

    assert (await world.count(), world.services.pool.queue.jobs) == (0, 0)
    assert tab_lines((await world.tab()).content)


async def test_an_interaction_that_expired_in_the_queue_is_still_answered(world, monkeypatch):
    monkeypatch.setattr(discord.Interaction, "is_expired", lambda _: True)

    await world.tab()
    await world.tab(private=True)

    assert len([reply for reply in world.replies() if reply.attachments]) == 1
    assert tab_lines(world.replies(world.player.user.dm_channel)[0].content)


async def test_a_failed_download_is_explained(world, monkeypatch):
    monkeypatch.setattr(world.env.backend.cdn, "get", lambda _: None)

    assert "couldn't download" in (await world.tab()).content
