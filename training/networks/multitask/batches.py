"""An endless, seeded stream of batches, rendered by worker processes."""

import multiprocessing
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count
from types import TracebackType

import numpy as np
from threadpoolctl import threadpool_limits

from tabbot.inference.errors import TabbotError
from tabbot.training.networks.multitask.clips import Clip, make_clip
from tabbot.training.synthesis.corpus import Corpus

Batch = tuple[np.ndarray, dict[str, np.ndarray]]

_REMEMBERED_CLIPS = 8192  # 4 GB
_WORKER_DIED = "A rendering worker died, perhaps for lack of memory: the same command resumes."
_corpus: Corpus  # in a worker


class ClipWorkers:
    """Start these before the Keras back end has threads: they fork, to share the corpus."""

    def __init__(self, corpus: Corpus, workers: int) -> None:
        self._lead, self._broken = 4 * workers, False
        # Unlike multiprocessing's own pool, this one fails its jobs when a worker dies.
        fork = multiprocessing.get_context("fork")
        self._pool = ProcessPoolExecutor(workers, fork, _start_worker, (corpus,))
        self._pool.submit(int).result()  # the first job is what forks
        self._stacker = ThreadPoolExecutor(1)

    def __enter__(self) -> "ClipWorkers":
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._stacker.shutdown(cancel_futures=True)
        if self._broken:  # said here, since Keras wraps what its data source raises
            raise TabbotError(_WORKER_DIED) from None

    def batches(self, *, seed: int, first_step: int, size: int, reuse: int) -> Iterator[Batch]:
        """Each clip is heard about `reuse` times, for a trainer that outruns the renderer."""
        fresh = max(1, size // reuse)
        orders = (self._pool.submit(_clips, seed, step, fresh) for step in count(first_step))
        waiting = deque(next(orders) for _ in range(self._lead))
        remembered: deque[Clip] = deque(maxlen=_REMEMBERED_CLIPS if reuse > 1 else fresh)
        rng = np.random.default_rng([seed, first_step])

        def next_batch() -> Batch:
            waiting.append(next(orders))
            clips = waiting.popleft().result()
            remembered.extend(clips)
            clips += [remembered[i] for i in rng.integers(len(remembered), size=size - fresh)]
            names = clips[0].targets
            targets = {name: np.stack([clip.targets[name] for clip in clips]) for name in names}
            return np.stack([clip.audio for clip in clips]), targets

        # Stacking a batch takes about as long as a GPU step, so a thread works ahead.
        ready = deque(self._stacker.submit(next_batch) for _ in range(3))
        while True:
            ready.append(self._stacker.submit(next_batch))
            try:
                yield ready.popleft().result()
            except BrokenExecutor:
                self._broken = True
                raise


def _start_worker(corpus: Corpus) -> None:
    global _corpus
    _corpus = corpus
    threadpool_limits(1)


def _clips(seed: int, step: int, number: int) -> list[Clip]:
    return [make_clip(_corpus, np.random.default_rng([seed, step, i])) for i in range(number)]
