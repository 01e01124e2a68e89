"""The public messages that show a result, and what the bot still owes Discord for them.

The schema's triggers run up the debts, in the same transaction as their cause: changing a result
marks its replies stale, and deleting it moves them to `owed_deletions`.
"""

import json
import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple

from tabbot.bot.store.database import IN_LIST, Database
from tabbot.bot.store.results import OF_MEMBER, Result

FIRST_RETRY_SECONDS = 60  # doubles with each failure
LONGEST_RETRY_SECONDS = 86_400


class Reply(NamedTuple):
    id: int
    channel_id: int
    server_id: int | None
    reachable: bool  # False under a user install, where only a click lets the bot touch it

    @property
    def link(self) -> str:
        return f"https://discord.com/channels/{self.server_id or '@me'}/{self.channel_id}/{self.id}"


_COLUMNS = ", ".join(Reply._fields)


class Replies:
    def __init__(self, database: Database) -> None:
        self._run = database.run
        self._transact = database.transact

    async def add(self, reply: Reply, result_id: str) -> None:
        """Does nothing if there is no such result."""
        await self._run(
            f"INSERT OR IGNORE INTO replies ({_COLUMNS}, result_id) "
            "SELECT ?, ?, ?, ?, id FROM results WHERE id = ?",
            *reply,
            result_id,
        )

    async def owe(self, reply: Reply, result: Result | None = None) -> None:
        """For a reply whose result went before the reply was added."""
        members = (result.owner_id, result.player_id, result.source_player_id) if result else ()
        await self._run(
            f"INSERT OR IGNORE INTO owed_deletions ({_COLUMNS}, owner_id, player_id, "
            "source_player_id) VALUES (?, ?, ?, ?, ?, ?, ?)",
            *reply,
            *(members or [None] * 3),
        )

    async def forget(self, message_ids: Iterable[int]) -> None:
        await self._forget(f"id {IN_LIST}", json.dumps(list(message_ids)))

    async def forget_channel(self, channel_id: int) -> None:
        await self._forget("channel_id = ?", channel_id)

    async def stale(self, result_id: str | None = None) -> list[tuple[Reply, str]]:
        """With the id of the result that each should show."""
        rows = await self._run(f"SELECT {_COLUMNS}, result_id FROM replies WHERE stale")
        return [(Reply(*row[:-1]), row[-1]) for row in rows if result_id in (None, row[-1])]

    async def of_family(self, root_id: str, channel_id: int) -> list[tuple[Reply, str]]:
        """Those in a channel that show a result or a copy of it, each with the id of that."""
        rows = await self._run(
            f"SELECT {_COLUMNS}, result_id FROM replies WHERE channel_id = ? "
            "AND result_id IN (SELECT id FROM results WHERE root_id = ?)",
            channel_id,
            root_id,
        )
        return [(Reply(*row[:-1]), row[-1]) for row in rows]

    async def mark_fresh(self, message_id: int) -> None:
        await self._run("UPDATE replies SET stale = false WHERE id = ? AND stale", message_id)

    async def is_owed(self, message_id: int) -> bool:
        return bool(await self._owed("id = ?", message_id))

    async def owed_to(self, member_id: int) -> list[Reply]:
        return await self._owed(OF_MEMBER, member_id)

    async def claim_due(self, *, early: bool = False) -> list[Reply]:
        """The deletions to try now. Each comes due again later, unless it is forgotten first."""
        rows = await self._run(
            "UPDATE owed_deletions SET attempts = attempts + 1, "
            "due = ?1 + min(?2 << min(attempts, 20), ?3) "
            f"WHERE reachable AND (due <= ?1 OR ?4) RETURNING {_COLUMNS}",
            time.time(),
            FIRST_RETRY_SECONDS,
            LONGEST_RETRY_SECONDS,
            early,
        )
        return [Reply(*row) for row in rows]

    async def _owed(self, where: str, value: int) -> list[Reply]:
        rows = await self._run(f"SELECT {_COLUMNS} FROM owed_deletions WHERE {where}", value)
        return [Reply(*row) for row in rows]

    async def _forget(self, where: str, value: object) -> None:
        def steps(connection: sqlite3.Connection) -> None:
            for table in ("replies", "owed_deletions"):
                connection.execute(f"DELETE FROM {table} WHERE {where}", [value])

        await self._transact(steps)
