"""Stored transcriptions. The audio is never among them.

A result's row is made when its job begins and lasts as long as a reply shows it, with no content
before the job ends or after it expires. So one rule of deletion covers all three stages.
"""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple, Self

from tabbot.bot.store.database import IN_LIST, Database

NO_ATTACHMENT = 0  # the `attachment_id` of a tab that was typed
_LIVE = "length(transcription) > 0 AND (expires IS NULL OR expires > ?)"
_LIVE_TAB = f"reference_id IS NULL AND {_LIVE}"
_PLAYED_BY = "(player_id = ?1 OR source_player_id = ?1)"
OF_MEMBER = f"(owner_id = ?1 OR {_PLAYED_BY})"


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    id: str
    root_id: str  # its own id, or that of the result it is a member's copy of
    owner_id: int  # who asked; nobody else's clicks change it
    player_id: int  # who posted the recording
    server_id: int | None  # None also in a server that the bot has not joined
    attachment_id: int
    clip_id: int | None = None  # the message with the recording; /tab has none
    clip_channel_id: int | None = None
    clip_parent_id: int | None = None
    source_id: int | None = None  # the message that the clip is a forward of
    source_channel_id: int | None = None
    source_player_id: int | None = None  # None where the bot cannot see that message
    source_attachment_id: int | None = None
    unasked: bool = False  # a post in a practice channel
    pending: bool = False  # not yet answered
    reference_id: str | None = None  # for a take that got feedback: the tab that it goes with
    exercise_channel_id: int | None = None  # the channel or thread whose exercise it is
    exercise_parent_id: int | None = None
    target_tempo: float | None = None
    title: str = ""
    created: float
    expires: float | None  # None: kept
    transcription: bytes = b""
    original: bytes | None = None  # as it was before the first correction

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    @property
    def players(self) -> set[int]:
        """The members whose recording it is."""
        return {self.player_id, self.source_player_id or self.player_id}

    @property
    def bystanders(self) -> set[int]:
        """The players who did not ask for it, and whose opt-out therefore forbids it."""
        return self.players if self.unasked else self.players - {self.owner_id}

    def copy_for(self, member_id: int, expires: float) -> Self:
        """A plain tab, whether this is one, a take or an exercise."""
        return replace(
            self,
            id=new_id(),
            owner_id=member_id,
            expires=expires,
            pending=False,
            reference_id=None,
            exercise_channel_id=None,
            exercise_parent_id=None,
            target_tempo=None,
        )


class Listing(NamedTuple):
    id: str
    title: str
    created: float
    expires: float | None


