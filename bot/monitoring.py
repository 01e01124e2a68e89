"""`/healthz` and `/metrics`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from tabbot.bot.errors import SetupError
from tabbot.bot.services import Services


@asynccontextmanager
async def monitoring(services: Services, healthy: Callable[[], bool]) -> AsyncIterator[None]:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n") if healthy() else web.Response(status=503, text="down\n")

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
