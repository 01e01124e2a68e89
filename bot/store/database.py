"""One SQLite file, used from one thread so that the event loop never waits for the disk."""

import asyncio
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tabbot.bot.errors import SetupError

# Step n takes the file from version n to n + 1. Add steps; never edit one that has shipped.
MIGRATIONS = (
    """
    CREATE TABLE servers (
        id INTEGER PRIMARY KEY,
        tuning TEXT,
        model TEXT,
        seen REAL NOT NULL DEFAULT (strftime('%s'))
    );
    CREATE TABLE practice_channels (
        id INTEGER PRIMARY KEY,
        server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
        mode TEXT NOT NULL
    );
    CREATE INDEX practice_channels_by_server ON practice_channels (server_id);
    CREATE TABLE opt_outs (member_id INTEGER PRIMARY KEY);
    CREATE TABLE results (
        id TEXT PRIMARY KEY,
        root_id TEXT NOT NULL,
        owner_id INTEGER NOT NULL,
        player_id INTEGER NOT NULL,
        server_id INTEGER REFERENCES servers ON DELETE CASCADE,
        attachment_id INTEGER NOT NULL,
        clip_id INTEGER,
        clip_channel_id INTEGER,
        clip_parent_id INTEGER,
        reply_id INTEGER,
        reply_channel_id INTEGER,
        title TEXT NOT NULL,
        created REAL NOT NULL,
        expires REAL,
        transcription BLOB NOT NULL,
        original BLOB
    );
    CREATE INDEX results_by_root ON results (root_id);
    CREATE INDEX results_by_owner ON results (owner_id);
    CREATE INDEX results_by_player ON results (player_id);
    CREATE INDEX results_by_server ON results (server_id);
    CREATE INDEX results_by_clip ON results (clip_id);
    CREATE INDEX results_by_reply ON results (reply_id);
    CREATE INDEX results_by_expiry ON results (expires);
    """,
)


class Database:
    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._connection.row_factory = sqlite3.Row
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            )
            self._migrate(path, migrations)
            self._connection.execute("PRAGMA foreign_keys = ON")  # after steps that rebuild tables
        except (OSError, sqlite3.Error) as error:
            raise SetupError(f"I can't use the database {path}: {error}.") from error
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")

    async def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """One statement, on disk by the time this returns."""
        return await asyncio.get_running_loop().run_in_executor(
            self._thread, lambda: self._connection.execute(statement, values).fetchall()
        )

    async def checkpoint(self) -> None:
        """Empties the write-ahead log, which still holds copies of deleted rows."""
        await self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    def _migrate(self, path: Path, migrations: Sequence[str]) -> None:
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if version > len(migrations):
            raise SetupError(f"{path} was written by a newer tabbot, so upgrade this one.")
        for number, step in enumerate(migrations[version:], version + 1):
            with self._connection:  # a step that fails leaves the file as it was
                self._connection.executescript(f"BEGIN; {step}; PRAGMA user_version = {number};")
