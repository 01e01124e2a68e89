"""Members fix, turn pages, erase and opt out, while Discord fails a share of the bot's calls.

    python -m benchmarks.bot_failures [--members 50] [--rounds 4] [--failure-rate 0.1] [--seed 0]

Runs the real `tabbot run`. What is stored is checked against the confirmed fixes, replayed here,
and each reply against what is stored. Exits with status 1 if a promise is broken.
"""

import argparse
import asyncio
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.bot_discord import SERVERS, LoopbackDiscord, Message, Request, Said, control_id
from benchmarks.bot_process import tabbot
from benchmarks.load import FIRST_MEMBER, Upload, make_uploads
from tabbot.bot.store.results import Result
from tabbot.bot.ui.control_ids import ControlId
from tabbot.bot.ui.fixes import FIXES
from tabbot.bot.ui.reply import tab_answer
from tabbot.bot.work.jobs import redraw
from tabbot.inference.errors import OptionError
from tabbot.inference.formats import storage
from tabbot.inference.pipeline import transcribe

# Each changes the tab again when it is repeated, so one that is stored twice shows.
REPEATABLE_FIXES = ("halve_tempo", "double_tempo", "beat_later")
EXCUSES = {
    "withdrawn": ("deleted or withdrawn", "expired or been deleted", "their recordings alone"),
    "busy": ("queue is full", "other requests"),
    "gave up": ("isn't answering", "couldn't download"),
}
QUIET_SECONDS = 5  # longer than any pause between retries


@dataclass
class Report:
    outcomes: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    replies_checked: int = 0
    repeated_lines: int = 0  # private follow-ups, which Discord cannot be told to post only once
    slowest_acknowledgement: float = 0
    seconds: float = 0


@dataclass
class Take:
    player: int
    upload: Upload
    post: Request | None = None


@dataclass
class Asked:
    kind: str
    request: Request
    expected: str  # found in a true answer
    members: set[int]  # whose erase or opt-out excuses another answer
    reply_id: int | None = None  # the public reply that it acts on


