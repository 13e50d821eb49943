"""Loading a dataset, and measuring it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.datasets.sources import load_data
from ndse.targets.features import Features, extractor, measure


def paired(data: Any, y: Any) -> Any:
    """`data`, or ``(X, y)`` where the two are given apart, as scikit-learn takes them."""
    if isinstance(y, str):
        raise InputError(f"y is the labels themselves. To name their column, give `label={y!r}`.")
    return data if y is None else (data, y)


def load(data: Any, y: Any = None, *, label: str | None = None, drop: Sequence[str] = ()) -> Dataset:
    """A dataset as ndse measures it: numeric, without gaps, and without constant columns.

    Parameters
    ----------
    data : str, path, DataFrame or (X, y)
        A name is a file, a bundled dataset, ``openml:ID`` or ``openml:NAME``.
    y : array, optional
        The labels, where `data` is ``X``.
    label : str, optional
        The class column, where ndse's own choice is wrong.
    drop : sequence of str
        Columns to leave out.

    Examples
    --------
    >>> import ndse
    >>> X, y = ndse.load("vote")
    >>> X.shape
    (435, 16)
    """
    return load_data(paired(data, y), label=label, drop=drop).dataset


def describe(
    data: Any, y: Any = None, *, label: str | None = None, drop: Sequence[str] = (), features: Features = "core"
) -> pd.Series:
    """A dataset's meta-features by name, plus ``nr_class``. An undefined one is NaN.

    `data`, `y`, `label` and `drop` are as for `load`, and `features` is as for `extractor`.

    Examples
    --------
    >>> import ndse
    >>> int(ndse.describe("vote")["nr_bin"])
    16
    """
    extract = extractor(features)
    loaded = load_data(paired(data, y), label=label, drop=drop)
    values = dict(zip(extract.names, measure(extract, loaded.dataset), strict=True))
    return pd.Series({**values, "nr_class": len(loaded.dataset.class_counts)}, dtype=float, name=loaded.name)
