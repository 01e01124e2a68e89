"""Editing bars in a form, and posting the corrected tab."""

import re

import pytest

from tabbot.inference.editing import bars_as_text, edit_bars
from tests.bot.world import controls


async def open_draft(world, reply, member, bars="1"):
    return (await world.choose(reply, "fix", "bars", member, bars=bars)).response


async def submit(member, draft, change):
    form = await member.click(draft, label="Edit")
    text = form.modal["components"][0]["component"]["value"]
    return await member.submit_modal(form, {"text": change(text).strip()})


def now(world):
    """The first public reply as it now is."""
    return world.replies()[0]


def twelfth_fret(text):
    return re.sub(r"(?<=e\|-)\d", "12", text, count=1)


async def corrected_copy(world, reply, member):
    draft = await open_draft(world, reply, member)
    await submit(member, draft, twelfth_fret)
    return draft


@pytest.fixture
async def reply(world):
    await world.practise()
    await world.post()
    return world.replies()[0]


async def test_an_edit_changes_the_public_reply_after_a_restart(world, reply):
    before = await world.stored(reply)
    draft = await open_draft(world, reply, world.player, "1-2")
    assert draft.ephemeral and bars_as_text(before, 1, 2) in draft.content
    await world.restart()

    await submit(world.player, draft, twelfth_fret)

    assert await world.stored(reply) == edit_bars(before, twelfth_fret(bars_as_text(before, 1)))
    assert "e|-12" in now(world).content
    assert b"e|-12" in await now(world).attachments[1].read()


async def test_a_form_sent_back_unchanged_changes_nothing(world, reply):
    before, text = await world.stored(reply), now(world).content
    draft = await open_draft(world, reply, world.player)
    await submit(world.player, draft, str)
    assert (await world.stored(reply), now(world).content) == (before, text)
    assert "post" not in controls(draft)


async def test_a_refused_edit_keeps_what_was_typed(world, reply):
    draft = await open_draft(world, reply, world.player)

    result = await submit(world.player, draft, lambda text: twelfth_fret(text).replace("12", "99"))
    assert "no fret 99" in result.followups[0].content
    await submit(world.player, draft, lambda text: text.replace("99", "12"))

    assert "e|-12" in now(world).content


async def test_frets_typed_before_a_capo_was_set_are_refused(world, reply):
    draft = await open_draft(world, reply, world.player)
    await world.choose(reply, "fix", "retune", capo=["2"])
    before = await world.stored(reply)

    result = await submit(world.player, draft, twelfth_fret)

    assert "have changed" in result.followups[0].content
    assert await world.stored(reply) == before


async def test_a_teachers_copy_is_posted_once_and_follows_later_fixes(world, reply):
    text = now(world).content
    view = await corrected_copy(world, reply, world.other)

    posted = (await world.other.click(view, label="Post to the channel")).response
    again = (await world.other.click(view, label="Post to the channel")).response
    await world.choose(view, "fix", "set_metre", world.other, metre="3/4")

    assert not posted.ephemeral and f"Corrected by <@{world.other.id}>" in posted.content
    assert "e|-12" in posted.content and "3/4" in posted.content
    assert again.ephemeral and "already" in again.content
    assert now(world).content == text


@pytest.mark.parametrize("way", ["erase", "delete", "recording"])
async def test_the_player_can_remove_a_posted_copy(world, reply, way):
    view = await corrected_copy(world, reply, world.other)
    posted = (await world.other.click(view, label="Post to the channel")).response

    if way == "erase":
        await world.player.slash(world.channel, "mytabs erase", sure=True)
    elif way == "delete":
        await world.player.click(posted, label="Delete")
    else:
        await world.player.delete(world.channel.history()[0])

    assert [m.id for m in world.replies() if not m.flags.ephemeral] == [reply.id] * (
        way == "delete"
    )
    assert await world.count() == (way == "delete")


async def test_somebody_elses_playing_is_not_posted_elsewhere_or_after_an_opt_out(world, reply):
    view = await corrected_copy(world, reply, world.other)
    copy_id = controls(view)["delete"].split(":")[2]
    lounge = world.guild.create_text_channel("lounge")
    elsewhere = (await world.other.slash(lounge, "mytabs open", tab=copy_id)).response

    moved = (await world.other.click(elsewhere, label="Post to the channel")).response
    await world.player.slash(world.channel, "mytabs opt-out")
    opted_out = (await world.other.click(view, label="Post to the channel")).response

    assert moved.ephemeral and "somebody else's playing" in moved.content
    assert opted_out.ephemeral and "leave their recordings alone" in opted_out.content
    assert await world.count("replies") == 1
