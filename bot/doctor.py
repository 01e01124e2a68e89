"""`tabbot doctor`: checks the set-up without connecting to the gateway."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Literal

import discord

from tabbot.bot.main import explained_login
from tabbot.bot.permissions import INTENT_ADVICE, invite_link
from tabbot.bot.settings import Settings, load_settings
from tabbot.bot.store.database import Database
from tabbot.bot.work.model_registry import ModelRegistry
from tabbot.bot.work.pool import Pool
from tabbot.inference.errors import TabbotError

Verdict = Literal["ok", "warn", "FAIL"]
Finding = tuple[Verdict, str]


def doctor() -> int:
    """Prints a line a finding. Returns 1 if any is a failure."""
    logging.disable(logging.WARNING)  # every warning comes back as a finding
    try:
        findings = asyncio.run(_examine(load_settings()))
    except TabbotError as error:
        findings = [("FAIL", str(error))]
    for verdict, text in findings:
        print(f"{verdict:<5}{text}")
    return int(any(verdict == "FAIL" for verdict, _ in findings))


async def _examine(settings: Settings) -> list[Finding]:
    checks: list[Callable[[Settings], Awaitable[list[Finding]]]] = [_storage, _models, _account]
    findings: list[Finding] = []
    for check in checks:
        try:
            findings += await check(settings)
        except TabbotError as error:
            findings.append(("FAIL", str(error)))
    return findings


async def _storage(settings: Settings) -> list[Finding]:
    with closing(Database(settings.database)):  # opening checks every page, and writes
        return [("ok", f"Settings and results are stored in {settings.state_dir.resolve()}")]


async def _models(settings: Settings) -> list[Finding]:
    # One worker that holds every model, so that each is really run.
    settings = settings.model_copy(update={"workers": 1, "models_per_worker": 100})
    with closing(Pool(settings)) as pool:
        models = ModelRegistry(settings, pool)
        rejected = (await models.reload(())).rejected
        await models.warm(models.names)
    findings: list[Finding] = [
        ("ok", f"Model {name} runs on {provider}") for name, provider in models.providers.items()
    ]
    return findings + [("FAIL", f"{name}.onnx: {reason}") for name, reason in rejected.items()]


async def _account(settings: Settings) -> list[Finding]:
    async with discord.Client(intents=discord.Intents.none()) as client:
        with explained_login():
            await client.login(settings.require_token())
        assert client.application
        flags = client.application.flags
        reads_posts = flags.gateway_message_content or flags.gateway_message_content_limited
        return [
            ("ok", f"The token belongs to {client.user}"),
            ("ok", "Message Content Intent is on") if reads_posts else ("warn", INTENT_ADVICE),
            ("ok", f"Invite the bot: {invite_link(client.application.id)}"),
        ]
