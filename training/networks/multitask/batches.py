"""An endless, seeded stream of batches, rendered by worker processes."""

import multiprocessing
from collections import deque
from collections.abc import Iterator
from itertools import count
from multiprocessing.pool import ThreadPool
from types import TracebackType

import numpy as np
from threadpoolctl import threadpool_limits

from tabbot.training.networks.multitask.clips import Clip, make_clip
from tabbot.training.synthesis.corpus import Corpus

Batch = tuple[np.ndarray, dict[str, np.ndarray]]

_REMEMBERED_CLIPS = 16_384
_corpus: Corpus  # in a worker


class ClipWorkers:
    """Start these before the Keras back end has threads: they fork, to share the corpus."""

    def __init__(self, corpus: Corpus, workers: int) -> None:
        self._lead = 4 * workers
        self._pool = multiprocessing.get_context("fork").Pool(workers, _start_worker, (corpus,))
        self._stacker = ThreadPool(1)

    def __enter__(self) -> "ClipWorkers":
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self._stacker.terminate()
        self._pool.terminate()

    def batches(self, *, seed: int, first_step: int, size: int, reuse: int) -> Iterator[Batch]:
        """Each clip is heard about `reuse` times, for a GPU that outruns the renderer."""
        fresh = max(1, size // reuse)
        orders = (self._pool.apply_async(_clips, (seed, step, fresh)) for step in count(first_step))
        waiting = deque(next(orders) for _ in range(self._lead))
        remembered: deque[Clip] = deque(maxlen=_REMEMBERED_CLIPS if reuse > 1 else fresh)
        rng = np.random.default_rng([seed, first_step])

        def next_batch() -> Batch:
            waiting.append(next(orders))
            clips = waiting.popleft().get()
            remembered.extend(clips)
            clips += [remembered[i] for i in rng.integers(len(remembered), size=size - fresh)]
            names = clips[0].targets
            targets = {name: np.stack([clip.targets[name] for clip in clips]) for name in names}
            return np.stack([clip.audio for clip in clips]), targets

        # Stacking a batch takes about as long as a GPU step, so a thread works ahead.
        ready = deque(self._stacker.apply_async(next_batch) for _ in range(3))
        while True:
            ready.append(self._stacker.apply_async(next_batch))
            yield ready.popleft().get()


def _start_worker(corpus: Corpus) -> None:
    global _corpus
    _corpus = corpus
    threadpool_limits(1)


def _clips(seed: int, step: int, number: int) -> list[Clip]:
    return [make_clip(_corpus, np.random.default_rng([seed, step, i])) for i in range(number)]
