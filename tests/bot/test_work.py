import asyncio
import os
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.environments import ROOT
from tabbot.bot.errors import RefusedError, WorkerError
from tabbot.bot.settings import Settings
from tabbot.bot.work import model_cache
from tabbot.bot.work.fair_queue import FairQueue, Ticket
from tabbot.bot.work.pool import Pool

TICKETS = st.lists(st.builds(Ticket, st.integers(0, 2), st.integers(0, 3), st.integers(0, 400)))


async def serving_order(tickets, leaving=()):
    """Queues them all behind a busy slot. Returns the order announced and the order served."""
    queue, served = FairQueue(["slot"], max_jobs=1, max_bytes=1), []

    async def wait(ticket):
        async with queue.turn(ticket):
            served.append(ticket)

    async with queue.turn(Ticket(None, 0, 0)):
        waits = {ticket: asyncio.create_task(wait(ticket)) for ticket in tickets}
        await asyncio.sleep(0)
        for ticket in leaving:
            waits.pop(ticket).cancel()
        await asyncio.sleep(0.001)
        announced = sorted(waits, key=queue.position)
    await asyncio.gather(*waits.values())
    return announced, served


async def test_servers_take_turns_and_so_do_their_members():
    asked = [(1, 10)] * 3 + [(1, 11), (2, 20), (2, 20)]

    _, served = await serving_order([Ticket(server, member, 0) for server, member in asked])

    assert [ticket.member for ticket in served] == [10, 20, 11, 20, 10, 10]


@given(TICKETS, st.integers(2, 5))
def test_the_position_shown_is_the_order_served_whoever_leaves(tickets, step):
    announced, served = asyncio.run(serving_order(tickets, tickets[::step]))

    assert announced == served


async def test_a_slot_given_to_a_cancelled_waiter_is_handed_on():
    queue = FairQueue(["slot"], max_jobs=1, max_bytes=1)

    async def wait():
        async with queue.turn(Ticket(None, 1, 0)) as slot:
            return slot

    async with queue.turn(Ticket(None, 0, 0)):
        first, second = asyncio.create_task(wait()), asyncio.create_task(wait())
        await asyncio.sleep(0)
        first.cancel()

    assert await asyncio.wait_for(second, 5) == "slot"


@given(TICKETS)
def test_admission_keeps_within_both_bounds(tickets):
    queue = FairQueue([], max_jobs=8, max_bytes=1000)
    with ExitStack() as held:
        for ticket in tickets:
            try:
                held.enter_context(queue.admit(ticket))
            except RefusedError:
                assert queue.jobs
            assert queue.jobs <= 8
            assert queue.bytes <= 1000
    assert (queue.jobs, queue.bytes) == (0, 0)


@pytest.mark.parametrize(("flood", "admitted"), [([1] * 9, 2), (range(9), 6)])
def test_neither_a_member_nor_a_server_can_fill_the_queue(flood, admitted):
    queue = FairQueue([], max_jobs=8, max_bytes=1000)
    with ExitStack() as held:
        with pytest.raises(RefusedError):
            for member in flood:
                held.enter_context(queue.admit(Ticket(1, member, 1)))
        assert queue.jobs == admitted
        held.enter_context(queue.admit(Ticket(2, 99, 1)))


@pytest.mark.parametrize(
    ("job", "cause"), [(partial(time.sleep, 60), "too long"), (partial(os._exit, 1), "crashed")]
)
async def test_a_hung_or_dead_worker_fails_only_its_own_job_and_is_replaced(job, cause):
    with closing(Pool(Settings(_env_file=None, workers=1, job_seconds=1))) as pool:
        (before,) = await pool.warm(os.getpid)

        failure, after = await asyncio.gather(
            pool.run(Ticket(1, 1, 0), job),
            pool.run(Ticket(1, 2, 0), os.getpid),
            return_exceptions=True,
        )

    assert isinstance(failure, WorkerError)
    assert cause in str(failure)
    assert isinstance(after, int)
    assert (after != before, pool.restarts) == (True, 1)


async def test_a_bug_in_a_job_comes_back_with_its_traceback_and_spares_the_worker(warm_workers):
    (worker,) = warm_workers
    pid = await worker.run(os.getpid, 60)

    with pytest.raises(RuntimeError, match="FileNotFoundError"):
        await worker.run(Path("missing").read_text, 60)

    assert await worker.run(os.getpid, 60) == pid


def test_a_worker_keeps_only_its_most_recent_models(monkeypatch):
    monkeypatch.setattr(model_cache, "_recent", {})
    content = (ROOT / "models/default.onnx").read_bytes()

    def load(digest):
        return model_cache.loaded(model_cache.ModelFile(digest, content, "cpu", cache_size=2))

    first, second = load("a"), load("b")
    assert load("a") is first
    load("c")
    assert load("a") is first
    assert load("b") is not second
