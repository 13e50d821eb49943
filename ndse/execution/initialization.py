"""The starting population: the user's `init`, or the bundled real datasets, never the target itself."""

import logging
from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np

from metafeatures import catalog
from ndse.core.dataset import Dataset, Floats, Task
from ndse.core.errors import InputError
from ndse.core.target import Target
from ndse.datasets import bundled, reference
from ndse.datasets.overlap import shared_rows
from ndse.datasets.sources import Loaded, expand, load_data
from ndse.execution.config import SearchConfig
from ndse.targets.features import extractor
from ndse.targets.resolution import Source

_log = logging.getLogger(__name__)


def starting_datasets(config: SearchConfig, source: Source | None = None, target: Target | None = None) -> list[Loaded]:
    """Those of `init`, or else the bundled ones for a method that is `seeded`."""
    starts = [] if config.init is None else given_starts(config, source, target)
    return starts or (
        bundled_starts(source, target, config.task or "classification") if config.method.trait("seeded") else []
    )


def listed(init: Any) -> Sequence[Any]:
    """The sources of `init`, which is one or a list of them."""
    is_pair = isinstance(init, tuple) and len(init) == 2 and getattr(init[1], "ndim", None) == 1
    return init if isinstance(init, Sequence) and not isinstance(init, str | PathLike) and not is_pair else [init]


def given_starts(config: SearchConfig, source: Source | None, target: Target | None) -> list[Loaded]:
    """The datasets of `init`, less the copies of the target."""
    # An earlier `Result` stands for its dataset.
    sources = [one.dataset if hasattr(one, "evaluations") else one for one in listed(config.init)]
    starts = [load_data(one, task=config.task) for one in expand(sources)]
    kept = _leave_out(starts, [_is_copy(start.dataset, source, target) for start in starts])
    if starts and not kept:
        raise InputError("Every dataset of `init=` is the target itself. Start from other data, or from none.")
    return kept


def bundled_starts(source: Source | None, target: Target | None, task: Task = "classification") -> list[Loaded]:
    """The bundled datasets, less any that may be another version of the target."""
    starts = [
        Loaded(bundled.load_bundled(record.name), record.name, {"kind": "bundled", "name": record.name})
        for record in bundled.catalogue(task)
    ]
    return _leave_out(
        starts,
        [_same_size(start.dataset, source, target) or _is_copy(start.dataset, source, target) for start in starts],
    )


def _leave_out(starts: list[Loaded], unwanted: list[bool]) -> list[Loaded]:
    if names := [start.name for start, out in zip(starts, unwanted, strict=True) if out]:
        _log.info("Left out of the starting population, as the target or a version of it: %s.", ", ".join(names))
    return [start for start, out in zip(starts, unwanted, strict=True) if not out]


def _is_copy(start: Dataset, source: Source | None, target: Target | None) -> bool:
    """Whether it shares most of its rows with the target's data, or has the target's whole vector."""
    if source is not None and source.data is not None:
        # Sorting each row's values finds a copy whose columns are in another order.
        theirs, real = np.sort(start.X), np.sort(source.data.X)
        is_whole_copy = theirs.shape == real.shape and sorted(theirs.tolist()) == sorted(real.tolist())
        return is_whole_copy or _mostly_shared(start.X, source.data.X) or _mostly_shared(theirs, real)
    wanted = _core_values(source, target)
    # The tree depends on the order of the columns, and the other features do not.
    names = [spec.name for spec in catalog.core() if spec.group != "tree"]
    if not set(names) <= wanted.keys() or start.X.shape != (wanted["nr_inst"], wanted["nr_attr"]):
        return False
    return np.allclose(extractor(names)(*start), [wanted[name] for name in names], rtol=1e-9, atol=1e-9)


def _mostly_shared(X: Floats, real: Floats) -> bool:
    # Coarse columns allow few different rows, and unrelated tables then share them all.
    if X.shape[1] != real.shape[1] or len(np.unique(real, axis=0)) <= len(real) / 3:
        return False
    return max(shared_rows(X, real).mean(), shared_rows(real, X).mean()) > 0.5


def _core_values(source: Source | None, target: Target | None) -> dict[str, float]:
    table = reference.table("core")
    if source is not None and table is not None and source.entry in table.entries:
        return table.vector(source.entry)
    return {} if target is None else target.values


def _same_size(start: Dataset, source: Source | None, target: Target | None) -> bool:
    """Versions of one dataset differ in coding, in merged classes or by an id column, but keep their rows."""
    if source is not None and source.data is not None:
        rows, columns = map(float, source.data.X.shape)
    else:
        wanted = _core_values(source, target)
        rows = wanted.get("nr_inst", wanted.get("instances", 0))
        columns = wanted.get("nr_attr", wanted.get("features", 0))
    return len(start.y) == rows and abs(start.X.shape[1] - columns) <= 2
