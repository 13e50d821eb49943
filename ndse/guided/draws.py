"""Random choices, at a fraction of the cost of ``rng.integers`` and ``rng.choice``."""

from bisect import bisect_left
from itertools import accumulate

import numpy as np

from ndse.core.dataset import Floats, Ints


def pick(rng: np.random.Generator, count: int) -> int:
    """An index below `count`."""
    return int(rng.random() * count)


def picks(rng: np.random.Generator, count: int | Ints, shape: int | tuple[int, ...]) -> Ints:
    """An array of indices below `count`."""
    return (rng.random(shape) * count).astype(np.int64)


def pick_weighted(rng: np.random.Generator, weights: Floats | list[float]) -> int:
    """An index, with chances in proportion to `weights`."""
    running = list(accumulate(weights if isinstance(weights, list) else weights.tolist()))
    return bisect_left(running, (1 - rng.random()) * running[-1])


def some(rng: np.random.Generator, most: float) -> int:
    """A count from 1 to `most` with every order of magnitude as likely, so that steps come in all sizes."""
    return int((max(most, 1) + 1) ** rng.random())


def sign(rng: np.random.Generator, positive: float = 0.5) -> int:
    """1 with the chance `positive`, and otherwise -1."""
    return 1 if rng.random() < positive else -1
