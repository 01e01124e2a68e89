"""Instruments, parts, charts and what is made from the recording again."""

import asyncio
import io
import time
from dataclasses import replace
from functools import partial

import av
import pytest

from tabbot.bot.work import jobs
from tabbot.bot.work.fair_queue import Ticket
from tabbot.inference.arranging.arrange import arrange
from tabbot.inference.music.instrument import Instrument, Setup
from tabbot.inference.music.performance import HeardPart, Note
from tabbot.inference.music.tuning import TUNINGS
from tests.bot.world import controls, tab_lines
from tests.inference.formats.takes import strummed


def band(bars=4):
    song = strummed(" ".join((["G", "D", "Em", "C"] * bars)[:bars]))
    line = tuple(Note(n / 2, n / 2 + 0.4, 31 + n * n % 11) for n in range(4 * bars))
    parts = (*song.performance.parts, HeardPart(Instrument.BASS, line))
    return arrange(replace(song.performance, parts=parts, rhythm=song.rhythm))


@pytest.fixture
def jobs_run(world, monkeypatch):
    run, seen = world.services.pool.run, []
    monkeypatch.setattr(world.services.pool, "run", lambda t, job: seen.append(job) or run(t, job))
    return seen


async def test_an_instrument_is_asked_for_and_its_tunings_are_offered(world):
    reply = await world.tab(instrument="ukulele", tuning="low g")
    form = await world.player.select(reply, ["retune"], custom_id=controls(reply)["fix"])
    offered = [option["value"] for option in form.modal["components"][0]["component"]["options"]]
    assert "Ukulele: Low G" in reply.content
    assert offered == list(Instrument.UKULELE.tunings)

    await world.player.submit_modal(form, {"tuning": ["Baritone"]})

    assert (await world.stored(reply)).tuning == Instrument.UKULELE.tunings["Baritone"]


async def test_a_members_usual_setup_outranks_the_servers_until_it_is_erased(world, jobs_run):
    await world.administer("tuning", tuning="open g")
    await world.player.slash(world.channel, "mytabs usual", instrument="bass", tuning="drop d")

    own = await world.stored(await world.tab())
    await world.player.slash(world.channel, "mytabs erase", sure=True)

    (options,) = [arg for arg in jobs_run[0].args if isinstance(arg, jobs.TabOptions)]
    assert options.usual == Setup(Instrument.BASS, Instrument.BASS.tunings["Drop D"])
    assert own.tuning == TUNINGS["Standard"]
    assert await world.count("members") == 0


async def test_a_servers_bass_tuning_leaves_a_guitar_alone(world):
    assert "Bass, Five-string" in await world.administer("tuning", tuning="five-string")
    assert (await world.stored(await world.tab())).tuning == TUNINGS["Standard"]


async def test_a_messages_capo_and_tuning_are_obeyed_and_its_words_not_stored(world):
    await world.practise()
    await world.post(content="my zebra song, drop D capo 2")

    stored = await world.stored(world.replies()[0])

    assert (stored.tuning, stored.capo) == (TUNINGS["Drop D"], 2)
    files = world.services.settings.database.parent.iterdir()
    assert not any(b"zebra" in file.read_bytes() for file in files if file.is_file())


async def test_a_button_switches_between_the_parts(world):
    reply = await world.tab()
    await world.store(reply, band())
    guitar = reply.content
    assert "bass part" in guitar

    await world.player.click(reply, label="Bass part")
    assert "Bass: Standard" in reply.content and tab_lines(reply.content)[2].startswith("G|")
    await world.player.click(reply, label="Guitar part")

    assert reply.content == guitar
    assert "undo" not in str(reply.components)


async def test_a_song_with_only_a_bass_gives_a_guitarist_the_chart_and_the_bass_to_turn_up(world):
    reply, song = await world.tab(), band(8).performance
    await world.store(reply, arrange(replace(song, parts=song.parts[1:], ensemble=True)))
    assert "set the instrument to guitar for a chart" in reply.content

    await world.choose(reply, "fix", "instrument", instrument=["Guitar"])
    assert "320003" in reply.content and "Bass turned up" in str(reply.components)
    await world.choose(reply, "fix", "instrument", instrument=["Bass"])

    assert "G|-" in reply.content


async def test_a_long_takes_pages_and_parts_need_no_worker_and_go_with_it(
    world, jobs_run, monkeypatch
):
    monkeypatch.setattr("tabbot.bot.work.drawings.DRAWN_AHEAD_FROM", 0)
    reply = await world.tab()
    await world.store(reply, band(24))
    (drawn,) = world.services.drawings._drawn.values()
    await drawn.ahead
    jobs_run.clear()

    await world.player.click(reply, label="Bass part")
    await world.player.click(reply, label="Next")

    assert "Bass: " in reply.content and "Page 2" in reply.content
    assert not jobs_run
    await world.player.click(reply, label="Delete")
    assert not world.services.drawings._drawn


def test_a_strummed_song_and_bare_chords_open_on_the_chart():
    song = band(16)
    bare = arrange(replace(song.performance, parts=()))
    for take in (song, bare):
        text = jobs.first_page(take, "Song").page.text
        assert "320003" in text and "e|-" not in text


def seconds_of(content):
    with av.open(io.BytesIO(content)) as container:
        return container.duration / av.time_base


async def test_a_video_plays_the_posted_recording_until_that_is_out_of_reach(world):
    await world.practise()
    post = await world.post()
    (reply,) = world.replies()
    answers = {"bars": "1", "speed": ["50%"]}

    name, own = await world.download(reply, "video", world.other, **answers)
    _, synthetic = await world.download(reply, "video", sound=["The tab's own"], **answers)
    await world.services.database.run("UPDATE results SET clip_id = ?", post.id + 1)
    gone = await world.choose(reply, "download", "video", **answers)

    assert name == "riff.mp4" and own != synthetic
    assert seconds_of(own) == pytest.approx(2 * 2 * 2.4, abs=0.5)  # a count-in and a bar
    assert "gone" in gone.response.content and not gone.response.attachments


async def test_a_video_of_a_file_sent_with_the_command_says_whose_sound_it_has(world):
    result = await world.choose(await world.tab(seconds=3), "download", "video", bars="1")
    assert "tab's own" in result.response.content and result.response.attachments


async def test_slow_work_holds_up_no_tab(world):
    async def slow():
        return partial(time.sleep, 0.2)

    pool = world.services.pool
    async with pool._background_queue.turn(Ticket(None, 1, 0)):
        waiting = asyncio.ensure_future(pool.run_in_background(ticket := Ticket(None, 2, 0), slow))
        assert tab_lines((await world.tab()).content)
        assert pool.position(ticket) == 1
    await waiting
    assert pool.background.pid not in (None, *(worker.pid for worker in pool.workers))


async def test_the_part_is_turned_up_and_down_only_where_the_recording_can_be_had(world):
    await world.practise()
    await world.post()
    (reply,) = world.replies()

    up_name, up = await world.download(reply, "stem", bars="1", speed=["50%"])
    down_name, down = await world.download(reply, "backing", world.other, bars="1")
    await world.player.slash(world.channel, "mytabs opt-out")
    opted_out = await world.choose(reply, "download", "stem", world.other)
    no_message = await world.choose(await world.tab(), "download", "backing")

    assert (up_name, down_name) == ("riff-turned-up.ogg", "riff-turned-down.ogg")
    assert seconds_of(up) == pytest.approx(2 * seconds_of(down), abs=0.3)
    assert "leave their recordings alone" in opted_out.response.content
    assert "I keep no audio" in no_message.response.content
