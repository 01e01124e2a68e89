"""What the bot measures about itself, for Prometheus and `/tabadmin status`."""

import asyncio
import time
from collections import deque

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from tabbot.bot.work.pool import Pool

LOOP_PROBE_SECONDS = 0.02


class Metrics:
    def __init__(self, pool: Pool) -> None:
        self.registry = registry = CollectorRegistry()
        self.recent_tab_seconds: deque[float] = deque(maxlen=100)
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "tabbot_requests", "Requests by their outcome", ["kind", "outcome"], registry=registry
        )
        self._seconds = Histogram(
            "tabbot_request_seconds",
            "From request to finished reply",
            ["kind"],
            buckets=(0.1, 0.25, 0.5, 1, 2, 5, 15, 60),
            registry=registry,
        )
        self._longest_stall = Gauge(
            "tabbot_longest_loop_stall_seconds", "The event loop's worst delay", registry=registry
        )
        for name, meaning, read in (
            ("queue_jobs", "Jobs accepted and not finished", lambda: pool.queue.jobs),
            ("queue_bytes", "Bytes that those jobs hold", lambda: pool.queue.bytes),
            ("worker_restarts", "Workers replaced since the start", lambda: pool.restarts),
        ):
            Gauge(f"tabbot_{name}", meaning, registry=registry).set_function(read)

    def record_success(self, kind: str, seconds: float) -> None:
        self._requests.labels(kind, "ok").inc()
        self._seconds.labels(kind).observe(seconds)
        if kind == "tab":
            self.recent_tab_seconds.append(seconds)

    def record_failure(self, kind: str, error: Exception) -> None:
        self._requests.labels(kind, type(error).__name__).inc()

    async def watch_event_loop(self) -> None:
        longest = 0.0
        while True:
            due = time.perf_counter() + LOOP_PROBE_SECONDS
            await asyncio.sleep(LOOP_PROBE_SECONDS)
            longest = max(longest, time.perf_counter() - due)
            self._longest_stall.set(longest)
