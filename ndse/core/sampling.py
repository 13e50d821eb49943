"""Samples of a table's rows."""

from typing import TypeVar

import numpy as np

from ndse.core.dataset import Dataset
from ndse.core.shape import apportion

Rows = TypeVar("Rows", bound=Dataset)


def stratified_sample(data: Rows, rows: int, seed: int | None = None) -> Rows:
    """At most `rows` rows, with the classes in their shares but none left out.

    Without a `seed` they are the first of one fixed shuffle. A stored folder holds the features of such samples, and
    a study draws them again, so neither draw may ever change.
    """
    if len(data.y) <= rows:
        return data
    counts = data.class_counts
    quotas = enumerate(np.minimum(apportion(counts.astype(np.float64), max(rows, len(counts))), counts))
    rng = np.random.default_rng(seed or 0)
    if seed is None:
        order = rng.permutation(len(data.y))
        chosen = [order[data.strata[order] == code][:quota] for code, quota in quotas]
    else:
        chosen = [rng.choice(np.flatnonzero(data.strata == code), quota, replace=False) for code, quota in quotas]
    return data.take(np.sort(np.concatenate(chosen)))
