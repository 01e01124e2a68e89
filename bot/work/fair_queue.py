"""A bounded queue in which servers take turns, and members take turns within a server."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from typing import Generic, TypeVar

from tabbot.bot.errors import BusyError

Slot = TypeVar("Slot")

# The most of the queue that one may fill, so that there is always room for somebody else.
SERVER_SHARE = 0.75
MEMBER_SHARE = 0.25


@dataclass(eq=False)
class Ticket:
    server: int | None  # direct messages count as one server
    member: int
    size: int  # bytes held in memory until the job ends


class FairQueue(Generic[Slot]):
    """Lends each of its slots to one admitted ticket at a time."""

    def __init__(self, slots: Iterable[Slot], *, max_jobs: int, max_bytes: float) -> None:
        self._idle = deque(slots)
        self._max_jobs = max_jobs
        self._max_bytes = max_bytes
        self._admitted: set[Ticket] = set()
        self._turns: dict[Ticket, asyncio.Future[Slot]] = {}
        # Whoever is served moves to the back of both dictionaries.
        self._lines: dict[int | None, dict[int, deque[Ticket]]] = {}

    @property
    def jobs(self) -> int:
        return len(self._admitted)

    @property
    def waiting(self) -> int:
        return len(self._turns)

    @property
    def bytes(self) -> int:
        return sum(ticket.size for ticket in self._admitted)

    @contextmanager
    def admit(self, ticket: Ticket) -> Iterator[None]:
        """Holds room for a job, from before its download until it ends."""
        own = [other for other in self._admitted if other.member == ticket.member]
        neighbours = [other for other in self._admitted if other.server == ticket.server]
        if self._overflows(own, ticket, MEMBER_SHARE):
            raise BusyError("I'm still busy with your other requests, so please wait for those.")
        if self._overflows(neighbours, ticket, SERVER_SHARE) or self._overflows(
            list(self._admitted), ticket, 1
        ):
            raise BusyError("Sorry, my queue is full right now. Please try again in a minute.")
        self._admitted.add(ticket)
        try:
            yield
        finally:
            self._admitted.remove(ticket)

    @asynccontextmanager
    async def turn(self, ticket: Ticket) -> AsyncIterator[Slot]:
        turn = self._turns[ticket] = asyncio.get_running_loop().create_future()
        self._lines.setdefault(ticket.server, {}).setdefault(ticket.member, deque()).append(ticket)
        self._serve()
        try:
            yield await asyncio.shield(turn)  # a cancelled waiter must still hand its slot on
        finally:
            if turn.done():
                self._idle.append(turn.result())
                self._serve()
            else:
                self._leave(ticket)

    def position(self, ticket: Ticket) -> int | None:
        """1 for the next to be served; None for a ticket that is not waiting."""
        if ticket not in self._turns:
            return None
        order = _in_turns(_in_turns(members.values()) for members in self._lines.values())
        return order.index(ticket) + 1

    def _overflows(self, held: list[Ticket], ticket: Ticket, share: float) -> bool:
        return bool(held) and (
            len(held) + 1 > share * self._max_jobs
            or sum(other.size for other in held) + ticket.size > share * self._max_bytes
        )

    def _serve(self) -> None:
        while self._idle and self._lines:
            server, members = next(iter(self._lines.items()))
            member, line = next(iter(members.items()))
            members[member] = members.pop(member)
            self._lines[server] = self._lines.pop(server)
            self._leave(line[0]).set_result(self._idle.popleft())

    def _leave(self, ticket: Ticket) -> asyncio.Future[Slot]:
        members = self._lines[ticket.server]
        members[ticket.member].remove(ticket)
        if not members[ticket.member]:
            del members[ticket.member]
        if not members:
            del self._lines[ticket.server]
        return self._turns.pop(ticket)


def _in_turns(lines: Iterable[Iterable[Ticket]]) -> list[Ticket]:
    return [ticket for rank in zip_longest(*lines) for ticket in rank if ticket]
