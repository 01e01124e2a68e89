"""`tabbot run`: start, stay connected, and stop without dropping anybody."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import aiohttp
import discord

from tabbot.bot.client import Tabbot
from tabbot.bot.errors import SetupError
from tabbot.bot.monitoring import monitoring
from tabbot.bot.permissions import INTENT_ADVICE
from tabbot.bot.services import Services, open_services
from tabbot.bot.settings import Settings, load_settings
from tabbot.inference.errors import TabbotError

log = logging.getLogger(__name__)

BAD_TOKEN = (
    "Discord refused DISCORD_TOKEN. Make a new one at discord.com/developers/applications, "
    "under Bot, Reset Token."
)
UNREACHABLE = "I can't reach Discord; check this machine's network."
BAD_CERTIFICATE = (
    "I reached Discord but can't verify its certificate. Check this machine's clock and root "
    "certificates (on macOS, run Python's Install Certificates.command); behind a proxy that "
    "inspects traffic, set SSL_CERT_FILE to its certificate."
)
# Discord resets a token that logs in 1,000 times a day, which a restart loop would do.
PAUSE_AFTER_REFUSAL_SECONDS = 180


def run() -> int:
    """Returns the exit status."""
    try:
        settings = load_settings()
        start_logging(settings.require_token(), settings.log_level)
        return asyncio.run(_serve(settings))
    except TabbotError as error:
        print(error, file=sys.stderr)
        return 1


class RedactingFormatter(logging.Formatter):
    """Works on the finished line, so tracebacks and other libraries are covered too."""

    def __init__(self, secret: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secret = secret

    def format(self, record: logging.LogRecord) -> str:
        return super().format(record).replace(self._secret, "[token]")


def start_logging(token: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(token))
    logging.basicConfig(level=level, handlers=[handler])
    # At DEBUG discord.py writes out members' messages and the tokens of interactions.
    logging.getLogger("discord").setLevel(max(logging.INFO, logging.root.level))
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # the bot joins no calls


async def _serve(settings: Settings) -> int:
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))

    async with open_services(settings) as services:
        log.info("Workers: %d; models: %s", settings.workers, services.models.providers)
        gc.freeze()  # or each full collection stalls the event loop to walk the imports again
        connection = _Connection(services, stop)
        async with monitoring(services, connection.healthy):
            try:
                await connection.hold()
            except discord.ConnectionClosed as error:
                log.error(
                    "Discord closed the connection with code %s; check the token and the shard "
                    "settings. Exiting in %d s, to stay within its limit on logins.",
                    error.code,
                    PAUSE_AFTER_REFUSAL_SECONDS,
                )
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), PAUSE_AFTER_REFUSAL_SECONDS)
                return 1
    return 0


class _Connection:
    def __init__(self, services: Services, stop: asyncio.Event) -> None:
        self._services = services
        self._stop = stop
        self._bot = Tabbot(services)

    def healthy(self) -> bool:
        bot = self._bot
        connected = bot.is_ready() and not any(shard.is_closed() for shard in bot.shards.values())
        return connected and not bot.dispatcher.closing

    async def hold(self) -> None:
        try:
            await self._until_stopped()
        except discord.PrivilegedIntentsRequired:  # close code 4014
            log.warning(INTENT_ADVICE)
            self._bot = Tabbot(self._services, message_content=False)
            await self._until_stopped()

    async def _until_stopped(self) -> None:
        async with self._bot as bot:
            running = asyncio.create_task(bot.start(self._services.settings.require_token()))
            stopped = asyncio.create_task(self._stop.wait())
            await asyncio.wait([running, stopped], return_when=asyncio.FIRST_COMPLETED)
            stopped.cancel()
            if not running.done():
                log.info("Stopping")
                await bot.dispatcher.close(self._services.settings.shutdown_seconds)
                running.cancel()
            with explained_login(), suppress(asyncio.CancelledError):
                await running


@contextmanager
def explained_login() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise SetupError(BAD_TOKEN) from None
    except aiohttp.ClientSSLError:
        raise SetupError(BAD_CERTIFICATE) from None
    except (aiohttp.ClientError, OSError):
        raise SetupError(UNREACHABLE) from None
    except discord.HTTPException as error:
        raise SetupError(f"Discord would not let me start: {error}.") from None
