"""The pieces of work behind a selector: a dataset to train learners on, and other rows to score them on."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Task
from ndse.core.errors import InputError
from ndse.datasets.bundled import catalogue, load_bundled
from ndse.learners.holdout import TEST_ROWS, Split
from ndse.selection.matrix import encoded_split
from ndse.selection.prior import streamed_split
from ndse.store.digests import digest
from ndse.store.members import list_members
from ndse.streams.sampler import Sampler

_log = logging.getLogger(__name__)

_SAMPLE_ROWS, _TRAINING_SHARE = (60, 200, 600), 2 / 3
_LEAST_ROWS, _LEAST_CLASS_ROWS = 30, 5


@dataclass(frozen=True)
class Case:
    """A training sample with unseen rows. `table` names the real table that it is of, and is None if it is streamed.

    The same `key` always stands for the same rows.
    """

    key: str
    table: str | None
    split: Callable[[], Split]


def streamed_cases(sampler: Sampler, count: int) -> Iterator[Case]:
    return (Case(f"stream-{at:06}", None, partial(streamed_split, sampler, at)) for at in range(count))


def bundled_tables(task: Task) -> dict[str, Dataset]:
    return {
        entry.name: load_bundled(entry.name) for entry in catalogue(task) if entry.rows * _TRAINING_SHARE >= _LEAST_ROWS
    }


def real_tables(source: Any, task: Task, label: str | None, drop: Sequence[str]) -> dict[str, Dataset]:
    """The tables of a source by name, each once."""
    tables: dict[str, tuple[str, Dataset]] = {}
    for member in list_members(source, task):
        data = member.load(label=label, drop=drop, max_rows=None, seed=0, task=task).data
        if data is None:
            raise InputError(f"ndse has only the vector of {member.name}, and `real=` needs rows. Give data files.")
        tables.setdefault(digest(data), (member.name, data))
    return dict(tables.values())


def real_cases(tables: Iterable[tuple[str, Dataset]], seed: int) -> Iterator[Case]:
    """Samples of a few sizes from each table, with at least a third of its rows left to score on."""
    for name, table in tables:
        sizes = sorted({min(rows, int(len(table.y) * _TRAINING_SHARE)) for rows in _SAMPLE_ROWS})
        parts = [part for rows in sizes if rows >= _LEAST_ROWS and (part := _parted(table, rows, seed))]
        if not parts:
            _log.warning("%s is left out, since it is too small both to train learners on and to score them on.", name)
        for train, test in parts:
            yield Case(f"real-{digest([digest(train), digest(test)])[:16]}", name, partial(encoded_split, train, test))


def _parted(table: Dataset, rows: int, seed: int) -> Split | None:
    """Stratified, without the classes that would have too few rows for five folds."""
    quotas = table.class_counts * rows // len(table.y)
    kept = np.flatnonzero(quotas >= _LEAST_CLASS_ROWS)
    order = np.random.default_rng([seed, rows]).permutation(len(table.y))
    members = [order[table.strata[order] == code] for code in kept]
    if len(kept) < (2 if table.task == "classification" else 1):
        return None
    ends = quotas[kept] + np.ceil(quotas[kept] * TEST_ROWS / rows).astype(np.int64)
    train = np.concatenate([one[:quota] for one, quota in zip(members, quotas[kept], strict=True)])
    test = np.concatenate([one[quota:end] for one, quota, end in zip(members, quotas[kept], ends, strict=True)])
    if table.task == "classification":
        table = Dataset(table.X, np.searchsorted(kept, table.y), table.schema, table.gaps)
    parts = Split(table.take(np.sort(train)), table.take(np.sort(test)))
    return parts if np.ptp(parts.train.X, axis=0).any() and np.ptp(parts.train.y) else None
