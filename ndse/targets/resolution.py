"""From what a user gives as a target to the vector that a search aims at."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.feature_set import specs_of
from metafeatures.pymfe_names import NOMINAL_TABLE, default_names, pymfe_names
from ndse.core import registry
from ndse.core.dataset import Dataset, Task
from ndse.core.errors import InputError, nearest_names
from ndse.core.protocols import Extractor
from ndse.core.target import Target
from ndse.datasets import reference
from ndse.datasets.sources import is_local, load_data
from ndse.targets import pymfe_output, spec
from ndse.targets.class_inference import implied_classes
from ndse.targets.features import Features, extractor, measure, named_sets, require_defined, select, task_of
from ndse.targets.scale import real_values, sigmas, sized
from ndse.targets.spec import TargetRange

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """What a target turned out to be: a dataset, a reference vector or written values."""

    name: str
    origin: dict[str, Any]
    data: Dataset | None = None
    entry: reference.Entry | None = None
    written: Mapping[Any, Any] | None = None


def find_source(
    target: Any, *, label: Any = None, drop: Sequence[str] = (), task: Task | None = None, **reading: Any
) -> Source:
    """A name is tried as a file, a bundled dataset, a reference vector, then on OpenML. The rest is for `load_data`."""
    if isinstance(target, int | np.integer):
        target = str(target)
    source = _find_vector(target, task or "classification")
    if source is None:
        others = [entry.name for entry in reference.entries(task or "classification")]
        loaded = load_data(target, label=label, drop=drop, other_names=others, task=task, **reading)
        return Source(loaded.name, loaded.origin, data=loaded.dataset)
    if label is not None or drop:
        raise InputError(f"The target {source.name} is a vector and has no columns. Leave out `label=` and `drop=`.")
    return source


def _find_vector(target: Any, task: Task) -> Source | None:
    if (output := pymfe_output.as_mapping(target)) is not None:
        if isinstance(target, str | PathLike):
            return Source(Path(target).stem, {"kind": "vector", "file": Path(target).name}, written=output)
        return Source("vector", {"kind": "vector"}, written=output)
    if isinstance(target, Mapping | pd.Series):
        return Source("vector", {"kind": "vector"}, written=dict(target))
    if isinstance(target, str | PathLike) and Path(target).suffix.lower() == ".json":
        path = Path(target)
        return Source(path.stem, {"kind": "vector", "file": path.name}, written=spec.read_json(path))
    if not isinstance(target, str) or is_local(target) or not (found := reference.matches(target, task)):
        return None
    entry, *namesakes = found
    others = f" That name also has the keys {', '.join(other.key for other in namesakes)}." if namesakes else ""
    _log.info("Target: the reference vector of %s, key %s.%s", entry.name, entry.key, others)
    return Source(entry.name, {"kind": "reference", "key": entry.key, "openml_id": entry.openml_id}, entry=entry)


def resolve_target(
    source: Source,
    features: Features | None,
    *,
    scale: str,
    weights: Mapping[str, float],
    classes: int | None,
    task: Task | None = None,
) -> tuple[Target, Extractor]:
    """The target vector and the extractor of its features. `classes` and `task` apply unless the source has its own."""
    if source.data is not None:
        task, classes = source.data.task, len(source.data.class_counts)
        extract = extractor(features, task=task)
        values = dict(zip(extract.names, measure(extract, source.data).tolist(), strict=True))
        wanted, extract = _matchable(values, extract)
    elif source.entry is not None:
        task = source.entry.task
        extract, classes = extractor(features, task=task), _class_count(task, None)
        wanted, extract = _matchable(_looked_up(source.entry, extract), extract)
    else:
        wanted, stated = spec.parse(source.written or {})
        wanted = _without_rounding_errors(wanted)
        extract = _extractor_of_written(wanted, source.written or {}, features, task)
        task = task_of(extract, task)
        require_defined(extract, task)
        implied = implied_classes(_middles(wanted)) if task == "classification" else None
        classes = _class_count(task, stated or classes or implied)
        spec.refuse_impossible(wanted, classes, specs_of(extract))
    for name, weight in weights.items():
        if name not in extract.names:
            raise InputError(
                f"A weight is given for {name!r}, which the target does not have. "
                f"Did you mean {nearest_names(name, extract.names)[0]!r}?"
            )
        wanted[name] = replace(wanted[name], weight=spec.checked_weight(name, weight))
    low, high, factors = np.array([(wanted[n].low, wanted[n].high, wanted[n].weight) for n in extract.names]).T.copy()
    if not factors.any():
        raise InputError("Every weight is 0, so any dataset would do. Give at least one feature a weight.")
    spreads = sized(sigmas(extract, scale, task), extract, (low + high) / 2)
    return Target(tuple(extract.names), low, high, spreads, factors, classes, task), extract


def _class_count(task: Task, stated: int | None) -> int:
    """A regression table counts as one class."""
    if task == "regression" and stated not in (None, 1):
        raise InputError("A regression target has no classes. Leave out nr_class and `class_weights=`.")
    if task == "classification" and stated == 1:
        raise InputError("nr_class must be one whole number, 2 or more, not 1.")
    return stated or (1 if task == "regression" else 2)


def _matchable(values: Mapping[str, float], extract: Extractor) -> tuple[dict[str, TargetRange], Extractor]:
    """Those of a dataset's values that another dataset can have, and their extractor."""
    wanted = _without_rounding_errors({name: TargetRange(value, value) for name, value in spec.defined(values).items()})
    return wanted, select(list(wanted), extract)


