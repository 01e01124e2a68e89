"""Discord fails now and then, before or after it has acted, and discord.py retries only some."""

import asyncio
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import TypeVar

import aiohttp
import discord

T = TypeVar("T")

CALL_FAILURES = (discord.HTTPException, aiohttp.ClientError, OSError)  # a timeout is an OSError
PAUSES = (0.1, 0.2, 0.5, 1.5, 4)  # seconds before each further attempt


def is_transient(error: BaseException) -> bool:
    if isinstance(error, discord.HTTPException):
        return error.status >= 500 or error.status == HTTPStatus.TOO_MANY_REQUESTS
    return isinstance(error, CALL_FAILURES) and not isinstance(error, aiohttp.ClientSSLError)


async def retried(call: Callable[[], Awaitable[T]]) -> T:
    """For a call that does no harm if Discord acts on it twice."""
    for pause in PAUSES:
        try:
            return await call()
        except CALL_FAILURES as error:
            if not is_transient(error):
                raise
        await asyncio.sleep(pause)
    return await call()
