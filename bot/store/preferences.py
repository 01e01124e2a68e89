"""What admins and members have chosen."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from tabbot.bot.store.database import IN_LIST, Database
from tabbot.inference.music.instrument import Instrument, Setup


class Mode(Enum):
    """How a practice channel is answered. The store holds the name; admins read the value."""

    reply = "reply in place"
    thread = "reply in a thread"
    reaction = "reply when someone clicks the 🎸 reaction"


@dataclass(frozen=True, slots=True)
class ServerSettings:
    usual: Setup | None = None
    model: str | None = None


class Preferences:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def server(self, server_id: int | None) -> ServerSettings:
        for instrument, tuning, model in await self._run(
            "SELECT instrument, tuning, model FROM servers WHERE id = ?", server_id
        ):
            return ServerSettings(_setup(instrument, tuning), model)
        return ServerSettings()

    async def set_server_setup(self, server_id: int, usual: Setup | None) -> None:
        await self._run(
            "INSERT INTO servers (id, instrument, tuning) VALUES (?1, ?2, ?3) "
            "ON CONFLICT DO UPDATE SET instrument = ?2, tuning = ?3",
            server_id,
            *(_columns(usual) if usual else (None, None)),
        )

    async def member_setup(self, member_id: int) -> Setup | None:
        rows = await self._run("SELECT instrument, tuning FROM members WHERE id = ?", member_id)
        return _setup(*rows[0]) if rows else None

    async def set_member_setup(self, member_id: int, usual: Setup | None) -> None:
        if usual:
            await self._run("REPLACE INTO members VALUES (?, ?, ?)", member_id, *_columns(usual))
        else:
            await self._run("DELETE FROM members WHERE id = ?", member_id)

    async def set_model(self, server_id: int, model: str) -> None:
        await self._set(server_id, "model", model)

    async def teacher_role(self, server_id: int) -> int | None:
        rows = await self._run("SELECT teacher_role_id FROM servers WHERE id = ?", server_id)
        return rows[0][0] if rows else None

    async def set_teacher_role(self, server_id: int, role_id: int | None) -> None:
        await self._set(server_id, "teacher_role_id", role_id)

    async def models_in_demand(self) -> list[str]:
        rows = await self._run(
            "SELECT model FROM servers WHERE model NOT NULL GROUP BY model ORDER BY count(*) DESC"
        )
        return [model for (model,) in rows]

    async def practice_channels(self, server_id: int) -> dict[int, Mode]:
        rows = await self._run(
            "SELECT id, mode FROM practice_channels WHERE server_id = ?", server_id
        )
        return {channel_id: Mode[mode] for channel_id, mode in rows}

    async def add_practice_channel(self, server_id: int, channel_id: int, mode: Mode) -> None:
        await self.mark_present([server_id])
        await self._run(
            "REPLACE INTO practice_channels VALUES (?, ?, ?)", channel_id, server_id, mode.name
        )

    async def remove_practice_channel(self, server_id: int, channel_id: int) -> bool:
        statement = "DELETE FROM practice_channels WHERE id = ? AND server_id = ? RETURNING id"
        return bool(await self._run(statement, channel_id, server_id))

    async def opted_out(self, *member_ids: int) -> bool:
        """Whether any of them has."""
        statement = f"SELECT 1 FROM opt_outs WHERE member_id {IN_LIST}"
        return bool(member_ids and await self._run(statement, json.dumps(member_ids)))

    async def set_opted_out(self, member_id: int, opted_out: bool) -> None:
        if opted_out:
            await self._run("REPLACE INTO opt_outs VALUES (?)", member_id)
        else:
            await self._run("DELETE FROM opt_outs WHERE member_id = ?", member_id)

    async def mark_present(self, server_ids: Iterable[int]) -> None:
        await self._run(
            "INSERT INTO servers (id) SELECT value FROM json_each(?) WHERE true "
            "ON CONFLICT DO UPDATE SET seen = excluded.seen",
            json.dumps(list(server_ids)),
        )

    async def forget_server(self, server_id: int) -> None:
        """Its channels and results go with it. Its replies are out of the bot's reach by now."""
        await self._run("DELETE FROM servers WHERE id = ?", server_id)
        await self._run("DELETE FROM owed_deletions WHERE server_id = ? AND reachable", server_id)

    async def servers_absent_for(self, seconds: float) -> list[int]:
        rows = await self._run("SELECT id FROM servers WHERE seen < strftime('%s') - ?", seconds)
        return [server_id for (server_id,) in rows]

    async def _set(self, server_id: int, column: str, value: object) -> None:
        await self._run(
            f"INSERT INTO servers (id, {column}) VALUES (?1, ?2) "
            f"ON CONFLICT DO UPDATE SET {column} = ?2",
            server_id,
            value,
        )


def _columns(usual: Setup) -> tuple[str, str | None]:
    return usual.instrument.value, json.dumps(usual.tuning) if usual.tuning else None


def _setup(instrument: str | None, tuning: str | None) -> Setup | None:
    """Database version 1 knew only the guitar."""
    if not (instrument or tuning):
        return None
    return Setup(Instrument(instrument or "guitar"), tuple(json.loads(tuning)) if tuning else None)
