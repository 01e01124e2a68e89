"""Warm, spawned worker processes.

Each has a pipe of its own. In the ready-made pools all workers share one locked pipe, so a
worker killed at the wrong moment takes every other job with it.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from tabbot.bot.errors import RESTARTING, WorkerError
from tabbot.bot.settings import MEGABYTE, Settings
from tabbot.bot.work.fair_queue import FairQueue, Ticket
from tabbot.inference.errors import TabbotError

log = logging.getLogger(__name__)

T = TypeVar("T")
Job = Callable[[], T]  # must pickle: a function of a module, or a partial of one

WARM_UP_SECONDS = 300
BACKGROUND_NICENESS = 5
BACKGROUND_PATIENCE = 4  # times a job's limit, since the others take the processor from it


class Worker:
    """One process, and the thread that talks to it so that the event loop never has to."""

    def __init__(self) -> None:
        self.warm_up: Job[object] = _nothing
        self.starts = 0
        self._process: BaseProcess | None = None
        self._pipe: Connection
        self._closed = False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="worker")

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    async def run(self, job: Job[T], seconds: float) -> T:
        """Calls run one after another, so a warm-up never interrupts a job."""
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._thread, self._run, job, seconds)
        except WorkerError:
            if not self._closed:
                self._thread.submit(
                    self._ensure_started
                )  # now, rather than on the next member's time
            raise

    def close(self) -> None:
        self._closed = True
        if self._process:
            self._process.kill()  # wakes the thread if it is waiting on the pipe
        self._thread.submit(self._terminate)
        self._thread.shutdown()

    def _run(self, job: Job[T], seconds: float) -> T:
        self._ensure_started()
        return self._exchange(job, seconds)

    def _ensure_started(self) -> None:
        if self._closed:
            raise WorkerError(RESTARTING)
        if self._process and self._process.is_alive():
            return
        self._terminate()
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        with far_end:
            process = context.Process(target=_serve, args=(far_end,), name="tabbot-worker")
            process.start()
        self._process = process
        self.starts += 1
        self._exchange(self.warm_up, WARM_UP_SECONDS)

    def _exchange(self, job: Job[T], seconds: float) -> T:
        assert self._process
        # Killing on a timer also frees a send or a receive that is stuck half way.
        watchdog = threading.Timer(seconds, self._process.kill)
        deadline = time.perf_counter() + seconds
        watchdog.start()
        try:
            self._pipe.send(job)
            value, error = self._pipe.recv()
        except (EOFError, OSError):
            hung = time.perf_counter() >= deadline
            if not self._closed:
                log.warning("Worker %s %s", self.pid, "hung" if hung else "died")
            self._terminate()
            raise WorkerError(
                "That took too long, so I stopped. Try a shorter part of the recording."
                if hung
                else "I crashed while working on that, so please try it again."
            ) from None
        finally:
            watchdog.cancel()
        if error:
            raise error
        return value

    def _terminate(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


class Pool:
    def __init__(
        self, settings: Settings, workers: Sequence[Worker] = (), background: Worker | None = None
    ) -> None:
        self.workers = workers or [Worker() for _ in range(settings.workers)]
        self.queue = FairQueue(
            self.workers, max_jobs=settings.queue_jobs, max_bytes=settings.queue_mb * MEGABYTE
        )
        # Starts with its first job. However few the workers, a video then keeps none from a tab.
        self.background = background or Worker()
        self.background.warm_up = _give_way
        self._background_queue = FairQueue([self.background], max_jobs=0, max_bytes=0)
        self._job_seconds = settings.job_seconds

    @property
    def restarts(self) -> int:
        return sum(max(worker.starts - 1, 0) for worker in self.workers)

    async def run(self, ticket: Ticket, job: Job[T]) -> T:
        async with self.queue.turn(ticket) as worker:
            return await worker.run(job, self._job_seconds)

    async def run_in_background(
        self, ticket: Ticket, prepare: Callable[[], Awaitable[Job[T]]]
    ) -> T:
        """For slow work. `prepare` waits for the turn, so one recording at a time is in memory."""
        async with self._background_queue.turn(ticket) as worker:
            return await worker.run(await prepare(), BACKGROUND_PATIENCE * self._job_seconds)

    def position(self, ticket: Ticket) -> int | None:
        return self.queue.position(ticket) or self._background_queue.position(ticket)

    async def run_once(self, job: Job[T]) -> T:
        """Runs the operator's job on one worker, ahead of the queue."""
        return await self.workers[0].run(job, WARM_UP_SECONDS)

    async def warm(self, job: Job[T]) -> list[T]:
        """Runs a job on every worker now, and on each replacement when it starts."""
        results = await asyncio.gather(*(w.run(job, WARM_UP_SECONDS) for w in self.workers))
        for worker in self.workers:
            worker.warm_up = job
        return results

    def close(self) -> None:
        for worker in (*self.workers, self.background):
            worker.close()


def _nothing() -> None:
    """The warm-up of a worker that has not been given one."""


def _give_way() -> None:
    threadpool_limits(1)
    if hasattr(os, "nice"):  # not on Windows
        os.nice(BACKGROUND_NICENESS)


def _serve(pipe: Connection) -> None:
    """The worker process. It ends when the pipe closes, so a killed bot leaves no orphans."""
    # Ctrl-C and systemd signal the whole group, but the bot still has accepted jobs to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(pipe.recv()))


def _attempt(job: Job[object]) -> tuple[Any, Exception | None]:
    try:
        return job(), None
    except TabbotError as error:
        return None, error
    except Exception:
        return None, RuntimeError(f"In a worker:\n{traceback.format_exc()}")
