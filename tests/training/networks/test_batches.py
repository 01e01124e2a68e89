import multiprocessing
from itertools import islice

import pytest

from tabbot.inference.errors import TabbotError
from tabbot.training.networks.multitask.batches import ClipWorkers
from tabbot.training.synthesis.corpus import Corpus


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_worker_that_dies_ends_the_run_with_a_sentence():
    others = set(multiprocessing.active_children())
    with pytest.raises(TabbotError, match="worker died"), ClipWorkers(Corpus({}, {}), 1) as pool:
        batches = pool.batches(seed=0, first_step=0, size=1, reuse=1)
        next(batches)
        (worker,) = set(multiprocessing.active_children()) - others
        worker.kill()
        list(islice(batches, 100))
