"""Stored transcriptions. The audio is never among them."""

import json
import secrets
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple, Self

from tabbot.bot.store.database import Database

_LIVE = "(expires IS NULL OR expires > ?)"
_IN_LIST = "IN (SELECT value FROM json_each(?))"


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    id: str
    root_id: str  # its own id, or that of the result it is a member's copy of
    owner_id: int  # who asked; nobody else's clicks change it
    player_id: int  # who posted the recording
    server_id: int | None
    attachment_id: int
    clip_id: int | None = None  # the message with the recording; /tab has none
    clip_channel_id: int | None = None
    clip_parent_id: int | None = None
    reply_id: int | None = None  # None for a private reply
    reply_channel_id: int | None = None
    title: str
    created: float
    expires: float | None  # None: kept
    transcription: bytes
    original: bytes | None = None  # as it was before the first correction

    def copy_for(self, member_id: int, expires: float) -> Self:
        return replace(
            self,
            id=new_id(),
            owner_id=member_id,
            expires=expires,
            reply_id=None,
            reply_channel_id=None,
        )


class Reply(NamedTuple):
    channel_id: int
    message_id: int


class Listing(NamedTuple):
    id: str
    title: str
    created: float
    expires: float | None


class Results:
    """A deletion returns the public replies that showed what it deleted."""

    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def add(self, result: Result) -> None:
        if result.server_id:
            await self._run("INSERT OR IGNORE INTO servers (id) VALUES (?)", result.server_id)
        row = asdict(result)
        marks = ", ".join("?" * len(row))
        await self._run(f"INSERT INTO results ({', '.join(row)}) VALUES ({marks})", *row.values())

    async def update(self, result: Result) -> None:
        """Never brings back a result that was deleted meanwhile."""
        await self._run(
            "UPDATE results SET transcription = ?, original = ?, expires = ? WHERE id = ?",
            result.transcription,
            result.original,
            result.expires,
            result.id,
        )

    async def set_reply(self, result_id: str, reply: Reply) -> None:
        statement = "UPDATE results SET reply_channel_id = ?, reply_id = ? WHERE id = ?"
        await self._run(statement, *reply, result_id)

    async def get(self, result_id: str) -> Result | None:
        statement = f"SELECT * FROM results WHERE id = ? AND {_LIVE}"
        rows = await self._run(statement, result_id, time.time())
        return Result(**rows[0]) if rows else None

    async def owned_by(self, member_id: int) -> list[Listing]:
        """Kept ones first, then the newest."""
        rows = await self._run(
            f"SELECT id, title, created, expires FROM results WHERE owner_id = ? AND {_LIVE} "
            "ORDER BY expires NOT NULL, created DESC",
            member_id,
            time.time(),
        )
        return [Listing(*row) for row in rows]

    async def delete(self, result_id: str) -> list[Reply]:
        """With the copies that other members made of it."""
        return await self._delete("id = ?1 OR root_id = ?1", result_id)

    async def delete_with_messages(self, message_ids: Iterable[int]) -> list[Reply]:
        """Results go with their clip, and with their reply unless their owner keeps them."""
        ids = json.dumps(list(message_ids))
        await self._delete(f"reply_id {_IN_LIST} AND expires NOT NULL", ids)
        return await self._delete(f"clip_id {_IN_LIST}", ids)

    async def delete_detached(self, message_id: int, remaining: Iterable[int]) -> list[Reply]:
        """Those made from attachments that have been taken off the message."""
        where = f"clip_id = ? AND attachment_id NOT {_IN_LIST}"
        return await self._delete(where, message_id, json.dumps(list(remaining)))

    async def delete_with_channel(self, server_id: int, channel_id: int) -> None:
        where = "server_id = ? AND ? IN (clip_channel_id, clip_parent_id)"
        await self._delete(where, server_id, channel_id)

    async def delete_member(self, member_id: int) -> list[Reply]:
        return await self._delete("owner_id = ?1 OR player_id = ?1", member_id)

    async def delete_expired(self) -> None:
        await self._delete("expires <= ?", time.time())

    async def _delete(self, where: str, *values: object) -> list[Reply]:
        statement = f"DELETE FROM results WHERE {where} RETURNING reply_channel_id, reply_id"
        return [Reply(*row) for row in await self._run(statement, *values) if row["reply_id"]]
