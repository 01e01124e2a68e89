"""Slower or faster at the same pitch."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import sqrt

import av
import numpy as np

_SLOWEST_STEP = 0.5  # that one atempo filter takes
_LEAD = 0.026  # seconds, half of its window: an attack comes early by that window's stretch


def stretched(
    blocks: Iterable[np.ndarray], rate: int, speed: float, layout: str = "mono"
) -> Iterator[np.ndarray]:
    """Blocks of interleaved samples, played at `speed` (0.25 or more) times their tempo."""
    if speed == 1:
        yield from blocks
        return
    graph = av.filter.Graph()
    steps = [speed] if speed >= _SLOWEST_STEP else [sqrt(speed)] * 2
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=rate, format="flt", layout=layout, time_base=Fraction(1, rate)
        ),
        *(graph.add("atempo", str(step)) for step in steps),
        graph.add("abuffersink"),
    ).configure()
    if speed < 1:
        delay = round(_LEAD * (1 / speed - 1) * rate) + 1
        yield np.zeros(delay * av.AudioLayout(layout).nb_channels, np.float32)
    for block in blocks:
        frame = av.AudioFrame.from_ndarray(
            np.ascontiguousarray(block, np.float32)[None], format="flt", layout=layout
        )
        frame.rate = rate
        graph.push(frame)
        yield from _ready(graph)
    graph.push(None)
    yield from _ready(graph)


def _ready(graph: av.filter.Graph) -> Iterator[np.ndarray]:
    with suppress(av.BlockingIOError, av.EOFError):
        while True:
            yield graph.pull().to_ndarray()[0]
