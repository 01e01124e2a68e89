"""Times the real `tabbot run` on loopback, and prints Markdown tables. Linux only.

    python -m benchmarks.bot_speed [replies] [workers]

Times are on the clock, so run it on an idle machine. Real takes come from TABBOT_DATA.
"""

import argparse
import asyncio
import os
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from benchmarks.bot_discord import LoopbackDiscord, Request, Said
from benchmarks.bot_process import BotProcess, tabbot
from benchmarks.clips import LONE, LONG, TYPICAL, Clips, make_clips
from benchmarks.environments import ROOT, peer_seconds
from benchmarks.timing import peak_megabytes
from tabbot.bot.ui.downloads import DOWNLOADS, Sound

MEMBER = 100
REPEATS = 9
BATCH = 60
NO_RATE_LIMITS = {"clips_per_minute": 10_000, "clicks_per_minute": 10_000}
READING_SECONDS = 5  # that a member spends on a page before the first click


@asynccontextmanager
async def running(workers: int) -> AsyncIterator[tuple[LoopbackDiscord, BotProcess]]:
    discord = LoopbackDiscord()
    with tempfile.TemporaryDirectory() as folder:
        async with (
            discord.serving(),
            tabbot("run", discord, Path(folder), workers=workers, **NO_RATE_LIMITS) as bot,
        ):
            await bot.ready()
            yield discord, bot


async def time_replies(clips: Clips, work: Path) -> None:
    """The bot, its worker and the stand-in for Discord all share one core, as the peer has one."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    peer = peer_seconds(work, clips[TYPICAL], REPEATS)
    print("| Request to finished reply | On the clock | CPU time, bot and worker |\n|---|---|---|")
    async with running(workers=1) as (discord, bot):
        recordings = {label: (path.name, path.read_bytes()) for label, path in clips.items()}
        for label, file in recordings.items():
            send = partial(discord.tab, MEMBER, *file)
            await _print_row(f"/tab, {label}", send, bot, 1 if label == LONG else REPEATS)
        reply = await _tab(discord, *recordings[TYPICAL])
        use = partial(discord.use, MEMBER, reply)
        controls = {
            "change of tuning": partial(use, "fix", "retune", notes="drop D"),
            **{
                f"download: {download.label}": partial(use, "download", name)
                for name, download in DOWNLOADS.items()
                if download.sound is Sound.TAB
            },
        }
        controls["video"] = partial(use, "download", "video", speed="100%")
        await (await controls["video"]()).answer()  # starts the background worker
        for label, send in controls.items():
            await _print_row(label, send, bot, REPEATS)
        take = [discord.attachment(*recordings[TYPICAL])]
        compare = partial(discord.reply, MEMBER, reply, attachments=take)
        await _print_row(f"feedback, {TYPICAL}", compare, bot, REPEATS)
        chart = partial(discord.command, MEMBER, "progress")
        await _print_row("progress chart", chart, bot, REPEATS)
        print(f"\nThe worker's peak memory: {peak_megabytes(bot.workers[0].pid):.0f} MB.")
    print(f"Basic Pitch, notes alone, {TYPICAL}: {1000 * peer:.0f} ms of CPU time.\n")
    os.sched_setaffinity(0, cores)


async def click_seconds(name: str, recording: bytes) -> dict[str, list[float]]:
    """Of each turn of a fresh tab's page, and each switch of its part, if it has the button."""
    seconds: dict[str, list[float]] = {"page turn": [], "switch of part": []}
    async with running(workers=1) as (discord, _):
        reply = await _tab(discord, name, recording)
        await asyncio.sleep(READING_SECONDS)
        for clicks, action in zip(seconds.values(), ("next", "part"), strict=True):
            while len(clicks) < REPEATS and f":{action}:" in str(reply.body["components"]):
                reply = await (await discord.use(MEMBER, reply, action)).answer()
                clicks.append(reply.seconds)
    return seconds


async def _tab(discord: LoopbackDiscord, name: str, recording: bytes) -> Said:
    reply = await (await discord.tab(MEMBER, name, recording)).answer()
    return await (await discord.use(MEMBER, reply, "sheet")).answer() if reply.on_chart else reply


async def time_workers(clips: Clips, _: Path) -> None:
    recording, rates = clips[TYPICAL].read_bytes(), []
    for workers in (1, 2):
        async with running(workers) as (discord, bot):
            processes = [psutil.Process(bot.process.pid), *bot.workers]
            before, began = _cpu_seconds(processes), time.perf_counter()
            batch = [await discord.tab(MEMBER + n, "take.wav", recording) for n in range(BATCH)]
            answers = await asyncio.gather(*(request.answer() for request in batch))
            rates.append(BATCH / (time.perf_counter() - began))
            cost = (_cpu_seconds(processes) - before) / BATCH
            assert all(answer.files for answer in answers)
        print(
            f"Workers: {workers}; {rates[-1]:.2f} clips of 30 s a second, "
            f"at {1000 * cost:.0f} ms of CPU time each; cores obtained: {cost * rates[-1]:.2f}"
        )
    print(f"Two workers have {rates[1] / rates[0]:.2f} times the throughput of one.")


async def _print_row(
    label: str, send: Callable[[], Awaitable[Request]], bot: BotProcess, repeats: int
) -> None:
    processes = [psutil.Process(bot.process.pid), *bot.workers]
    before = _cpu_seconds(processes)
    answers = [await (await send()).answer() for _ in range(repeats)]
    assert all(answer.files or "```" in answer.text for answer in answers), answers[0].text
    clock = median(answer.seconds for answer in answers)
    cpu = (_cpu_seconds(processes) - before) / repeats
    print(f"| {label} | {1000 * clock:,.0f} ms | {1000 * cpu:,.0f} ms |", flush=True)


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


SECTIONS = {"replies": time_replies, "workers": time_workers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--work", type=Path, default=ROOT / "build/benchmarks", help="scratch")
    arguments = parser.parse_args()
    clips = make_clips(arguments.work, LONE)
    for name in arguments.sections:
        asyncio.run(SECTIONS[name](clips, arguments.work))


if __name__ == "__main__":
    main()
