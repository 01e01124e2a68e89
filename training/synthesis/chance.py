"""Small draws from a seeded generator."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

Rng = np.random.Generator
_T = TypeVar("_T")


def pick(rng: Rng, options: Sequence[_T]) -> _T:
    return options[int(rng.integers(len(options)))]


def pick_weighted(rng: Rng, weights: Mapping[_T, float]) -> _T:
    edges = np.cumsum(list(weights.values()))
    return list(weights)[np.searchsorted(edges, rng.random() * edges[-1])]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def between(rng: Rng, low: int, high: int) -> int:
    """Both ends included."""
    return int(rng.integers(low, high + 1))
