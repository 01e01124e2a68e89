"""A whole lesson against the real `tabbot run`, with a restart in the middle."""

import re

import pytest

from benchmarks.bot_discord import ADMIN
from benchmarks.bot_process import tabbot, until
from tabbot.inference.formats import PHONE_WIDTH
from tests.bot.pupil import CLUMSY, SLIPPED, STUDY, played, rows_of, study_file
from tests.bot.world import said, tab_lines, take

TEACHER, ANA, BEN, SHY = ADMIN, 100, 101, 102
PNG = b"\x89PNG"


def tempo_in(text):
    return int(re.search(r"(\d+) bpm", text)[1])


async def test_a_lesson_from_setting_the_exercise_to_clearing_it(discord, tmp_path):
    async def hand_in(member, file):
        post = await discord.post(member, attachments=[discord.attachment(*file)])
        return post, await post.answer()

    async with tabbot("run", discord, tmp_path) as bot:
        await bot.ready()
        await said(discord.admin("add"))
        file = discord.attachment(*study_file())
        assert "for teachers" in await said(discord.command(ANA, "exercise set", file=file))
        setting = await discord.command(TEACHER, "exercise set", file=file, tempo=110.0)
        exercise = await setting.answer()
        assert "Exercise, at 110 bpm" in exercise.text

        _, first = await hand_in(ANA, played(CLUMSY, 90))
        assert "14 right, 2 wrong" in first.text
        assert "(target 110)" in first.text
        assert tempo_in(first.text) == pytest.approx(90, abs=1)
        assert "W" in "".join(tab_lines(first.text))
        assert first.files["take-feedback.png"].startswith(PNG)
        bens_post, bens = await hand_in(BEN, played(SLIPPED))
        assert "Bar 3: you played B4 for A4" in bens.text
        _, other = await hand_in(BEN, take())
        assert "no score" in other.text
        assert tab_lines(other.text)
        secret = discord.attachment(*played(CLUMSY, 90))
        private = await (await discord.command(SHY, "exercise take", audio=secret)).answer()
        assert discord.messages[private.id].private
        assert "2 wrong" in private.text
    assert "Traceback" not in bot.output

    async with tabbot("run", discord, tmp_path) as bot:
        await bot.ready()
        assert tab_lines(await said(discord.command(BEN, "exercise show")))
        again = discord.reply(ANA, first, attachments=[discord.attachment(*played(STUDY))])
        assert "Score 100%" in await said(again)

        chart = await (await discord.use(ANA, first, "progress")).answer()
        assert discord.messages[chart.id].private
        assert re.search(r"2 takes\nFirst: 88% at \d+ bpm.*\nLast: 100% at", chart.text)
        assert chart.files["progress.png"].startswith(PNG)
        assert "1 take\n" in await said(discord.command(SHY, "progress"))

        table = await said(discord.command(TEACHER, "exercise class"))
        rows = rows_of(table)
        assert list(rows) == [f"user{ANA}", f"user{BEN}"]
        assert [(last, takes) for last, _, _, takes, _ in rows.values()] == [
            ("100%", "2"),
            ("94%", "1"),
        ]
        assert re.findall(r"Bar (\d) .* (\d of \d)", table) == [("3", "1 of 2")]
        blocks = "\n".join(table.split("```")[1::2])
        assert max(map(len, blocks.splitlines())) <= PHONE_WIDTH

        await discord.delete(bens_post)
        await until(lambda: bens.id not in discord.messages)
        await said(discord.mytabs(ANA, "erase", sure=True))
        assert first.id not in discord.messages
        assert "Nobody has a score" in await said(discord.command(TEACHER, "exercise class"))

        await said(discord.command(TEACHER, "exercise clear"))
        assert "Exercise" not in discord.messages[exercise.id].text
        _, plain = await hand_in(ANA, played(STUDY))
        assert plain.text.startswith("**`take`**")
    assert "Traceback" not in bot.output
