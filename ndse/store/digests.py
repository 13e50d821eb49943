"""Hashes of values, by which a later run knows the same work, and the seeds that derive from them."""

import hashlib
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Floats
from ndse.generation.output import json_bytes


def derived_seed(seed: int, *words: object) -> int:
    """A seed for one part of the work, which the other parts and their order do not affect."""
    return int(digest([seed, *words])[:8], 16) // 2


def digest(value: Any) -> str:
    """The SHA-256 of a dataset's values, or of anything that JSON can hold."""
    if isinstance(value, Dataset):
        return hashlib.sha256(value.X.tobytes() + value.y.tobytes()).hexdigest()
    return hashlib.sha256(json_bytes(value)).hexdigest()


def rounded(values: Floats) -> list[str]:
    """Values without the last digits, in which one machine may differ from another."""
    return [f"{value:.6g}" for value in np.round(values, 9).ravel() + 0.0]
