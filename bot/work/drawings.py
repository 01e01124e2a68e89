"""Tabs as they were last drawn, so that a click costs a long take no more than a short one."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from tabbot.bot.settings import MEGABYTE
from tabbot.bot.store.results import Result
from tabbot.bot.work import jobs
from tabbot.bot.work.fair_queue import Ticket
from tabbot.bot.work.jobs import Tab
from tabbot.bot.work.pages import Layout
from tabbot.bot.work.pool import Pool
from tabbot.inference.corrections import show_part
from tabbot.inference.errors import TabbotError

KEPT_SECONDS = 3600
MOST_BYTES = 64 * MEGABYTE
MOST_OF_A_RESULT = 6
DRAWN_AHEAD_FROM = 40_000  # stored bytes; a shorter take is drawn in a blink

_Key = tuple[bytes, Layout, int | None]  # what is stored, how it is shown, and the part turned to


@dataclass(slots=True)
class _Drawn:
    expiry: asyncio.TimerHandle
    tabs: dict[_Key, Tab] = field(default_factory=dict)
    ahead: asyncio.Task[None] | None = None

    @property
    def size(self) -> int:
        return sum(len(stored) + tab.size for (stored, *_), tab in self.tabs.items())


class Drawings:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._drawn: dict[str, _Drawn] = {}  # by result, the least recent first

    def get(self, result: Result, layout: Layout, part: int | None = None) -> Tab | None:
        drawn = self._drawn.get(result.id)
        tab = drawn and drawn.tabs.get((result.transcription, replace(layout, page=0), part))
        return replace(tab, page=tab.page.turned_to(layout.page)) if tab else None

    def keep(self, result: Result, tab: Tab) -> None:
        """Also draws a long take's other part, before anybody asks for it."""
        page = tab.page
        if page.count == 1 and not page.next_part:
            return
        drawn = self._touched(result.id)
        self._add(drawn, (result.transcription, replace(page.layout, page=0), None), tab)
        if page.next_part and len(result.transcription) >= DRAWN_AHEAD_FROM:
            layout, index = page.layout.for_another_part(), page.next_part[0]
            if not (self.get(result, layout, index) or (drawn.ahead and not drawn.ahead.done())):
                drawn.ahead = asyncio.create_task(self._draw_ahead(drawn, result, layout, index))

    def forget(self, result_ids: Iterable[str]) -> None:
        for drawn in filter(None, (self._drawn.pop(id, None) for id in result_ids)):
            drawn.expiry.cancel()
            if drawn.ahead:
                drawn.ahead.cancel()

    def _touched(self, result_id: str) -> _Drawn:
        expiry = asyncio.get_running_loop().call_later(KEPT_SECONDS, self.forget, [result_id])
        if drawn := self._drawn.pop(result_id, None):
            drawn.expiry.cancel()
            drawn.expiry = expiry
        return self._drawn.setdefault(result_id, drawn or _Drawn(expiry))

    def _add(self, drawn: _Drawn, key: _Key, tab: Tab) -> None:
        drawn.tabs[key] = tab
        if len(drawn.tabs) > MOST_OF_A_RESULT:
            del drawn.tabs[next(iter(drawn.tabs))]
        sizes = {id: one.size for id, one in self._drawn.items()}
        excess = sum(sizes.values()) - MOST_BYTES
        for id, size in sizes.items():
            if excess <= 0:
                break
            self.forget([id])
            excess -= size

    async def _draw_ahead(self, drawn: _Drawn, result: Result, layout: Layout, index: int) -> None:
        async def job() -> partial[Tab]:
            turn = partial(show_part, index=index)
            return partial(jobs.redraw, result.transcription, result.title, layout, turn)

        with suppress(TabbotError):  # the click will draw it, or explain
            ticket = Ticket(result.server_id, result.owner_id, 0)
            tab = await self._pool.run_in_background(ticket, job)
            self._add(drawn, (result.transcription, layout, index), tab)