class Results:
    """A deletion returns the ids of what it deleted. Their replies become owed deletions."""

    def __init__(self, database: Database) -> None:
        self._run = database.run
        self._transact = database.transact

    async def add(self, result: Result) -> bool:
        """False for a copy of a result that has been deleted meanwhile."""
        row = asdict(result)

        def steps(connection: sqlite3.Connection) -> bool:
            # Not the root alone: a kept copy outlives it.
            kin = connection.execute("SELECT 1 FROM results WHERE root_id = ?", [result.root_id])
            if result.root_id != result.id and not kin.fetchone():
                return False
            if result.server_id:
                connection.execute(
                    "INSERT OR IGNORE INTO servers (id) VALUES (?)", [result.server_id]
                )
            marks = ", ".join(f":{column}" for column in row)
            connection.execute(f"INSERT INTO results ({', '.join(row)}) VALUES ({marks})", row)
            return True

        return await self._transact(steps)

    async def update(self, result: Result) -> bool:
        """Stores its content. False if it has been deleted meanwhile."""
        return await self._set(result, "title", "transcription", "original", "expires")

    async def update_source(self, result: Result) -> bool:
        columns = ("source_id", "source_channel_id", "source_player_id", "source_attachment_id")
        return await self._set(result, *columns)

    async def update_exercise(self, result: Result) -> bool:
        columns = ("exercise_channel_id", "exercise_parent_id", "target_tempo", "expires")
        return await self._set(result, *columns)

    async def mark_answered(self, result: Result) -> bool:
        return await self._set(replace(result, pending=False), "pending")

    async def get(self, result_id: str) -> Result | None:
        return await self._first(f"id = ? AND {_LIVE}", result_id, time.time())

    async def get_even_if_expired(self, result_id: str) -> Result | None:
        return await self._first("id = ?", result_id)

    async def shown_by(self, message_id: int) -> Result | None:
        """Even if it has expired."""
        return await self._first("id = (SELECT result_id FROM replies WHERE id = ?)", message_id)

    async def exercises_in(self, channel_id: int) -> list[Result]:
        """The one in force comes first. Any other is about to be replaced by it."""
        rows = await self._run(
            f"SELECT * FROM results WHERE exercise_channel_id = ? AND {_LIVE} "
            "ORDER BY created DESC",
            channel_id,
            time.time(),
        )
        return [Result(**row) for row in rows]

    async def equal_copy(self, copy: Result) -> Result | None:
        """A copy with the same notes that the same member already has."""
        where = f"root_id = ? AND owner_id = ? AND transcription = ? AND {_LIVE_TAB}"
        return await self._first(
            where, copy.root_id, copy.owner_id, copy.transcription, time.time()
        )

    async def owned_by(self, member_id: int) -> list[Listing]:
        """Kept ones first, then the newest."""
        rows = await self._run(
            f"SELECT id, title, created, expires FROM results WHERE owner_id = ? AND {_LIVE_TAB} "
            "ORDER BY expires NOT NULL, created DESC",
            member_id,
            time.time(),
        )
        return [Listing(*row) for row in rows]

    async def delete(self, result_id: str) -> list[str]:
        """With the copies that other members made of it."""
        return await self._delete("id = ?1 OR root_id = ?1", result_id)

    async def delete_with_messages(self, message_ids: Iterable[int]) -> list[str]:
        """Results go with their clip or its source, and with their reply unless they are kept."""
        shown = f"id IN (SELECT result_id FROM replies WHERE id {IN_LIST})"
        where = f"clip_id {IN_LIST} OR source_id {IN_LIST} OR ({shown} AND expires NOT NULL)"
        return await self._delete(where, *[json.dumps(list(message_ids))] * 3)

    async def delete_detached(self, message_id: int, remaining: Iterable[int]) -> list[str]:
        """Those made from attachments that have been taken off the message."""
        where = (
            f"clip_id = ? AND attachment_id != {NO_ATTACHMENT} AND attachment_id NOT {IN_LIST} "
            f"OR source_id = ? AND source_attachment_id NOT {IN_LIST}"
        )
        return await self._delete(where, *[message_id, json.dumps(list(remaining))] * 2)

    async def delete_with_channel(self, channel_id: int) -> list[str]:
        where = (
            "clip_channel_id = ?1 OR clip_parent_id = ?1 OR source_channel_id = ?1 "
            "OR exercise_channel_id = ?1 OR exercise_parent_id = ?1"
        )
        return await self._delete(where, channel_id)

    async def delete_member(self, member_id: int) -> list[str]:
        return await self._delete(OF_MEMBER, member_id)

    async def delete_forbidden(self, member_id: int) -> list[str]:
        """The jobs in progress to which this member is one of the `bystanders`."""
        where = f"pending AND {_PLAYED_BY} AND (unasked OR owner_id != ?1)"
        return await self._delete(where, member_id)

    async def expire(self) -> None:
        """While a reply or a take shows one, its ids stay, so that those can still be deleted."""
        now = time.time()
        await self._delete(
            "expires <= ? AND id NOT IN (SELECT result_id FROM replies) "
            "AND id NOT IN (SELECT reference_id FROM results WHERE reference_id NOT NULL)",
            now,
        )
        await self._run(
            "DELETE FROM scores WHERE result_id IN (SELECT id FROM results WHERE expires <= ?)", now
        )
        await self._run(
            "UPDATE results SET title = '', transcription = x'', original = NULL, "
            "exercise_channel_id = NULL, exercise_parent_id = NULL, target_tempo = NULL "
            "WHERE expires <= ? AND length(transcription) > 0",
            now,
        )

    async def _first(self, where: str, *values: object) -> Result | None:
        rows = await self._run(f"SELECT * FROM results WHERE {where} LIMIT 1", *values)
        return Result(**rows[0]) if rows else None

    async def _set(self, result: Result, *columns: str) -> bool:
        changes = ", ".join(f"{column} = ?" for column in columns)
        values = [getattr(result, column) for column in columns]
        statement = f"UPDATE results SET {changes} WHERE id = ? RETURNING id"
        return bool(await self._run(statement, *values, result.id))

    async def _delete(self, where: str, *values: object) -> list[str]:
        rows = await self._run(f"DELETE FROM results WHERE {where} RETURNING id", *values)
        return [result_id for (result_id,) in rows]
