"""Bursts of requests against the real `tabbot run`, while workers die and models are reloaded.

    python -m benchmarks.load [--requests 500] [--members 50] [--seed 0]

Of every ten requests one is a bad file, one a tab file, and two are takes sent in reply to a tab.
Each burst also asks for a video and a stem in each server.
Each reply is checked against one worked out here. Exits with status 1 if a promise is broken.
"""

import argparse
import asyncio
import io
import random
import sys
import tempfile
import time
import wave
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import psutil

from benchmarks.bot_discord import ADMIN, SERVERS, LoopbackDiscord, Request
from benchmarks.bot_process import BotProcess, tabbot
from benchmarks.environments import ROOT
from tabbot.bot.work.pages import page_of
from tabbot.inference.audio.decoding import decode
from tabbot.inference.example import EXAMPLE
from tabbot.inference.formats import Format, export
from tabbot.inference.formats.feedback.marks import headline
from tabbot.inference.music.constants import SAMPLE_RATE
from tabbot.inference.notation import build_score
from tabbot.inference.pipeline import compare, transcribe

FIRST_MEMBER = 100
_ENOUGH = 400  # characters of a first page, which has less room under a longer title
STATE_FILES = {"output.log", "default.onnx", "tabbot.sqlite3"}


@dataclass(frozen=True)
class Upload:
    content: bytes
    expected: str  # found in the right answer, and in no other
    kind: str = "explained"  # the outcome that it should have


@dataclass
class Report:
    outcomes: Counter[str] = field(default_factory=Counter)
    kills: int = 0
    reloads: int = 0
    seconds: float = 0
    slowest_acknowledgement: float = 0
    longest_stall: float = 0
    megabytes: list[float] = field(default_factory=list)  # bot and workers, after each burst
    files_left: list[str] = field(default_factory=list)
    log: str = ""

    @property
    def faults(self) -> list[str]:
        """The broken promises, leaving out those that depend on the machine's speed."""
        checks = {
            "a request got a wrong answer, or more than one": self.outcomes["wrong"],
            "a killed worker failed more than its own job": self.outcomes["crashed"] > self.kills,
            "files were left on disk": self.files_left,
            "an exception was logged": "Traceback" in self.log,
        }
        return [fault for fault, found in checks.items() if found]


def wav(samples: np.ndarray) -> bytes:
    with wave.open(buffer := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).clip(-32767, 32767).astype("<i2").tobytes())
    return buffer.getvalue()


def make_uploads(lengths: tuple[int, ...]) -> list[Upload]:
    """Good files that each start elsewhere in the example, then bad ones."""
    example = decode(EXAMPLE).samples
    uploads = []
    for index, seconds in enumerate(lengths):
        indices = range(index * SAMPLE_RATE, (index + seconds) * SAMPLE_RATE)
        content = wav(example.take(indices, mode="wrap"))
        uploads.append(_tabbed(content))
    return [
        *uploads,
        Upload(b"", "empty"),
        Upload(wav(example[:SAMPLE_RATE] * 0), "silent"),
        Upload(wav(example[:1000]), "too short"),
        Upload(random.Random(0).randbytes(50_000), "damaged"),
    ]


def _tabbed(content: bytes, kind: str = "tab") -> Upload:
    page = page_of(build_score(transcribe(content)), None).text
    return Upload(content, page.split("```")[1][:_ENOUGH], kind)


def _compared(piece: Upload, take: Upload) -> Upload:
    lines = headline(compare(piece.content, take.content))
    return replace(take, expected=lines[0], kind="feedback") if lines else take


