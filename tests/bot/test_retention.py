import time

from tabbot.bot.services import DAY
from tests.bot.world import playing, tab_lines, take


async def sweep_after(world, days, monkeypatch):
    later = time.time() + days * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    await world.env.advance_time(3601)


def on_disk(world):
    return b"".join(path.read_bytes() for path in world.services.settings.state_dir.iterdir())


async def test_a_tab_expires_unless_it_is_kept(world, monkeypatch):
    lapsed, kept = await world.tab(), await world.tab(audio=take("keeper.wav"))
    await world.player.click(kept, label="Keep")
    assert "Expires <t:" in lapsed.content
    assert kept.content.endswith("Kept")

    await sweep_after(world, 31, monkeypatch)

    assert await world.count("results WHERE length(transcription) > 0") == 1
    assert b"riff" not in on_disk(world)
    assert "expired" in (await world.player.click(lapsed, label="Wide")).response.content
    await world.player.click(lapsed, label="Delete")
    assert [reply.id for reply in world.replies()] == [kept.id]


async def test_only_its_owner_finds_a_tab_again(world):
    reply = await world.tab(private=True)

    (choice,) = await world.player.autocomplete(world.channel, "mytabs open", "tab", "RIF")
    again = await world.player.slash(world.channel, "mytabs open", tab=choice["value"])
    by_other = await world.other.slash(world.channel, "mytabs open", tab=choice["value"])

    assert again.ephemeral
    assert tab_lines(again.response.content) == tab_lines(reply.content)
    assert "```" not in by_other.response.content
    assert not await world.other.autocomplete(world.channel, "mytabs open", "tab", "")


async def test_keeping_is_bounded(world):
    await world.restart(kept_per_member=1)
    first, second = await world.tab(), await world.tab()
    await world.player.click(first, label="Keep")

    assert "can keep 1" in (await world.player.click(second, label="Keep")).followups[0].content
    await world.player.click(first, label="Stop keeping")
    await world.player.click(second, label="Keep")
    assert second.content.endswith("Kept")


async def test_deleting_a_clip_deletes_its_tab_and_every_copy(world):
    await world.practise()
    post = await world.post()
    await world.other.click(world.replies()[0], label="Keep")
    await world.restart()

    await world.player.delete(post)

    assert not world.replies()
    assert await world.count() == 0


async def test_taking_one_clip_off_a_post_deletes_only_its_tab(world):
    await world.practise()
    post = await world.post(take("stays.wav"), take("goes.wav"))
    backend = world.env.backend

    remaining = backend.get_message(world.channel.id, post.id).attachments[:1]
    backend.edit_message(world.channel.id, post.id, {"attachments": remaining})
    await world.env.settle()
    await world.restart(message_content=False)
    await world.player.edit(post, "an edit that hides the attachments from the bot")

    (reply,) = world.replies()
    assert "stays" in reply.content
    assert await world.count() == 1


async def test_deleting_a_reply_deletes_its_tab_unless_it_is_kept(world):
    plain, kept = await world.tab(), await world.tab()
    await world.player.click(kept, label="Keep")
    moderator = world.member("moderator", manage_messages=True)

    await moderator.delete(plain)
    await moderator.delete(kept)

    assert [tab.expires for tab in await world.services.results.owned_by(world.player.id)] == [None]


async def test_erasing_leaves_no_trace_and_spares_other_members(world):
    await world.tab(audio=take("secret song.wav"))
    post = await world.post(take("secret demo.wav"))
    await world.other.context_menu(world.channel, "Get tab", post)
    theirs = (await world.other.slash(world.channel, "tab", audio=take())).response
    assert b"secret" in on_disk(world)
    assert playing()[20_000:20_064] not in on_disk(world)

    await world.player.slash(world.channel, "mytabs erase", sure=False)
    assert await world.count() == 3
    await world.player.slash(world.channel, "mytabs erase", sure=True)

    assert b"secret" not in on_disk(world)
    assert [reply.id for reply in world.replies()] == [theirs.id]


async def test_a_deleted_channel_takes_its_setting_and_tabs(world):
    await world.practise()
    await world.post()

    world.env.backend.delete_channel(world.channel.id)
    await world.env.settle()

    assert (await world.count("practice_channels"), await world.count()) == (0, 0)


async def test_a_servers_data_goes_when_the_bot_leaves(world):
    await world.practise()
    await world.post()
    await world.send_dm(take())

    world.env.backend.emit("GUILD_DELETE", {"id": str(world.guild.id)})
    await world.env.settle()

    counts = [await world.count(table) for table in ("servers", "practice_channels", "results")]
    assert counts == [0, 0, 1]


async def test_a_server_left_while_offline_goes_after_a_week(world):
    preferences = world.services.preferences
    for server_id, days in ((world.guild.id, 30), (1, 6), (2, 8)):
        await preferences.set_model(server_id, "paper")
        statement = "UPDATE servers SET seen = seen - ? WHERE id = ?"
        await world.services.database.run(statement, days * DAY, server_id)

    await world.env.advance_time(3601)

    models = [(await preferences.server(id)).model for id in (world.guild.id, 1, 2)]
    assert models == ["paper", "paper", None]