class Crowd:
    """What the members do, and a record of it."""

    def __init__(self, discord: LoopbackDiscord, uploads: list[Upload], seed: int) -> None:
        self.discord = discord
        self.asked: list[Asked] = []
        self.takes: dict[str, Take] = {}  # by title
        self.erased: set[int] = set()
        self.opted_out: set[int] = set()
        self.left_at_erase: list[int] = []
        self._uploads = uploads
        self._seed = seed

    async def act(self, member: int, rounds: int) -> None:
        rng = random.Random(f"{self._seed} {member}")
        for _ in range(rounds):
            reply = await (await self._own_take(member, rng, "tab")).answer()
            await self._practise(member, reply, rng)
            await self._own_take(member, rng, "post")
            await self._anothers_take(member, rng)
        if member % 4 < 2:  # with jobs still in progress
            await self._own_take(member, rng, "tab" if member % 4 == 0 else "post")
            await asyncio.sleep(rng.uniform(0, 0.3))
            await (self._erase if member % 4 == 0 else self._opt_out)(member)

    async def _own_take(self, member: int, rng: random.Random, kind: str) -> Request:
        title = f"take {len(self.takes)}"
        take = self.takes[title] = Take(member, rng.choice(self._uploads))
        file = (f"{title}.wav", take.upload.content)
        if kind == "tab":
            request = await self.discord.tab(member, *file, rng.choice(SERVERS))
        else:
            request = await self.discord.post(member, attachments=[self.discord.attachment(*file)])
            take.post = request
        self.asked.append(Asked(kind, request, f"`{title}`", {member}))
        return request

    async def _anothers_take(self, member: int, rng: random.Random) -> None:
        posted = [(t, k) for t, k in self.takes.items() if k.post and k.player not in self.erased]
        title, take = rng.choice(posted)
        assert take.post
        if rng.random() < 0.5:
            kind, request = "menu", await self.discord.get_tab(member, take.post)
        else:
            kind, request = "forward", await self.discord.forward(member, take.post)
        self.asked.append(Asked(kind, request, f"`{title}`", {member, take.player}))

    async def _practise(self, member: int, said: Said, rng: random.Random) -> None:
        """Clicks that overlap, and a neighbour's double click on Keep."""
        if said.on_chart:
            request = await self.discord.use(member, said, "sheet")
            self.asked.append(Asked("sheet", request, "```", set(), said.id))
            said = await request.answer()
        if not said.body.get("components"):
            return
        turn = "next" if "Page 1 of" in said.text else "width"
        clicks = [(member, "fix", rng.choice(REPEATABLE_FIXES)) for _ in range(2)]
        clicks += [(member, turn), (member, rng.choice([turn, "keep"]))]
        clicks += [(member, "download", "midi")]
        rng.shuffle(clicks)
        neighbour = 10 * FIRST_MEMBER + member
        requests = []
        for clicker, *control in [*clicks, *[(neighbour, "keep")] * 2]:
            requests.append(request := await self.discord.use(clicker, said, *control))
            expected = "MIDI" if "download" in control else "```"
            self.asked.append(Asked(control[-1], request, expected, set(), said.id))
        await asyncio.gather(*(request.answer() for request in requests))

    async def _erase(self, member: int) -> None:
        self.erased.add(member)
        request = await self.discord.mytabs(member, "erase", sure=True)
        self.asked.append(Asked("erased", request, "Your tabs and scores are deleted", set()))
        answer = await request.answer()
        up = (reply.id for reply in self.tabs_of({member}))
        self.left_at_erase += [id for id in up if str(id) not in answer.text]

    async def _opt_out(self, member: int) -> None:
        self.opted_out.add(member)
        request = await self.discord.mytabs(member, "opt-out")
        self.asked.append(Asked("opted out", request, "leave your recordings alone", set()))
        await request.answer()
        post = await self._own_take(member, random.Random(member), "post")
        self.asked[-1] = Asked("post after opting out", post, "no answer at all", {member})

    def tabs_of(self, members: set[int]) -> list[Message]:
        """The public tabs that they asked for or played."""
        return [
            reply
            for reply in _tabs(self.discord)
            if {_control(reply).owner_id, self.takes[_title(reply)].player} & members
        ]


