import io
import json

import mido
import pytest

from tabbot.bot.ui.downloads import DOWNLOADS, Sound
from tabbot.bot.ui.fixes import FIXES
from tabbot.inference import corrections
from tabbot.inference.formats import PHONE_WIDTH, WIDE_WIDTH
from tabbot.inference.formats.text import chord_sheet, tab_systems
from tabbot.inference.notation import build_score
from tests.bot.world import controls, tab_lines

CORRECTIONS = {
    "retune": ({"tuning": ["Drop D"], "capo": ["2"]}, corrections.retune, ("drop d", 2)),
    "instrument": ({"instrument": ["Ukulele"]}, corrections.set_instrument, ("ukulele",)),
    "transpose": ({"semitones": ["+2"]}, corrections.transpose, (2,)),
    "play_near": ({"first": "1", "fret": "7"}, corrections.play_near, (1, 1, 7)),
    "rename_chord": ({"bar": "1", "name": "F#m7"}, corrections.rename_chord, (1, "F#m7")),
    "halve_tempo": ({}, corrections.scale_tempo, (0.5,)),
    "double_tempo": ({}, corrections.scale_tempo, (2,)),
    "set_tempo": ({"bpm": "70 bpm"}, corrections.set_tempo, (70,)),
    "set_metre": ({"metre": "3/4"}, corrections.set_metre, ("3/4",)),
    "beat_earlier": ({}, corrections.move_beat_one, (-1,)),
    "beat_later": ({}, corrections.move_beat_one, (1,)),
}


async def test_the_pages_hold_the_whole_tab_after_a_restart(world):
    reply = await world.tab_past_chart(40)
    systems = tab_systems(build_score(await world.stored(reply)), PHONE_WIDTH)
    await world.restart()

    pages = [reply.content]
    while f"Page {len(pages)} of {len(pages)}" not in reply.content:
        await world.player.click(reply, label="Next")
        pages.append(reply.content)
    await world.player.click(reply, label="Back")

    assert "\n\n".join("\n".join(tab_lines(page)) for page in pages) == "\n\n".join(systems)
    assert reply.content == pages[-2]
    assert len(reply.attachments) == 2


async def test_layouts_switch_back_and_forth(world):
    reply = await world.tab_past_chart(10)
    phone, score = reply.content, build_score(await world.stored(reply))

    await world.player.click(reply, label="Wide")
    assert tab_systems(score, WIDE_WIDTH)[0] in reply.content
    await world.player.click(reply, label="Phone")
    await world.player.click(reply, label="Chords")
    assert chord_sheet(score, PHONE_WIDTH)[0] in reply.content
    await world.player.click(reply, label="Tab")
    assert reply.content == phone


async def test_the_picture_turns_left_handed_and_stays_so(world):
    reply = await world.tab()
    right = await reply.attachments[0].read()

    await world.choose(reply, "fix", "hand")
    left = await reply.attachments[0].read()
    await world.player.click(reply, label="Keep")

    assert left != right
    assert await reply.attachments[0].read() == left


async def test_every_download_arrives_in_private(world):
    reply = await world.tab(seconds=3)

    names = [name for name, download in DOWNLOADS.items() if download.sound is Sound.TAB]

    files = {name: await world.download(reply, name, world.other) for name in names}

    for name, (file_name, _) in files.items():
        assert file_name.endswith(DOWNLOADS[name].format.suffix)
    assert len({content for _, content in files.values()}) == len(names)
    assert files["pdf"][1].startswith(b"%PDF")


async def test_every_fix_is_the_command_lines_correction(world):
    assert CORRECTIONS.keys() == FIXES.keys()
    reply = await world.tab_past_chart(10)
    original, first_text = await world.stored(reply), reply.content

    for name, (answers, correct, arguments) in CORRECTIONS.items():
        await world.choose(reply, "fix", name, **answers)
        if name == "instrument":  # which opens on its chart
            await world.player.click(reply, label="Tab")
        expected = build_score(correct(original, *arguments))
        assert tab_systems(expected, PHONE_WIDTH)[0] in reply.content, name
        assert await world.stored(reply) != original, name
        await world.choose(reply, "fix", "undo")
        assert reply.content == first_text


async def test_fixes_add_up_and_carry_into_files(world):
    reply = await world.tab(seconds=10)

    await world.choose(reply, "fix", "retune", notes="D A D G A D")
    await world.choose(reply, "fix", "set_metre", metre="3/4")

    record = json.loads((await world.download(reply, "json"))[1])
    midi = mido.MidiFile(file=io.BytesIO((await world.download(reply, "midi"))[1]))
    assert record["tuning"] == [38, 45, 50, 55, 57, 62]
    assert [event.numerator for event in midi if event.type == "time_signature"][-1] == 3
    assert b"3/4" in await reply.attachments[1].read()


async def test_a_form_opened_before_a_restart_still_works(world):
    reply = await world.tab()
    form = await world.player.select(reply, ["retune"], custom_id=controls(reply)["fix"])

    await world.restart()
    await world.player.submit_modal(form, {"capo": ["3"]})

    assert (await world.stored(reply)).capo == 3


@pytest.mark.parametrize(
    ("name", "answers", "cause"),
    [
        ("set_tempo", {"bpm": "nan"}, "must be a number"),
        ("rename_chord", {"bar": "999", "name": "A"}, "no bar 999"),
        ("retune", {}, "Choose a tuning"),
    ],
)
async def test_a_senseless_fix_is_explained_and_changes_nothing(world, name, answers, cause):
    reply = await world.tab()
    before = reply.content

    result = await world.choose(reply, "fix", name, **answers)

    (said,) = result.followups or [result.response]
    assert said.ephemeral
    assert cause in said.content
    assert reply.content == before


async def test_another_members_clicks_work_on_a_private_copy(world):
    reply = await world.tab()
    text, stored = reply.content, await world.stored(reply)

    view = (await world.other.click(reply, label="Wide")).response
    assert view.ephemeral
    assert len(view.attachments) == 2
    await world.choose(view, "fix", "retune", world.other, capo=["2"])
    await world.choose(view, "fix", "retune", world.other, tuning=["Drop D"])

    copy = await world.stored(view)
    assert (copy.capo, copy.tuning[0]) == (2, 38)
    assert (reply.content, await world.stored(reply)) == (text, stored)
    assert await world.count() == 2


async def test_only_the_requester_or_a_moderator_deletes(world):
    first, second = await world.tab(), await world.tab()
    await world.other.click(first, label="Keep")

    refusal = await world.other.click(first, label="Delete")
    assert "moderator" in refusal.response.content
    assert await world.count() == 3

    await world.player.click(first, label="Delete")
    await world.member("moderator", manage_messages=True).click(second, label="Delete")
    assert not world.replies()
    assert await world.count() == 0


async def test_a_file_too_large_to_upload_is_explained(world, monkeypatch):
    reply = await world.tab()
    monkeypatch.setattr(
        "discord.Interaction.filesize_limit", property(lambda _: 2000, lambda *_: 0)
    )

    result = await world.choose(reply, "download", "pdf")

    assert "lets me upload" in result.response.content
    assert not result.response.attachments
