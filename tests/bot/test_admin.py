import psutil
import pytest

from benchmarks.environments import ROOT
from tabbot.inference.music.tuning import TUNINGS
from tabbot.inference.pipeline import transcribe
from tests.bot.world import playing, take

PAPER = ROOT / "models/paper.onnx"


def pitches(transcription):
    return [note.midi for note in transcription.notes]


@pytest.fixture(scope="module")
def heard():
    by_model = {
        "default": pitches(transcribe(playing())),
        "paper": pitches(transcribe(playing(), model=PAPER)),
    }
    assert by_model["default"] != by_model["paper"]
    return by_model


async def notes_of_a_tab(world):
    return pitches(await world.stored(await world.tab()))


def install(world, name, content):
    folder = world.services.settings.model_dir
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(content)


async def test_manage_server_is_checked_even_if_a_server_opens_the_command(world):
    commands = await world.env.bot.tree.fetch_commands()
    tabadmin = next(command for command in commands if command.name == "tabadmin")
    world.guild.set_command_permissions(tabadmin, {world.player: True})

    result = await world.player.slash(world.channel, "tabadmin add", channel=world.channel)

    assert "Manage Server" in result.response.content
    assert await world.count("practice_channels") == 0


async def test_channels_are_listed_with_the_permissions_they_lack(world):
    assert "no practice channels" in await world.administer("list")
    limited = world.channel_without(attach_files=True, add_reactions=True)

    assert "⚠️" not in await world.practise("thread")
    assert "Attach Files, Add Reactions" in await world.practise("reaction", limited)

    first, second = (await world.administer("list")).splitlines()
    assert f"{world.channel.mention}: reply in a thread" in first
    assert "Attach Files" in second


async def test_without_the_intent_the_admin_is_told_which_switch(world):
    await world.restart(message_content=False)

    assert "Message Content Intent" in await world.practise()
    assert "Message Content Intent" in await world.administer("status")


async def test_the_default_tuning_yields_to_a_members_own(world):
    await world.administer("tuning", tuning="open g")
    assert (await world.stored(await world.tab())).tuning == TUNINGS["Open G"]
    assert (await world.stored(await world.tab(tuning="drop d"))).tuning == TUNINGS["Drop D"]

    assert "worked out" in await world.administer("tuning")
    assert (await world.stored(await world.tab())).tuning == TUNINGS["Standard"]


async def test_status_names_the_model_its_provider_the_queue_and_the_latency(world):
    await world.tab()

    status = await world.administer("status")

    for fact in ("host-a", "**default**, running on CPU", "0 waiting", "median of the last 1"):
        assert fact in status


async def test_a_servers_model_is_its_own(world, heard):
    elsewhere = world.env.create_guild("elsewhere")
    channel, member = elsewhere.create_text_channel("a"), world.member("member", elsewhere)

    assert "default, paper" in await world.administer("model", name="../models/paper.onnx")
    await world.administer("model", name="paper")

    assert await notes_of_a_tab(world) == heard["paper"]
    reply = (await member.slash(channel, "tab", audio=take())).response
    assert pitches(await world.stored(reply)) == heard["default"]


async def test_a_live_swap_survives_a_bad_file_and_a_new_worker(world, heard):
    await world.restart(reload_seconds=0)

    install(world, "default.onnx", PAPER.read_bytes())
    assert "**default** is new or changed" in await world.administer("reload")
    assert await notes_of_a_tab(world) == heard["paper"]

    install(world, "default.onnx", b"half a model")
    assert "rejected" in await world.administer("reload")
    (worker,) = world.services.pool.workers
    psutil.Process(worker.pid).kill()
    await world.tab()  # may be the job that finds the worker dead
    assert await notes_of_a_tab(world) == heard["paper"]

    (world.services.settings.model_dir / "default.onnx").unlink()
    await world.administer("reload")
    assert await notes_of_a_tab(world) == heard["default"]


async def test_a_chosen_model_that_is_taken_away_leaves_the_default(world, heard):
    await world.restart(reload_seconds=0)
    install(world, "house.onnx", PAPER.read_bytes())
    await world.administer("reload")
    await world.administer("model", name="house")

    (world.services.settings.model_dir / "house.onnx").unlink()

    assert "**house** is gone" in await world.administer("reload")
    assert "house is missing" in await world.administer("status")
    assert await notes_of_a_tab(world) == heard["default"]


async def test_reload_names_its_host_and_has_a_cooldown(world):
    await world.restart(shard_ids=[0])

    assert "**host-a** (shards 0 of 1)" in await world.administer("reload")
    assert "Try again in" in await world.administer("reload")
