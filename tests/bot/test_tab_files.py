"""Tab files and pasted tabs in the place of a recording."""

from tests.bot.pupil import STUDY, study_file
from tests.bot.world import tab_lines

PASTED = f"How do I play this?\n```\n{STUDY}```"
BAR_TWO = "-0---1---3---1-"
LYRICS = ("song.txt", b"G        D\nLa la la la\nEm       C\nLa la la la\n")


async def test_a_tab_file_works_in_every_way_of_asking(world):
    await world.tab(audio=study_file())
    await world.player.context_menu(world.channel, "Get tab", await world.post(study_file()))
    await world.post(("study.txt", STUDY.encode()), content=world.env.bot.user.mention)

    assert [BAR_TWO in reply.content for reply in world.replies()] == [True] * 3


async def test_a_pasted_tab_works_wherever_discord_shows_the_text(world):
    mention, inbox = world.env.bot.user.mention, world.player.user.dm_channel
    post = await world.player.send(world.channel, PASTED)

    await world.other.context_menu(world.channel, "Get tab", post)
    await world.other.send(world.channel, mention, reply_to=post)
    await world.player.send(world.channel, f"{mention} {PASTED}")
    await world.player.send_dm(PASTED)
    await world.player.edit(post, f"{PASTED} Thanks!")

    replies = world.replies() + world.replies(inbox)
    assert [BAR_TWO in reply.content for reply in replies] == [True] * 4
    await world.player.delete(post)
    assert len(world.replies()) == 1


async def test_a_line_of_chords_is_a_tab_and_chat_is_not(world):
    for text in ("G D Em C", "hello -- how are you?", "Am I A good player?"):
        await world.player.send(world.channel, f"{world.env.bot.user.mention} {text}")

    chords, hello, question = (reply.content for reply in world.replies())
    assert "Em" in "".join(tab_lines(chords))
    assert "/help" in hello
    assert "found no tab" in question


async def test_a_practice_channel_answers_only_files_with_a_fretted_part(world):
    await world.practise()

    await world.player.send(world.channel, PASTED)
    await world.post(LYRICS, ("notes.txt", b"Bring a capo."), ("a.xml", b"<?xml version='1.0'?><a"))
    assert not world.replies()

    await world.post(study_file(), ("old.gpx", b"BCFZ" + bytes(40)))
    tab, refusal = sorted(reply.content for reply in world.replies())
    assert BAR_TWO in tab
    assert "export it" in refusal
