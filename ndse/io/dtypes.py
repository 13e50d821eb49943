"""The type of a column in a DataFrame or a Parquet file, as data that can be stored and given back."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ndse.core.dataset import Floats

_BY_NUMPY_KIND = {"b": "flag", "i": "whole", "u": "whole", "f": "real", "M": "moment", "m": "duration"}
_BY_INFERENCE = {"boolean": "flag", "integer": "whole", "floating": "real", "mixed-integer-float": "real"}
_BY_INFERENCE |= {"decimal": "decimal", "date": "date", "time": "time", "datetime": "moment", "timedelta": "duration"}
_FROM_WORD: dict[str, Callable[[str], Any]] = {
    "text": str,
    "flag": "True".__eq__,
    "whole": int,
    "real": float,
    "decimal": Decimal,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "moment": datetime.datetime.fromisoformat,
    "duration": pd.Timedelta,
}
_ARROW_OF_OBJECTS = {"text": "string", "flag": "bool", "whole": "int64", "real": "double", "date": "date32"}
_ARROW_OF_OBJECTS |= {"time": "time64[us]", "duration": "duration[us]"}
_DECIMAL_DIGITS = 38
_NAMED_ARROW = re.compile(r"(large_)?string|decimal128\(\d+, \d+\)|(date|time)(32|64)\[\w+\]")


@dataclass(frozen=True)
class Dtype:
    """How a column is held.

    Attributes
    ----------
    name : str
        pandas' name for its type or, in a categorical, for that of the categories.
    holds : {"text", "flag", "whole", "real", "decimal", "date", "time", "moment", "duration"}
    ordered : bool or None
        None unless it is a categorical.
    arrow : str or None
        Arrow's name for its type, where pandas' does not decide that.
    """

    name: str
    holds: str
    ordered: bool | None = None
    arrow: str | None = None

    def __post_init__(self) -> None:
        if self.holds not in _FROM_WORD:
            raise ValueError(f"no column holds {self.holds!r}")

    @classmethod
    def of(cls, values: pd.Series) -> "Dtype":
        if isinstance(values.dtype, pd.CategoricalDtype):
            return replace(cls.of(values.cat.categories.to_series()), ordered=bool(values.cat.ordered), arrow=None)
        holds = _BY_INFERENCE.get(pd.api.types.infer_dtype(values)) or _BY_NUMPY_KIND.get(values.dtype.kind, "text")
        if holds == "decimal":
            places = max([0, *(-number.as_tuple().exponent for number in values.dropna() if number.is_finite())])
            return cls("object", holds, arrow=f"decimal128({_DECIMAL_DIGITS}, {places})")
        if values.dtype == object or not _is_named_exactly(values.dtype):
            return cls("object", holds, arrow=_ARROW_OF_OBJECTS.get(holds))
        return cls(str(values.dtype), holds)

    @classmethod
    def of_values(cls, values: Sequence[Any]) -> "Dtype":
        return cls.of(pd.Series(values))

    def in_parquet(self, arrow: pa.DataType, usual: Any, *, has_gaps: bool) -> "Dtype":
        """Of a column that has this `arrow` type in its file, and the `usual` one when pandas reads that."""
        if self.ordered is not None and isinstance(usual, pd.CategoricalDtype):
            return self
        dtype = Dtype.of(pd.Series([], dtype=usual)) if usual != np.dtype(object) else replace(self, ordered=None)
        if pa.types.is_string(arrow) or pa.types.is_large_string(arrow):
            dtype = Dtype(str(usual), "text")
        elif has_gaps and pa.types.is_integer(arrow):
            dtype = Dtype(str(arrow).capitalize().replace("Ui", "UI"), "whole")
        elif has_gaps and pa.types.is_boolean(arrow):
            dtype = Dtype("boolean", "flag")
        return replace(dtype, arrow=str(arrow)) if _NAMED_ARROW.fullmatch(str(arrow)) else dtype

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest whole number that it can hold."""
        dtype = pd.api.types.pandas_dtype(self.name)
        limits = np.iinfo(getattr(dtype, "numpy_dtype", dtype) if dtype.kind in "iu" else np.int64)
        return int(limits.min), int(limits.max)

    @property
    def is_single(self) -> bool:
        return self.name in ("float32", "Float32", "float[pyarrow]")

    def arrow_type(self) -> pa.DataType | None:
        if digits := re.fullmatch(r"decimal128\((\d+), (\d+)\)", self.arrow or ""):
            return pa.decimal128(*map(int, digits.groups()))
        return None if self.arrow is None else pa.type_for_alias(self.arrow)

    def from_numbers(self, values: Floats) -> pd.Series:
        """A column of this type, from numbers with NaN for gaps."""
        if self.holds == "real":
            return pd.Series(values).astype(self.name)
        low, high = self.limits
        return pd.Series(values.clip(float(low), float(high))).astype("Int64").astype(self.name)

    def from_words(self, words: Sequence[str | None], categories: Sequence[str] | None = None) -> pd.Series:
        """A column of this type, from its cells as `frames.text_of` spells them. A categorical lists `categories`."""
        distinct = pd.Index(pd.unique(pd.Series(words, dtype=object).dropna()) if categories is None else categories)
        codes, typed = distinct.get_indexer(pd.Index(words, dtype=object)), self._typed(distinct.tolist())
        if self.ordered is not None:
            return pd.Series(pd.Categorical.from_codes(codes, pd.Index(typed, dtype=typed.dtype), self.ordered))
        if typed.dtype == object:
            return pd.Series(np.array([*typed, None], object)[codes], dtype=object)
        return pd.Series(typed.array.take(codes, allow_fill=True))

    def _typed(self, words: list[str]) -> pd.Series:
        values = list(map(_FROM_WORD[self.holds], words))
        dtype = pd.api.types.pandas_dtype(self.name) if self.name != "str" else None
        if isinstance(dtype, pd.DatetimeTZDtype) and all(one.time() == datetime.time() for one in values):
            # Whole days keep to the zone's own midnight, wherever its clocks change.
            days = pd.Series([one.replace(tzinfo=None) for one in values], dtype=f"datetime64[{dtype.unit}]")
            return days.dt.tz_localize(dtype.tz, ambiguous=np.ones(len(days), bool), nonexistent="shift_forward")
        return pd.Series(values, dtype=dtype)


def _is_named_exactly(dtype: Any) -> bool:
    """Whether the type can be had again from its name, with values that can be had again from their words."""
    try:
        return not isinstance(dtype, pd.IntervalDtype) and pd.api.types.pandas_dtype(str(dtype)).kind == dtype.kind
    except (TypeError, NotImplementedError):
        return False
