"""Between an estimator's DataFrames and arrays of numbers, the same way in `fit` and in `predict`."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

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


def checked_frame(estimator: Any, X: Any, fitted: ColumnCoder | None) -> pd.DataFrame:
    """An estimator's rows as scikit-learn checks them: in `fit`, or afterwards against the `fitted` columns."""
    if isinstance(X, pd.DataFrame) and X.size:
        validate_data(estimator, X, reset=fitted is None, skip_check_array=True)
        return X
    # An array is numbers, unless it stands for a DataFrame that had nominal columns.
    dtype = None if fitted and any(column.levels for column in fitted.columns) else np.float64
    array = validate_data(estimator, X, reset=fitted is None, dtype=dtype, ensure_all_finite="allow-nan")
    names = getattr(estimator, "feature_names_in_", [f"x{number}" for number in range(array.shape[1])])
    return pd.DataFrame(array, columns=names, copy=False)


def checked_labels(estimator: Any, frame: pd.DataFrame, y: Any) -> np.ndarray:
    """A class for each row of `frame`."""
    if y is None:
        raise InputError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    labels: np.ndarray = column_or_1d(y, warn=True)
    check_consistent_length(frame, labels)
    if pd.isna(labels).any():
        raise InputError("y has NaN or other gaps. Leave out the rows that have no class.")
    check_classification_targets(labels)
    return labels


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
