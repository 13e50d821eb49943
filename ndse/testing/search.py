"""The contracts of methods and optimizers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.core.loop import run
from ndse.core.protocols import Genome, Method, Score, VectorMethod
from ndse.core.registry import parameters
from ndse.core.shape import Shape
from ndse.execution.job import Job, Plugin, prepare
from ndse.testing.common import example, global_states, require

# A prime, so that it ends inside a generation, and large enough for a population of 100 to breed.
_BUDGET = 113
_BRIEF_BUDGET = 3
_CROSSINGS = 20

_Factory = str | Callable[..., Any]


def check_method(method: _Factory, *, optimizer: _Factory | None = None, **options: Any) -> None:
    """Run short searches with a method, on 2 and 3 classes, with and without constraints and starts.

    The budget must be exact, every dataset valid and within the constraints, and a seed must repeat its
    bytes. Parents, starting datasets and the global random states must be left unchanged.

    Parameters
    ----------
    method : str or factory
        A registered name, or what would be registered: a class or function that returns the method.
    optimizer : str or factory, optional
        By default the method's own.
    **options
        Passed to the plugins that take them.
    """
    plugin = _plugin("method", method)
    _check_pair(plugin, _plugin("optimizer", optimizer or plugin.trait("default_optimizer", "local")), options)


def check_optimizer(optimizer: _Factory, *, method: _Factory = "vect", **options: Any) -> None:
    """Run the searches of `check_method` with an optimizer. Some of their candidates have no defined cost.

    Parameters
    ----------
    optimizer : str or factory
    method : str or factory
        The method that it drives. Every built-in optimizer can drive the default.
    **options
        Passed to the plugins that take them.
    """
    _check_pair(_plugin("method", method), _plugin("optimizer", optimizer), options)


def _plugin(kind: str, factory: _Factory) -> Plugin:
    if not (isinstance(factory, str) or callable(factory)):
        raise InputError(f"The checks make several of the {kind}. Give its name or class, not an instance.")
    plugin = Plugin.of(kind, factory)
    return replace(plugin, parameters=parameters(plugin.choice))


def _check_pair(method: Plugin, optimizer: Plugin, options: dict[str, Any]) -> None:
    for name in options:
        if not (method.takes(name) or optimizer.takes(name)):
            raise InputError(f"Neither {method.name} nor {optimizer.name} has the option {name!r}.")
    others = [example(9, 1, 2), example(150, 11, 5), example(40, 4, 3)]
    cases: list[tuple[int, dict[str, Any], Sequence[Dataset]]] = [
        (2, {}, ()),
        (3, {"rows": 31, "columns": 4}, others),
        (3, {"class_weights": (0.1, 0.7, 0.2)}, others * 12),
    ]
    for classes, constraints, offered in cases:
        job = prepare(example(48, 4, classes), method="ndse", budget=_BUDGET, **constraints)
        job = replace(job, method=method, optimizer=optimizer, options=options)
        states = global_states()
        initial = _accepted(job, offered)
        first = _search(job, initial)
        require(states == global_states(), "The state of `random` or `numpy.random` changed. Draw from `rng`.")
        require(first == _search(job, initial), "The same seed gave different datasets.")
        if not initial:
            require(first != _search(replace(job, seed=1), initial), "Another seed gave the same datasets.")
        _search(replace(job, budget=_BRIEF_BUDGET), initial)
        _check_operators(job)


def _accepted(job: Job, datasets: Sequence[Dataset]) -> list[Dataset]:
    """A method may refuse a start, such as one with other columns than the target's, by an `InputError`."""
    method, accepted = job.create(job.method), []
    for dataset in datasets:
        with suppress(InputError):
            method.encode(dataset, np.random.default_rng(0))
            accepted.append(dataset)
    return accepted


def _search(job: Job, initial: Sequence[Dataset]) -> list[bytes]:
    """Run one search under watch, and return the bytes of each dataset that was scored."""
    distance, method = job.create(job.fitness), job.create(job.method)
    watched = [(dataset, _content(dataset)) for dataset in initial]
    scored: list[bytes] = []

    def fitness(dataset: Dataset) -> Score:
        _check_dataset(dataset, job.shape)
        scored.append(_content(dataset))
        watched.append((dataset, scored[-1]))
        return Score(np.nan) if len(scored) % 13 == 2 else distance(dataset)

    search = run(method, job.create(job.optimizer), fitness, budget=job.budget, seed=job.seed, initial=initial)
    require(
        len(scored) == search.evaluations == job.budget,
        f"{len(scored)} datasets were scored on a budget of {job.budget}.",
    )
    require(
        all(_content(dataset) == content for dataset, content in watched),
        "A dataset changed after it was scored or given as a start. Leave parents unchanged.",
    )
    require(
        search.best is not None and _content(method.decode(search.best.genome)) == _content(search.best.dataset),
        "The best genome no longer decodes to the dataset that was scored.",
    )
    return scored


def _check_operators(job: Job) -> None:
    """Call the operators directly, since an optimizer may never use some of them."""
    method: Method = job.create(job.method)
    rng = np.random.default_rng(0)
    starts = _accepted(job, [example(20, 6, 2)])
    parents: Sequence[Genome] = [
        method.sample(rng),
        method.encode(starts[0], rng) if starts else method.sample(rng),
    ]
    mutated = False
    for _ in range(_CROSSINGS):
        before = [_content(method.decode(parent)) for parent in parents]
        children = method.crossover(parents[0], parents[1], rng)
        require(len(children) == 2, f"A crossover gave {len(children)} children, and must give 2.")
        mutants = [method.mutate(parent, None, rng) for parent in parents]
        after = [_content(method.decode(parent)) for parent in parents]
        require(
            before == after,
            "A parent decodes differently after mutate or crossover. Leave parents unchanged.",
        )
        mutated |= before != [_content(method.decode(mutant)) for mutant in mutants]
        for genome in (*children, *mutants):
            _check_dataset(method.decode(genome), job.shape)
        parents = children[0], mutants[1]
    require(mutated, "No mutation changed its dataset.")
    if isinstance(method, VectorMethod):
        low, high = method.bounds
        repaired = method.repair(low + (high - low) * rng.uniform(-1, 2, len(low)))
        require(((low <= repaired) & (repaired <= high)).all(), "`repair` left a gene out of bounds.")
        _check_dataset(method.decode(repaired), job.shape)


def _check_dataset(dataset: Dataset, shape: Shape) -> None:
    require(isinstance(dataset, Dataset), f"`decode` gave a {type(dataset).__name__}, and must give a Dataset.")
    X, y = dataset
    require(X.size > 0, "A dataset is empty.")
    require((np.abs(X) <= np.finfo(np.float32).max).all(), "A dataset has values that are not finite in float32.")
    require(set(y.tolist()) == set(range(shape.classes)), f"A dataset lacks one of its {shape.classes} classes.")
    counts = tuple(dataset.class_counts.tolist())
    for name, fixed, found, wanted in (
        ("rows", shape.fixed_rows, len(y), shape.rows),
        ("columns", shape.fixed_columns, X.shape[1], shape.columns),
        ("class counts", shape.fixed_class_counts, counts, shape.class_counts),
    ):
        require(not fixed or found == wanted, f"The {name} are fixed at {wanted}, and a dataset has {found}.")


def _content(dataset: Dataset) -> bytes:
    return dataset.X.tobytes() + dataset.y.tobytes()
