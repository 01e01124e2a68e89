import io

import discord
import numpy as np
import pytest
from PIL import Image

from tabbot.inference.formats import PHONE_WIDTH
from tabbot.inference.formats.storage import dumps
from tabbot.inference.formats.text import summary, tab_systems
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.music.instrument import Instrument
from tabbot.inference.music.tuning import TUNINGS
from tabbot.inference.notation import build_score
from tabbot.inference.pipeline import transcribe
from tests.bot.world import hiss, playing, tab_lines, take
from tests.inference.audio.media import encode


async def test_a_recording_gets_chords_tab_picture_and_file(world):
    result = await world.player.slash(world.channel, "tab", audio=take("my riff.wav"))

    reply, score = result.response, build_score(transcribe(playing()))
    assert not result.ephemeral
    assert summary(score) in reply.content
    assert "Chord" in reply.content
    assert tab_systems(score, PHONE_WIDTH)[0] in reply.content
    assert max(map(len, tab_lines(reply.content))) <= PHONE_WIDTH
    picture, text = reply.attachments
    assert (picture.filename, text.filename) == ("my-riff-fretboard.png", "my-riff.txt")
    assert Image.open(io.BytesIO(await picture.read())).format == "PNG"
    assert summary(score).splitlines()[0] in (await text.read()).decode()


async def test_every_option_reaches_the_transcription(world):
    options = {"tuning": "drop d", "capo": 2, "tempo": 80.0, "start": "0:01", "end": "4"}
    reply = await world.tab(private=True, **options)

    stored = await world.stored(reply)
    assert reply.ephemeral
    assert (stored.tuning, stored.capo) == (TUNINGS["Drop D"], 2)
    assert stored.rhythm.tempo == pytest.approx(80, rel=0.1)
    assert (stored.performance.start, stored.performance.end) == pytest.approx((1, 4), abs=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tuning": "banjo"}, "tuning"),
        ({"start": "soon"}, "time"),
        ({"start": "5", "end": "2"}, "end"),
        ({"tempo": 9000.0}, "tempo"),
    ],
)
async def test_a_bad_option_is_explained_in_private(world, options, cause):
    result = await world.player.slash(world.channel, "tab", audio=take(), **options)

    assert result.ephemeral
    assert cause in result.response.content


async def test_unusable_files_each_get_their_cause(world):
    causes = {b"": "empty", b"junk" * 500: "damaged", hiss(): "guitar"}
    causes[dumps(transcribe(playing()))] = "saved .tabbot"
    for content, cause in causes.items():
        reply = await world.tab(audio=("take.wav", content))
        assert cause in reply.content
        assert not reply.components
    assert await world.count() == 0


async def test_samples_that_are_not_numbers_do_not_spoil_a_take(world):
    samples = np.frombuffer(playing()[44:], "<i2") / 32768
    samples[5000:5010] = np.nan

    reply = await world.tab(audio=("nan.wav", encode(samples, SAMPLE_RATE, "wav", "pcm_f32le")))

    assert tab_lines(reply.content)


async def test_a_file_name_neither_pings_nor_formats(world):
    reply = await world.tab(audio=take("`@everyone` **<@1>**\u202e ||x||.wav"))

    assert reply.content.splitlines()[0] == "**`@everyone **<@1>** ||x||`**"
    assert not reply.message.mention_everyone
    assert reply.attachments[1].filename == "everyone-1-x.txt"


async def test_tunings_are_suggested_from_any_spelling(world):
    async def suggested(typed, **others):
        choices = await world.player.autocomplete(world.channel, "tab", "tuning", typed, **others)
        return [choice["value"] for choice in choices]

    assert (await suggested(""))[: len(TUNINGS)] == list(TUNINGS)
    assert await suggested("", instrument="bass") == list(Instrument.BASS.tunings)
    assert await suggested("gcea") == ["Ukulele: Standard"]
    assert (await suggested("eb standard"))[0] == "Half step down"
    assert await suggested("cgdgbd") == ["C G D G B D"]


async def test_help_states_the_operators_limits(world):
    await world.restart(max_minutes=4, result_days=9)

    result = await world.player.slash(world.channel, "help")

    assert result.ephemeral
    assert "4 minutes" in result.response.content
    assert "9 days" in result.response.content


async def test_the_menu_answers_every_recording_without_the_intent(world):
    await world.restart(message_content=False)
    post = await world.post(take("one.wav"), take("two.wav"), ("lyrics.txt", b"la"))

    result = await world.other.context_menu(world.channel, "Get tab", post)

    titles = [reply.content.splitlines()[0] for reply in (result.response, *result.followups)]
    assert sorted(titles) == ["**`one`**", "**`two`**"]


async def test_the_menu_opens_no_link(world):
    post = await world.player.send(world.channel, "http://127.0.0.1/riff.mp3")

    result = await world.player.context_menu(world.channel, "Get tab", post)

    assert result.ephemeral
    assert "don't open links" in result.response.content


async def test_the_menu_answers_in_private_where_the_member_may_not_post(world):
    muted = {world.other: discord.PermissionOverwrite(send_messages=False)}
    showcase = world.guild.create_text_channel("showcase", overwrites=muted)
    post = await world.post(channel=showcase)

    assert (await world.other.context_menu(showcase, "Get tab", post)).ephemeral
    assert not (await world.player.context_menu(showcase, "Get tab", post)).ephemeral
