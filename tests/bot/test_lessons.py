"""Replies to a tab, exercises and progress."""

import discord
import pytest

from tests.bot.pupil import CLUMSY, SLIPPED, STUDY, TEMPO, played, study_file
from tests.bot.world import controls, hiss, tab_lines, take


async def test_a_reply_to_a_tab_with_a_recording_is_compared_with_it_in_any_channel(world):
    tab = await world.tab(audio=study_file())

    await world.other.send(world.channel, attachments=[played(SLIPPED)], reply_to=tab)

    feedback = world.replies()[-1]
    assert feedback.content.startswith("**Score 94%: 15 right, 1 wrong**\n`take` against `study`")
    assert f"(written {TEMPO})" in feedback.content
    assert "Teachers" not in feedback.content
    assert tab_lines(feedback.content)[0].split()[0] == "[3]"
    assert [file.filename for file in feedback.attachments] == [
        "take-feedback.png",
        "take-feedback.txt",
    ]


async def test_a_reply_to_an_expired_tab_gets_a_plain_one(world):
    await world.restart(result_days=1e-9)
    tab = await world.tab(audio=study_file())
    await world.restart(result_days=1)

    await world.player.send(world.channel, attachments=[played()], reply_to=tab)

    assert world.replies()[-1].content.startswith("That tab has expired")
    assert tab_lines(world.replies()[-1].content)


async def test_the_buttons_answer_in_private_and_a_fix_leaves_the_feedback_alone(lesson):
    feedback = await lesson.hand_in(lesson.player, played(SLIPPED))

    piece = await lesson.other.click(feedback, label="The piece")
    nothing = await lesson.other.click(feedback, label="My progress")
    await lesson.player.click(feedback, label="What I heard")
    heard = await lesson.player.click(feedback, label="What I heard")
    await lesson.player.click(heard.response, label="Keep")

    assert all(answer.ephemeral for answer in (piece, nothing, heard))
    assert "`study`" in piece.response.content
    assert "no scores" in nothing.response.content
    assert lesson.replies()[-1].content == feedback.content
    (kept,) = await lesson.services.results.owned_by(lesson.player.id)
    assert (kept.title, kept.expires) == ("take", None)


async def test_teachers_have_manage_messages_or_the_named_role(lesson):
    role = lesson.guild.create_role("tutor")
    tutor = lesson.guild.add_member(lesson.env.create_user("tutor"), roles=[role])
    for command in ("set", "tempo", "clear", "class"):
        assert "for teachers" in await lesson.teach(command, tutor)
    menu = await tutor.context_menu(lesson.channel, "Set as exercise", lesson.replies()[0])
    assert "for teachers" in menu.response.content

    await lesson.administer("teachers", role=role)
    assert "Nobody has a score" in await lesson.teach("class", tutor)
    await lesson.administer("teachers")
    assert "for teachers" in await lesson.teach("class", tutor)


async def test_a_corrected_tab_becomes_the_exercise_and_outlives_its_draft(lesson):
    teacher, channel = lesson.teacher, lesson.channel
    draft = (await teacher.slash(channel, "tab", audio=played(), private=True)).response
    await lesson.choose(draft, "fix", "double_tempo", teacher)
    (choice,) = await teacher.autocomplete(channel, "exercise set", "tab", "take")

    await lesson.teach("set", tab=choice["value"], name="Week `2`")
    await teacher.click(draft, label="Delete")

    old, new = lesson.replies()
    assert "Exercise" not in old.content
    assert "Expires" in old.content
    assert new.content.startswith("🎯 **Exercise.**")
    feedback = await lesson.hand_in(lesson.player, played())
    assert "against `Week 2`" in feedback.content
    assert f"(written {2 * TEMPO})" in feedback.content


@pytest.mark.parametrize("source", ["recording", "pasted", "tab"])
async def test_any_message_with_music_can_be_set_as_the_exercise(lesson, source):
    teacher, channel = lesson.teacher, lesson.guild.create_text_channel("class")
    if source == "tab":
        message = (await lesson.other.slash(channel, "tab", audio=played())).response
    elif source == "pasted":
        message = await teacher.send(channel, f"For Monday:\n```\n{STUDY}```")
    else:
        message = await teacher.send(channel, attachments=[played()])

    await teacher.context_menu(channel, "Set as exercise", message)

    assert "1 wrong" in (await lesson.hand_in(lesson.player, played(SLIPPED), channel)).content


