"""The real `tabbot run` and `tabbot doctor`, against a Discord on loopback."""

import asyncio
import signal

import numpy as np
import psutil
import soxr

from benchmarks.bot_discord import MESSAGE_CONTENT_INTENT, TOKEN, message
from benchmarks.bot_process import tabbot, until
from benchmarks.load import run_load
from tabbot.inference.audio.decoding import decode
from tabbot.inference.music.constants import SAMPLE_RATE
from tests.bot.world import playing, said, tab_lines
from tests.inference.audio.media import encode

PLAYER = 100


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_voice_message_a_forward_and_a_clean_shutdown(discord, tmp_path):
    opus = encode(
        soxr.resample(decode(playing()).samples, SAMPLE_RATE, 48_000), 48_000, "ogg", "libopus"
    )
    voice = discord.attachment(
        "voice-message.ogg", opus, content_type="audio/ogg", duration_secs=5, waveform="AAAA"
    )
    snapshot = message(1, PLAYER) | {"attachments": [discord.attachment("shared.wav", playing())]}
    photo = discord.attachment("amp.jpg", b"", content_type="image/jpeg", width=8, height=8)
    async with tabbot("run", discord, tmp_path, log_level="DEBUG", shutdown_seconds=60) as bot:
        await bot.ready()
        await said(discord.admin("add"))
        await discord.post(PLAYER, attachments=[photo])

        spoken = await said(discord.post(PLAYER, attachments=[voice], flags=1 << 13))
        forwarded = await said(discord.post(PLAYER, message_snapshots=[{"message": snapshot}]))
        assert spoken.startswith("**`Voice message`**")
        assert forwarded.startswith("**`shared`**")
        assert discord.downloads == 2
        assert await bot.get("/healthz") == (200, "ok\n")
        assert await bot.metric("tabbot_requests_total") >= 1

        (worker,) = bot.workers
        worker.suspend()
        deleted = await discord.post(PLAYER, attachments=[voice])
        accepted = [await discord.tab(PLAYER, "take.wav", playing()) for _ in range(3)]
        await until(lambda: discord.downloads == 6)
        await discord.delete(deleted)
        worker.terminate()  # as systemd does, to every process of the service
        bot.process.terminate()
        await until(lambda: "Stopping" in bot.output)
        assert (await bot.get("/healthz"))[0] == 503
        assert "restarting" in await said(discord.tab(PLAYER, "late.wav", playing()))
        worker.resume()

        assert await bot.process.wait() == 0
    assert all(len(r.answers) == 1 and tab_lines(r.answers[0].text) for r in accepted)
    assert not deleted.answers
    assert has_ended(worker)
    assert TOKEN not in bot.output
    assert "Traceback" not in bot.output


async def test_without_the_intent_it_still_runs_and_answers_what_it_cannot_finish(
    discord, tmp_path
):
    discord.message_content_allowed = False
    async with tabbot("run", discord, tmp_path, shutdown_seconds=0.2) as bot:
        await bot.ready()
        assert [bool(d["intents"] & MESSAGE_CONTENT_INTENT) for d in discord.logins] == [
            True,
            False,
        ]
        assert "Message Content Intent" in bot.output
        assert tab_lines(await said(discord.tab(PLAYER, "take.wav", playing())))

        bot.workers[0].suspend()
        stuck = [await discord.tab(PLAYER, "take.wav", playing()) for _ in range(2)]
        await until(lambda: discord.downloads == 3)
        bot.process.send_signal(signal.SIGINT)

        assert await bot.process.wait() == 0
    assert all(len(r.answers) == 1 and "restarting" in r.answers[0].text for r in stuck)
    assert "Traceback" not in bot.output


async def test_a_long_wait_shows_the_place_in_the_queue(discord, tmp_path):
    async with tabbot("run", discord, tmp_path) as bot:
        await bot.ready()
        await said(discord.admin("add"))
        reply = await (await discord.tab(PLAYER, "take.wav", playing())).answer()
        (worker,) = bot.workers
        worker.suspend()

        click = await discord.use(PLAYER, reply, "width")
        await until(lambda: click.acknowledged_after)
        command = await discord.tab(PLAYER + 1, "take.wav", playing())
        post = await discord.post(PLAYER + 2, attachments=[discord.attachment("a", playing())])
        await until(lambda: click.progress and command.progress and post.progress)
        worker.resume()

        for request in (click, command, post):
            assert tab_lines((await request.answer()).text)
    assert click.progress[0].text == "Working on it…"
    places = {request.progress[0].text for request in (command, post)}
    assert places == {"You're number 1 in the queue…", "You're number 2 in the queue…"}


async def test_a_hard_kill_loses_no_setting_and_leaves_no_worker(discord, tmp_path):
    async with tabbot("run", discord, tmp_path) as bot:
        await bot.ready()
        workers = bot.workers
        await said(discord.admin("add", mode="thread"))
        await said(discord.admin("model", name="paper"))
        await said(discord.admin("tuning", tuning="dadgad"))
        bot.process.kill()
        await bot.process.wait()
        await until(lambda: all(map(has_ended, workers)))

    async with tabbot("run", discord, tmp_path) as bot:
        await bot.ready()
        status, channels = await said(discord.admin("status")), await said(discord.admin("list"))
    assert "**paper**, running on CPU" in status
    assert "DADGAD" in status
    assert "reply in a thread" in channels


async def test_a_refused_login_does_not_come_round_again_at_once(discord, tmp_path):
    discord.refuse_with = 4010
    async with tabbot("run", discord, tmp_path) as bot:
        await until(lambda: "code 4010" in bot.output)
        await asyncio.sleep(0.5)
        assert bot.process.returncode is None
    assert (bot.process.returncode, len(discord.logins)) == (1, 1)


async def test_a_wrong_token_gets_a_sentence(discord, tmp_path):
    async with tabbot("run", discord, tmp_path, token="wrong-token") as bot:
        assert await bot.process.wait() == 1
    assert bot.output.splitlines()[-1].startswith("Discord refused DISCORD_TOKEN")
    assert "Traceback" not in bot.output


async def test_the_doctor_passes_a_sound_set_up_and_prints_the_invite(discord, tmp_path):
    async with tabbot("doctor", discord, tmp_path) as doctor:
        assert await doctor.process.wait() == 0
    for finding in ("default runs on CPU", "Intent is on", "client_id=1", "=274878024704"):
        assert finding in doctor.output
    assert not discord.logins


async def test_the_doctor_names_each_fault(discord, tmp_path):
    discord.message_content_allowed = False
    (tmp_path / "broken.onnx").write_bytes(np.arange(99).tobytes())
    (tmp_path / ".env").write_text("TABBOT_MODEL_DIR=.\n")

    async with tabbot("doctor", discord, tmp_path) as doctor:
        assert await doctor.process.wait() == 1

    assert "FAIL broken.onnx" in doctor.output
    assert "warn Practice channels need Message Content Intent" in doctor.output


async def test_under_load_every_request_gets_one_answer_and_its_own(tmp_path):
    report = await run_load(tmp_path, requests=40, members=20, lengths=(3, 4, 5))

    assert report.faults == []
    assert report.kills == 2
    assert report.reloads >= 1
    kinds = ("tab", "tab file", "feedback", "video", "stem", "explained")
    answered = [report.outcomes[kind] for kind in kinds]
    assert all(answered)
    assert sum(answered) >= 50