async def run_failures(
    folder: Path,
    *,
    members: int,
    rounds: int,
    lengths: tuple[int, ...],
    failure_rate: float = 0.1,
    seed: int = 0,
) -> Report:
    discord, report = LoopbackDiscord(), Report()
    crowd = Crowd(discord, make_uploads(lengths)[: len(lengths)], seed)
    limits = {"clips_per_minute": 1000, "clicks_per_minute": 1000, "queue_jobs": 1000}
    async with discord.serving(), tabbot("run", discord, folder, workers=2, **limits) as bot:
        await bot.ready()
        await (await discord.admin("add")).answer()
        discord.calls.clear()
        discord.failure_rate, discord.chance = failure_rate, random.Random(seed)
        began = time.perf_counter()
        await asyncio.gather(*(crowd.act(FIRST_MEMBER + n, rounds) for n in range(members)))
        calls = -1
        while calls != discord.calls.total() or await bot.metric("tabbot_queue_jobs"):
            calls = discord.calls.total()
            await asyncio.sleep(QUIET_SECONDS)
        report.seconds = time.perf_counter() - began - QUIET_SECONDS
    report.calls = discord.calls
    _check_answers(crowd, report)
    with closing(sqlite3.connect(folder / "state/tabbot.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        results = {row["id"]: Result(**row) for row in database.execute("SELECT * FROM results")}
        owed = database.execute("SELECT * FROM owed_deletions").fetchall()
    _check_replies(crowd, results, report)
    rows = [r for r in results.values() if {r.owner_id, *r.players} & crowd.erased]
    copies = Counter((r.root_id, r.owner_id, r.transcription) for r in results.values())
    checks = {
        "an erased member's reply is left": crowd.tabs_of(crowd.erased),
        "an erased member's row is left": rows or owed,
        "an erase was confirmed while a reply was up": crowd.left_at_erase,
        "a double click stored two copies": max(copies.values()) > 1,
        "a job was left unfinished in the store": any(r.pending for r in results.values()),
        "an exception was logged": "Traceback" in bot.output,
    }
    report.faults += [fault for fault, found in checks.items() if found]
    return report


def _check_answers(crowd: Crowd, report: Report) -> None:
    for asked in crowd.asked:
        request = asked.request
        texts = {said.text for said in request.answers}
        repeats = len(request.answers) - len(texts)
        report.repeated_lines += repeats
        delay = request.acknowledged_after or 0
        report.slowest_acknowledgement = max(report.slowest_acknowledgement, delay)
        outcome = _outcome(asked, texts, bool(asked.members & (crowd.erased | crowd.opted_out)))
        if not outcome or (repeats and any(said.files for said in request.answers)):
            report.faults.append(f"{asked.kind} was answered with {[t[:80] for t in texts]}")
        report.outcomes[outcome or "wrong"] += 1


def _outcome(asked: Asked, texts: set[str], withdrawn: bool) -> str | None:
    if not texts:
        return "left alone" if withdrawn and asked.request.acknowledged_after is None else None
    if len(texts) > 1:
        return None
    (text,) = texts
    for outcome, phrases in EXCUSES.items():
        if any(phrase in text for phrase in phrases):
            return outcome if withdrawn or outcome != "withdrawn" else None
    if asked.kind in REPEATABLE_FIXES:
        return "fix" if "```" in text else "fix refused" if "tempo" in text else None
    return asked.kind if asked.expected in text else None


def _check_replies(crowd: Crowd, results: dict[str, Result], report: Report) -> None:
    confirmed = defaultdict(list)
    for asked in crowd.asked:
        answers = asked.request.answers
        if asked.kind in REPEATABLE_FIXES and [said.id for said in answers] == [asked.reply_id]:
            confirmed[asked.reply_id].append((asked.request.began + answers[0].seconds, asked.kind))
    uploads = {take.upload for take in crowd.takes.values()}
    heard = {upload: storage.dumps(transcribe(upload.content)) for upload in uploads}
    for reply in _tabs(crowd.discord):
        control, title = _control(reply), _title(reply)
        report.replies_checked += 1
        if not (result := results.get(control.result_id)):
            report.faults.append(f"{title} is shown but not stored")
            continue
        replayed = heard[crowd.takes[title].upload]
        for _, name in sorted(confirmed[reply.id]):
            with suppress(OptionError):  # then it should not have been confirmed, as shows below
                replayed = storage.dumps(FIXES[name].build()(storage.loads(replayed)))
        if result.transcription != replayed:
            report.faults.append(f"{title} is not stored with just the confirmed fixes")
        answer = tab_answer(result, redraw(result.transcription, title, control.layout))
        files = {upload.name: upload.content for upload in answer.uploads or ()}
        if (reply.text, reply.files) != (answer.text, files):
            report.faults.append(f"the reply to {title} does not show what is stored")
    if any(reply.text.endswith("…") or not reply.text for reply in crowd.discord.replies):
        report.faults.append("a progress message is left")


def _tabs(discord: LoopbackDiscord) -> list[Message]:
    return [reply for reply in discord.replies if reply.body.get("components")]


def _control(reply: Message) -> ControlId:
    control = ControlId.parse(control_id(reply, "delete"))
    assert control
    return control


def _title(reply: Message) -> str:
    return reply.text.split("`")[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--failure-rate", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder:
        run = run_failures(Path(folder), lengths=(3, 10, 45), **vars(parser.parse_args()))
        report = asyncio.run(run)
    print(f"{report.outcomes.total()} requests in {report.seconds:.0f} s: {dict(report.outcomes)}")
    print(f"{report.calls.total()} calls to Discord: {dict(report.calls)}")
    print(f"Public replies checked against the store: {report.replies_checked}")
    print(f"Private sentences that arrived twice: {report.repeated_lines}")
    print(f"Slowest acknowledgement: {report.slowest_acknowledgement:.2f} s")
    if report.slowest_acknowledgement > 3:
        report.faults.append("an acknowledgement missed Discord's three seconds")
    print("Broken:", "; ".join(report.faults) or "nothing")
    return bool(report.faults)


if __name__ == "__main__":
    sys.exit(main())