async def test_only_its_teachers_fix_changes_the_exercise(lesson):
    (exercise,) = lesson.replies()

    await lesson.choose(exercise, "fix", "set_tempo", lesson.teacher, bpm="100")
    await lesson.choose(exercise, "fix", "set_tempo", lesson.other, bpm="60")
    kept = await lesson.player.click(exercise, label="Keep")

    assert "(written 100)" in (await lesson.hand_in(lesson.player, played())).content
    assert "Exercise" not in kept.response.content
    assert "/exercise clear" in await lesson.administer("remove", channel=lesson.channel)


async def test_a_line_of_chords_is_an_exercise(lesson):
    await lesson.teach("set", chords="G D Em C", tempo=80)

    feedback = await lesson.hand_in(lesson.player, played("| G | D | Am | C |"))

    assert "I heard Am for Em" in feedback.content
    assert "gives no rhythm" in feedback.content
    assert "no score" in (await lesson.hand_in(lesson.player, played())).content


async def test_a_bad_new_exercise_leaves_the_old_one_in_force(lesson):
    assert "guitar" in await lesson.teach("set", file=("hiss.wav", hiss()))
    assert "no tab" in await lesson.teach("set", chords="whatever you like")
    assert "one of file" in await lesson.teach("set", chords="G D", file=study_file())
    assert "tempo" in await lesson.teach("set", file=study_file(), tempo=5000)

    assert "`study`" in await lesson.teach("show", lesson.player)
    assert await lesson.count() == 1


async def test_a_new_target_shows_on_the_exercise_and_in_the_advice(lesson):
    assert "a little faster" in (await lesson.hand_in(lesson.player, played(tempo=90))).content

    await lesson.teach("tempo", bpm=90)

    assert "Exercise, at 90 bpm" in lesson.replies()[0].content
    assert "nothing to fix." in (await lesson.hand_in(lesson.player, played(tempo=90))).content


async def test_a_thread_follows_its_channel_until_it_has_its_own_exercise(lesson):
    thread = await lesson.thread(discord.ChannelType.public_thread)
    assert "`study`" in (await lesson.hand_in(lesson.player, played(), thread)).content
    assert "change it there" in await lesson.teach("clear", channel=thread)

    await lesson.teach("set", channel=thread, file=study_file(), name="solo")

    assert "`solo`" in (await lesson.hand_in(lesson.player, played(), thread)).content
    assert "`study`" in (await lesson.hand_in(lesson.player, played())).content


async def test_another_piece_or_the_tab_itself_gets_a_plain_tab_and_no_score(lesson):
    other = await lesson.hand_in(lesson.player, take())
    copied = await lesson.hand_in(lesson.player, study_file())
    await lesson.post(("hiss.wav", hiss()))

    assert other.content.startswith("That didn't sound like the piece")
    assert copied.content.startswith("**`study`**")
    assert "fix" in controls(other)
    assert (len(lesson.replies()), await lesson.count("scores")) == (3, 0)


async def test_a_reaction_channel_gives_feedback_on_the_click_and_credits_the_player(lesson):
    await lesson.practise("reaction")
    post = await lesson.post(played())
    assert len(lesson.replies()) == 1

    await lesson.teacher.react(post, "🎸")

    assert list(await lesson.table()) == ["player"]


async def test_the_table_marks_part_takes_and_counts_each_players_last_try_at_a_bar(lesson):
    await lesson.hand_in(lesson.player, played(CLUMSY))
    await lesson.hand_in(lesson.player, played(bars=range(1, 3)))
    await lesson.hand_in(lesson.other, played(SLIPPED))

    rows, text = await lesson.table(), await lesson.teach("class")

    assert rows["player"] == ["100%*", "88%", "120", "2", "0m"]
    assert rows["other"] == ["94%", "94%", "120", "1", "0m"]
    assert text.split("```")[3].strip() == "Bar 3    ########## 2 of 2"


async def test_progress_is_by_piece(lesson):
    await lesson.hand_in(lesson.player, played(SLIPPED))
    await lesson.teach("set", file=study_file(), name="encore")
    await lesson.hand_in(lesson.player, played())

    latest = await lesson.player.slash(lesson.channel, "progress")
    (choice,) = await lesson.player.autocomplete(lesson.channel, "progress", "piece", "stu")
    earlier = await lesson.player.slash(lesson.channel, "progress", piece=choice["value"])
    prying = await lesson.other.slash(lesson.channel, "progress", piece=choice["value"])

    assert latest.response.content.startswith("**`encore`**: 1 take\nFirst: 100%")
    assert earlier.response.content.startswith("**`study`**: 1 take\nFirst: 94%")
    assert "no scores" in prying.response.content
