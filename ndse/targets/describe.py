"""Loading a dataset, and measuring it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ndse.core.dataset import Dataset, Task
from ndse.core.errors import InputError
from ndse.datasets.sources import load_data
from ndse.targets.features import Features, extractor, measure, task_of


def paired(data: Any, y: Any) -> Any:
    """`data`, or ``(X, y)`` where the two are given apart, as scikit-learn takes them."""
    if isinstance(y, str):
        raise InputError(f"y is the labels themselves. To name their column, give `label={y!r}`.")
    return data if y is None else (data, y)


def load(
    data: Any, y: Any = None, *, label: str | None = None, drop: Sequence[str] = (), task: Task | None = None
) -> Dataset:
    """A dataset as ndse measures it: numeric, without gaps, and without constant columns.

    Parameters
    ----------
    data : str, path, DataFrame or (X, y)
        A name is a file, a bundled dataset, ``openml:ID`` or ``openml:NAME``.
    y : array, optional
        The labels, where `data` is ``X``.
    label : str, optional
        The label column, where ndse's own choice is wrong.
    drop : sequence of str
        Columns to leave out.
    task : {"classification", "regression"}, optional
        With regression, the label is a number.

    Examples
    --------
    >>> import ndse
    >>> X, y = ndse.load("vote")
    >>> X.shape
    (435, 16)
    """
    return load_data(paired(data, y), label=label, drop=drop, task=task).dataset


def describe(
    data: Any,
    y: Any = None,
    *,
    label: str | None = None,
    drop: Sequence[str] = (),
    features: Features | None = None,
    task: Task | None = None,
) -> pd.Series:
    """A dataset's meta-features by name, plus ``nr_class`` if it has classes. An undefined one is NaN.

    `data`, `y`, `label`, `drop` and `task` are as for `load`, and `features`, which can imply the task, as for
    `extractor`.

    Examples
    --------
    >>> import ndse
    >>> int(ndse.describe("vote")["nr_bin"])
    16
    """
    if task_of(features, task) == "regression":
        task = "regression"
    loaded = load_data(paired(data, y), label=label, drop=drop, task=task)
    dataset, extract = loaded.dataset, extractor(features, task=loaded.dataset.task)
    values = dict(zip(extract.names, measure(extract, dataset), strict=True))
    if dataset.task == "classification":
        values["nr_class"] = len(dataset.class_counts)
    return pd.Series(values, dtype=float, name=loaded.name)
