"""`/healthz` and `/metrics`."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from tabbot.bot.errors import SetupError
from tabbot.bot.services import Services
from tabbot.bot.store.database import Database

log = logging.getLogger(__name__)

CHECK_WAIT_SECONDS = 1
CHECK_SHARE = 0.01  # the most of the time to spend checking a large database


class _DatabaseProbe:
    """Checks the whole file on each probe. One that takes long is checked in the background."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sound = True  # it was checked when it was opened
        self._due = 0.0
        self._check: asyncio.Task[None] | None = None

    async def is_sound(self) -> bool:
        if (not self._check or self._check.done()) and time.monotonic() >= self._due:
            self._check = asyncio.create_task(asyncio.to_thread(self._run_check))
            await asyncio.wait([self._check], timeout=CHECK_WAIT_SECONDS)
        return self._sound

    def _run_check(self) -> None:
        began = time.thread_time()
        try:
            self._database.check()
            self._sound = True
        except SetupError as error:
            log.error("%s", error)
            self._sound = False
        seconds = time.thread_time() - began
        self._due = time.monotonic() + seconds / CHECK_SHARE - CHECK_WAIT_SECONDS


@asynccontextmanager
async def monitoring(services: Services, healthy: Callable[[], bool]) -> AsyncIterator[None]:
    database = _DatabaseProbe(services.database)

    async def healthz(_: web.Request) -> web.Response:
        if healthy() and await database.is_sound():
            return web.Response(text="ok\n")
        return web.Response(status=503, text="down\n")

    app = web.Application()
    app.router.add_get("/healthz", healthz)
    app.router.add_get("/metrics", make_aiohttp_handler(services.metrics.registry))
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    watch = asyncio.create_task(services.metrics.watch_event_loop())
    try:
        await _listen(runner, services.settings.http_host, services.settings.http_port)
        yield
    finally:
        watch.cancel()
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError:
        raise SetupError(
            f"I can't listen on {host}:{port}; change TABBOT_HTTP_HOST or TABBOT_HTTP_PORT."
        ) from None
