"""What the checks share."""

import pickle
import random
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset


def example(rows: int, columns: int, classes: int) -> Dataset:
    """Skewed columns of very different scales, and a binary one, with the classes in no order."""
    rng = np.random.default_rng(rows)
    y = rng.permutation(rows) % classes
    X = np.exp(rng.standard_normal((rows, columns)) + y[:, None] / 2) * 10.0 ** (np.arange(columns) % 4)
    X[:, 0] = X[:, 0] > np.median(X[:, 0])
    return Dataset(X, y)


def global_states() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002


def require(holds: Any, problem: str) -> None:
    # Not an assert statement, which `python -O` would skip.
    if not holds:
        raise AssertionError(problem)
