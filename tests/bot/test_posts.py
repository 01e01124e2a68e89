import discord
import pytest

from tabbot.bot.cogs.posts import OFFER
from tabbot.bot.work.fair_queue import Ticket
from tests.bot.world import hiss, playing, tab_lines, take


async def test_only_a_practice_channel_is_answered(world):
    await world.post()
    assert not world.replies()

    await world.practise()
    post = await world.post()
    (reply,) = world.replies()
    assert reply.reference.message_id == post.id
    assert tab_lines(reply.content)
    assert len(reply.attachments) == 2

    await world.administer("remove", channel=world.channel)
    await world.post()
    assert len(world.replies()) == 1


async def test_each_attachment_is_answered_whatever_its_name(world):
    await world.practise()

    await world.post(take("one.wav"), take("two.txt"), take("three"))

    titles = {reply.content.splitlines()[0] for reply in world.replies()}
    assert titles == {"**`one`**", "**`two`**", "**`three`**"}


async def test_chat_other_files_bots_and_clips_with_no_guitar_get_no_reply(world):
    await world.practise()
    robot = world.guild.add_member(world.env.create_user("robot", bot=True))

    await world.player.send(world.channel, "nice one")
    await world.post(("notes.pdf", b"%PDF-1.4"), ("hiss.wav", hiss()), ("cut.mp3", b"ID3"))
    await robot.send(world.channel, attachments=[take()])

    assert not world.replies()


async def test_a_forwarded_clip_is_answered(world):
    await world.practise()
    original = await world.post(channel=world.guild.create_text_channel("elsewhere"))

    forward = await world.other.forward(original, world.channel)

    (reply,) = world.replies()
    assert reply.reference.message_id == forward.id


@pytest.mark.parametrize("forum", [False, True])
async def test_threads_and_forum_posts_follow_their_channel(world, forum):
    parent = world.guild.create_forum_channel("takes") if forum else world.channel
    await world.practise("thread", parent)
    opening = {"content": "first try"} if forum else {"type": discord.ChannelType.public_thread}
    await world.env.bot.get_channel(parent.id).create_thread(name="week one", **opening)
    (thread,) = parent.threads

    await world.post(channel=thread)

    assert tab_lines(world.replies(thread)[-1].content)


async def test_thread_mode_puts_a_posts_answers_in_one_thread(world):
    await world.practise("thread")

    await world.post(take("one.wav"), take("two.wav"))

    (thread,) = world.channel.threads
    assert len([reply for reply in world.replies(thread) if reply.attachments]) == 2
    assert not [reply for reply in world.replies() if reply.attachments]


async def test_reaction_mode_answers_once_on_the_first_click_even_after_a_restart(world):
    await world.practise("reaction")
    post = await world.post()
    assert [mark.emoji for mark in world.channel.last_message.reactions] == [OFFER]
    await world.other.react(post, "👍")
    assert not world.replies()

    await world.restart()
    await world.other.react(post, OFFER)
    await world.player.react(post, OFFER)

    (reply,) = world.replies()
    assert tab_lines(reply.content)


async def test_a_member_who_opted_out_is_tabbed_only_on_their_own_request(world):
    await world.practise()
    await world.player.slash(world.channel, "mytabs opt-out")

    post = await world.post()
    by_other = await world.other.context_menu(world.channel, "Get tab", post)
    await world.other.send(world.channel, world.env.bot.user.mention, reply_to=post)
    assert "leave their recordings alone" in by_other.response.content
    assert await world.count() == 0

    await world.player.context_menu(world.channel, "Get tab", post)
    await world.player.slash(world.channel, "mytabs opt-in")
    await world.post()
    assert await world.count() == 2


async def test_direct_messages_and_mentions_need_no_intent(world):
    await world.restart(message_content=False)
    inbox = world.player.user.dm_channel

    await world.send_dm(take())
    await world.send_dm(("hiss.wav", hiss()))
    await world.player.send_dm("http://127.0.0.1/riff.mp3")
    await world.post(content=world.env.bot.user.mention)

    tab, no_guitar, hint = world.replies(inbox)
    assert tab_lines(tab.content) == tab_lines(world.replies()[0].content)
    assert "guitar" in no_guitar.content
    assert "don't open links" in hint.content


async def test_a_mention_is_answered_once_and_thanks_not_at_all(world):
    await world.practise()
    await world.post(content=world.env.bot.user.mention)
    (reply,) = world.replies()

    await world.player.send(world.channel, "thanks!", reply_to=reply)

    assert len(world.replies()) == 1


async def test_a_mention_in_reply_to_a_clip_tabs_that_clip(world):
    post = await world.post()

    await world.other.send(world.channel, world.env.bot.user.mention, reply_to=post)

    assert world.replies()[0].reference.message_id == post.id


async def test_an_overlong_recording_is_explained_but_an_oversized_archive_is_not(world):
    await world.restart(max_minutes=0.05, max_file_mb=0.3)
    await world.practise()

    await world.post(take("long.wav"), take("big.wav", 10), ("stems.zip", playing(10)))

    big, long = sorted(reply.content for reply in world.replies())
    assert "0.3 MB" in big
    assert long.startswith("`long`")


async def test_the_bot_does_what_its_permissions_allow(world):
    limited = world.channel_without(
        attach_files=True, read_message_history=True, create_public_threads=True
    )
    mute = world.channel_without(send_messages=True)
    for channel in (limited, mute):
        await world.practise("thread", channel)
        await world.post(channel=channel)

    (reply,) = world.replies(limited)
    assert tab_lines(reply.content)
    assert "Attach Files" in reply.content
    assert not reply.attachments
    assert not reply.reference
    assert await world.count() == 1


async def test_the_offer_stays_open_when_the_bot_was_too_busy(world):
    await world.restart(queue_jobs=1)
    await world.practise("reaction")
    post = await world.post()

    with world.services.pool.queue.admit(Ticket(None, 1, 0)):
        await world.other.react(post, OFFER)
    await world.player.react(post, OFFER)

    refusal, reply = world.replies()
    assert "queue is full" in refusal.content
    assert tab_lines(reply.content)