def _without_rounding_errors(wanted: dict[str, TargetRange]) -> dict[str, TargetRange]:
    spoilt = list(pymfe_output.rounding_errors(_middles(wanted)))
    if not 0 < len(spoilt) < len(wanted):
        return wanted
    _log.warning("Only rounding errors define %s for such a table, so it is left out of the target.", ", ".join(spoilt))
    return {name: one for name, one in wanted.items() if name not in spoilt}


def _middles(wanted: Mapping[str, TargetRange]) -> dict[str, float]:
    return {name: (one.low + one.high) / 2 for name, one in wanted.items()}


def _looked_up(entry: reference.Entry, extract: Extractor) -> dict[str, float]:
    columns, row = real_values(extract, entry.task), reference.entries(entry.task).index(entry)
    missing = [name for name in extract.names if len(columns.get(name, ())) != len(reference.entries(entry.task))]
    if missing:
        raise InputError(
            f"The reference vector of {entry.name} has no {', '.join(missing)}. "
            "Give the dataset itself, as a file or as openml:ID."
        )
    return {name: float(values[row]) for name, values in columns.items()}


def _extractor_of_written(
    wanted: Mapping[str, TargetRange], written: Collection[str], features: Features | None, task: Task | None
) -> Extractor:
    """A written target names its own features, unless a list of features picks among them."""
    names, extract = list(wanted), extractor(features) if features is not None else extractor(task=task)
    if features is None or (isinstance(features, str) and features in registry.plugins("extractor")):
        if features in (None, "core") and not set(names) <= set(extract.names):
            extract = _set_of(wanted, written) or extract
        order = {name: position for position, name in enumerate(extract.names)}
        return select(sorted(names, key=lambda name: order.get(name, len(order))), extract)
    missing = [name for name in extract.names if name not in written]
    if missing or not any(name in wanted for name in extract.names):
        listed = ", ".join(missing or extract.names)
        raise InputError(f"The target has no value for {listed}. Add it, or leave out `features=`.")
    if unused := [name for name in names if name not in extract.names]:
        _log.info("Left out of the target by `features=`: %s.", ", ".join(unused))
    return select([name for name in extract.names if name in wanted], extract)


def _set_of(wanted: Mapping[str, TargetRange], written: Collection[str]) -> Extractor | None:
    """The named set that the features are of, so that `describe --json` is a target whichever set it used."""
    names = set(wanted)
    if pymfe_output.asks_for_nominal(_middles(wanted)) or 2 * len(names & {*default_names()}) > len(default_names()):
        _log.info("The target is measured as a default pymfe does: nominal columns are dummy-coded.")
        return extractor(NOMINAL_TABLE)
    for set_name, candidate in named_sets():
        if names <= set(candidate.names) and (set(candidate.names) <= set(written) or names - pymfe_names().keys()):
            _log.info("The target's features are those of the %s set.", set_name)
            return candidate
    return None
