"""Scores follow the rules that tabs do, and the class table shows only what it may."""

import time

import discord
import pytest

from benchmarks.bot_discord import ADMIN
from tabbot.bot.services import DAY
from tests.bot.pupil import SLIPPED, played, study_file
from tests.bot.world import said


async def test_a_private_take_is_in_no_part_of_the_table_unless_it_is_shared(lesson):
    await lesson.hand_in(lesson.player, played())
    before = await lesson.teach("class")

    for member in (lesson.player, lesson.other):
        assert "Teachers" not in await lesson.teach("take", member, audio=played(SLIPPED))
    assert await lesson.teach("class") == before

    assert "Teachers see" in await lesson.teach("take", lesson.other, audio=played(), share=True)
    assert (await lesson.table())["other"][:4] == ["100%", "100%", "120", "1"]
    assert len(lesson.replies()) == 2


async def test_opting_out_hides_earlier_scores_and_those_made_meanwhile_for_good(lesson):
    await lesson.hand_in(lesson.player, played(SLIPPED))
    await lesson.player.slash(lesson.channel, "mytabs opt-out")
    assert "Nobody has a score" in await lesson.teach("class")

    await lesson.post(played())
    assert len(lesson.replies()) == 2
    await lesson.player.send(lesson.channel, attachments=[played()], reply_to=lesson.replies()[0])
    assert "Score 100%" in lesson.replies()[-1].content
    await lesson.player.slash(lesson.channel, "mytabs opt-in")

    assert (await lesson.table())["player"][:4] == ["94%", "94%", "120", "1"]


async def test_a_teacher_cannot_make_an_exercise_of_a_member_who_opted_out(lesson):
    channel = lesson.guild.create_text_channel("chat")
    post = await lesson.post(played(), channel=channel)
    tab = (await lesson.player.context_menu(channel, "Get tab", post)).response
    await lesson.player.slash(channel, "mytabs opt-out")

    for message in (post, tab):
        await lesson.teacher.context_menu(channel, "Set as exercise", message)

    assert "no exercise" in await lesson.teach("show", channel=channel)


async def test_a_members_playing_is_set_only_in_the_channel_that_it_came_from(lesson):
    channel = lesson.guild.create_text_channel("one-to-one")
    await lesson.teacher.context_menu(
        channel, "Get tab", await lesson.post(played(), channel=channel)
    )
    (choice,) = await lesson.teacher.autocomplete(channel, "exercise set", "tab", "take")

    assert "somebody else's playing" in await lesson.teach("set", tab=choice["value"])
    assert "Exercise" in await lesson.teach("set", channel=channel, tab=choice["value"])


async def test_private_threads_and_members_who_left_are_not_in_the_table(lesson):
    thread = await lesson.thread(discord.ChannelType.private_thread)
    assert "Teachers" not in (await lesson.hand_in(lesson.teacher, played(), thread)).content
    await lesson.hand_in(lesson.player, played())
    await lesson.hand_in(lesson.other, played(SLIPPED))

    lesson.guild.remove_member(lesson.other)

    assert list(await lesson.table()) == ["player"]
    assert "Nobody slipped" in await lesson.teach("class")


@pytest.mark.parametrize("way", ["button", "take", "feedback", "erase"])
async def test_a_score_goes_with_its_take(lesson, way):
    post = await lesson.post(played(SLIPPED))
    feedback = lesson.replies()[-1]
    await lesson.player.click(feedback, label="What I heard")

    if way == "button":
        await lesson.player.click(feedback, label="Delete")
    elif way == "erase":
        await lesson.player.slash(lesson.channel, "mytabs erase", sure=True)
    else:
        await lesson.teacher.delete(post if way == "take" else feedback)

    assert (len(lesson.replies()), await lesson.count("scores")) == (1, 0)
    assert await lesson.count() == (2 if way == "feedback" else 1)


@pytest.mark.parametrize("way", ["erase", "channel", "server"])
async def test_feedback_and_scores_go_with_the_exercise(lesson, way):
    await lesson.hand_in(lesson.player, played())
    await lesson.teach("take", lesson.other, audio=played())

    if way == "erase":
        await lesson.teacher.slash(lesson.channel, "mytabs erase", sure=True)
        assert not lesson.replies()
    elif way == "channel":
        lesson.env.backend.delete_channel(lesson.channel.id)
    else:
        lesson.env.backend.emit("GUILD_DELETE", {"id": str(lesson.guild.id)})
    await lesson.env.settle()

    assert [await lesson.count(table) for table in ("results", "scores")] == [0, 0]


async def test_scores_expire_while_the_exercise_stays(lesson, monkeypatch):
    await lesson.hand_in(lesson.player, played())
    later = time.time() + 31 * DAY
    monkeypatch.setattr(time, "time", lambda: later)

    assert "Nobody has a score" in await lesson.teach("class")
    assert not await lesson.services.scores.pieces(lesson.player.id)
    await lesson.services.results.expire()
    assert await lesson.count("scores") == 0


async def test_a_score_outlives_the_expiry_of_its_tab_but_does_not_name_it(world):
    teacher = world.member("teacher", manage_messages=True)
    await teacher.slash(world.channel, "exercise set", file=study_file())
    await world.post(played())
    await world.services.database.run("DELETE FROM replies")
    await world.services.database.run("UPDATE results SET expires = 1 WHERE reference_id IS NULL")

    await world.services.results.expire()

    chart = await world.player.slash(world.channel, "progress")
    assert chart.response.content.startswith("**`An expired tab`**: 1 take")


async def test_a_forward_of_somebody_elses_take_scores_for_nobody(loopback):
    discord = loopback.discord
    post = await discord.post(100, attachments=[discord.attachment(*played())])
    await loopback.idle()
    await said(discord.command(ADMIN, "exercise set", file=discord.attachment(*study_file())))

    assert "Score 100%" in await said(discord.forward(101, post))
    assert await loopback.count("scores") == 0


async def test_no_feedback_is_posted_for_an_exercise_that_was_erased_meanwhile(loopback):
    discord = loopback.discord
    await said(discord.command(ADMIN, "exercise set", file=discord.attachment(*study_file())))
    download = discord.trap("GET /cdn")
    await discord.post(100, attachments=[discord.attachment(*played())])
    await download.sprung.wait()

    await said(discord.mytabs(ADMIN, "erase", sure=True))
    download.release.set()
    await loopback.idle()

    assert (discord.replies, await loopback.count()) == ([], 0)
