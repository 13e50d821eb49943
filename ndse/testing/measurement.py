"""The contracts of extractors and fitness plugins."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from numbers import Real
from typing import Any

import cloudpickle
import numpy as np

from metafeatures.feature_set import FeatureSet, specs_of
from ndse.core import registry
from ndse.core.dataset import Column, Dataset, Task
from ndse.core.errors import InputError
from ndse.core.protocols import Score
from ndse.core.target import encoding_of
from ndse.execution.job import prepare
from ndse.execution.plugin import Plugin
from ndse.targets.features import Features, extractor, task_of
from ndse.targets.scale import declared_sigma
from ndse.testing.common import example, global_states, require

# pymfe's mutual information can be slightly negative.
_SLACK = 1e-3


def check_extractor(features: Features | Callable[[], Any]) -> None:
    """Measure some tables, afresh and as a search would, one change after another.

    There must be one value for each name, inside its declared range, and the same every time. Each feature
    must be defined on some table. The tables and the global random states must be left unchanged.

    Parameters
    ----------
    features : str, FeatureSpec, Extractor, a list of them, or a factory
        As for `ndse.extractor`, or what would be registered.

    Examples
    --------
    >>> from ndse.testing import check_extractor
    >>> check_extractor("core")
    """
    is_factory = callable(features) and (isinstance(features, type) or not hasattr(features, "names"))
    extract = extractor(features() if is_factory else features)  # type: ignore[arg-type, call-arg, operator]
    require(hasattr(extract, "names"), "The extractor has no `names`.")
    specs, states = specs_of(extract), global_states()
    require(len(set(extract.names)) == len(specs) > 0, f"The names must all differ, and are {extract.names}.")
    sent, track, defined = cloudpickle.loads(cloudpickle.dumps(extract)), FeatureSet(specs).tracker(), set()
    for dataset in _variations(task_of(extract)):
        X, y = np.array(dataset.X), np.array(dataset.y)
        encoding = encoding_of(dataset) if isinstance(extract, FeatureSet) else {}
        values = np.array(extract(X, y, **encoding), dtype=float)
        require(np.array_equal(X, dataset.X) and np.array_equal(y, dataset.y), "Measuring changed X or y.")
        require(values.shape == (len(specs),), f"{len(specs)} names got values of the shape {values.shape}.")
        repeats = sent(X, y, **encoding), track(*dataset, **encoding).values
        for spec, value, again, tracked in zip(specs, values, *repeats, strict=True):
            low, high = spec.range
            require(_agree(value, again), f"{spec.name} was {value} and then {again} on the same table.")
            require(_agree(value, tracked), f"{spec.name} is {value}, but {tracked} when it follows another table.")
            require(not (value < low - _SLACK or value > high + _SLACK), f"{spec.name} is {value}, out of its range.")
            defined |= {spec.name} if math.isfinite(value) else set()
    for spec in specs:
        sigma = declared_sigma(spec, "std")
        require(spec.name in defined, f"{spec.name} is undefined on every table.")
        require(sigma is None or 0 < sigma < math.inf, f"The sigma of {spec.name} is {sigma}, and must be positive.")
    require(states == global_states(), "The state of `random` or `numpy.random` changed.")


def check_fitness(fitness: str | Callable[..., Any], **options: Any) -> None:
    """Score some datasets, in two orders and with two instances.

    A cost must be a number or a `Score`, the same every time, and defined for some dataset. ``batch`` must agree
    with single calls, and ``summary`` give a dict. The global random states must be left unchanged.

    Parameters
    ----------
    fitness : str or factory
        A registered name, or what would be registered: a class or function that returns the fitness.
    **options
        Passed to the factory.

    Examples
    --------
    >>> from ndse.testing import check_fitness
    >>> check_fitness("distance")
    """
    if not isinstance(fitness, str) and "dataset" in registry.parameters(fitness):
        raise InputError("The checks make several of the fitness. Give its name or its factory, not an instance.")
    plugin = Plugin.of("fitness", fitness)
    plugin = replace(plugin, parameters=registry.parameters(plugin.choice))
    if unknown := [name for name in options if not plugin.takes(name)]:
        raise InputError(f"{plugin.name} has no option {unknown[0]!r}.")
    datasets = [dataset for dataset in _variations("classification") if len(dataset.class_counts) == 2][:4]
    job, states = replace(prepare(datasets[0]), fitness=plugin, options=options), global_states()
    one, other = job.create(plugin), job.create(plugin)
    costs = [_cost(one(dataset)) for dataset in datasets]
    require(np.isfinite(costs).any(), "No dataset has a defined cost.")
    backwards = [_cost(other(dataset)) for dataset in reversed(datasets)]
    require(_agree(costs, backwards[::-1]), "The same dataset got different costs. Draw from the `seed` alone.")
    if hasattr(one, "batch"):
        require(_agree(costs, [_cost(score) for score in one.batch(datasets)]), "`batch` differs from single calls.")
    require(not hasattr(one, "summary") or isinstance(one.summary(datasets[0]), dict), "`summary` must give a dict.")
    require(states == global_states(), "The state of `random` or `numpy.random` changed.")


def _variations(task: Task) -> Iterator[Dataset]:
    """Tables that differ from the one before in a column's units, its order, some labels, a kind or everything."""
    for classes in (2, 3):
        X, y = example(60, 4, classes)
        y = y + X[:, 1] / X[:, 1].max() if task == "regression" else y
        stretched = X * [1, 3, 1, 1]
        reordered = np.column_stack([stretched[:, :-1], stretched[::-1, -1]])
        for table, labels in ((X, y), (stretched, y), (reordered, y), (reordered, np.r_[y[5::-1], y[6:]])):
            yield (latest := Dataset(table, labels, task=task))
        schema = latest.full_schema
        yield replace(latest, schema=replace(schema, columns=(Column("x1", ("no", "yes")), *schema.columns[1:])))


def _cost(score: Any) -> float:
    cost = score.cost if isinstance(score, Score) else score
    require(isinstance(cost, Real), f"A cost is a {type(cost).__name__}, and must be a number or a Score.")
    return float(cost)


def _agree(values: Any, others: Any) -> bool:
    return np.shape(values) == np.shape(others) and np.allclose(values, others, rtol=1e-6, atol=1e-9, equal_nan=True)
