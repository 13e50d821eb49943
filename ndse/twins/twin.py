"""A table that looks and behaves like a real one."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from ndse.core.errors import InputError
from ndse.core.loop import Callback
from ndse.datasets.sources import load_data
from ndse.execution.callbacks import clock
from ndse.execution.config import SearchConfig
from ndse.execution.job import Job
from ndse.generation.generate import run_job
from ndse.generation.result import Result
from ndse.tables.options import MIN_COUNT
from ndse.targets.describe import paired
from ndse.targets.features import Features
from ndse.targets.resolution import Source
from ndse.twins.changes import changed

_log = logging.getLogger(__name__)


def twin(
    data: Any,
    y: Any = None,
    *,
    label: str | Literal[False] | None = None,
    drop: Sequence[str] = (),
    task: str | None = None,
    kinds: Mapping[str, str] | None = None,
    rules: Sequence[str] = (),
    find_rules: bool = True,
    min_count: int = MIN_COUNT,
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
    """Make a table with a real one's columns, types and rules, on which learners score as they do on that.

    Nothing that belongs to fewer than `min_count` real rows is written. That is no formal guarantee of privacy.

    Parameters
    ----------
    data, y, label, drop, task
        The real table, as for `load`. With ``label=False`` it has no label.
    kinds : mapping, optional
        Columns with what they are, where ndse takes them for something else: ``"number"``, ``"level"``, ``"code"``,
        ``"date"``, ``"id"`` or ``"text"``.
    rules : sequence of str
        What every row must keep, such as ``"end >= start"`` or ``"total = quantity * price"``.
    find_rules : bool
        Whether the rules that the real rows keep are found, and kept too.
    min_count : int
        How many different rows or people must share a value for it to be written. 1 suits public data.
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
        ``to_frame()`` gives the twin, and ``sample(rows, seed=None)`` fresh rows.

    Examples
    --------
    >>> import ndse
    >>> twin = ndse.twin("iris", budget=20)
    >>> twin.to_frame().shape, twin.sample(1000, seed=1).shape
    ((150, 5), (1000, 5))
    """
    arguments, started = dict(locals()), clock()
    table = {"kinds": kinds, "rules": rules, "find_rules": find_rules, "min_count": min_count}
    # With no label to predict and nothing to change, steering could only bend the columns.
    as_fitted = {"steer": False} if label is False and not change and features is None else {}
    config = SearchConfig.among(arguments | {"options": {"method": "model"} | as_fitted | options})
    if not config.method.takes("data"):
        raise InputError(f"The {config.method.name} method is not fitted to real rows. Leave out `method=`.")
    if label is False and task == "regression":
        raise InputError("Regression needs a label. Leave out `task=` or `label=False`.")
    config = replace(config, options={**config.options, **table})
    reading: dict[str, Any] = {**config.reading, "verbatim": True}
    loaded = load_data(paired(data, y), **reading)
    job = Job.resolve(config, Source(loaded.name, loaded.origin, data=loaded.dataset))
    if isinstance(data, str | PathLike):
        job = replace(job, inputs=(Path(data).expanduser().absolute(),))
    job = job if change is None else changed(job, change)
    if min_count == 1:
        _log.warning(
            "With `min_count=1` the twin and its files can hold real values, and there is no privacy guarantee."
        )
    else:
        _log.info("Values of fewer than %d real rows are left out. There is still no privacy guarantee.", min_count)
    return run_job(job, out=out, format=format, force=force, callbacks=callbacks, started=started)[0]
