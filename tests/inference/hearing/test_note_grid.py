import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tabbot.inference.hearing import heads
from tabbot.inference.hearing.note_grid import FAINTEST, SHORTEST_NOTE, joined, logit, note_grid


@given(st.integers(0, 99), st.sets(st.integers(1, 39), max_size=5))
def test_every_cell_that_a_note_can_cover_is_kept_across_any_seam(seed, seams):
    logits = np.random.default_rng(seed).normal(-6, 3, (40, 7, heads.NOTE_CHANNELS))
    grid = joined([note_grid(window) for window in np.split(logits, sorted(seams))])

    covered = logits[..., heads.SOUNDING] > logit(FAINTEST)
    for frame, pitch in np.argwhere(logits[..., heads.ONSET] > logit(FAINTEST)):
        covered[frame : frame + SHORTEST_NOTE, pitch] = True
    assert np.array_equal(grid.cells(*np.nonzero(covered)), logits[covered])
    assert len(grid.places) < covered.size
