"""A table that looks and behaves like a real one."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError
from ndse.core.loop import Callback
from ndse.datasets.sources import load_data
from ndse.execution.callbacks import clock
from ndse.execution.config import SearchConfig
from ndse.execution.job import Job
from ndse.generation.generate import run_job
from ndse.generation.result import Result
from ndse.targets.describe import paired
from ndse.targets.features import Features
from ndse.targets.resolution import Source
from ndse.twins.changes import changed

_log = logging.getLogger(__name__)


def twin(
    data: Any,
    y: Any = None,
    *,
    label: str | None = None,
    drop: Sequence[str] = (),
    task: str | None = None,
    rows: int | None = None,
    change: Mapping[str, Any] | None = None,
    class_weights: Sequence[float] | None = None,
    features: Features | None = None,
    budget: int | None = None,
    time: float | None = None,
    seed: int = 0,
    scale: str = "std",
    weights: Mapping[str, float] | None = None,
    out: str | PathLike[str] | None = None,
    format: str = "csv",
    force: bool = False,
    callbacks: Sequence[Callback] = (),
    **options: Any,
) -> Result:
    """Make a table with a real one's names, kinds, levels and gaps, on which learners score as they do on that.

    A twin carries no privacy guarantee.

    Parameters
    ----------
    data, y, label, drop, task
        The real table, as for `load`. Its columns are kept as they are.
    rows : int, optional
        By default as many as the real table has. More rows are a larger sample of the same model.
    change : mapping, optional
        Features with the values or ranges that they should have instead, such as ``{"n1": 0.5}``.
        The rest moves as little as it can.
    class_weights : sequence of float, optional
        Each class's share of the rows, with the classes in sorted order.
    features : str, sequence of str or Extractor, optional
        What to match. By default the cross-validated scores of five learners.
    budget : int, optional
        Draws to score. By default it follows the table's size.
    time, seed, scale, weights, out, format, force, callbacks, **options
        As for `generate`.

    Returns
    -------
    Result
        ``to_frame()`` gives the twin, and ``sample(rows, seed=0)`` fresh rows.

    Examples
    --------
    >>> import ndse
    >>> twin = ndse.twin("iris", budget=20)
    >>> twin.to_frame().shape, twin.sample(1000, seed=1).shape
    ((150, 5), (1000, 5))
    """
    arguments, started = dict(locals()), clock()
    config = SearchConfig.among(arguments | {"options": {"method": "model"} | options})
    if not config.method.takes("data"):
        raise InputError(f"The {config.method.name} method is not fitted to real rows. Leave out `method=`.")
    loaded = load_data(paired(data, y), label=label, drop=config.drop, task=task, verbatim=True)
    job = Job.resolve(config, Source(loaded.name, loaded.origin, data=loaded.dataset))
    if isinstance(data, str | PathLike):
        job = replace(job, inputs=(Path(data).expanduser().absolute(),))
    job = job if change is None else changed(job, change)
    _log.info("A twin carries no privacy guarantee: it can reveal facts about the real rows.")
    return run_job(job, out=out, format=format, force=force, callbacks=callbacks, started=started)[0]
