"""The real `tabbot` command as a child process, with every address pointed at loopback."""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.bot_discord import TOKEN, LoopbackDiscord

_INHERITED = ("PATH", "PYTHONPATH", "ORT_")
_ON_LOOPBACK = """
import functools, os, discord, discord.gateway, yarl, tabbot.cli.main
url = os.environ["LOOPBACK"]
discord.http.Route.BASE = f"{url}/api"
discord.Asset.BASE = f"{url}/cdn"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"{url}/gateway")
async def at_once(*_, **__): pass  # the real gateway wants 5 s between logins
discord.Client.before_identify_hook = at_once
discord.Client.__init__ = functools.partialmethod(discord.Client.__init__, guild_ready_timeout=0.2)
tabbot.cli.main.main()
"""


class BotProcess:
    def __init__(self, process: asyncio.subprocess.Process, folder: Path, port: int) -> None:
        self.process = process
        self._folder = folder
        self._port = port

    @property
    def output(self) -> str:
        return (self._folder / "output.log").read_text()

    @property
    def workers(self) -> list[psutil.Process]:
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if "--multiprocessing-fork" in child.cmdline():
                    found.append(child)
        return found

    async def get(self, path: str) -> tuple[int, str]:
        url = f"http://127.0.0.1:{self._port}{path}"
        async with aiohttp.ClientSession() as session, session.get(url) as response:
            return response.status, await response.text()

    async def metric(self, name: str) -> float:
        families = text_string_to_metric_families((await self.get("/metrics"))[1])
        return sum(s.value for family in families for s in family.samples if s.name == name)

    async def ready(self) -> None:
        await until(lambda: "Ready as" in self.output or self.process.returncode is not None)
        if self.process.returncode is not None:
            raise RuntimeError(f"The bot stopped:\n{self.output}")


@asynccontextmanager
async def tabbot(
    command: str, discord: LoopbackDiscord, folder: Path, **settings: object
) -> AsyncIterator[BotProcess]:
    """Runs in `folder`, which is also its home and its temporary folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"token": TOKEN, "workers": 1, "device": "cpu", "http_port": port} | settings
    environment = {
        **{f"TABBOT_{name.upper()}": str(value) for name, value in settings.items()},
        **dict.fromkeys(("HOME", "TMPDIR"), str(folder)),
        **{name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
        "LOOPBACK": discord.url,
    }
    with (folder / "output.log").open("w") as log:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", _ON_LOOPBACK, command),
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=log,
        )
    try:
        yield BotProcess(process, folder, port)
    finally:
        if process.returncode is None:
            process.terminate()
            await process.wait()


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(120):
        while not condition():  # noqa: ASYNC110 - another process offers no event to wait on
            await asyncio.sleep(0.02)
