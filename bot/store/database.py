"""One SQLite file, used from one thread so that the event loop never waits for the disk."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from tabbot.bot.errors import SetupError
from tabbot.bot.store.migrations import MIGRATIONS

T = TypeVar("T")

IN_LIST = "IN (SELECT value FROM json_each(?))"  # takes the list as JSON
BUSY_SECONDS = 30  # how long to wait for another process that shares the file


class Database:
    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self._path = path
        with _explained(path):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # the folder may be there already, and open to all
            self._connection = sqlite3.connect(
                path, BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(migrations)
            except BaseException:
                self._connection.close()
                raise
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")

    async def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """One statement, on disk by the time this returns."""
        return await asyncio.get_running_loop().run_in_executor(
            self._thread, lambda: self._connection.execute(statement, values).fetchall()
        )

    async def transact(self, steps: Callable[[sqlite3.Connection], T]) -> T:
        """All of the steps or none, with no other write between them."""

        def run() -> T:
            with _transaction(self._connection):
                return steps(self._connection)

        return await asyncio.get_running_loop().run_in_executor(self._thread, run)

    async def checkpoint(self) -> None:
        """Empties the write-ahead log, which still holds copies of deleted rows."""
        await self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def check(self) -> None:
        """Raises `SetupError` unless the file is whole and can be written. Blocks."""
        address = f"{self._path.resolve().as_uri()}?mode=rw"
        # A connection of its own reads the disk rather than a cache, and holds up no request.
        with (
            _explained(self._path),
            closing(sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)) as own,
        ):
            _check_integrity(own)
            with _transaction(own):
                own.execute(f"PRAGMA user_version = {_version(own)}")

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    def _prepare(self, migrations: Sequence[str]) -> None:
        connection = self._connection
        connection.row_factory = sqlite3.Row
        _check_integrity(connection)  # first, so that nothing is written to a damaged file
        _use_write_ahead_log(connection)
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")
        with _transaction(connection):  # the version is read inside it, since starts may race
            if (version := _version(connection)) > len(migrations):
                raise SetupError(
                    f"{self._path} was written by a newer tabbot, so upgrade this one."
                )
            for step in migrations[version:]:
                for statement in _statements(step):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")  # proves it writable
        connection.execute("PRAGMA foreign_keys = ON")  # after steps that rebuild tables


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SetupError(f"I can't use the database {path}: {cause}.") from error


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _check_integrity(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("it is damaged, so restore a backup or move it away")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for its turn when two processes make this switch at once."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _statements(script: str) -> Iterator[str]:
    """One at a time, because `executescript` would commit the open transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