async def run_load(
    folder: Path, *, requests: int, members: int, lengths: tuple[int, ...], seed: int = 0
) -> Report:
    rng = random.Random(seed)
    uploads = make_uploads(lengths)
    good, bad = uploads[: len(lengths)], uploads[len(lengths) :]
    example, formats = transcribe(EXAMPLE), (Format.GP5, Format.MUSICXML, Format.MIDI, Format.TEXT)
    tab_files = [_tabbed(export(example, format), "tab file") for format in formats]
    takes = [_compared(tab_files[0], upload) for upload in good]
    mix = [bad, tab_files, takes, takes, *[good] * 6]
    plan = [rng.choice(mix[number % len(mix)]) for number in range(requests)]
    rng.shuffle(plan)
    report, sent = Report(), []
    discord = LoopbackDiscord()
    limits = {"workers": 2, "reload_seconds": 0, "clips_per_minute": 1000}
    async with discord.serving(), tabbot("run", discord, folder, **limits) as bot:
        await bot.ready()
        pieces = {
            server: await (await discord.tab(ADMIN, "piece", tab_files[0].content, server)).answer()
            for server in SERVERS
        }
        songs = {}  # a stem needs a message to fetch its recording from
        for server in SERVERS:
            files = [discord.attachment("song", good[0].content)]
            post = await discord.post(ADMIN, server, attachments=files)
            songs[server] = await (await discord.get_tab(ADMIN, post)).answer()
        began = time.perf_counter()
        for first in range(0, requests, members):
            burst = []
            for number, upload in enumerate(plan[first : first + members], first):
                member = FIRST_MEMBER + rng.randrange(members)
                name = f"take {number}"
                server = SERVERS[member % len(SERVERS)]
                if upload.kind == "feedback":
                    files = [discord.attachment(name, upload.content)]
                    request = await discord.reply(member, pieces[server], attachments=files)
                else:
                    request = await discord.tab(member, name, upload.content, server)
                burst.append((request, name, upload))
            for member, piece in enumerate(pieces.values(), FIRST_MEMBER + members):
                request = await discord.use(member, piece, "download", "video", bars="1-2")
                burst.append((request, "piece", Upload(b"", "Play-along video", "video")))
            for member, song in enumerate(songs.values(), FIRST_MEMBER + members + len(SERVERS)):
                request = await discord.use(member, song, "download", "stem", bars="1")
                burst.append((request, "song", Upload(b"", "turned up", "stem")))
            await _disturb(discord, bot, folder, [request for request, *_ in burst], rng, report)
            await asyncio.gather(*(request.answer() for request, *_ in burst))
            report.megabytes.append(_megabytes(bot))
            sent += burst
        report.seconds = time.perf_counter() - began
        report.longest_stall = await bot.metric("tabbot_longest_loop_stall_seconds")
    report.outcomes.update(_outcome(*entry) for entry in sent)
    report.slowest_acknowledgement = max(request.acknowledged_after or 0 for request, *_ in sent)
    report.files_left = _files_left(folder)
    report.log = bot.output
    return report


async def _disturb(
    discord: LoopbackDiscord,
    bot: BotProcess,
    folder: Path,
    burst: list[Request],
    rng: random.Random,
    report: Report,
) -> None:
    """Kills a worker and reloads a model, sound and damaged by turns, in mid-burst."""
    await rng.choice(burst[: len(burst) // 4]).answer()
    with suppress(psutil.NoSuchProcess):
        rng.choice(bot.workers).kill()
        report.kills += 1
    await rng.choice(burst[: len(burst) // 2]).answer()
    _write_model(folder / "state/models/default.onnx", report.reloads)
    answer = await (await discord.admin("reload")).answer()
    report.reloads += answer.text.startswith("Reloaded")


def _write_model(path: Path, revision: int) -> None:
    content = (ROOT / "models/default.onnx").read_bytes()
    path.parent.mkdir(exist_ok=True)
    # Protobuf field 6, the model's doc string: another file that gives the same notes.
    path.write_bytes(content[:1000] if revision % 2 else content + b"\x32\x04%4d" % revision)


def _outcome(request: Request, name: str, upload: Upload) -> str:
    text = request.answers[0].text
    if len(request.answers) != 1:
        return "wrong"
    if "crashed" in text:
        return "crashed"
    if "queue is full" in text or "other requests" in text:
        return "refused"
    named = upload.kind == "explained" or f"`{name}`" in text
    return upload.kind if named and upload.expected in text else "wrong"


def _megabytes(bot: BotProcess) -> float:
    processes = [psutil.Process(bot.process.pid), *bot.workers]
    return sum(process.memory_info().rss for process in processes) / 2**20


def _files_left(folder: Path) -> list[str]:
    return [str(p) for p in folder.rglob("*") if p.is_file() and p.name not in STATE_FILES]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=500)
    parser.add_argument("--members", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder:
        load = run_load(Path(folder), lengths=(3, 10, 20, 30, 45), **vars(parser.parse_args()))
        report = asyncio.run(load)
    print(f"Answers in {report.seconds:.0f} s: {dict(report.outcomes)}")
    print(f"Workers killed: {report.kills}; reloads: {report.reloads}")
    print(f"Slowest acknowledgement: {1000 * report.slowest_acknowledgement:.0f} ms")
    print(f"Longest stall of the event loop: {1000 * report.longest_stall:.0f} ms")
    print("Memory after each burst, MB:", *(f"{size:.0f}" for size in report.megabytes))
    faults = report.faults
    if report.slowest_acknowledgement > 1 or report.longest_stall > 0.1:
        faults.append("an acknowledgement took over 1 s, or the event loop stalled for 100 ms")
    print("Broken:", "; ".join(faults) or "nothing")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
