"""The main job: make datasets that meet a target."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, overload

from ndse.core.checks import require_whole
from ndse.core.dataset import Task
from ndse.core.loop import Callback
from ndse.execution.callbacks import clock
from ndse.execution.config import SearchConfig
from ndse.execution.job import Job
from ndse.generation.notices import warn_of_misses, warn_of_order, warn_of_target
from ndse.generation.output import result_folder
from ndse.generation.result import Result
from ndse.generation.searches import run_searches
from ndse.targets.describe import paired
from ndse.targets.features import Features


# Editors show only the overloads, so each names every option.
# fmt: off
@overload
def generate(
    target: Any = None, y: Any = None, *, method: Any = None, optimizer: Any = None, fitness: Any = "distance",
    features: Features | None = None, task: Task | None = None, budget: int | None = None, time: float | None = None,
    seed: int = 0, count: Literal[1] = 1, init: Any = None, rows: int | None = None, columns: int | None = None,
    class_weights: Sequence[float] | None = None, scale: str = "std", weights: Mapping[str, float] | None = None,
    label: str | None = None, drop: Sequence[str] = (), jobs: int = 1, out: str | PathLike[str] | None = None,
    format: str = "csv", force: bool = False, callbacks: Sequence[Callback] = (), **options: Any,
) -> Result: ...
@overload
def generate(
    target: Any = None, y: Any = None, *, method: Any = None, optimizer: Any = None, fitness: Any = "distance",
    features: Features | None = None, task: Task | None = None, budget: int | None = None, time: float | None = None,
    seed: int = 0, count: int, init: Any = None, rows: int | None = None, columns: int | None = None,
    class_weights: Sequence[float] | None = None, scale: str = "std", weights: Mapping[str, float] | None = None,
    label: str | None = None, drop: Sequence[str] = (), jobs: int = 1, out: str | PathLike[str] | None = None,
    format: str = "csv", force: bool = False, callbacks: Sequence[Callback] = (), **options: Any,
) -> list[Result]: ...
def generate(
    target: Any = None, y: Any = None, *, method: Any = None, optimizer: Any = None, fitness: Any = "distance",
    features: Features | None = None, task: Task | None = None, budget: int | None = None, time: float | None = None,
    seed: int = 0, count: int = 1, init: Any = None, rows: int | None = None, columns: int | None = None,
    class_weights: Sequence[float] | None = None, scale: str = "std", weights: Mapping[str, float] | None = None,
    label: str | None = None, drop: Sequence[str] = (), jobs: int = 1, out: str | PathLike[str] | None = None,
    format: str = "csv", force: bool = False, callbacks: Sequence[Callback] = (), **options: Any,
) -> Result | list[Result]:
    """Search for a dataset whose meta-features match a target's.

    Parameters
    ----------
    target : str, path, DataFrame, (X, y) or mapping
        A dataset, the key or name of a reference vector, a JSON file, or feature names with their values.
    y : array, optional
        The labels, where `target` is ``X``.
    method, optimizer, fitness : str or object
        Plugins. The fitness chooses the default method, ``guided``, and the method its default optimizer.
    features : str, sequence of str or Extractor
        What to match, as for `extractor`. By default ``core``, unless the task or the method has its own.
    task : {"classification", "regression"}, optional
        Regression features imply the second.
    budget : int
        Candidates to score for each dataset, by default 10,000.
    time : float, optional
        Seconds after which searching ends, even with budget left. They count from the call, less any compiling.
    seed : int
        The same seed gives the same datasets, whatever `jobs` is.
    count : int
        How many different datasets to make.
    init : dataset, Result or a list of them, optional
        Where to start: files, folders, names or tables. Copies of the target are left out.
    rows, columns : int, optional
    class_weights : sequence of float, optional
        Exact constraints. The target is not changed, so a feature that they contradict counts as missed.
    scale : {"std", "robust"}
        How a feature's sigma is taken from real datasets.
    weights : mapping, optional
        A factor for some features' squared residuals.
    label, drop
        As for `load`.
    jobs : int
        Processes for `count` above 1. -1 uses every core.
    out : path, optional
        A folder in which the best so far is kept up to date, in `format`. `force` replaces an earlier result.
    callbacks : sequence of callable
        Each is given the `Search` after every evaluation, and can stop it by returning True.
    **options
        Passed to the plugins that take them, such as ``population_size=50``.

    Returns
    -------
    Result, or a list of them if `count` is above 1.

    Examples
    --------
    >>> import ndse
    >>> result = ndse.generate({"nr_inst": 120, "nr_attr": 4, "cor.mean": [0.3, 0.4]}, budget=300)
    >>> X, y = result
    >>> X.shape, result.error < 0.01
    ((120, 4), True)
    """
    started, config = clock(), SearchConfig.among(locals())
    job = Job.resolve(config, paired(target, y))
    results = run_job(
        job, count=count, jobs=jobs, out=out, format=format, force=force, callbacks=callbacks, started=started
    )
    return results[0] if count == 1 else results
# fmt: on


def run_job(
    job: Job,
    *,
    count: int = 1,
    out: str | PathLike[str] | None = None,
    format: str = "csv",
    force: bool = False,
    **running: Any,
) -> list[Result]:
    """The rest of `generate`, for a job that is resolved. `running` is for `run_searches`."""
    require_whole("count", count, minimum=1)
    warn_of_target(job)
    with result_folder(out, format=format, force=force, inputs=job.inputs) as folder:
        results = run_searches(job, folder, count=count, **running)
    for number, result in enumerate(results, 1):
        subject = "The dataset" if count == 1 else f"Dataset {number}"
        warn_of_misses(result.record, subject)
        warn_of_order(result.record, subject)
    return results
