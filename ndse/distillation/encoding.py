"""Between an estimator's DataFrames and arrays of numbers, the same way in `fit` and in `predict`."""

from typing import Any

import numpy as np
import pandas as pd

from ndse.core.dataset import Column, Floats
from ndse.core.errors import InputError


class ColumnCoder:
    """Learns each column's levels, and the median or mode that fills its gaps.

    A categorical is nominal, as is any other column that is not numbers. A level that was not seen gets
    the code -1, which counts for no class.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self._names = frame.columns
        self._levels = [_levels_of(values) for _, values in frame.items()]
        self.columns = tuple(
            Column(str(name), None if levels is None else tuple(map(str, levels)))
            for name, levels in zip(self._names, self._levels, strict=True)
        )
        self._fillers = [
            _filler(values[~np.isnan(values)], levels is not None)
            for values, levels in zip(self._with_gaps(frame).T, self._levels, strict=True)
        ]

    def encode(self, frame: pd.DataFrame) -> Floats:
        X = self._with_gaps(frame)
        return np.where(np.isnan(X), self._fillers, X)

    def decode(self, X: Floats) -> pd.DataFrame:
        columns = [
            values if levels is None else pd.Categorical.from_codes(values.astype(int), levels)
            for values, levels in zip(X.T, self._levels, strict=True)
        ]
        return pd.DataFrame(dict(enumerate(columns))).set_axis(self._names, axis=1)

    def _with_gaps(self, frame: pd.DataFrame) -> Floats:
        X = np.empty(frame.shape)
        for position, ((name, values), levels) in enumerate(zip(frame.items(), self._levels, strict=True)):
            if levels is None:
                X[:, position] = _numbers(name, values)
            else:
                X[:, position] = np.where(values.isna(), np.nan, levels.get_indexer(values.astype(object)))
        return X


def _levels_of(values: pd.Series) -> pd.Index | None:
    known = values.dropna().infer_objects()
    if known.empty or (known.dtype.kind in "iufcmM" and not isinstance(known.dtype, pd.CategoricalDtype)):
        return None
    return pd.Index(sorted(known.astype(object).unique(), key=str), dtype=object)


def _numbers(name: Any, values: pd.Series) -> Floats:
    if values.dtype.kind in "cmM":
        raise InputError(f"Column {name!r} holds {values.dtype} values. Turn them into real numbers first.")
    try:
        numbers = values.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} held no words in fit, and now has some ({error}).") from error
    if np.isinf(numbers).any():
        raise InputError(f"Column {name!r} holds an infinite value. Replace it with a number or a gap.")
    return numbers


def _filler(known: Floats, is_nominal: bool) -> float:
    """A value that occurs, so that a column of whole numbers stays one."""
    if len(known) == 0:
        return 0.0
    return float(np.bincount(known.astype(int)).argmax() if is_nominal else np.quantile(known, 0.5, method="lower"))
