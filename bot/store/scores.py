"""What takes scored. Each score hangs on its take's result, and so is deleted with it."""

import json
import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

from tabbot.bot.store.database import IN_LIST, Database

WHOLE = 0.9  # the coverage from which a take counts as one of the whole piece

_TAKES = "scores JOIN results AS take ON take.id = result_id AND take.expires > ?1"
_OF_CLASS = "reference_id = ?2 AND shared AND player_id NOT IN (SELECT member_id FROM opt_outs)"


@dataclass(frozen=True, slots=True)
class TakeScore:
    accuracy: float
    coverage: float
    tempo: float | None
    bar_count: int  # of the piece: bars mean something else once a fix has changed this
    mistakes: dict[str, int]  # by the label of each bar that was played


class Attempt(NamedTuple):
    created: float
    accuracy: float
    coverage: float
    tempo: float | None


class Piece(NamedTuple):
    id: str
    title: str  # empty once its tab has expired
    target_tempo: float | None
    takes: int

    @property
    def name(self) -> str:
        return self.title or "An expired tab"


class Standing(NamedTuple):
    member_id: int
    takes: int
    best: float | None  # of the whole takes
    last: Attempt


class HardBar(NamedTuple):
    label: str
    tripped: int  # members
    played: int


class Scores:
    def __init__(self, database: Database) -> None:
        self._run = database.run
        self._transact = database.transact

    async def add(
        self, result_id: str, reference_id: str, score: TakeScore | None, *, shared: bool
    ) -> bool:
        """Makes a result a take of another. False if either has been deleted meanwhile."""

        def steps(connection: sqlite3.Connection) -> bool:
            tied = connection.execute(
                "UPDATE results SET reference_id = ?2 "
                "WHERE id = ?1 AND EXISTS (SELECT 1 FROM results WHERE id = ?2)",
                [result_id, reference_id],
            ).rowcount
            if tied and score:
                figures = (score.accuracy, score.coverage, score.tempo, score.bar_count)
                connection.execute(
                    "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?)",
                    [result_id, shared, *figures, json.dumps(score.mistakes)],
                )
            return bool(tied)

        return await self._transact(steps)

    async def pieces(self, member_id: int) -> list[Piece]:
        """Those that a member has scores on, the last played first."""
        rows = await self._run(
            "SELECT piece.id, iif(piece.expires <= ?1, '', piece.title), piece.target_tempo, "
            f"count(*) FROM {_TAKES} JOIN results AS piece ON piece.id = take.reference_id "
            "WHERE take.player_id = ?2 GROUP BY piece.id ORDER BY max(take.created) DESC",
            time.time(),
            member_id,
        )
        return [Piece(*row) for row in rows]

    async def attempts(self, member_id: int, reference_id: str) -> list[Attempt]:
        rows = await self._run(
            f"SELECT {', '.join(Attempt._fields)} FROM {_TAKES} "
            "WHERE reference_id = ?2 AND player_id = ?3 ORDER BY created",
            time.time(),
            reference_id,
            member_id,
        )
        return [Attempt(*row) for row in rows]

    async def standings(self, reference_id: str) -> list[Standing]:
        """From the scores that teachers may see."""
        rows = await self._run(
            "SELECT * FROM (SELECT player_id, count(*) OVER member, "
            f"max(iif(coverage >= ?3, accuracy, NULL)) OVER member, {', '.join(Attempt._fields)}, "
            "row_number() OVER (member ORDER BY created DESC) AS age "
            f"FROM {_TAKES} WHERE {_OF_CLASS} WINDOW member AS (PARTITION BY player_id)) "
            "WHERE age = 1",
            time.time(),
            reference_id,
            WHOLE,
        )
        return [Standing(row[0], row[1], row[2], Attempt(*row[3:-1])) for row in rows]

    async def hard_bars(self, reference_id: str, member_ids: list[int]) -> list[HardBar]:
        """By each of these members' last try at each bar, the worst first."""
        rows = await self._run(
            "WITH takes AS (SELECT player_id, created, bar_count, mistakes "
            f"FROM {_TAKES} WHERE {_OF_CLASS} AND player_id {IN_LIST}), "
            # SQLite takes `value` from the row that has the maximum.
            "tries AS (SELECT key, value, max(created) FROM takes, json_each(mistakes) "
            "WHERE bar_count = (SELECT bar_count FROM takes ORDER BY created DESC) "
            "GROUP BY player_id, key) "
            "SELECT key, sum(value > 0) AS tripped, count(*) FROM tries GROUP BY key "
            "HAVING tripped ORDER BY tripped DESC, sum(value) DESC, length(key), key",
            time.time(),
            reference_id,
            json.dumps(member_ids),
        )
        return [HardBar(*row) for row in rows]
